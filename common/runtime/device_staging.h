/* Runs a call on GPU buffers from mirrors in pinned host memory. Peers see the messages of a call
 * on host memory, so each rank decides for itself, and ranks may differ in their memory types.
 *
 * Small blocks are downloaded before the exchange and uploaded after it, adjacent ones in one copy.
 * Large blocks are pipelined: while a message is in flight, the next one's blocks are downloaded
 * and the previous one's uploaded. */
#ifndef XCHG_RUNTIME_DEVICE_STAGING_H
#define XCHG_RUNTIME_DEVICE_STAGING_H

#include "common/runtime/buffer_mirror.h"
#include "common/schedule/program.h"

/* Below this block length, a synchronization per message costs more than the overlap gains. */
constexpr size_t MIN_PIPELINED_BYTES = 256 << 10;

/* Zero-initialize it. */
struct device_staging {
    struct task *task;
    struct buffer_mirror send, recv;
    bool is_downloading;
};

/* `send` is null in place. */
static inline bool needs_staging(const struct buffer_view *send, const struct buffer_view *recv)
{
    return recv->first.memory != MEMORY_HOST || (send && send->first.memory != MEMORY_HOST);
}

/* Redirects each view that is not of host memory. Returns false if memory runs out. */
[[nodiscard]] bool staging_begin(struct device_staging *staging, struct task *task,
                                 struct buffer_view *send, struct buffer_view *recv);

/* Before an exchange that is not pipelined. */
void staging_download_all(struct device_staging *staging);

/* The executor's calls in a pipelined exchange. */
void staging_prepare_transfer(struct device_staging *staging, const struct program *program,
                              size_t index);
void staging_prepare_copy(struct device_staging *staging, const struct copy *copy);
void staging_finish_transfer(struct device_staging *staging, const struct program *program,
                             size_t index);

/* After the exchange; uploads the rest. Returns whether that is complete, as it is if `is_waiting`.
 */
bool staging_progress_upload(struct device_staging *staging, bool is_waiting);

void staging_destroy(struct device_staging *staging);

#endif
