/* A stand-in for libcuda.so.1 that is stricter than the driver: the CPU faults on device memory,
 * copies run only when their stream is synchronized, calls need a current context, and freed
 * addresses are reused at once. It says nothing about speed.
 *
 * FAKE_CUDA_DEVICES=N sets the device count (default 1), and FAKE_CUDA_FAIL=SYMBOL makes that
 * function fail. */
#include "common/base/memory.h"
#include "common/memory/cuda_driver.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define EXPORT(name, ...) __attribute__((visibility("default"))) CUresult name(__VA_ARGS__);
CUDA_FUNCTIONS(EXPORT)

enum : CUresult {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_CONTEXT = 201,
    UNKNOWN_ERROR = 999,
};

constexpr int MAX_DEVICES = 8;
constexpr int QUERIES_PER_COMPLETION = 3;
constexpr int MAX_CONTEXT_DEPTH = 8;
constexpr size_t MAX_ALLOCATIONS = 4096;
constexpr size_t MAX_QUEUED_COPIES = 4096;
constexpr size_t ADDRESS_SPACE_BYTES = 16ULL << 30;
constexpr size_t ALLOCATION_ALIGNMENT = 4096;

enum allocation_kind { UNUSED, DEVICE, MANAGED, PINNED };

struct allocation {
    enum allocation_kind kind;
    char *address; /* what the caller sees */
    char *storage; /* the same address, unless the CPU may not touch it */
    size_t bytes;
    CUcontext context;
};

struct cuda_context {
    int ordinal;
};

