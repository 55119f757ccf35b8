/* The part of the CUDA driver API that common/memory uses, declared here so that the build needs no
 * CUDA toolkit. Names and values are those of cuda.h. */
#ifndef XCHG_MEMORY_CUDA_DRIVER_H
#define XCHG_MEMORY_CUDA_DRIVER_H

#include "common/base/error.h"

#include <stddef.h>

#define CUDA_LIBRARY_NAME "libcuda.so.1"

typedef unsigned CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct cuda_context *CUcontext;
typedef struct cuda_stream *CUstream;

typedef enum {
    CU_POINTER_ATTRIBUTE_CONTEXT = 1,
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
} CUpointer_attribute;

constexpr CUresult CUDA_SUCCESS = 0;
constexpr CUresult CUDA_ERROR_NOT_READY = 600;
constexpr unsigned CU_MEMORYTYPE_HOST = 1;
constexpr unsigned CU_MEMORYTYPE_DEVICE = 2;
constexpr unsigned CU_MEM_ATTACH_GLOBAL = 1;
constexpr unsigned CU_MEMHOSTALLOC_PORTABLE = 1;
constexpr unsigned CU_STREAM_DEFAULT = 0;

/* X(exported symbol, parameter types); each returns a CUresult. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuGetErrorString, CUresult, const char **)                                                   \
    X(cuInit, unsigned)                                                                            \
    X(cuDeviceGetCount, int *)                                                                     \
    X(cuDeviceGet, CUdevice *, int)                                                                \
    X(cuDevicePrimaryCtxRetain, CUcontext *, CUdevice)                                             \
    X(cuCtxSetCurrent, CUcontext)                                                                  \
    X(cuCtxPushCurrent_v2, CUcontext)                                                              \
    X(cuCtxPopCurrent_v2, CUcontext *)                                                             \
    X(cuPointerGetAttributes, unsigned, CUpointer_attribute *, void **, CUdeviceptr)               \
    X(cuMemAlloc_v2, CUdeviceptr *, size_t)                                                        \
    X(cuMemAllocManaged, CUdeviceptr *, size_t, unsigned)                                          \
    X(cuMemFree_v2, CUdeviceptr)                                                                   \
    X(cuMemHostAlloc, void **, size_t, unsigned)                                                   \
    X(cuMemFreeHost, void *)                                                                       \
    X(cuStreamCreate, CUstream *, unsigned)                                                        \
    X(cuStreamSynchronize, CUstream)                                                               \
    X(cuMemcpyAsync, CUdeviceptr, CUdeviceptr, size_t, CUstream)                                   \
    X(cuStreamQuery, CUstream)

/* Valid once cuda_load_driver has succeeded. */
extern struct cuda_driver {
#define DECLARE_POINTER(name, ...) CUresult (*name)(__VA_ARGS__);
    CUDA_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
} cuda;

/* Loads the library once, without initializing it. `error` may be null. */
[[nodiscard]] bool cuda_load_driver(struct error *error);

#endif
