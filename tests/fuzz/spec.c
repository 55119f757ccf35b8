/* The canonical name of any accepted spec parses to the same spec, whose schedule is correct. */
#include "tests/support/fuzz.h"

#include "algorithms/planner.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input_to_string(data, size);
    struct node_map node_map = node_map_from_blocks(8, 3);
    struct edge edges[40];
    for (int i = 0; i < 40; i++)
        edges[i] = (struct edge){.source = i % 7, .destination = i * i / 3 % 8};
    struct graph graph = graph_from_edges(8, edges, ARRAY_SIZE(edges));
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        if (has_peer_types(collective))
            continue; /* has the algorithms of the v form */
        struct problem problem = {.collective = collective,
                                  .rank_count = 8,
                                  .node_map = &node_map,
                                  .graph = is_neighborhood(collective) ? &graph : nullptr};
        struct spec_list specs = {};
        struct error error;
        if (specs_add(&specs, text, &problem, &error) && specs.count > 0) {
            const struct spec *last = &specs.items[specs.count - 1];
            struct spec reparsed;
            if (!spec_parse(&reparsed, last->name, &problem, &error) ||
                strcmp(reparsed.name, last->name) != 0 ||
                (last->algorithm->build_schedule && !spec_check(last, &problem, &error)))
                abort();
        }
        specs_free(&specs);
    }
    graph_free(&graph);
    node_map_free(&node_map);
    free(text);
    return 0;
}
