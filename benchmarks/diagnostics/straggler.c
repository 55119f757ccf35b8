/* Bisection by delay injection. A straggler does not slow the call if all other ranks enter it
 * later. So each half of the candidates in turn enters early while the rest are delayed; if the
 * call is then fast for only one half, that half contains the straggler. This takes 2 log P trials,
 * or 3 without a straggler. A slow link is not hidden by a delay, and is found by the pair test. If
 * both find nothing, the rank with the maximum mean time is reported without a cause. */
#include "benchmarks/diagnostics/straggler.h"

#include "benchmarks/diagnostics/ping_pong.h"
#include "benchmarks/driver/watchdog.h"
#include "common/base/statistics.h"

#include <math.h>

constexpr int CALLS_PER_TRIAL = 5;
constexpr int MIN_REAL_DELAY_US = 5;
constexpr int MAX_PAIR_TEST_BYTES = 1 << 20;

/* A trial measures the maximum call time of the delayed ranks, and the minimum time that an early
 * rank waits beyond the delay. The second detects a delayed rank that also leaves the barrier last.
 */
enum trial_metric { METRIC_DELAYED, METRIC_EARLY, METRIC_COUNT };

struct straggler_search {
    const struct benchmark_case *bench_case;
    struct algorithm_plan *algorithm;
    double call_us, noise_us;
    int member_index; /* of this rank in the node map's `members` */
};

/* Indices into the node map's `members`. */
struct member_range {
    int begin, end;
};

static void run_trial(const struct straggler_search *search, struct member_range early_ranks,
                      double metrics_us[METRIC_COUNT])
{
    const struct job *job = search->bench_case->job;
    bool is_early =
        early_ranks.begin <= search->member_index && search->member_index < early_ranks.end;
    double delay_us = ceil(2 * search->call_us + search->noise_us);
    size_t call_count = job->clock == CLOCK_IS_SIMULATED ? 1 : CALLS_PER_TRIAL;
    double samples[METRIC_COUNT][CALLS_PER_TRIAL];
    watchdog_arm(job, "finding the slowest rank of %s", search->algorithm->spec->name);
    for (size_t i = 0; i < call_count; i++) {
        MPI_Barrier(job->world);
        if (!is_early)
            job_delay(job, 1e-6 * delay_us);
        double start = MPI_Wtime();
        case_run_iteration(search->bench_case, search->algorithm);
        double local_us = 1e6 * (MPI_Wtime() - start);
        samples[METRIC_DELAYED][i] = job_allreduce_max(job, is_early ? 0 : local_us);
        samples[METRIC_EARLY][i] =
            fmax(job_allreduce_min(job, is_early ? local_us - delay_us : INFINITY), 0);
    }
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        sort_doubles(samples[metric], call_count);
        /* When oversubscribed, most calls can include a scheduling delay longer than the fault. */
        metrics_us[metric] = job->clock == CLOCK_IS_OVERSUBSCRIBED
                                 ? samples[metric][0]
                                 : compute_median(samples[metric], call_count);
    }
}

/* Reduces `candidates` to the half whose early entry shortens the call, and returns the time saved;
 * or returns 0. Splits at a node boundary if possible, since a whole node may be slow. */
static double bisect_candidates(const struct straggler_search *search,
                                struct member_range *candidates)
{
    const struct node_map *node_map = &search->bench_case->job->team->node_map;
    int first_node = node_map->node_by_rank[node_map->members[candidates->begin]];
    int last_node = node_map->node_by_rank[node_map->members[candidates->end - 1]];
    int middle = first_node < last_node ? node_map->node_offsets[(first_node + last_node + 1) / 2]
                                        : (candidates->begin + candidates->end) / 2;
    struct member_range halves[] = {{.begin = candidates->begin, .end = middle},
                                    {.begin = middle, .end = candidates->end}};
    double metrics_us[2][METRIC_COUNT];
    run_trial(search, halves[0], metrics_us[0]);
    run_trial(search, halves[1], metrics_us[1]);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double saved_us = fabs(metrics_us[0][metric] - metrics_us[1][metric]);
        if (saved_us > fmax(search->call_us / 2, search->noise_us)) {
            *candidates = halves[metrics_us[1][metric] < metrics_us[0][metric]];
            return saved_us;
        }
    }
    return 0;
}

