#include "benchmarks/diagnostics/ping_pong.h"

#include "algorithms/patterns/round_robin.h"
#include "benchmarks/driver/watchdog.h"
#include "common/base/statistics.h"

#include <string.h>
#include <unistd.h>

constexpr int SCHEDULING_NOISE_US = 500;
constexpr int POLL_INTERVAL_US = 500;
constexpr int MIN_TICKS_PER_RUN = 10;
constexpr int MAX_ITERATION_SCALE = 1 << 20;
constexpr int RETEST_COUNT = 3;

struct pair_test {
    const struct job *job;
    struct pair_table table;
    struct iteration_counts counts;
    int endpoint;  /* of this rank, or -1 */
    char *buffers; /* the send buffer, then the receive buffer */
    double *run_us;
};

struct endpoint_list list_endpoints(const struct job *job, bool are_nodes)
{
    const struct node_map *node_map = &job->team->node_map;
    struct endpoint_list endpoints = {.count = are_nodes ? node_map->node_count : job->rank_count,
                                      .are_nodes = are_nodes};
    endpoints.items = allocate_array((size_t)endpoints.count, sizeof *endpoints.items);
    for (int i = 0; i < endpoints.count; i++) {
        int rank = are_nodes ? get_node_member(node_map, i, 0) : i;
        endpoints.items[i] =
            (struct endpoint){.rank = rank,
                              .node = node_map->node_by_rank[rank],
                              .host = job->rank == 0 ? job->host_names[rank] : nullptr};
    }
    return endpoints;
}

double get_scheduling_noise_us(const struct job *job)
{
    return job->clock == CLOCK_IS_OVERSUBSCRIBED ? SCHEDULING_NOISE_US : 0;
}

/* A barrier that sleeps when oversubscribed, to leave the cores to the pairs being timed. */
static void wait_for_all_ranks(const struct job *job)
{
    if (job->clock != CLOCK_IS_OVERSUBSCRIBED) {
        MPI_Barrier(job->world);
        return;
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(job->world, &request);
    for (int is_complete = 0; MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE), !is_complete;)
        usleep(POLL_INTERVAL_US);
}

/* Returns the elapsed seconds. The lower rank sends first. */
static double run_ping_pong(const struct pair_test *test, int peer, int64_t round_trip_count)
{
    int bytes = (int)test->table.bytes;
    MPI_Comm comm = test->job->world;
    bool is_initiator = test->job->rank < peer;
    double start = MPI_Wtime();
    for (int64_t i = 0; i < round_trip_count; i++) {
        MPI_Request recv_request = MPI_REQUEST_NULL;
        MPI_Request send_request = MPI_REQUEST_NULL;
        MPI_Irecv(test->buffers + bytes, bytes, MPI_BYTE, peer, 0, comm, &recv_request);
        if (!is_initiator)
            MPI_Wait(&recv_request, MPI_STATUS_IGNORE);
        MPI_Isend(test->buffers, bytes, MPI_BYTE, peer, 0, comm, &send_request);
        MPI_Wait(&send_request, MPI_STATUS_IGNORE);
        if (is_initiator)
            MPI_Wait(&recv_request, MPI_STATUS_IGNORE);
    }
    return MPI_Wtime() - start;
}

/* The iteration count, increased until a run lasts MIN_TICKS_PER_RUN of a coarse clock. */
static int64_t calibrate_round_trip_count(const struct pair_test *test, int peer)
{
    const struct job *job = test->job;
    int64_t count = test->counts.iteration_count;
    for (int scale = 1; job->tick_seconds > 1e-7 && scale < MAX_ITERATION_SCALE; scale *= 4) {
        int is_long_enough =
            run_ping_pong(test, peer, count) >= MIN_TICKS_PER_RUN * job->tick_seconds;
        int is_long_enough_on_peer = 0;
        MPI_Sendrecv(&is_long_enough, 1, MPI_INT, peer, 0, &is_long_enough_on_peer, 1, MPI_INT,
                     peer, 0, job->world, MPI_STATUS_IGNORE);
        if (is_long_enough && is_long_enough_on_peer)
            break;
        count *= 4;
    }
    return count;
}

/* Half a round trip: the median over runs, or the minimum when oversubscribed, since the scheduler
 * then delays most runs. */
static double time_pair(const struct pair_test *test, int peer_endpoint)
{
    int peer = test->table.endpoints->items[peer_endpoint].rank;
    size_t run_count = (size_t)test->counts.run_count;
    run_ping_pong(test, peer, test->counts.warmup_count);
    int64_t count = calibrate_round_trip_count(test, peer);
    for (size_t run = 0; run < run_count; run++)
        test->run_us[run] = 1e6 * run_ping_pong(test, peer, count) / 2 / (double)count;
    sort_doubles(test->run_us, run_count);
    return test->job->clock == CLOCK_IS_OVERSUBSCRIBED ? test->run_us[0]
                                                       : compute_median(test->run_us, run_count);
}

