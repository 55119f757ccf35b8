/* The context and the stream in which common/memory calls the driver. With unified addressing, they
 * can copy any context's memory. */
#ifndef XCHG_MEMORY_CUDA_CONTEXT_H
#define XCHG_MEMORY_CUDA_CONTEXT_H

#include "common/memory/cuda_driver.h"

CUresult cuda_retain_primary_context(int ordinal, CUcontext *context);

/* Selects the context, unless one is selected. Null means the primary context of device `ordinal`.
 */
void cuda_select_context(CUcontext context, int ordinal);

/* Null until one is selected. */
CUcontext cuda_get_context();

/* Makes the context current until cuda_pop_context. */
[[nodiscard]] bool cuda_push_context();
void cuda_pop_context();

/* As cuda_push_context, and returns the stream; null if nothing was pushed. */
[[nodiscard]] CUstream cuda_push_stream();

#endif
