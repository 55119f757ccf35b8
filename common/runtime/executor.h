/* The executor runs a program on one call's buffers, and can be suspended at every wait. The same
 * code serves real MPI and SimGrid. */
#ifndef XCHG_RUNTIME_EXECUTOR_H
#define XCHG_RUNTIME_EXECUTOR_H

#include "common/runtime/device_staging.h"
#include "common/runtime/reduction.h"
#include "common/runtime/variable_pack.h"

/* A program, with what all ranks' programs have in common. */
struct bound_program {
    struct program program;
    bool is_direct;            /* every transfer of every rank is direct */
    bool needs_max_block;      /* some rank copies forwarded blocks into slots */
    size_t max_scratch_blocks; /* of any rank; 0 if ranks may differ in block length */
    bool uses_shm;
};

struct run_options {
    bool skips_self_copy; /* the rank's own block is already in the receive buffer */
    int first_ordinal;    /* distinguishes the runs of one call */
    struct copy_method copy_method;
    struct device_staging *pipeline; /* null unless GPU copies overlap the messages */
};

/* Scratch buffers of an incoming transfer. */
struct transfer_state {
    struct byte_range header; /* with the data, if that is inline */
    char *data;               /* null if nothing is to be unpacked */
    bool is_pending;
};

struct executor {
    struct task *task;
    const struct bound_program *bound;
    const struct program *program;

    struct run_options options;
    struct pack_context context;
    struct arena arena;
    size_t program_counter;
    size_t pending_count;
    bool is_reducing;
    bool has_failed; /* scratch memory ran out */
    struct reduction reduction;

    struct transfer_state *states; /* by transfer */
    MPI_Request *requests;         /* two per transfer: the message, and data after a header */
    struct shm_batch batch;
};

void executor_init(struct executor *executor, struct task *task, const struct bound_program *bound);
void executor_destroy(struct executor *executor);

void executor_start(struct executor *executor, const struct buffer_view *send,
                    const struct buffer_view *recv, struct run_options options);
bool executor_progress(struct executor *executor, bool is_waiting);

#endif
