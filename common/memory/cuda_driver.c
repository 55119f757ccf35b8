#include "common/memory/cuda_driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

struct cuda_driver cuda;

static bool is_loaded;
static struct error load_error;

/* ISO C has no cast from dlsym's result to a function pointer. */
static void resolve_symbol(void *library, const char *name, void *function_pointer)
{
    void *symbol = dlsym(library, name);
    memcpy(function_pointer, &symbol, sizeof symbol);
    if (!symbol)
        is_loaded = FAIL(&load_error, "the CUDA driver is too old: it has no %s", name);
}

static void load_library()
{
    void *library = dlopen(CUDA_LIBRARY_NAME, RTLD_LAZY);
    is_loaded = library || FAIL(&load_error, "no CUDA driver: %s", dlerror());
    if (!is_loaded)
        return;
#define RESOLVE(name, ...) resolve_symbol(library, #name, &cuda.name);
    CUDA_FUNCTIONS(RESOLVE)
#undef RESOLVE
}

bool cuda_load_driver(struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (!is_loaded && error)
        *error = load_error;
    return is_loaded;
}
