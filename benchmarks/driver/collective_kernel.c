#include "benchmarks/driver/collective_kernel.h"

#include "benchmarks/driver/collective_workload.h"
#include "benchmarks/driver/gpu.h"
#include "benchmarks/driver/validate.h"
#include "common/base/output_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct kernel_state {
    const struct job *job;
    const struct workload *workload;
    struct problem problem;
    struct call_layout layout;
    struct collective_args args;
    unsigned char *buffers[DIRECTION_COUNT]; /* parts of one allocation */
    struct verified_call validation;         /* on a host copy of `buffers`, with -d */
    struct output_file mismatch_log;
};

static bool uses_device(const struct kernel_state *state)
{
    return state->job->settings.memory_type != MEMORY_HOST;
}

static void *create_kernel(const struct job *job, const struct workload *workload,
                           struct error *error)
{
    struct buffer_sizes sizes = get_buffer_sizes(job, workload, SIZE_MAX);
    size_t recv_offset =
        round_up(sizes.buffer_bytes[DIRECTION_SEND], (size_t)sysconf(_SC_PAGESIZE));
    size_t total_bytes = recv_offset + sizes.buffer_bytes[DIRECTION_RECV];
    unsigned char *memory = job_allocate_buffers(job, total_bytes, error);
    if (!memory)
        return nullptr;
    struct kernel_state *state = allocate_array(1, sizeof *state);
    *state = (struct kernel_state){
        .job = job,
        .workload = workload,
        .problem = make_workload_problem(job, workload),
        .buffers = {[DIRECTION_SEND] = memory, [DIRECTION_RECV] = memory + recv_offset}};
    unsigned char *host_memory = uses_device(state) ? allocate_array(total_bytes, 1) : memory;
    state->validation = (struct verified_call){
        .problem = &state->problem,
        .layouts = state->layout.buffers,
        .buffers = {[DIRECTION_SEND] = host_memory, [DIRECTION_RECV] = host_memory + recv_offset},
        .in_place = job->settings.in_place};
    return state;
}

static void destroy_kernel(void *data)
{
    struct kernel_state *state = data;
    struct error error;
    if (!output_file_commit(&state->mismatch_log, &error))
        log_message("%s", error.text);
    if (uses_device(state))
        free(state->validation.buffers[DIRECTION_SEND]);
    job_free_buffers(state->job, state->buffers[DIRECTION_SEND]);
    call_layout_free(&state->layout);
    free(state);
}

static struct sized_call select_size(void *data, enum base_type type, size_t bytes)
{
    struct kernel_state *state = data;
    const struct buffer_layout *layouts = state->layout.buffers;
    struct error error;
    call_layout_free(&state->layout);
    if (!call_layout_init(&state->layout, state->job, state->workload, type, bytes, &error))
        abort(); /* add_collective_workload has checked this size */
    state->args = (struct collective_args){
        .send = layout_get_args(&layouts[DIRECTION_SEND], state->buffers[DIRECTION_SEND]),
        .recv = layout_get_args(&layouts[DIRECTION_RECV], state->buffers[DIRECTION_RECV]),
        .in_place = state->job->settings.in_place};
    return (struct sized_call){.args = &state->args,
                               .transmitted_bytes = get_block_bytes(&state->layout.element)};
}

static void copy_buffers(const struct verified_call *call, unsigned char *const *destinations,
                         unsigned char *const *sources)
{
    for (enum direction d = call->in_place ? DIRECTION_RECV : DIRECTION_SEND; d < DIRECTION_COUNT;
         d++)
        copy_device_memory(destinations[d], sources[d], get_guarded_bytes(call, d));
}

static void reset_buffers(void *data, uint64_t call_number)
{
    struct kernel_state *state = data;
    state->validation.call_number = call_number;
    fill_buffers(&state->validation);
    if (uses_device(state))
        copy_buffers(&state->validation, state->buffers, state->validation.buffers);
}

static bool open_mismatch_log(struct kernel_state *state, const char *directory,
                              struct error *error)
{
    if (mkdir(directory, 0777) != 0 && errno != EEXIST)
        return FAIL(error, "cannot create %s: %s", directory, strerror(errno));
    char *path = string_format("%s/rank-%d.log", directory, state->job->rank);
    bool ok = output_file_open(&state->mismatch_log, path, error);
    free(path);
    return ok;
}

/* For -clog: appends `description` and a hex dump of the receive buffer. */
static void log_mismatch(struct kernel_state *state, const char *directory, const char *description)
{
    struct error error;
    if (!state->mismatch_log.stream && !open_mismatch_log(state, directory, &error)) {
        log_message("%s", error.text);
        return;
    }
    FILE *stream = state->mismatch_log.stream;
    fprintf(stream, "%s\nreceive buffer:", description);
    for (size_t offset = 0; offset < state->layout.buffers[DIRECTION_RECV].extent_bytes; offset++) {
        if (offset % 32 == 0)
            fprintf(stream, "\n%10zu:", offset);
        fprintf(stream, " %02x", state->validation.buffers[DIRECTION_RECV][offset]);
    }
    fputc('\n', stream);
}

static bool verify_result(void *data, struct error *error)
{
    struct kernel_state *state = data;
    const char *log_directory = state->job->settings.validation.log_directory;
    if (uses_device(state))
        copy_buffers(&state->validation, state->validation.buffers, state->buffers);
    bool ok = verify_buffers(&state->validation, error);
    if (!ok && log_directory)
        log_mismatch(state, log_directory, error->text);
    return ok;
}

const struct kernel collective_kernel = {.create = create_kernel,
                                         .destroy = destroy_kernel,
                                         .select_size = select_size,
                                         .estimate_memory = estimate_workload_memory,
                                         .reset_buffers = reset_buffers,
                                         .verify_result = verify_result};
