/* A backward search from vertex y reaches x at depth d exactly if the path (x, y) is new after
 * iteration d. The next iteration sends that path along each edge out of y. */
#include "benchmarks/apps/closure_reference.h"

#include "benchmarks/driver/memory_limits.h"

#include <limits.h>

constexpr int PIVOT_COUNT = 4;

struct bfs {
    uint32_t *stamps, stamp; /* a vertex is visited if its stamp is the current one */
    int *queue;              /* the start, then the visited vertices in level order */
    ARRAY(size_t) level_sizes;
};

/* One row per iteration: the frontier size, then the pairs sent to each rank. */
struct count_table {
    size_t rank_count, iteration_count;
    ARRAY(uint64_t) cells;
};

/* Returns the number of vertices reachable from `start` by one or more edges, possibly itself. */
static size_t run_bfs(struct bfs *bfs, const struct adjacency *edges, int start)
{
    uint32_t *stamps = bfs->stamps;
    uint32_t stamp = ++bfs->stamp;
    int *queue = bfs->queue;
    size_t end = 1;
    queue[0] = start;
    bfs->level_sizes.count = 0;
    for (size_t head = 0; head < end;) {
        APPEND(bfs->level_sizes, end - head);
        for (size_t level_end = end; head < level_end; head++) {
            struct neighbors next = get_adjacent_ranks(edges, queue[head]);
            for (const int *vertex = next.ranks; vertex < next.ranks + next.count; vertex++) {
                if (stamps[*vertex] != stamp) {
                    stamps[*vertex] = stamp;
                    queue[end++] = *vertex;
                }
            }
        }
    }
    return end - 1;
}

static bool check_count_limit(size_t pair_count, const struct job *job, struct error *error)
{
    double max_count = job_allreduce_max(job, (double)pair_count);
    return max_count <= INT_MAX ||
           FAIL(error,
                "a rank would exchange at least %.0f pairs in one iteration, above MPI's "
                "limit of %d; use more ranks",
                max_count, INT_MAX);
}

/* The full search takes as long as a closure, so this rejects most oversized closures first: every
 * predecessor of a pivot reaches all its successors. Those pairs are sent within as many iterations
 * as the two searches have levels. */
static bool check_size_lower_bound(const struct closure_input *input, const struct graph *graph,
                                   struct bfs *bfs, const struct job *job, struct error *error)
{
    size_t pair_count = 0;
    size_t sent = 0;
    for (uint64_t p = 0; p < PIVOT_COUNT && graph->rank_count > 0; p++) {
        int pivot = (int)(hash_u64(p) % input->vertex_count);
        size_t predecessor_count = run_bfs(bfs, &graph->in, pivot);
        size_t level_count = bfs->level_sizes.count;
        size_t successor_count = 0;
        size_t successor_edge_count = 0;
        run_bfs(bfs, &graph->out, pivot);
        level_count += bfs->level_sizes.count;
        for (size_t y = 0; y < input->local_vertex_count; y++) {
            if (bfs->stamps[input->local_vertices[y]] == bfs->stamp) {
                successor_count++;
                successor_edge_count += input->edge_offsets[y + 1] - input->edge_offsets[y];
            }
        }
        pair_count = MAX(pair_count, predecessor_count * successor_count);
        sent = MAX(sent, predecessor_count * successor_edge_count / level_count);
    }
    struct pair_bounds bounds = {.source_count = input->vertex_count,
                                 .target_count = input->local_vertex_count,
                                 .max_pair_count = pair_count};
    double total = job_allreduce_sum(job, (double)pair_count);
    if (!check_available_memory(job, pair_set_compute_bytes(bounds), 0, error))
        return FAIL_IN(error, "at least %.3g pairs", total);
    return check_count_limit(sent, job, error);
}

static uint64_t *get_table_row(struct count_table *table, size_t iteration)
{
    for (; table->iteration_count <= iteration; table->iteration_count++)
        for (size_t i = 0; i <= table->rank_count; i++)
            APPEND(table->cells, 0);
    return table->cells.items + iteration * (table->rank_count + 1);
}

