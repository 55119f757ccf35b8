#include "benchmarks/driver/collective_workload.h"

#include "benchmarks/driver/sweep.h"
#include "benchmarks/driver/validate.h"

#include <limits.h>

constexpr size_t HALO_ENTRY_BYTES = sizeof(double);

struct problem make_workload_problem(const struct job *job, const struct workload *workload)
{
    const struct collective_workload *source = workload->data;
    return team_make_problem(job->team, source->collective, &workload->neighborhood);
}

static int count_blocks(const struct problem *problem, enum direction direction)
{
    return direction == DIRECTION_SEND ? get_send_block_count(problem)
                                       : get_recv_block_count(problem);
}

/* The size of a block in a halo exchange or a counts table. */
static size_t get_fixed_block_bytes(const struct collective_workload *source,
                                    const struct problem *problem, enum direction direction,
                                    int index)
{
    if (!source->counts)
        return HALO_ENTRY_BYTES * (size_t)source->graph->weights[direction][index];
    return (size_t)
        source->counts->table_bytes[direction][get_block_peer(problem, direction, index)];
}

/* In place, two ranks exchange equal blocks, so both use the count that the lower rank sends. */
static int draw_count(const struct collective_workload *source, const struct job *job,
                      enum direction direction, int peer, int max_count)
{
    bool is_symmetric = job->settings.in_place && !is_gather(source->collective);
    bool is_origin = is_symmetric ? job->rank < peer : direction == DIRECTION_SEND;
    return counts_get(&source->counts->distribution, is_origin ? job->rank : peer,
                      is_origin ? peer : job->rank, max_count);
}

static bool fill_counts(const struct job *job, const struct workload *workload,
                        const struct block_type *element, enum direction direction, int *counts,
                        struct error *error)
{
    const struct collective_workload *source = workload->data;
    struct problem problem = make_workload_problem(job, workload);
    for (int i = 0; i < count_blocks(&problem, direction); i++) {
        int peer = get_block_peer(&problem, direction, i);
        if (!workload->has_fixed_size) {
            counts[i] = draw_count(source, job, direction, peer, element->count);
            continue;
        }
        size_t bytes = get_fixed_block_bytes(source, &problem, direction, i);
        if (bytes % element->element_bytes != 0)
            return FAIL(error,
                        "the block of %zu bytes between ranks %d and %d is not a multiple of the "
                        "element size, %zu",
                        bytes, job->rank, peer, element->element_bytes);
        counts[i] = (int)(bytes / element->element_bytes);
    }
    return true;
}

static bool init_buffer_layout(struct call_layout *layout, const struct job *job,
                               const struct workload *workload, enum direction direction,
                               struct error *error)
{
    struct problem problem = make_workload_problem(job, workload);
    struct buffer_layout *buffer = &layout->buffers[direction];
    int block_count = count_blocks(&problem, direction);
    *buffer = make_uniform_layout(problem.collective, block_count, layout->element);
    if (job->settings.derived.kind == DERIVED_SUBARRAY)
        return layout_set_subarrays(buffer, direction, error);
    if (!has_variable_counts(problem.collective))
        return true;
    int *counts = allocate_array((size_t)block_count, sizeof *counts);
    bool ok = fill_counts(job, workload, &layout->element, direction, counts, error);
    if (is_gather(problem.collective) && direction == DIRECTION_SEND) {
        struct block_type element = layout->element;
        element.count = counts[0];
        *buffer = make_uniform_layout(problem.collective, 1, element);
    } else {
        ok = ok && layout_set_counts(buffer, counts, error);
    }
    free(counts);
    return ok;
}

bool call_layout_init(struct call_layout *layout, const struct job *job,
                      const struct workload *workload, enum base_type type, size_t bytes,
                      struct error *error)
{
    *layout =
        (struct call_layout){.element = block_type_create(type, &job->settings.derived, bytes)};
    return init_buffer_layout(layout, job, workload, DIRECTION_SEND, error) &&
           init_buffer_layout(layout, job, workload, DIRECTION_RECV, error);
}

void call_layout_free(struct call_layout *layout)
{
    for (enum direction d = DIRECTION_SEND; d < DIRECTION_COUNT; d++)
        layout_free(&layout->buffers[d]);
    block_type_free(&layout->element);
}

static void update_buffer_sizes(struct buffer_sizes *sizes, const struct job *job,
                                const struct workload *workload, const struct call_layout *layout)
{
    const struct buffer_layout *send = &layout->buffers[DIRECTION_SEND];
    size_t required_bytes[] = {[DIRECTION_SEND] = job->settings.in_place ? 0 : send->extent_bytes,
                               [DIRECTION_RECV] = add_saturating(
                                   layout->buffers[DIRECTION_RECV].extent_bytes, GUARD_BYTES)};
    for (enum direction d = DIRECTION_SEND; d < DIRECTION_COUNT; d++)
        sizes->buffer_bytes[d] = MAX(sizes->buffer_bytes[d], required_bytes[d]);

    size_t block_bytes = get_block_bytes(&layout->element);
    int destination_count = is_neighborhood(send->collective)
                                ? workload->neighborhood.destinations.count
                                : job->rank_count;
    double sent_bytes =
        (double)send->data_bytes * (is_gather(send->collective) ? destination_count : 1);
    double full_block_count =
        block_bytes > 0 ? sent_bytes / (double)block_bytes : destination_count;
    sizes->block_bytes = MAX(sizes->block_bytes, block_bytes);
    sizes->density = full_block_count / job->rank_count;
}

