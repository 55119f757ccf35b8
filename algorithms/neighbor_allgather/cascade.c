/* Cascade (Sharifian, Sojoodi and Afsahi, 2025). The other nodes are ordered by distance on several
 * paths. In each step, a rank forwards the blocks that it received in the previous step to the
 * next node of each path that has a destination for them: one message per node, to the downstream
 * rank, which is the destination of the most of these blocks. That rank delivers them inside its
 * node in the following step. A block enters a node at most once.
 *
 * The paper does not define the paths or break ties. Here distance is ring distance over node
 * numbers, and the nodes of each ring direction are assigned round-robin to paths / 2 paths. Ties
 * go to the first local rank at or after the sender's, cyclically. Every rank computes the plan
 * from the whole graph, where the paper exchanges notifications. The paper combines blocks with
 * derived datatypes: pack=yes has its message count, and pack=no its freedom from copies. */
#include "algorithms/patterns/parameters.h"
#include "algorithms/patterns/routing.h"
#include "common/base/sort.h"

/* The transfer of one block to one remote node. */
struct visit {
    int node, step;
    int sender, receiver;  /* the upstream and downstream ranks */
    int first_destination; /* this visit's destinations end at the next visit's first */
};

struct cascade {
    const struct node_map *node_map;
    int paths_per_direction;
    ARRAY(struct visit) visits; /* by origin, path and step; then a sentinel */
    int *destinations;          /* local ranks without duplicates, by visit */
    int destination_count;
    size_t *first_visit_by_origin;
};

/* Scratch memory for listing the visits of one origin. */
struct visit_builder {
    ARRAY(int) keys;
    int *count_by_node; /* zero between origins */
    int *stamp_by_rank; /* the last origin with this destination, plus 1 */
    ARRAY(int) remote_destinations;
};

static int get_max_path_length(const struct cascade *cascade)
{
    return cascade->node_map->node_count / 2 / cascade->paths_per_direction + 1;
}

/* Keys order the remote nodes by path and then by distance: key / get_max_path_length is the path.
 */
static int encode_path_key(const struct cascade *cascade, int origin_node, int node)
{
    int node_count = cascade->node_map->node_count;
    int offset = wrap_index(node - origin_node, node_count);
    bool is_backward = offset > node_count / 2;
    int index = (is_backward ? node_count - offset : offset) - 1;
    int path = index % cascade->paths_per_direction * 2 + is_backward;
    return path * get_max_path_length(cascade) + index / cascade->paths_per_direction;
}

static int decode_path_key(const struct cascade *cascade, int origin_node, int key)
{
    int path = key / get_max_path_length(cascade);
    int distance = key % get_max_path_length(cascade) * cascade->paths_per_direction + path / 2 + 1;
    return wrap_index(origin_node + (path % 2 ? -distance : distance),
                      cascade->node_map->node_count);
}

static void collect_remote_destinations(const struct cascade *cascade,
                                        struct visit_builder *builder, int origin,
                                        struct neighbors out)
{
    const int *node_by_rank = cascade->node_map->node_by_rank;
    builder->keys.count = builder->remote_destinations.count = 0;
    for (int i = 0; i < out.count; i++) {
        int node = node_by_rank[out.ranks[i]];
        if (node == node_by_rank[origin] || builder->stamp_by_rank[out.ranks[i]] == origin + 1)
            continue;
        builder->stamp_by_rank[out.ranks[i]] = origin + 1;
        APPEND(builder->remote_destinations, out.ranks[i]);
        if (builder->count_by_node[node]++ == 0)
            APPEND(builder->keys, encode_path_key(cascade, node_by_rank[origin], node));
    }
    sort_ints(builder->keys.items, builder->keys.count);
}

/* Appends the visits of `origin`, and groups its destinations by visit with a counting sort. */
static void append_visits(struct cascade *cascade, struct visit_builder *builder, int origin)
{
    const struct node_map *node_map = cascade->node_map;
    int path_length = get_max_path_length(cascade);
    int step = 0;
    for (size_t i = 0; i < builder->keys.count; i++) {
        const int *key = &builder->keys.items[i];
        int node = decode_path_key(cascade, node_map->node_by_rank[origin], *key);
        step = i > 0 && key[0] / path_length == key[-1] / path_length ? step + 1 : 0;
        APPEND(cascade->visits, (struct visit){.node = node,
                                               .step = step,
                                               .sender = origin,
                                               .first_destination = cascade->destination_count});
        cascade->destination_count += builder->count_by_node[node];
        builder->count_by_node[node] = cascade->destination_count;
    }
    for (size_t i = 0; i < builder->remote_destinations.count; i++) {
        int rank = builder->remote_destinations.items[i];
        cascade->destinations[--builder->count_by_node[node_map->node_by_rank[rank]]] =
            node_map->local_rank_by_rank[rank];
    }
    for (size_t v = cascade->first_visit_by_origin[origin]; v < cascade->visits.count; v++)
        builder->count_by_node[cascade->visits.items[v].node] = 0;
}

static void list_visits(struct cascade *cascade, const struct graph *graph)
{
    size_t rank_count = (size_t)graph->rank_count;
    struct visit_builder builder = {.count_by_node = allocate_array(rank_count, sizeof(int)),
                                    .stamp_by_rank = allocate_array(rank_count, sizeof(int))};
    cascade->first_visit_by_origin = allocate_array(rank_count + 1, sizeof(size_t));
    cascade->destinations = allocate_array(graph->out.offsets[rank_count], sizeof(int));
    for (int origin = 0; origin < graph->rank_count; origin++) {
        collect_remote_destinations(cascade, &builder, origin,
                                    get_adjacent_ranks(&graph->out, origin));
        append_visits(cascade, &builder, origin);
        cascade->first_visit_by_origin[origin + 1] = cascade->visits.count;
    }
    APPEND(cascade->visits, (struct visit){.first_destination = cascade->destination_count});
    free(builder.keys.items);
    free(builder.count_by_node);
    free(builder.stamp_by_rank);
    free(builder.remote_destinations.items);
}

