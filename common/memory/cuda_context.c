#include "common/memory/cuda_context.h"

#include <pthread.h>
#include <stdatomic.h>

static _Atomic CUcontext selected_context;
static _Atomic CUstream copy_stream;

CUresult cuda_retain_primary_context(int ordinal, CUcontext *context)
{
    CUdevice device = 0;
    CUresult result = cuda.cuDeviceGet(&device, ordinal);
    return result == CUDA_SUCCESS ? cuda.cuDevicePrimaryCtxRetain(context, device) : result;
}

void cuda_select_context(CUcontext context, int ordinal)
{
    if (!selected_context &&
        (context || cuda_retain_primary_context(ordinal, &context) == CUDA_SUCCESS))
        atomic_compare_exchange_strong(&selected_context, &(CUcontext){}, context);
}

CUcontext cuda_get_context()
{
    return selected_context;
}

bool cuda_push_context()
{
    return selected_context && cuda.cuCtxPushCurrent_v2(selected_context) == CUDA_SUCCESS;
}

void cuda_pop_context()
{
    cuda.cuCtxPopCurrent_v2(&(CUcontext){}); /* cannot fail after a push */
}

/* The stream waits for the default stream, on which a cudaMemcpy or cudaMemset that has returned
 * may still be writing the send buffer. */
static void create_stream()
{
    CUstream stream = nullptr;
    if (cuda.cuStreamCreate(&stream, CU_STREAM_DEFAULT) == CUDA_SUCCESS)
        copy_stream = stream;
}

CUstream cuda_push_stream()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!cuda_push_context())
        return nullptr;
    pthread_once(&once, create_stream);
    if (!copy_stream)
        cuda_pop_context();
    return copy_stream;
}