/* Stores the initiator's time of each pair. `rank_us` is rank 0's buffer for the gather. */
static void run_round(struct pair_test *test, int round, double *rank_us)
{
    const struct job *job = test->job;
    const struct endpoint_list *endpoints = test->table.endpoints;
    int peer = test->endpoint < 0
                   ? -1
                   : round_robin_get_pairing(endpoints->count, test->endpoint, round).peer;
    watchdog_arm(job, "round %d of the pairs at %zu bytes", round + 1, test->table.bytes);
    wait_for_all_ranks(job);
    double time_us = peer < 0 ? 0 : time_pair(test, peer);
    wait_for_all_ranks(job);
    MPI_Gather(&time_us, 1, MPI_DOUBLE, rank_us, 1, MPI_DOUBLE, 0, job->world);
    for (int a = 0; job->rank == 0 && a < endpoints->count; a++) {
        int b = round_robin_get_pairing(endpoints->count, a, round).peer;
        if (b > a)
            test->table.times_us[get_pair_index(a, b)] = rank_us[endpoints->items[a].rank];
    }
}

/* Collective. Advances `pair` to the next slow pair of rank 0's table; false if there is none. */
static bool find_next_slow_pair(const struct pair_test *test, int pair[2])
{
    int endpoint_count = test->table.endpoints->count;
    while (test->job->rank == 0) {
        if (++pair[0] == pair[1]) {
            pair[0] = 0;
            pair[1]++;
        }
        if (pair[1] == endpoint_count || is_pair_slow(&test->table, pair[0], pair[1]))
            break;
    }
    MPI_Bcast(pair, 2, MPI_INT, 0, test->job->world);
    return pair[1] < endpoint_count;
}

/* Times each slow pair while the other ranks are idle, and keeps the lower time. */
static void retest_slow_pairs(struct pair_test *test)
{
    const struct job *job = test->job;
    const struct endpoint *endpoints = test->table.endpoints->items;
    for (int pair[2] = {-1, 1}; find_next_slow_pair(test, pair);) {
        watchdog_arm(job, "the pair of ranks %d and %d at %zu bytes", endpoints[pair[0]].rank,
                     endpoints[pair[1]].rank, test->table.bytes);
        bool is_member = test->endpoint == pair[0] || test->endpoint == pair[1];
        double time_us = is_member ? time_pair(test, pair[0] + pair[1] - test->endpoint) : 0;
        wait_for_all_ranks(job);
        time_us = job_allreduce_max(job, test->endpoint == pair[0] ? time_us : 0);
        if (job->rank == 0 && time_us < get_pair_us(&test->table, pair[0], pair[1]))
            test->table.times_us[get_pair_index(pair[0], pair[1])] = time_us;
    }
}

struct pair_table measure_pairs(const struct job *job, const struct endpoint_list *endpoints,
                                size_t bytes, struct iteration_counts counts, double factor)
{
    struct pair_test test = {
        .job = job,
        .table = {.endpoints = endpoints,
                  .threshold = {.factor = factor, .margin_us = get_scheduling_noise_us(job)},
                  .bytes = bytes},
        .counts = counts,
        .endpoint = -1};
    for (int i = 0; i < endpoints->count; i++)
        if (endpoints->items[i].rank == job->rank)
            test.endpoint = i;
    size_t buffer_bytes = test.endpoint < 0 ? 0 : 2 * bytes;
    test.buffers = memset(allocate_array(buffer_bytes, 1), 1, buffer_bytes);
    test.run_us = allocate_array((size_t)counts.run_count, sizeof *test.run_us);
    test.table.times_us =
        allocate_array(job->rank == 0 ? count_pairs(endpoints->count) : 0, sizeof(double));
    double *rank_us = allocate_array(job->rank == 0 ? (size_t)job->rank_count : 0, sizeof *rank_us);

    for (int round = 0; round < round_robin_count_rounds(endpoints->count); round++)
        run_round(&test, round, rank_us);
    if (job->rank == 0)
        compute_pair_medians(&test.table);
    /* Several retests distinguish a persistent fault from transient noise. */
    for (int i = 0; i < (job->clock == CLOCK_IS_SIMULATED ? 1 : RETEST_COUNT); i++)
        retest_slow_pairs(&test);

    free(rank_us);
    free(test.run_us);
    free(test.buffers);
    return test.table;
}