struct cuda_stream {
    struct {
        CUdeviceptr to, from;
        size_t bytes;
    } copies[MAX_QUEUED_COPIES];
    size_t copy_count;
    int query_count;
    CUresult result;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *address_space; /* null before cuInit */
static struct cuda_context contexts[MAX_DEVICES];
static struct allocation allocations[MAX_ALLOCATIONS];
static size_t allocation_count;
static thread_local CUcontext context_stack[MAX_CONTEXT_DEPTH];
static thread_local int context_depth;

static void unlock_on_return(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

static CUresult check_call(const char *function, bool needs_context)
{
    const char *failing = getenv("FAKE_CUDA_FAIL");
    if (!address_space)
        return NOT_INITIALIZED;
    if (needs_context && !context_stack[context_depth])
        return INVALID_CONTEXT;
    return failing && strcmp(failing, function) == 0 ? UNKNOWN_ERROR : CUDA_SUCCESS;
}

/* Holds the lock until the function returns, and returns early if the call is not valid. */
#define BEGIN_CALL(needs_context)                                                                  \
    [[gnu::cleanup(unlock_on_return)]] pthread_mutex_t *held = &lock;                              \
    pthread_mutex_lock(held);                                                                      \
    CUresult precondition = check_call(__func__, needs_context);                                   \
    if (precondition != CUDA_SUCCESS)                                                              \
    return precondition

static int get_device_count()
{
    const char *count = getenv("FAKE_CUDA_DEVICES");
    return count ? MIN((int)strtol(count, nullptr, 10), MAX_DEVICES) : 1;
}

static struct allocation *find_overlap(CUdeviceptr address, size_t bytes)
{
    for (struct allocation *entry = allocations; entry < allocations + allocation_count; entry++)
        if (entry->kind != UNUSED && address < (uintptr_t)entry->address + entry->bytes &&
            (uintptr_t)entry->address < address + bytes)
            return entry;
    return nullptr;
}

static char *find_lowest_free_address(size_t bytes)
{
    size_t offset = 0;
    for (struct allocation *overlap;
         (overlap = find_overlap((uintptr_t)address_space + offset, bytes));)
        offset = round_up((size_t)(overlap->address - address_space) + overlap->bytes,
                          ALLOCATION_ALIGNMENT);
    return offset + bytes <= ADDRESS_SPACE_BYTES ? address_space + offset : nullptr;
}

static CUresult create_allocation(enum allocation_kind kind, size_t bytes, CUdeviceptr *address)
{
    struct allocation *entry = allocations;
    while (entry < allocations + allocation_count && entry->kind != UNUSED)
        entry++;
    if (bytes == 0)
        return INVALID_VALUE;
    char *device_address = bytes <= ADDRESS_SPACE_BYTES ? find_lowest_free_address(bytes) : nullptr;
    if (!device_address || entry == allocations + MAX_ALLOCATIONS)
        return OUT_OF_MEMORY;
    char *storage =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (storage == MAP_FAILED)
        return OUT_OF_MEMORY;
    *entry = (struct allocation){.kind = kind,
                                 .address = kind == DEVICE ? device_address : storage,
                                 .storage = storage,
                                 .bytes = bytes,
                                 .context = context_stack[context_depth]};
    allocation_count = MAX(allocation_count, (size_t)(entry - allocations) + 1);
    *address = (uintptr_t)entry->address;
    return CUDA_SUCCESS;
}

static CUresult release_allocation(CUdeviceptr address, unsigned kind_mask)
{
    struct allocation *entry = find_overlap(address, 1);
    if (!entry || (uintptr_t)entry->address != address || !(kind_mask & 1U << entry->kind))
        return INVALID_VALUE;
    munmap(entry->storage, entry->bytes);
    entry->kind = UNUSED;
    return CUDA_SUCCESS;
}

/* Where the CPU finds those bytes, or null if they are not inside one allocation. */
static char *translate_address(CUdeviceptr address, size_t bytes)
{
    struct allocation *entry = find_overlap(address, 1);
    if (!entry)
        return address - (uintptr_t)address_space < ADDRESS_SPACE_BYTES
                   ? nullptr
                   : (char *)(uintptr_t)address;
    size_t offset = address - (uintptr_t)entry->address;
    return bytes <= entry->bytes - offset ? entry->storage + offset : nullptr;
}

static void run_queued_copies(CUstream stream)
{
    for (size_t i = 0; i < stream->copy_count; i++) {
        size_t bytes = stream->copies[i].bytes;
        char *to = translate_address(stream->copies[i].to, bytes);
        const char *from = translate_address(stream->copies[i].from, bytes);
        if (to && from)
            memmove(to, from, bytes);
        else
            stream->result = INVALID_VALUE;
    }
    stream->copy_count = 0;
}

static CUresult enqueue_copy(CUstream stream, CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    if (!stream || !translate_address(to, bytes) || !translate_address(from, bytes))
        return INVALID_VALUE;
    if (stream->copy_count == MAX_QUEUED_COPIES)
        run_queued_copies(stream);
    stream->copies[stream->copy_count++] =
        (typeof(stream->copies[0])){.to = to, .from = from, .bytes = bytes};
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    *text = result == NO_DEVICE ? "no CUDA-capable device is detected" : "stand-in driver error";
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags)
{
    if (flags != 0 || get_device_count() == 0)
        return flags != 0 ? INVALID_VALUE : NO_DEVICE;
    if (address_space)
        return CUDA_SUCCESS;
    void *mapping = mmap(nullptr, ADDRESS_SPACE_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return OUT_OF_MEMORY;
    address_space = mapping;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    BEGIN_CALL(false);
    *count = get_device_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    BEGIN_CALL(false);
    *device = ordinal;
    return ordinal >= 0 && ordinal < get_device_count() ? CUDA_SUCCESS : INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    BEGIN_CALL(false);
    contexts[device].ordinal = device;
    *context = &contexts[device];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    BEGIN_CALL(false);
    context_stack[context_depth] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    BEGIN_CALL(false);
    if (!context || context_depth + 1 == MAX_CONTEXT_DEPTH)
        return INVALID_CONTEXT;
    context_stack[++context_depth] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    BEGIN_CALL(true);
    if (context_depth == 0)
        return INVALID_CONTEXT;
    *context = context_stack[context_depth--];
    return CUDA_SUCCESS;
}

static void get_attribute(const struct allocation *entry, CUpointer_attribute name, void *value)
{
    switch (name) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(CUcontext *)value = entry->context;
        break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)value = entry->kind == UNUSED   ? 0
                             : entry->kind == PINNED ? CU_MEMORYTYPE_HOST
                                                     : CU_MEMORYTYPE_DEVICE;
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)value = entry->kind == MANAGED;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)value = entry->context ? entry->context->ordinal : 0;
        break;
    }
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *names, void **values,
                                CUdeviceptr address)
{
    BEGIN_CALL(false);
    const struct allocation *entry = find_overlap(address, 1);
    for (unsigned i = 0; i < count; i++)
        get_attribute(entry ? entry : &(struct allocation){}, names[i], values[i]);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    BEGIN_CALL(true);
    return create_allocation(DEVICE, bytes, address);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags)
{
    BEGIN_CALL(true);
    return flags == CU_MEM_ATTACH_GLOBAL ? create_allocation(MANAGED, bytes, address)
                                         : INVALID_VALUE;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    BEGIN_CALL(true);
    return release_allocation(address, 1U << DEVICE | 1U << MANAGED);
}

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned)
{
    BEGIN_CALL(true);
    CUdeviceptr address = 0;
    CUresult result = create_allocation(PINNED, bytes, &address);
    *pointer = (void *)(uintptr_t)address;
    return result;
}

CUresult cuMemFreeHost(void *pointer)
{
    BEGIN_CALL(true);
    return release_allocation((uintptr_t)pointer, 1U << PINNED);
}

CUresult cuStreamCreate(CUstream *stream, unsigned)
{
    BEGIN_CALL(true);
    *stream = calloc(1, sizeof **stream);
    return *stream ? CUDA_SUCCESS : OUT_OF_MEMORY;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    BEGIN_CALL(true);
    run_queued_copies(stream);
    return stream->result;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    BEGIN_CALL(true);
    return enqueue_copy(stream, to, from, bytes);
}

CUresult cuStreamQuery(CUstream stream)
{
    BEGIN_CALL(true);
    if (stream->copy_count > 0 && ++stream->query_count % QUERIES_PER_COMPLETION != 0)
        return CUDA_ERROR_NOT_READY;
    run_queued_copies(stream);
    return stream->result;
}
