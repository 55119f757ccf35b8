/* Finding one rank's hops requires routing every block. A running program needs one schedule, so
 * the first pass stores the hops of one rank. A request for another rank widens the scope to that
 * rank's node, and then to all ranks. */
#include "algorithms/patterns/routing.h"

#include "common/schedule/buffer_blocks.h"

enum table_scope { SCOPE_NONE, SCOPE_RANK, SCOPE_NODE, SCOPE_ALL };

/* Messages are ordered by the ring distance from sender to receiver, so that ranks do not all send
 * to the same peer first. */
struct hop {
    int round, distance;
    struct block block;
};

NAMED_ARRAY(hop_list, struct hop);

struct rank_hops {
    struct hop_list sends, recvs;
    bool is_sorted;
};

struct route_table {
    struct router router;
    const struct node_map *node_map;
    int round_count;
    enum table_scope scope;
    int scope_rank, scope_node;
    struct rank_hops *entries;
    int entry_count;
};

/* Returns null if `rank` is outside the table's scope. */
static inline struct rank_hops *find_rank_hops(const struct route_table *table, int rank)
{
    if (table->scope == SCOPE_RANK)
        return rank == table->scope_rank ? table->entries : nullptr;
    if (table->scope == SCOPE_NODE && table->node_map->node_by_rank[rank] == table->scope_node)
        return &table->entries[table->node_map->local_rank_by_rank[rank]];
    return table->scope == SCOPE_ALL ? &table->entries[rank] : nullptr;
}

void add_hop(struct route *route, int round, int sender, int receiver)
{
    struct route_table *table = route->table;
    struct hop hop = {.round = round,
                      .distance = wrap_index(receiver - sender, table->node_map->rank_count),
                      .block = route->block};
    struct rank_hops *sender_hops = find_rank_hops(table, sender);
    struct rank_hops *receiver_hops = find_rank_hops(table, receiver);
    route->stamp_by_rank[receiver] = route->stamp;
    table->round_count = MAX(table->round_count, round + 1);
    if (sender_hops)
        APPEND(sender_hops->sends, hop);
    if (receiver_hops)
        APPEND(receiver_hops->recvs, hop);
}

void add_direct_hops(struct route *route)
{
    for (int i = 0; i < route->destinations.count; i++)
        if (!has_block(route, route->destinations.ranks[i]))
            add_hop(route, 0, route->block.origin, route->destinations.ranks[i]);
}

static void free_entries(struct route_table *table)
{
    for (int i = 0; i < table->entry_count; i++) {
        free(table->entries[i].sends.items);
        free(table->entries[i].recvs.items);
    }
    free(table->entries);
}

static void widen_scope(struct route_table *table, const struct problem *problem)
{
    const struct node_map *node_map = problem->node_map;
    int node = node_map->node_by_rank[problem->rank];
    free_entries(table);
    table->scope = table->scope == SCOPE_NONE  ? SCOPE_RANK
                   : node == table->scope_node ? SCOPE_NODE
                                               : SCOPE_ALL;
    table->node_map = node_map;
    table->scope_rank = problem->rank;
    table->scope_node = node;
    table->entry_count = table->scope == SCOPE_RANK   ? 1
                         : table->scope == SCOPE_NODE ? get_node_size(node_map, node)
                                                      : problem->rank_count;
    table->entries = allocate_array((size_t)table->entry_count, sizeof *table->entries);
}

static void run_router(struct route *route, struct block block, struct neighbors destinations)
{
    const struct router *router = &route->table->router;
    route->block = block;
    route->destinations = destinations;
    route->stamp_by_rank[block.origin] = ++route->stamp;
    router->route_block(router->context, route);
}

/* `edge_counts` is scratch memory indexed by rank, and is zero before and after. */
static void route_edges(struct route *route, int origin, struct neighbors destinations,
                        int *edge_counts)
{
    int rank_count = route->table->node_map->rank_count;
    for (int i = 0; i < destinations.count; i++) {
        const int *destination = &destinations.ranks[i];
        run_router(route,
                   make_edge_block(origin, *destination, edge_counts[*destination]++, rank_count),
                   (struct neighbors){.count = 1, .ranks = destination});
    }
    for (int i = 0; i < destinations.count; i++)
        edge_counts[destinations.ranks[i]] = 0;
}

static void route_all_blocks(struct route_table *table, const struct problem *problem)
{
    size_t rank_count = (size_t)problem->rank_count;
    struct route route = {.stamp_by_rank = allocate_array(rank_count, sizeof(unsigned)),
                          .table = table};
    int *edge_counts = allocate_array(rank_count, sizeof *edge_counts);
    for (int origin = 0; origin < problem->rank_count; origin++) {
        struct neighbors destinations = get_adjacent_ranks(&problem->graph->out, origin);
        if (is_gather(problem->collective))
            run_router(&route, make_gather_block(origin), destinations);
        else
            route_edges(&route, origin, destinations, edge_counts);
    }
    free(edge_counts);
    free(route.stamp_by_rank);
}

static int compare_blocks(struct block a, struct block b)
{
    return a.origin != b.origin ? a.origin - b.origin : a.part - b.part;
}

static int compare_hops_by_peer(const void *left, const void *right)
{
    const struct hop *a = left;
    const struct hop *b = right;
    return a->round != b->round         ? a->round - b->round
           : a->distance != b->distance ? a->distance - b->distance
                                        : compare_blocks(a->block, b->block);
}

/* Makes the sends of one block consecutive, so that it is copied into shared memory once. */
static int compare_hops_by_block(const void *left, const void *right)
{
    const struct hop *a = left;
    const struct hop *b = right;
    int order = a->round == b->round ? compare_blocks(a->block, b->block) : 0;
    return order ? order : compare_hops_by_peer(a, b);
}

static void write_messages(const struct problem *problem, const struct router *router,
                           struct rank_hops *entry, bool is_send, struct schedule *schedule)
{
    struct hop_list *hops = is_send ? &entry->sends : &entry->recvs;
    if (!entry->is_sorted && hops->count > 0)
        qsort(hops->items, hops->count, sizeof *hops->items,
              router->message_per_block ? compare_hops_by_block : compare_hops_by_peer);
    for (size_t i = 0; i < hops->count; i++) {
        struct hop hop = hops->items[i];
        if (router->message_per_block || hop.round != schedule->round)
            set_round(schedule, hop.round);
        int peer = wrap_index(problem->rank + (is_send ? hop.distance : -hop.distance),
                              problem->rank_count);
        (is_send ? send_block : recv_block)(schedule, peer, hop.block);
    }
}

void *route_table_create(struct router router)
{
    struct route_table *table = allocate_array(1, sizeof *table);
    table->router = router;
    return table;
}

void route_table_build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct route_table *table = (struct route_table *)problem->prepared;
    if (!find_rank_hops(table, problem->rank)) {
        widen_scope(table, problem);
        route_all_blocks(table, problem);
    }
    struct rank_hops *entry = find_rank_hops(table, problem->rank);
    schedule->window = table->router.window;
    write_messages(problem, &table->router, entry, true, schedule);
    write_messages(problem, &table->router, entry, false, schedule);
    entry->is_sorted = true;
    set_round(schedule, table->round_count - 1);
}

void route_table_free(void *prepared)
{
    struct route_table *table = prepared;
    free_entries(table);
    table->router.free_context(table->router.context);
    free(table);
}
