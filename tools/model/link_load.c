#include "tools/model/link_load.h"

#include "algorithms/patterns/round_robin.h"
#include "algorithms/planner.h"

#include <assert.h>
#include <math.h>

/* The links in use in one round. */
struct round_occupancy {
    uint64_t *used_bitmap;
    uint16_t *extra_counts; /* by link: messages after the first; null until the first conflict */
};

struct link_load_counter {
    struct network network;
    enum collective collective;
    int segment_count;
    uint64_t *loads;     /* by link, in segments */
    size_t *route_links; /* scratch space for network_get_route */

    bool counts_conflicts;
    ARRAY(struct round_occupancy) rounds;
    ARRAY(int) pair_counts;   /* channels: by round */
    uint64_t *partner_stamps; /* channels: by rank, the `stamp` at which it was last a partner */
    uint64_t stamp;           /* incremented for each round of each rank */
    uint64_t conflict_count;
    int max_sharing;
};

struct link_load_counter *link_load_counter_create(const struct network *network,
                                                   enum collective collective)
{
    size_t rank_count = network->kind == NETWORK_NONE ? 0 : (size_t)network->rank_count;
    struct link_load_counter *counter = allocate_array(1, sizeof *counter);
    *counter = (struct link_load_counter){
        .network = *network,
        .collective = collective,
        .segment_count = 1,
        .loads = allocate_array(network_count_links(network), sizeof *counter->loads),
        .route_links = allocate_array(rank_count, sizeof *counter->route_links),
        .partner_stamps = allocate_array(rank_count, sizeof *counter->partner_stamps),
        .counts_conflicts = network->kind >= NETWORK_HYPERCUBE,
    };
    return counter;
}

void link_load_counter_free(struct link_load_counter *counter)
{
    for (size_t round = 0; round < counter->rounds.count; round++) {
        free(counter->rounds.items[round].used_bitmap);
        free(counter->rounds.items[round].extra_counts);
    }
    free(counter->rounds.items);
    free(counter->pair_counts.items);
    free(counter->partner_stamps);
    free(counter->route_links);
    free(counter->loads);
    free(counter);
}

/* Marks the first `hop_count` of `route_links` as used in `round`, and counts the conflicts. */
static void occupy_route(struct link_load_counter *counter, int round, int hop_count)
{
    size_t link_count = network_count_links(&counter->network);
    while (counter->rounds.count <= (size_t)round)
        APPEND(counter->rounds,
               (struct round_occupancy){.used_bitmap =
                                            allocate_array(link_count / 64 + 1, sizeof(uint64_t))});
    struct round_occupancy *occupancy = &counter->rounds.items[round];
    for (int hop = 0; hop < hop_count; hop++) {
        size_t link = counter->route_links[hop];
        uint64_t bit = UINT64_C(1) << link % 64;
        int message_count = 1;
        if (occupancy->used_bitmap[link / 64] & bit) {
            if (!occupancy->extra_counts)
                occupancy->extra_counts =
                    allocate_array(link_count, sizeof *occupancy->extra_counts);
            if (occupancy->extra_counts[link] < UINT16_MAX)
                occupancy->extra_counts[link]++;
            message_count += occupancy->extra_counts[link];
            counter->conflict_count++;
        }
        occupancy->used_bitmap[link / 64] |= bit;
        counter->max_sharing = MAX(counter->max_sharing, message_count);
    }
}

static void add_link_traffic(struct link_load_counter *counter, int rank,
                             const struct schedule *schedule)
{
    counter->segment_count = schedule->segment_count;
    if ((size_t)schedule->round_count * network_count_links(&counter->network) > MAX_CONFLICT_CELLS)
        counter->counts_conflicts = false;
    for (size_t i = 0; i < schedule->sends.messages.count; i++) {
        const struct message *message = &schedule->sends.messages.items[i];
        int hop_count =
            network_get_route(&counter->network, rank, message->peer, counter->route_links);
        for (int hop = 0; hop < hop_count; hop++)
            counter->loads[counter->route_links[hop]] += message->count;
        if (counter->counts_conflicts)
            occupy_route(counter, message->round, hop_count);
    }
}

/* Returns the number of peers that are new in this round. A pair is counted at its lower rank. */
static int add_partners(struct link_load_counter *counter, int rank,
                        const struct message_list *list, size_t first, size_t end)
{
    int partner_count = 0;
    for (size_t i = first; i < end; i++) {
        const struct message *message = &list->messages.items[i];
        if (counter->partner_stamps[message->peer] == counter->stamp)
            continue;
        counter->partner_stamps[message->peer] = counter->stamp;
        partner_count++;
        if (rank < message->peer) {
            int pair_count = ++counter->pair_counts.items[message->round];
            counter->conflict_count += pair_count > counter->network.channel_count;
            counter->max_sharing = MAX(counter->max_sharing, pair_count);
        }
    }
    return partner_count;
}

static void add_channel_traffic(struct link_load_counter *counter, int rank,
                                const struct schedule *schedule)
{
    while (counter->pair_counts.count <= (size_t)schedule->round_count)
        APPEND(counter->pair_counts, 0);
    assert(counter->pair_counts.items);
    for (struct round round = {}; advance_round(schedule, &round);) {
        counter->stamp++;
        int partner_count =
            add_partners(counter, rank, &schedule->sends, round.first_send, round.end_send) +
            add_partners(counter, rank, &schedule->recvs, round.first_recv, round.end_recv);
        counter->conflict_count += (uint64_t)partner_count - 1;
    }
}

void link_load_counter_add_rank(struct link_load_counter *counter, int rank,
                                const struct schedule *schedule)
{
    if (counter->network.kind == NETWORK_CHANNELS)
        add_channel_traffic(counter, rank, schedule);
    else if (counter->network.kind != NETWORK_NONE)
        add_link_traffic(counter, rank, schedule);
}

struct link_load_counter *count_link_loads(const struct network *network, const struct spec *spec,
                                           const struct problem *problem)
{
    struct link_load_counter *counter = link_load_counter_create(network, problem->collective);
    struct planner planner = planner_open(spec, problem);
    struct schedule schedule = {.counts_only = true};
    for (int rank = 0; rank < problem->rank_count; rank++) {
        planner_build(&planner, rank, &schedule);
        link_load_counter_add_rank(counter, rank, &schedule);
    }
    schedule_free(&schedule);
    planner_close(&planner);
    return counter;
}

double link_load_counter_get_load(const struct link_load_counter *counter, size_t link)
{
    return (double)counter->loads[link] / counter->segment_count;
}

struct link_load_stats link_load_counter_get_stats(const struct link_load_counter *counter)
{
    const struct network *network = &counter->network;
    struct link_load_stats stats = {
        .max_load = NAN,
        .load_bound = network_compute_load_bound(network, counter->collective),
        .conflict_count = counter->counts_conflicts ? (double)counter->conflict_count : NAN,
        .max_sharing = counter->counts_conflicts ? (double)counter->max_sharing : NAN,
        .step_bound = NAN};
    for (size_t link = 0; link < network_count_links(network); link++)
        stats.max_load = fmax(stats.max_load, link_load_counter_get_load(counter, link));
    if (network->kind == NETWORK_CHANNELS && !is_gather(counter->collective) &&
        !is_neighborhood(counter->collective))
        stats.step_bound = (double)round_robin_count_steps(
            network->rank_count, MIN(network->channel_count, MAX(network->rank_count / 2, 1)));
    return stats;
}
