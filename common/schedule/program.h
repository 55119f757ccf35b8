/* A schedule bound to memory: the operations that the executor runs. Offsets and lengths count
 * blocks, so one program serves every block size. */
#ifndef XCHG_SCHEDULE_PROGRAM_H
#define XCHG_SCHEDULE_PROGRAM_H

#include "common/schedule/problem.h"
#include "common/schedule/schedule.h"

/* Unless the schedule sets `separate_header`, data up to this length follows its length header
 * in the same MPI message. */
constexpr int INLINE_DATA_BYTES = 32 << 10;

enum buffer_id {
    BUFFER_SEND,
    BUFFER_RECV,
    BUFFER_SEND_STAGING, /* packed outgoing messages */
    BUFFER_RECV_STAGING, /* incoming messages; in a variable program, the forwarding slots */
    BUFFER_COUNT
};

struct buffer_offset {
    enum buffer_id buffer;
    size_t index;
};

/* `repeat_count` runs of `block_count` blocks, with a constant stride at each end. */
struct copy {
    struct buffer_offset from, to;
    size_t block_count, repeat_count;
    ptrdiff_t from_stride, to_stride;
};

NAMED_ARRAY(copy_list, struct copy);

/* One block of a message in a variable program. */
struct block_ref {
    enum buffer_id buffer;
    int index;
    bool has_header_entry; /* the receiver does not know the block's length */
};

/* One message. */
struct transfer {
    int peer, round, segment;
    int ordinal; /* earlier transfers with this peer in this direction */
    bool is_send, is_shared;
    size_t block_count;
    size_t first_block;          /* in the schedule's sent or received blocks */
    struct buffer_offset offset; /* fixed programs only */
    size_t first_ref;            /* variable programs only */
    size_t header_entry_count;
};

enum op_kind {
    OP_POST,        /* starts transfers */
    OP_WAIT,        /* completes transfers, and unpacks those received */
    OP_WAIT_HEADER, /* awaits one MPI transfer's header; posts its data receive if separate */
    OP_COPY,        /* copies blocks between local buffers */
    OP_BARRIER,
};

/* Applies to `count` transfers or copies from index `first`. The shared-memory transfers of a
 * round are posted by one operation, sends first, and awaited by one. */
struct op {
    enum op_kind kind;
    bool is_shared;
    size_t first, count;
};

/* A fixed program moves blocks of one length, at precomputed offsets. A variable program learns
 * the lengths in each call, and packs message by message. */
struct program {
    ARRAY(struct op) ops;
    ARRAY(struct transfer) transfers;
    struct copy_list copies;
    ARRAY(struct block_ref) refs;
    size_t send_staging_blocks, recv_staging_blocks;
    size_t peak_scratch_blocks;
    int segment_count;
    bool is_variable, separate_header;
};

struct bind_options {
    bool is_variable;
    bool uses_shared_memory; /* for peers on the same node */
};

/* Fails if the schedule names a rank that does not exist, or sends a block that this rank does not
 * hold. Free the program also on failure. */
[[nodiscard]] bool program_bind(struct program *program, const struct problem *problem,
                                const struct schedule *schedule, struct bind_options options,
                                struct error *error);
void program_free(struct program *program);

/* Whether a transfer is one block between the user's buffers, with no packing and no header. */
bool is_direct_transfer(const struct program *program, const struct transfer *transfer);

/* The user's block of a direct transfer. */
struct buffer_offset get_direct_block(const struct program *program,
                                      const struct transfer *transfer);

#endif