/* The rank of `range` with the maximum mean time. Valid on rank 0. */
static int find_max_mean_rank(const struct job *job, const struct result *result,
                              struct member_range range)
{
    const int *members = job->team->node_map.members;
    int slowest_rank = members[range.begin];
    for (int i = range.begin; job->rank == 0 && i < range.end; i++)
        if (result->rank_us[members[i]] > result->rank_us[slowest_rank])
            slowest_rank = members[i];
    return slowest_rank;
}

static struct straggler find_late_rank(const struct benchmark_case *bench_case,
                                       const struct result *result)
{
    const struct job *job = bench_case->job;
    const struct node_map *node_map = &job->team->node_map;
    struct straggler_search search = {
        .bench_case = bench_case,
        .algorithm = result->algorithm,
        .noise_us = job->clock == CLOCK_IS_REAL ? fmax(MIN_REAL_DELAY_US, 4e6 * job->tick_seconds)
                                                : get_scheduling_noise_us(job),
        .member_index = node_map->node_offsets[node_map->node_by_rank[job->rank]] +
                        node_map->local_rank_by_rank[job->rank],
    };
    /* Measured again, because a single stall can inflate the result's mean. */
    double reference_us[METRIC_COUNT];
    run_trial(&search, (struct member_range){}, reference_us);
    search.call_us = reference_us[METRIC_DELAYED];

    const struct member_range all_ranks = {.end = job->rank_count};
    struct member_range candidates = all_ranks;
    double delay_us = 0;
    int candidate_count = job->rank_count;
    int eliminated_count = 0; /* by the last bisection */
    while (candidate_count > 1) {
        double saved_us = bisect_candidates(&search, &candidates);
        if (saved_us == 0)
            break;
        delay_us = saved_us;
        eliminated_count = candidate_count - (candidates.end - candidates.begin);
        candidate_count -= eliminated_count;
    }

    int rank = find_max_mean_rank(job, result, candidates);
    int node = node_map->node_by_rank[rank];
    bool is_whole_node = candidates.begin == node_map->node_offsets[node] &&
                         candidate_count == get_node_size(node_map, node);
    /* The larger of two halves gains more from an early entry even without a straggler. */
    if (delay_us > 0 && candidate_count <= eliminated_count &&
        (candidate_count == 1 || is_whole_node))
        return (struct straggler){.rank = rank,
                                  .cause = candidate_count == 1 ? "late rank" : "late node",
                                  .delay_us = delay_us};
    return (struct straggler){.rank = find_max_mean_rank(job, result, all_ranks), .delay_us = NAN};
}

/* Collective; the result is valid on rank 0. `cause` is null if no pair is an outlier. */
static struct straggler find_slow_link(const struct job *job, size_t bytes)
{
    struct straggler straggler = {};
    struct endpoint_list endpoints =
        list_endpoints(job, job->team->node_map.node_count >= MIN_COMPARED_PAIRS);
    if (endpoints.count >= MIN_COMPARED_PAIRS && endpoints.count <= MAX_ENDPOINTS) {
        struct iteration_counts counts = {.run_count = job->clock == CLOCK_IS_SIMULATED ? 1 : 3,
                                          .iteration_count = job->clock == CLOCK_IS_REAL ? 10 : 1,
                                          .warmup_count = 1};
        struct pair_table table = measure_pairs(job, &endpoints, MIN(bytes, MAX_PAIR_TEST_BYTES),
                                                counts, DEFAULT_PAIR_FACTOR);
        struct outlier_list outliers =
            job->rank == 0 ? find_outliers(&table) : (struct outlier_list){};
        const struct outlier *worst = outliers.items;
        if (worst)
            straggler = (struct straggler){.rank = endpoints.items[worst->a].rank,
                                           .cause = "slow link",
                                           .delay_us = worst->time_us - worst->median_us};
        free(outliers.items);
        free(table.times_us);
    }
    free(endpoints.items);
    return straggler;
}

void find_stragglers(const struct benchmark_case *bench_case, struct result *results)
{
    struct straggler slow_link = find_slow_link(bench_case->job, results->bytes);
    for (size_t i = 0; i < bench_case->algorithms.count; i++) {
        struct straggler late_rank = find_late_rank(bench_case, &results[i]);
        bool late_rank_dominates = late_rank.delay_us > 2 * slow_link.delay_us;
        results[i].straggler = slow_link.cause && !late_rank_dominates ? slow_link : late_rank;
    }
}
