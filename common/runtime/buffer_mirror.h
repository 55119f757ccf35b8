/* A packed copy of a user's buffer in other memory, which an engine uses in the buffer's place. */
#ifndef XCHG_RUNTIME_BUFFER_MIRROR_H
#define XCHG_RUNTIME_BUFFER_MIRROR_H

#include "common/runtime/buffer_view.h"
#include "common/runtime/task.h"

enum copy_direction { TO_MIRROR, FROM_MIRROR };

/* Zero-initialize it. */
struct buffer_mirror {
    struct mirror_block *blocks;
    size_t block_count; /* 0 while the call uses the user's buffer itself */
    struct region storage;
};

/* Records the blocks of `view`, and changes it to describe `view->total_bytes` at `storage`. The
 * block count is the same in each call. Returns false if memory runs out. */
[[nodiscard]] bool mirror_redirect_view(struct buffer_mirror *mirror, struct buffer_view *view,
                                        size_t block_count, struct region storage);
void mirror_free(struct buffer_mirror *mirror);

/* Each block is copied at most once: after it is requested, unless it has been excluded. */
void mirror_exclude_block(struct buffer_mirror *mirror, size_t index);
void mirror_request_blocks(struct buffer_mirror *mirror, size_t first, size_t count);

/* Enqueues the requested copies, those of adjacent blocks as one. Returns whether there were any.
 */
bool mirror_copy_requested(struct buffer_mirror *mirror, struct task *task,
                           enum copy_direction direction);

/* Enqueues the copies of the given blocks, whatever their state, and leaves that unchanged. */
void mirror_copy_blocks(const struct buffer_mirror *mirror, struct task *task, size_t first,
                        size_t count, enum copy_direction direction);

/* Whether all enqueued copies are complete, which they are if `is_waiting`. */
bool progress_device_copies(struct task *task, bool is_waiting);

#endif