static void count_paths_to_vertex(struct closure_input *input, const struct graph *graph,
                                  uint32_t y, struct bfs *bfs, struct count_table *table)
{
    size_t pair_count = run_bfs(bfs, &graph->in, (int)input->local_vertices[y]);
    uint64_t hash = 0;
    for (size_t i = 1; i <= pair_count; i++)
        hash += hash_pair((struct pair){.source = (uint32_t)bfs->queue[i], .target = y});
    input->reference.pair_count += pair_count;
    input->reference.hash += hash;
    for (size_t level = 0; level < bfs->level_sizes.count; level++) {
        uint64_t *row = get_table_row(table, level);
        row[0] += bfs->level_sizes.items[level];
        for (size_t edge = input->edge_offsets[y]; edge < input->edge_offsets[y + 1]; edge++)
            row[1 + input->edge_targets[edge].rank] += bfs->level_sizes.items[level];
    }
}

static size_t compute_max_recv_count(struct count_table *table, size_t iteration_count,
                                     const struct job *job)
{
    uint64_t *sent = allocate_array(iteration_count * table->rank_count, sizeof *sent);
    uint64_t *received = allocate_array(iteration_count, sizeof *received);
    size_t max_count = 0;
    for (size_t i = 0; i < iteration_count; i++)
        for (size_t rank = 0; rank < table->rank_count; rank++)
            sent[rank * iteration_count + i] = get_table_row(table, i)[1 + rank];
    MPI_Reduce_scatter_block(sent, received, (int)iteration_count, MPI_UINT64_T, MPI_SUM,
                             job->world);
    for (size_t i = 0; i < iteration_count; i++)
        max_count = MAX(max_count, received[i]);
    free(sent);
    free(received);
    return max_count;
}

static bool reduce_counts(struct closure_reference *reference, struct count_table *table,
                          const struct job *job, struct error *error)
{
    size_t level_count = (size_t)job_allreduce_max(job, (double)MAX(table->iteration_count, 1));
    size_t active_iteration_count = 0;
    reference->counts = allocate_array(level_count * table->rank_count, sizeof *reference->counts);
    for (size_t i = 0; i < level_count; i++) {
        const uint64_t *row = get_table_row(table, i);
        size_t sent = 0;
        for (size_t rank = 0; rank < table->rank_count; rank++) {
            reference->counts[i * table->rank_count + rank] = (int)row[1 + rank];
            sent += row[1 + rank];
        }
        reference->max_frontier_size = MAX(reference->max_frontier_size, row[0]);
        reference->max_send_count = MAX(reference->max_send_count, sent);
        active_iteration_count = sent > 0 ? i + 1 : active_iteration_count;
    }
    reference->iteration_count = (size_t)job_allreduce_max(job, (double)active_iteration_count);
    reference->max_recv_count = compute_max_recv_count(table, level_count, job);
    return check_count_limit(MAX(reference->max_send_count, reference->max_recv_count), job, error);
}

bool closure_reference_compute(struct closure_input *input, const struct graph *graph,
                               const struct job *job, struct error *error)
{
    struct bfs bfs = {.stamps = allocate_array(input->vertex_count, sizeof *bfs.stamps),
                      .queue = allocate_array(input->vertex_count + 1, sizeof *bfs.queue)};
    struct count_table table = {.rank_count = (size_t)job->rank_count};
    bool ok = check_size_lower_bound(input, graph, &bfs, job, error);
    for (uint32_t y = 0; ok && y < input->local_vertex_count; y++)
        count_paths_to_vertex(input, graph, y, &bfs, &table);
    if (ok)
        ok = reduce_counts(&input->reference, &table, job, error);
    free(bfs.stamps);
    free(bfs.queue);
    free(bfs.level_sizes.items);
    free(table.cells.items);
    return ok;
}