/* Visits every size, because random counts need not have their maximum at the largest size. */
static bool compute_buffer_sizes(struct buffer_sizes *sizes, const struct job *job,
                                 const struct workload *workload, size_t max_bytes,
                                 struct error *error)
{
    const struct base_type_list *types = &job->settings.types;
    bool ok = true;
    *sizes = (struct buffer_sizes){};
    for (int t = 0; ok && t < types->count; t++) {
        struct size_list sweep = list_sweep_sizes(&job->settings, workload, types->items[t]);
        for (int s = 0; ok && s < sweep.count && sweep.bytes[s] <= max_bytes; s++) {
            struct call_layout layout;
            ok = call_layout_init(&layout, job, workload, types->items[t], sweep.bytes[s], error);
            if (ok)
                update_buffer_sizes(sizes, job, workload, &layout);
            call_layout_free(&layout);
        }
    }
    return ok;
}

struct buffer_sizes get_buffer_sizes(const struct job *job, const struct workload *workload,
                                     size_t max_bytes)
{
    struct buffer_sizes sizes;
    struct error error;
    if (!compute_buffer_sizes(&sizes, job, workload, max_bytes, &error))
        abort(); /* the same computation succeeded in add_collective_workload */
    return sizes;
}

static size_t get_total_bytes(struct buffer_sizes sizes)
{
    return add_saturating(sizes.buffer_bytes[DIRECTION_SEND], sizes.buffer_bytes[DIRECTION_RECV]);
}

size_t estimate_workload_memory(const struct job *job, const struct workload *workload,
                                size_t max_bytes)
{
    return get_total_bytes(get_buffer_sizes(job, workload, max_bytes));
}

static void describe_workload(struct workload *workload)
{
    const struct collective_workload *source = workload->data;
    const char *graph_name = source->graph ? source->graph->name.text : "";
    const char *counts_name = source->counts ? source->counts->name.text : "halo";
    if (!has_variable_counts(source->collective))
        counts_name = "";
    string_append(workload->label, sizeof workload->label, "%s%s%s", graph_name,
                  *graph_name && *counts_name ? "+" : "", counts_name);
    for (int d = 0; source->graph && d < source->graph->grid.count; d++)
        string_append(workload->preamble, sizeof workload->preamble, "%s%d ",
                      d == 0 ? "Dimensions size = " : "", source->graph->grid.extents[d]);
}

/* Collective. */
static size_t find_max_fixed_block(const struct job *job, const struct workload *workload)
{
    struct problem problem = make_workload_problem(job, workload);
    size_t max_bytes = 0;
    for (int i = 0; i < get_send_block_count(&problem); i++)
        max_bytes =
            MAX(max_bytes, get_fixed_block_bytes(workload->data, &problem, DIRECTION_SEND, i));
    return (size_t)job_allreduce_max(job, (double)max_bytes);
}

static bool check_block_sizes(const struct job *job, const struct workload *workload,
                              struct error *error)
{
    const struct collective_workload *source = workload->data;
    if (!has_variable_counts(source->collective))
        return true;
    if (job->settings.derived.kind && (!source->counts || *source->counts->name.text))
        return FAIL(error, "-D makes each block one element, so it requires --counts equal");
    if (workload->bytes > INT_MAX)
        return FAIL(error, "a block of %zu bytes exceeds MPI's int limit of %d", workload->bytes,
                    INT_MAX);
    if (!workload->has_fixed_size || !job->settings.in_place || is_gather(source->collective))
        return true;
    int *const *bytes = source->counts->table_bytes;
    for (int peer = 0; peer < job->rank_count; peer++)
        if (bytes[DIRECTION_SEND][peer] != bytes[DIRECTION_RECV][peer])
            return FAIL(error,
                        "-l requires a symmetric table, but rank %d sends %d bytes to rank %d and "
                        "receives %d",
                        job->rank, bytes[DIRECTION_SEND][peer], peer, bytes[DIRECTION_RECV][peer]);
    return true;
}

bool add_collective_workload(const struct job *job, struct collective_workload source,
                             struct workload_list *workloads, struct error *error)
{
    struct collective_workload *data = allocate_array(1, sizeof *data);
    *data = source;
    APPEND(*workloads, (struct workload){.data = data});
    struct workload *workload = &workloads->items[workloads->count - 1];
    describe_workload(workload);
    if (source.graph)
        workload->neighborhood = local_graph_get_neighborhood(source.graph);
    workload->has_fixed_size = has_variable_counts(source.collective) &&
                               (!source.counts || source.counts->table_bytes[DIRECTION_SEND]);
    if (workload->has_fixed_size)
        workload->bytes = find_max_fixed_block(job, workload);

    struct buffer_sizes sizes = {};
    bool ok = check_block_sizes(job, workload, error) &&
              compute_buffer_sizes(&sizes, job, workload, SIZE_MAX, error);
    if (!ok && *workload->label)
        error_prefix(error, "workload %s", workload->label);
    if (!workload->has_fixed_size)
        workload->bytes = sizes.block_bytes;
    workload->density = sizes.density;
    workload->memory_bytes = get_total_bytes(sizes);
    return job_allreduce_status(job, ok, error);
}

void free_collective_workload(struct workload *workload)
{
    free(workload->data);
}
