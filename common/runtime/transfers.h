/* The executor's operations on transfers: where each is sent from or received into.
 *
 * Through MPI, a transfer with a length header has two forms:
 * - Separate, as published: an allreduce finds the largest block, the header and the data are two
 *   messages, and each forwarded block is copied into a slot of that length.
 * - Inline: no allreduce. Data up to INLINE_DATA_BYTES follows the header in one message, and
 *   forwarded blocks stay where they were received.
 * Shared memory carries a message's length, so there it is always one message. */
#ifndef XCHG_RUNTIME_TRANSFERS_H
#define XCHG_RUNTIME_TRANSFERS_H

#include "common/runtime/executor.h"

void post_transfer(struct executor *executor, size_t index);

/* After the first MPI message of a transfer with a header has arrived. */
void post_data_after_header(struct executor *executor, size_t index);

/* After all its messages are complete. Does nothing the second time. */
void finish_transfer(struct executor *executor, size_t index);

#endif
