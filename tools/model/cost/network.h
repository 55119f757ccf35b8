/* The networks that schedules are designed for, and their routing. */
#ifndef XCHG_TOOLS_MODEL_COST_NETWORK_H
#define XCHG_TOOLS_MODEL_COST_NETWORK_H

#include "algorithms/patterns/grid.h"
#include "algorithms/spec.h"

enum network_kind {
    NETWORK_NONE,
    NETWORK_TORUS, /* grids use dimension-ordered, minimal routing */
    NETWORK_MESH,
    NETWORK_HYPERCUBE, /* e-cube routing, from the lowest bit */
    NETWORK_BUTTERFLY, /* stages of 2x2 switches with destination-tag routing */
    NETWORK_OMEGA,
    NETWORK_BASELINE,
    NETWORK_CHANNELS, /* each channel connects any one pair of ranks for a step; has no links */
};

#define NETWORK_FORMS "torus[:AxB], mesh[:AxB], hypercube, butterfly, omega, baseline or channels:K"

struct network {
    enum network_kind kind;
    int rank_count;
    struct short_string name; /* parses to the same network; empty for NETWORK_NONE */
    struct grid grid;

    /* A layer is a grid direction or a switch stage. Link `layer * rank_count + i` leaves rank or
     * switch output i. */
    int layer_count;
    int channel_count;
};

/* `kind` is NETWORK_TORUS or NETWORK_MESH. */
struct network make_grid_network(enum network_kind kind, const struct shape *shape);

/* A hypercube or a multistage network; `min_rank_count` is rounded up to a power of two. */
struct network make_binary_network(enum network_kind kind, int min_rank_count);

/* `text` is one of NETWORK_FORMS. A grid's default shape is the most balanced 2-D one. */
[[nodiscard]] bool network_parse(struct network *network, const char *text, int rank_count,
                                 struct error *error);

/* The network that the algorithm is designed for, or NETWORK_NONE. */
struct network get_algorithm_network(const struct spec *spec, const struct problem *problem);

static inline bool network_is_grid(const struct network *network)
{
    return network->grid.dimension_count > 0;
}

static inline size_t network_count_links(const struct network *network)
{
    return (size_t)network->layer_count * (size_t)network->rank_count;
}

/* Writes the route's directed links, fewer than `rank_count`, and returns their number. */
int network_get_route(const struct network *network, int source, int destination, size_t *links);

/* A lower bound, over all schedules, on the blocks of the most loaded link; NaN if unknown. */
double network_compute_load_bound(const struct network *network, enum collective collective);

#endif
