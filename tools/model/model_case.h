/* One workload of an xchg_model run: a problem, a machine and the algorithms to compare. */
#ifndef XCHG_TOOLS_MODEL_MODEL_CASE_H
#define XCHG_TOOLS_MODEL_MODEL_CASE_H

#include "common/workload/graphs.h"
#include "tools/model/cost/block_sizes.h"
#include "tools/model/cost/network.h"
#include "tools/model/settings.h"
#include "tools/model/table_writer.h"

/* Holds pointers to its own members, so it must not be moved. */
struct model_case {
    const struct settings *settings;
    struct machine machine;
    struct network network; /* of --network; else the machine's, if it has one node per rank */
    struct node_map node_map;
    struct named_graph graph;
    struct counts counts;
    struct block_sizes halo_sizes; /* zero unless the blocks are a matrix's halo */
    char *workload_name;
    struct size_range sizes;
    struct problem problem;
    struct spec_list specs; /* at least one, and each has a schedule */
    bool has_failed_check;
};

/* `graph_text` and `counts_text` are arguments of -N and --counts, or null. Close the case either
 * way. */
[[nodiscard]] bool model_case_open(struct model_case *model_case, const struct settings *settings,
                                   const struct machine *machine, const char *graph_text,
                                   const char *counts_text, struct error *error);
void model_case_close(struct model_case *model_case);

/* The network on which the link loads of `spec` are counted; may be NETWORK_NONE. */
struct network model_case_get_network(const struct model_case *model_case, const struct spec *spec);

/* Adds the cells that identify a row. */
void model_case_begin_row(const struct model_case *model_case, struct table_writer *table,
                          const char *clock_name, const struct spec *spec);

#endif
