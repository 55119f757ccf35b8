/* The machines of the cost model and their constants. */
#ifndef XCHG_TOOLS_MODEL_COST_MACHINE_H
#define XCHG_TOOLS_MODEL_COST_MACHINE_H

#include "common/base/text.h"

/* The constants that a user may set or fit: times in microseconds, bandwidths in GB/s. */
enum constant {
    INTER_LATENCY,
    INTER_BANDWIDTH,
    INTRA_LATENCY,
    INTRA_BANDWIDTH,
    OVERHEAD,
    COPY_BANDWIDTH,
    SHM_LATENCY,
    SHM_OVERHEAD,
    SHM_BANDWIDTH,
    MEMORY_BANDWIDTH, /* infinite unless set or fitted */

    /* Read only by the max-rate models; 0 until derive_max_rate_constants sets them. */
    INTER_ALPHA,
    INTER_RANK_RATE,
    INTER_NODE_RATE,
    INTRA_ALPHA,
    INTRA_RANK_RATE,
    INTRA_NODE_RATE,
    CONSTANT_COUNT
};

struct constant_descriptor {
    const char *name, *help; /* of its command-line option */
    bool is_bandwidth;
};

extern const struct constant_descriptor constant_descriptors[CONSTANT_COUNT];

enum fabric_kind { FABRIC_FAT_TREE, FABRIC_DRAGONFLY, FABRIC_TORUS, FABRIC_HYPERCUBE };

/* The inter-node network. It grows with the node count: more leaves, more groups or longer sides.
 */
struct fabric {
    enum fabric_kind kind;
    int nodes_per_switch;                     /* fat tree and dragonfly */
    int spine_count;                          /* fat tree */
    int routers_per_group, global_link_count; /* dragonfly */
    int min_node_count;                       /* torus */
};

/* Links on a fat-tree route through a spine; used where a message has no route of its own. */
constexpr int TYPICAL_HOP_COUNT = 4;

struct machine {
    const char *name, *summary;
    struct fabric fabric;
    const struct network *topology; /* if not null, replaces `fabric` */
    int ranks_per_node;
    int eager_limit; /* in bytes; 0 for a single protocol with no receive overhead */
    bool
        is_simulated; /* follows SimGrid: no shared memory, and shorter routes get more bandwidth */
    bool uses_bokhari_model; /* in place of a replay */
    double constants[CONSTANT_COUNT];
};

constexpr size_t MACHINE_COUNT = 6;

struct machine get_machine(size_t index);
[[nodiscard]] bool find_machine(const char *name, struct machine *machine, struct error *error);

/* `fattree` if `is_simulated`, else `cluster`. */
struct machine get_default_machine(bool is_simulated);

static inline double get_us_per_byte(const struct machine *machine, enum constant bandwidth)
{
    return 1e-3 / machine->constants[bandwidth];
}

#endif