static int compare_visit_messages(const void *left, const void *right)
{
    const struct visit *a = *(struct visit *const *)left;
    const struct visit *b = *(struct visit *const *)right;
    return a->sender != b->sender ? a->sender - b->sender : a->node - b->node;
}

/* `visits` have one sender and one node. `scores` is indexed by local rank, and is zero before and
 * after. */
static int select_downstream_rank(const struct cascade *cascade, struct visit *const *visits,
                                  size_t visit_count, int *scores)
{
    const struct node_map *node_map = cascade->node_map;
    for (size_t v = 0; v < visit_count; v++)
        for (int i = visits[v][0].first_destination; i < visits[v][1].first_destination; i++)
            scores[cascade->destinations[i]]++;
    int node_size = get_node_size(node_map, visits[0]->node);
    int first_rank = node_map->local_rank_by_rank[visits[0]->sender] % node_size;
    int best_rank = first_rank;
    int best_score = 0;
    for (int i = 0; i < node_size; i++) {
        int local_rank = wrap_index(first_rank + i, node_size);
        if (scores[local_rank] > best_score) {
            best_rank = local_rank;
            best_score = scores[local_rank];
        }
        scores[local_rank] = 0;
    }
    return get_node_member(node_map, visits[0]->node, best_rank);
}

/* Sets the receivers of one step's `visits`, replaces these by their successors on the same paths,
 * and returns the number of successors. */
static size_t plan_step(const struct cascade *cascade, struct visit **visits, size_t visit_count,
                        int *scores)
{
    qsort(visits, visit_count, sizeof *visits, compare_visit_messages);
    size_t successor_count = 0;
    for (size_t first = 0, end = 0; first < visit_count; first = end) {
        while (end < visit_count && compare_visit_messages(&visits[first], &visits[end]) == 0)
            end++;
        int receiver = select_downstream_rank(cascade, visits + first, end - first, scores);
        for (size_t v = first; v < end; v++) {
            struct visit *successor = visits[v] + 1;
            visits[v]->receiver = receiver;
            if (successor->step > 0) {
                successor->sender = receiver;
                visits[successor_count++] = successor;
            }
        }
    }
    return successor_count;
}

static void plan_steps(struct cascade *cascade)
{
    struct visit **visits = allocate_array(cascade->visits.count, sizeof *visits);
    int *scores = allocate_array((size_t)cascade->node_map->max_ranks_per_node, sizeof *scores);
    size_t visit_count = 0;
    for (size_t v = 0; v + 1 < cascade->visits.count; v++)
        if (cascade->visits.items[v].step == 0)
            visits[visit_count++] = &cascade->visits.items[v];
    while (visit_count > 0)
        visit_count = plan_step(cascade, visits, visit_count, scores);
    free(scores);
    free(visits);
}

static void route_block(const void *context, struct route *route)
{
    const struct cascade *cascade = context;
    const size_t *visit_range = &cascade->first_visit_by_origin[route->block.origin];
    for (size_t v = visit_range[0]; v < visit_range[1]; v++) {
        const struct visit *visit = &cascade->visits.items[v];
        add_hop(route, visit->step, visit->sender, visit->receiver);
        for (int i = visit[0].first_destination; i < visit[1].first_destination; i++) {
            int destination =
                get_node_member(cascade->node_map, visit->node, cascade->destinations[i]);
            if (destination != visit->receiver)
                add_hop(route, visit->step + 1, visit->receiver, destination);
        }
    }
    add_direct_hops(route); /* only destinations on the origin's node remain */
}

static void free_cascade(void *context)
{
    struct cascade *cascade = context;
    free(cascade->visits.items);
    free(cascade->destinations);
    free(cascade->first_visit_by_origin);
    free(cascade);
}

static void *prepare_routes(const struct problem *problem)
{
    struct cascade *cascade = allocate_array(1, sizeof *cascade);
    cascade->node_map = problem->node_map;
    cascade->paths_per_direction =
        MIN(get_int_parameter(problem, "paths") / 2, problem->node_map->node_count);
    list_visits(cascade, problem->graph);
    plan_steps(cascade);
    return route_table_create(
        (struct router){.route_block = route_block,
                        .free_context = free_cascade,
                        .context = cascade,
                        .window = 1,
                        .message_per_block = is_parameter_equal(problem, "pack", "no")});
}

static bool check_supported(const struct problem *problem, struct error *error)
{
    int path_count = get_int_parameter(problem, "paths");
    return path_count % 2 == 0 ||
           FAIL(error, "paths must be even, half for each ring direction; got %d", path_count);
}

static void sweep_paths(const struct problem *problem, struct string_list *values)
{
    append_powers_of_two(2, problem->node_map->node_count / 2 * 2, values);
}

const struct algorithm neighbor_allgather_cascade = {
    .name = "cascade",
    .summary = "forwards blocks from node to node along paths, through their destinations",
    .limits = "an even number of paths",
    .parameters = {{.name = "paths",
                    .help = "paths from each node",
                    .min = 2,
                    .default_value = "2",
                    .get_sweep_values = sweep_paths},
                   {PACK_PARAMETER}},
    .needs_graph = true,
    .check_supported = check_supported,
    .prepare = prepare_routes,
    .release = route_table_free,
    .build_schedule = route_table_build_schedule,
};
