#include "tools/model/cost/machine.h"

#include "tools/model/cost/platform.h"

#include <math.h>
#include <strings.h>

const struct constant_descriptor constant_descriptors[CONSTANT_COUNT] = {
    [INTER_LATENCY] = {.name = "inter-latency", .help = "latency of each link between nodes"},
    [INTER_BANDWIDTH] = {.name = "inter-bandwidth",
                         .help = "bandwidth of each link between nodes",
                         .is_bandwidth = true},
    [INTRA_LATENCY] = {.name = "intra-latency", .help = "latency of an intra-node MPI message"},
    [INTRA_BANDWIDTH] = {.name = "intra-bandwidth",
                         .help = "bandwidth of an intra-node MPI message",
                         .is_bandwidth = true},
    [OVERHEAD] = {.name = "overhead", .help = "CPU time to send or to receive an MPI message"},
    [COPY_BANDWIDTH] = {.name = "copy-bandwidth",
                        .help = "bandwidth of one core's packing and other copies",
                        .is_bandwidth = true},
    [SHM_LATENCY] = {.name = "shm-latency", .help = "latency of the shared-memory transport"},
    [SHM_OVERHEAD] = {.name = "shm-overhead",
                      .help = "CPU time to send or to receive a shared-memory message"},
    [SHM_BANDWIDTH] = {.name = "shm-bandwidth",
                       .help = "bandwidth of the copy into or out of shared memory",
                       .is_bandwidth = true},
    [MEMORY_BANDWIDTH] = {.name = "memory-bandwidth",
                          .help = "total bandwidth of all copies in a node (default unbounded)",
                          .is_bandwidth = true},
    [INTER_ALPHA] = {.name = "inter-alpha", .help = "max-rate models: inter-node message latency"},
    [INTER_RANK_RATE] = {.name = "inter-rank-rate",
                         .help = "max-rate models: inter-node rate of one rank",
                         .is_bandwidth = true},
    [INTER_NODE_RATE] = {.name = "inter-node-rate",
                         .help = "max-rate models: inter-node rate of a whole node",
                         .is_bandwidth = true},
    [INTRA_ALPHA] = {.name = "intra-alpha", .help = "max-rate models: intra-node message latency"},
    [INTRA_RANK_RATE] = {.name = "intra-rank-rate",
                         .help = "max-rate models: intra-node rate of one rank",
                         .is_bandwidth = true},
    [INTRA_NODE_RATE] = {.name = "intra-node-rate",
                         .help = "max-rate models: intra-node rate of a whole node",
                         .is_bandwidth = true},
};

/* Round figures for a server core under a real MPI library. */
static void set_cluster_constants(struct machine *machine)
{
    machine->is_simulated = false;
    machine->constants[INTRA_LATENCY] = 0.2;
    machine->constants[INTRA_BANDWIDTH] = 8;
}

/* With pairwise synchronization. Recalled from the literature, and unverified. */
static void set_bokhari_constants(struct machine *machine)
{
    machine->uses_bokhari_model = true;
    machine->constants[OVERHEAD] = 177.5;
    machine->constants[INTER_LATENCY] = 20.6;
    machine->constants[INTER_BANDWIDTH] = 1e-3 / 0.394;
    machine->constants[COPY_BANDWIDTH] = 1e-3 / 0.54;
}

enum { CLUSTER_INDEX, FAT_TREE_INDEX };

static const struct machine_definition {
    const char *name, *summary;
    enum platform platform;
    void (*override_constants)(struct machine *machine); /* may be null */
} definitions[MACHINE_COUNT] = {
    [CLUSTER_INDEX] = {.name = "cluster",
                       .summary = "the fat tree under real MPI, with shared memory",
                       .platform = PLATFORM_FAT_TREE,
                       .override_constants = set_cluster_constants},
    [FAT_TREE_INDEX] = {.name = "fattree",
                        .summary = "platforms/fattree.xml",
                        .platform = PLATFORM_FAT_TREE},
    {.name = "dragonfly", .summary = "platforms/dragonfly.xml", .platform = PLATFORM_DRAGONFLY},
    {.name = "torus", .summary = "platforms/torus.xml", .platform = PLATFORM_TORUS},
    {.name = "ipsc860",
     .summary = "Bokhari's formula; its constants are unverified",
     .platform = PLATFORM_IPSC860,
     .override_constants = set_bokhari_constants},
    {.name = "ipsc860-bare",
     .summary = "platforms/ipsc860.xml: no barriers or handshakes; unverified too",
     .platform = PLATFORM_IPSC860},
};

struct machine get_machine(size_t index)
{
    const struct machine_definition *definition = &definitions[index];
    struct machine machine = read_platform(definition->platform);
    machine.name = definition->name;
    machine.summary = definition->summary;

    /* SimGrid models neither shared memory nor memory contention. The first three are round
     * figures for a server core. */
    machine.constants[SHM_LATENCY] = 0.2;
    machine.constants[SHM_OVERHEAD] = 0.04;
    machine.constants[SHM_BANDWIDTH] = 20;
    machine.constants[MEMORY_BANDWIDTH] = INFINITY;
    if (definition->override_constants)
        definition->override_constants(&machine);
    return machine;
}

bool find_machine(const char *name, struct machine *machine, struct error *error)
{
    error_set(error, "unknown machine '%s'; expected one of", name);
    for (size_t i = 0; i < MACHINE_COUNT; i++) {
        if (strcasecmp(name, definitions[i].name) == 0) {
            *machine = get_machine(i);
            return true;
        }
        string_append(error->text, sizeof error->text, "%s %s", i ? "," : "", definitions[i].name);
    }
    return false;
}

struct machine get_default_machine(bool is_simulated)
{
    return get_machine(is_simulated ? FAT_TREE_INDEX : CLUSTER_INDEX);
}
