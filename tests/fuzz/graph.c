/* Parses the input as an edge file and as the argument of -N. Every accepted graph must give valid
 * schedules. */
#include "tests/support/fuzz.h"

#include "algorithms/planner.h"
#include "common/workload/graphs.h"

constexpr int RANK_COUNT = 12;

static void try_graph(char *text)
{
    const char *const algorithms[] = {"naive", "halving:socket=2", "cascade",
                                      "hierarchical:inner=2"};
    struct named_graph loaded;
    struct error error;
    if (graph_load(text, &(struct graph_request){.rank_count = RANK_COUNT}, &loaded, &error)) {
        struct node_map node_map = node_map_from_blocks(RANK_COUNT, 5);
        struct problem problem = {.collective = NEIGHBOR_ALLGATHER,
                                  .rank_count = RANK_COUNT,
                                  .node_map = &node_map,
                                  .graph = &loaded.graph};
        struct spec spec;
        for (size_t i = 0; i < ARRAY_SIZE(algorithms); i++)
            if (!spec_parse(&spec, algorithms[i], &problem, &error) ||
                !spec_check(&spec, &problem, &error))
                abort();
        node_map_free(&node_map);
        named_graph_free(&loaded);
    }
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input_to_string(data, size);
    if (skip_prefix(text, "graph:") || skip_prefix(text, "matrix:"))
        free(text); /* it would name some other file */
    else
        try_graph(text);
    try_graph(string_format("graph:%s", write_input_to_file(data, size)));
    return 0;
}
