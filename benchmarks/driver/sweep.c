#include "benchmarks/driver/sweep.h"

#include "common/vendor/vendor_call.h"

#include <limits.h>

/* Exceeds any host's memory, and keeps sums of block sizes far from overflow. */
constexpr size_t MAX_BLOCK_BYTES = (size_t)1 << 40;

struct size_list list_sweep_sizes(const struct settings *settings, const struct workload *workload,
                                  enum base_type type)
{
    if (workload->has_fixed_size)
        return (struct size_list){.count = 1, .bytes = {workload->bytes}};
    struct size_list sizes = {};
    for (size_t bytes = settings->sizes.min; bytes <= settings->sizes.max; bytes *= 2)
        if (bytes >= get_base_type_size(type))
            sizes.bytes[sizes.count++] = bytes;
    return sizes;
}

static bool apply_buffer_limit(struct job *job, struct error *error)
{
    struct settings *settings = &job->settings;
    size_t max_bytes = settings->max_buffer_bytes / (size_t)job->rank_count;
    if (settings->max_buffer_bytes == 0 || max_bytes >= settings->sizes.max)
        return true;
    if (max_bytes < settings->sizes.min)
        return FAIL(error, "-M: a buffer of %d blocks of %s exceeds the limit of %s",
                    job->rank_count, format_size(settings->sizes.min).text,
                    format_size(settings->max_buffer_bytes).text);
    settings->sizes.max = max_bytes;
    if (job->rank == 0)
        log_message("-M: skipping sizes above %s", format_size(max_bytes).text);
    return true;
}

static bool check_sizes(const struct settings *settings, enum collective collective,
                        struct error *error)
{
    if (settings->sizes.max > MAX_BLOCK_BYTES)
        return FAIL(error, "-m: %s exceeds the limit of %s per block",
                    format_size(settings->sizes.max).text, format_size(MAX_BLOCK_BYTES).text);
    if (settings->sizes.max > INT_MAX &&
        (settings->derived.kind || has_variable_counts(collective)))
        return FAIL(error, "-m: with %s, a block overflows MPI's int limit of %d bytes",
                    settings->derived.kind ? "-D" : collective_descriptors[collective].name,
                    INT_MAX);
    for (int i = 0; i < settings->types.count; i++)
        if (list_sweep_sizes(settings, &(struct workload){}, settings->types.items[i]).count > 0)
            return true;
    return FAIL(error, "-m: every size is below one %s",
                get_base_type_name(settings->types.items[0]));
}

static bool load_indexed_type(struct job *job, struct error *error)
{
    struct derived_type *derived = &job->settings.derived;
    bool ok = job->rank != 0 || derived_type_read(derived, error) || FAIL_IN(error, "-D");
    if (!job_allreduce_status(job, ok, error))
        return false;
    derived_type_broadcast(derived, job->world);
    return true;
}

bool prepare_sweep(struct job *job, enum collective collective, struct error *error)
{
    struct settings *settings = &job->settings;
    if (settings->types.count == 0)
        settings->types = (struct base_type_list){.count = 1, .items = {TYPE_CHAR}};
    if (settings->test_call_count > 0 && settings->mode != MODE_NONBLOCKING)
        return FAIL(error, "-t requires --mode nonblocking");
    if (settings->mode == MODE_PERSISTENT && settings->algorithms.count == 0 &&
        !has_persistent_collectives())
        return FAIL(error,
                    "the MPI library has no persistent %s; use -A to time other algorithms against "
                    "its blocking call",
                    collective_descriptors[collective].name);
    if (settings->in_place && is_neighborhood(collective))
        return FAIL(error, "-l: neighborhood collectives do not accept MPI_IN_PLACE");
    if (settings->derived.kind == DERIVED_SUBARRAY && !has_peer_types(collective))
        return FAIL(error, "-D subarray requires a type per peer: alltoallw or neighbor_alltoallw");
    if (!apply_buffer_limit(job, error) || !check_sizes(settings, collective, error))
        return false;
    return settings->derived.path ? load_indexed_type(job, error) : true;
}
