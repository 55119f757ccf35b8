#include "common/workload/graph_generators.h"

#include "common/base/random.h"
#include "common/topology/factorization.h"

#include <math.h>

constexpr int MAX_DIMENSIONS = 16;
constexpr int PARTS_PER_PERCENT = 1000000;

NAMED_ARRAY(rank_list, int);

/* Appends the sources of `rank` if `is_incoming`, otherwise its destinations. */
typedef void append_neighbors_fn(const void *context, int rank, bool is_incoming,
                                 struct rank_list *list);

static struct adjacency build_adjacency(const struct graph_request *request,
                                        append_neighbors_fn *append_neighbors, const void *context,
                                        bool is_incoming)
{
    size_t *offsets = allocate_array((size_t)request->rank_count + 1, sizeof *offsets);
    struct rank_list list = {.items = allocate_array(1, sizeof(int)), .count = 0, .capacity = 1};
    for (int rank = 0; rank < request->rank_count; rank++) {
        if (!request->is_local_only || rank == request->rank)
            append_neighbors(context, rank, is_incoming, &list);
        offsets[rank + 1] = list.count;
    }
    return (struct adjacency){.offsets = offsets, .ranks = list.items};
}

static bool build_graph(const struct graph_request *request, double degree,
                        append_neighbors_fn *append_neighbors, const void *context,
                        struct graph *graph, struct error *error)
{
    if (degree * request->rank_count > MAX_GRAPH_EDGES)
        return FAIL(error, "%.0f edges are above the limit of %d", degree * request->rank_count,
                    MAX_GRAPH_EDGES);
    *graph = (struct graph){.rank_count = request->rank_count,
                            .in = build_adjacency(request, append_neighbors, context, true),
                            .out = build_adjacency(request, append_neighbors, context, false)};
    return true;
}

struct random_graph_parameters {
    uint64_t rank_count, first_counter;
    uint64_t threshold; /* the density, in millionths of a percent */
};

static void append_random_neighbors(const void *context, int rank, bool is_incoming,
                                    struct rank_list *list)
{
    const struct random_graph_parameters *parameters = context;
    for (int peer = 0; peer < (int)parameters->rank_count; peer++) {
        uint64_t source = (uint64_t)(is_incoming ? peer : rank);
        uint64_t destination = (uint64_t)(is_incoming ? rank : peer);
        uint64_t hash =
            hash_u64(parameters->first_counter + source * parameters->rank_count + destination);
        uint64_t sample = hash % 100 * PARTS_PER_PERCENT + hash / 100 % PARTS_PER_PERCENT;
        if (sample < parameters->threshold && peer != rank)
            APPEND(*list, peer);
    }
}

bool make_random_graph(const char *argument, const struct graph_request *request,
                       struct named_graph *result, struct error *error)
{
    double density = 0;
    if (!parse_double(argument, &density, error))
        return false;
    if (density < 0 || density > 1)
        return FAIL(error, "the density is not between 0 and 1");
    if (request->rank_count > MAX_RANDOM_GRAPH_RANKS)
        return FAIL(error, "a random graph has at most %d ranks", MAX_RANDOM_GRAPH_RANKS);
    string_append(result->name.text, sizeof result->name.text, "random:%g", density);
    uint64_t rank_count = (uint64_t)request->rank_count;
    struct random_graph_parameters parameters = {
        .rank_count = rank_count,
        .first_counter = ((uint64_t)request->seed - 1) * rank_count * rank_count,
        .threshold = (uint64_t)llround(density * 100 * PARTS_PER_PERCENT)};
    return build_graph(request, density * (request->rank_count - 1), append_random_neighbors,
                       &parameters, &result->graph, error);
}

/* A Moore stencil on a periodic grid. Its width in each dimension is at most the grid's extent. */
struct stencil {
    const struct shape *grid;
    int radius;
};

static int get_stencil_width(const struct stencil *stencil, int dimension)
{
    return MIN(2 * stencil->radius + 1, stencil->grid->extents[dimension]);
}

static int get_stencil_volume(const struct stencil *stencil)
{
    int volume = 1;
    for (int d = 0; d < stencil->grid->count; d++)
        volume *= get_stencil_width(stencil, d);
    return volume;
}

/* Uses OSU's neighbor order: by offset, with the last dimension varying fastest. */
static void append_stencil_neighbors(const void *context, int rank, bool, struct rank_list *list)
{
    const struct stencil *stencil = context;
    for (int point = 0, volume = get_stencil_volume(stencil); point < volume; point++) {
        int peer = 0;
        int remainder = point;
        int stride = 1;
        for (int d = stencil->grid->count; d-- > 0;) {
            int extent = stencil->grid->extents[d];
            int width = get_stencil_width(stencil, d);
            int offset = remainder % width - width / 2;
            peer += (rank / stride % extent + offset + extent) % extent * stride;
            remainder /= width;
            stride *= extent;
        }
        if (peer != rank)
            APPEND(*list, peer);
    }
}

static bool make_stencil_graph(const char *argument, const struct graph_request *request,
                               bool is_cartesian, struct named_graph *result, struct error *error)
{
    struct stencil stencil = {.grid = &result->grid};
    struct string_list numbers = string_split(argument, ":");
    bool ok = (numbers.count == 2 || FAIL(error, "expected DIMENSIONS:RADIUS, such as 2:1")) &&
              parse_int(numbers.items[0], 1, MAX_DIMENSIONS, &result->grid.count, error) &&
              parse_int(numbers.items[1], 1, MAX_GRAPH_EDGES, &stencil.radius, error);
    string_list_free(&numbers);
    if (!ok)
        return false;
    if (is_cartesian && request->create_cart_dims)
        request->create_cart_dims(request->rank_count, &result->grid);
    else
        result->grid = find_balanced_shape(request->rank_count, result->grid.count);
    for (int d = 0; is_cartesian && d < result->grid.count; d++)
        if (result->grid.extents[d] <= 2 * stencil.radius)
            return FAIL(error,
                        "%d ranks make a grid of %s, but a radius of %d needs sides of %d; "
                        "-N moore:%d:%d accepts any grid",
                        request->rank_count, format_shape(&result->grid).text, stencil.radius,
                        2 * stencil.radius + 1, result->grid.count, stencil.radius);
    string_append(result->name.text, sizeof result->name.text, "%s:%d:%d",
                  is_cartesian ? "cart" : "moore", result->grid.count, stencil.radius);
    return build_graph(request, get_stencil_volume(&stencil) - 1, append_stencil_neighbors,
                       &stencil, &result->graph, error);
}

bool make_cart_graph(const char *argument, const struct graph_request *request,
                     struct named_graph *result, struct error *error)
{
    return make_stencil_graph(argument, request, true, result, error);
}

bool make_moore_graph(const char *argument, const struct graph_request *request,
                      struct named_graph *result, struct error *error)
{
    return make_stencil_graph(argument, request, false, result, error);
}
