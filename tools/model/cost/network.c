#include "tools/model/cost/network.h"

#include "common/topology/factorization.h"

#include <assert.h>
#include <math.h>
#include <strings.h>

static const char *const kind_names[] = {
    [NETWORK_TORUS] = "torus",         [NETWORK_MESH] = "mesh",   [NETWORK_HYPERCUBE] = "hypercube",
    [NETWORK_BUTTERFLY] = "butterfly", [NETWORK_OMEGA] = "omega", [NETWORK_BASELINE] = "baseline",
    [NETWORK_CHANNELS] = "channels",
};

struct network make_grid_network(enum network_kind kind, const struct shape *shape)
{
    struct network network = {.kind = kind,
                              .rank_count = (int)get_shape_volume(shape),
                              .name =
                                  format_network_name(kind_names[kind], format_shape(shape).text),
                              .layer_count = 2 * shape->count};
    struct error error;
    [[maybe_unused]] bool is_valid =
        grid_from_shape(&network.grid, shape, kind != NETWORK_MESH, network.rank_count, &error);
    assert(is_valid);
    return network;
}

struct network make_binary_network(enum network_kind kind, int min_rank_count)
{
    int bit_count = 0;
    while (1 << bit_count < min_rank_count)
        bit_count++;
    struct network network = {.rank_count = 1 << bit_count, .layer_count = bit_count};
    if (kind == NETWORK_HYPERCUBE) {
        struct shape shape = find_balanced_shape(network.rank_count, MAX(bit_count, 1));
        network = make_grid_network(NETWORK_TORUS, &shape);
    }
    network.kind = kind;
    network.name = format_network_name(kind_names[kind], nullptr);
    return network;
}

/* In these three, `network` has its kind and rank count set; `argument` follows the colon. */
static bool parse_grid(struct network *network, const char *argument, struct error *error)
{
    struct shape shape = find_balanced_shape(network->rank_count, 2);
    if ((argument && !parse_shape(argument, &shape, error)) ||
        !grid_from_shape(&network->grid, &shape, false, network->rank_count, error))
        return false;
    *network = make_grid_network(network->kind, &shape);
    return true;
}

static bool parse_channels(struct network *network, const char *argument, struct error *error)
{
    if (!argument)
        return FAIL(error, "requires a channel count, as in channels:4");
    if (!parse_int(argument, 1, INT_MAX, &network->channel_count, error))
        return false;
    string_append(network->name.text, sizeof network->name.text, "channels:%d",
                  network->channel_count);
    return true;
}

static bool parse_binary_network(struct network *network, const char *argument, struct error *error)
{
    if (argument)
        return FAIL(error, "takes no argument; its size is the rank count");
    if (!is_power_of_two(network->rank_count))
        return FAIL(error, "the rank count, %d, is not a power of two", network->rank_count);
    *network = make_binary_network(network->kind, network->rank_count);
    return true;
}

bool network_parse(struct network *network, const char *text, int rank_count, struct error *error)
{
    *network = (struct network){.rank_count = rank_count};
    struct string_list fields = string_split(text, ":");
    for (enum network_kind kind = NETWORK_TORUS; kind <= NETWORK_CHANNELS; kind++)
        if (fields.count <= 2 && strcasecmp(fields.items[0], kind_names[kind]) == 0)
            network->kind = kind;
    auto parse_argument = network->kind <= NETWORK_MESH       ? parse_grid
                          : network->kind == NETWORK_CHANNELS ? parse_channels
                                                              : parse_binary_network;
    bool ok = network->kind == NETWORK_NONE
                  ? FAIL(error, "'%s' is not " NETWORK_FORMS, text)
                  : parse_argument(network, fields.count > 1 ? fields.items[1] : nullptr, error) ||
                        FAIL_IN(error, "%s", kind_names[network->kind]);
    string_list_free(&fields);
    return ok;
}

struct network get_algorithm_network(const struct spec *spec, const struct problem *problem)
{
    struct problem resolved_problem = *problem;
    resolved_problem.values = spec->values;
    struct network network;
    struct error error;
    bool has_network =
        spec->algorithm->get_network_name &&
        network_parse(&network, spec->algorithm->get_network_name(&resolved_problem).text,
                      problem->rank_count, &error);
    return has_network ? network : (struct network){.rank_count = problem->rank_count};
}

static int route_on_grid(const struct grid *grid, int rank, int destination, size_t *links)
{
    int hop_count = 0;
    for (int dimension = 0; rank != destination; dimension++) {
        int offset = grid_get_offset(grid, dimension, grid_get_coordinate(grid, rank, dimension),
                                     grid_get_coordinate(grid, destination, dimension));
        int direction = get_direction(dimension, offset);
        for (int i = 0; i < abs(offset); i++) {
            links[hop_count++] = (size_t)direction * (size_t)grid->rank_count + (size_t)rank;
            rank = grid_get_next(grid, rank, direction);
        }
    }
    return hop_count;
}

/* Equivalent to route_on_grid, without its divisions. */
static int route_on_hypercube(int rank_count, int rank, int destination, size_t *links)
{
    int hop_count = 0;
    while (rank != destination) {
        int dimension = __builtin_ctz((unsigned)(rank ^ destination));
        links[hop_count++] =
            (size_t)get_direction(dimension, 1) * (size_t)rank_count + (size_t)rank;
        rank ^= 1 << dimension;
    }
    return hop_count;
}

/* A message's switch output after `stage_count` stages, which consume as many of the destination's
 * high bits. */
static unsigned get_stage_output(const struct network *network, int stage_count, unsigned source,
                                 unsigned destination)
{
    int remaining_count = network->layer_count - stage_count;
    if (network->kind == NETWORK_OMEGA)
        return (source << stage_count | destination >> remaining_count) &
               ((unsigned)network->rank_count - 1);
    unsigned low_bits = network->kind == NETWORK_BUTTERFLY ? source & ((1U << remaining_count) - 1)
                                                           : source >> stage_count;
    return destination >> remaining_count << remaining_count | low_bits;
}

int network_get_route(const struct network *network, int source, int destination, size_t *links)
{
    if (network->kind == NETWORK_HYPERCUBE)
        return route_on_hypercube(network->rank_count, source, destination, links);
    if (network_is_grid(network))
        return route_on_grid(&network->grid, source, destination, links);
    for (int stage = 0; stage < network->layer_count; stage++)
        links[stage] =
            (size_t)stage * (size_t)network->rank_count +
            get_stage_output(network, stage + 1, (unsigned)source, (unsigned)destination);
    return network->layer_count;
}

/* When a dimension is bisected, every block from one half to the other crosses a link of the cut.
 */
static double compute_bisection_bound(const struct grid *grid)
{
    double bound = 0;
    for (int dimension = 0; dimension < grid->dimension_count; dimension++) {
        int length = grid->extents[dimension];
        int half = length / 2;
        double block_count = (double)half * (length - half) * grid->rank_count / length;
        bound = fmax(bound, ceil(block_count / (grid->wraps && length > 2 ? 2 : 1)));
    }
    return bound;
}

double network_compute_load_bound(const struct network *network, enum collective collective)
{
    if (network->layer_count == 0 || is_neighborhood(collective))
        return NAN;
    if (!network_is_grid(network))
        return network->rank_count - 1;
    return fmax(grid_get_gather_bound(&network->grid),
                is_gather(collective) ? 0 : compute_bisection_bound(&network->grid));
}
