/* Gives an MPI library that is not CUDA-aware host mirrors in place of device buffers. */
#ifndef XCHG_RUNTIME_VENDOR_STAGING_H
#define XCHG_RUNTIME_VENDOR_STAGING_H

#include "common/runtime/task.h"

struct vendor_staging;

/* Downloads the send blocks and returns the arguments for the vendor, which are `args` itself if no
 * buffer is CUDA's. Creates `*staging` on first use. On failure, records it and returns null. */
const struct collective_args *stage_vendor_call(struct vendor_staging **staging, struct task *task,
                                                const struct collective_args *args);

/* After the vendor's call on staged arguments. Returns whether the upload is complete. */
bool progress_vendor_upload(struct vendor_staging *staging, bool is_waiting);

void vendor_staging_free(struct vendor_staging *staging);

#endif
