#include "common/memory/device.h"

#include "common/base/memory.h"
#include "common/memory/cuda_context.h"

#include <string.h>

static thread_local bool has_failed_copy;

enum memory_type get_memory_type(const void *pointer)
{
    enum memory_type non_cuda_type = has_foreign_gpu_driver() ? MEMORY_UNKNOWN : MEMORY_HOST;
    if (!(get_loaded_gpu_drivers() & GPU_DRIVER_CUDA) || !cuda_load_driver(nullptr))
        return non_cuda_type;
    unsigned type = 0;
    unsigned is_managed = 0;
    CUcontext context = nullptr;
    int ordinal = 0;
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_CONTEXT,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *values[] = {&type, &is_managed, &context, &ordinal};
    /* It fails before cuInit, when no device memory exists. */
    if (cuda.cuPointerGetAttributes(ARRAY_SIZE(names), names, values, (uintptr_t)pointer) !=
            CUDA_SUCCESS ||
        (type != CU_MEMORYTYPE_DEVICE && !is_managed))
        return non_cuda_type;
    /* Memory from a pool or from cuMemMap has a null context. */
    cuda_select_context(context, ordinal);
    return is_managed ? MEMORY_MANAGED : MEMORY_CUDA;
}

static bool check_result(CUresult result, const char *context, struct error *error)
{
    const char *text = nullptr;
    return result == CUDA_SUCCESS ||
           FAIL(error, "%s: %s (CUDA error %u)", context,
                cuda.cuGetErrorString(result, &text) == CUDA_SUCCESS ? text : "unknown", result);
}

bool device_open(int local_rank, struct error *error)
{
    int device_count = 0;
    CUcontext context = nullptr;
    if (!cuda_load_driver(error) || !check_result(cuda.cuInit(0), "no CUDA device", error) ||
        !check_result(cuda.cuDeviceGetCount(&device_count), "no CUDA device", error))
        return false;
    if (device_count == 0)
        return FAIL(error, "no CUDA device: the driver reports a device count of 0");
    int ordinal = local_rank % device_count;
    if (!check_result(cuda_retain_primary_context(ordinal, &context),
                      "cannot create a CUDA context", error) ||
        !check_result(cuda.cuCtxSetCurrent(context), "cannot select the CUDA context", error))
        return false;
    cuda_select_context(context, ordinal);
    return true;
}

void *device_allocate(size_t bytes, enum memory_type type)
{
    if (!cuda_push_context())
        return nullptr;
    CUdeviceptr address = 0;
    bytes = MAX(bytes, 1);
    CUresult result = type == MEMORY_MANAGED
                          ? cuda.cuMemAllocManaged(&address, bytes, CU_MEM_ATTACH_GLOBAL)
                          : cuda.cuMemAlloc_v2(&address, bytes);
    cuda_pop_context();
    return result == CUDA_SUCCESS ? (void *)(uintptr_t)address : nullptr;
}

/* Freeing fails only once the context is destroyed, which has freed the memory. */
void device_free(void *pointer)
{
    if (pointer && cuda_push_context()) {
        cuda.cuMemFree_v2((uintptr_t)pointer);
        cuda_pop_context();
    }
}

void *pinned_allocate(size_t bytes)
{
    if (!cuda_push_context())
        return nullptr;
    void *pointer = nullptr;
    CUresult result = cuda.cuMemHostAlloc(&pointer, MAX(bytes, 1), CU_MEMHOSTALLOC_PORTABLE);
    cuda_pop_context();
    return result == CUDA_SUCCESS ? pointer : nullptr;
}

void pinned_free(void *pointer)
{
    if (pointer && cuda_push_context()) {
        cuda.cuMemFreeHost(pointer);
        cuda_pop_context();
    }
}

void device_copy_async(void *to, const void *from, size_t bytes)
{
    if (bytes == 0)
        return;
    if (!cuda_get_context() && get_memory_type(to) == MEMORY_HOST &&
        get_memory_type(from) == MEMORY_HOST) {
        memcpy(to, from, bytes);
        return;
    }
    CUstream stream = cuda_push_stream();
    if (!stream ||
        cuda.cuMemcpyAsync((uintptr_t)to, (uintptr_t)from, bytes, stream) != CUDA_SUCCESS)
        has_failed_copy = true;
    if (stream)
        cuda_pop_context();
}

bool device_is_busy()
{
    CUstream stream = cuda_push_stream();
    if (!stream)
        return false;
    CUresult result = cuda.cuStreamQuery(stream);
    cuda_pop_context();
    return result == CUDA_ERROR_NOT_READY;
}

bool device_synchronize()
{
    bool has_succeeded = !has_failed_copy;
    has_failed_copy = false;
    CUstream stream = cuda_push_stream();
    if (stream) {
        has_succeeded &= cuda.cuStreamSynchronize(stream) == CUDA_SUCCESS;
        cuda_pop_context();
    }
    return has_succeeded;
}
