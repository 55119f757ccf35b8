/* Preloaded into Open MPI, it prints "algorithm NAME SEND_COUNT" to standard error for each call of
 * one of the library's internal alltoall algorithms. */
#include <dlfcn.h>
#include <stdio.h>

typedef int alltoall_fn(const void *send, int send_count, void *send_type, void *recv,
                        int recv_count, void *recv_type, void *comm, void *module);

#define TRACE_ALGORITHM(name)                                                                      \
    [[gnu::visibility("default")]] alltoall_fn ompi_coll_base_alltoall_intra_##name;               \
    int ompi_coll_base_alltoall_intra_##name(const void *send, int send_count, void *send_type,    \
                                             void *recv, int recv_count, void *recv_type,          \
                                             void *comm, void *module)                             \
    {                                                                                              \
        alltoall_fn *original = nullptr;                                                           \
        *(void **)&original = dlsym(RTLD_NEXT, __func__);                                          \
        fprintf(stderr, "algorithm " #name " %d\n", send_count);                                   \
        return original(send, send_count, send_type, recv, recv_count, recv_type, comm, module);   \
    }

TRACE_ALGORITHM(bruck)
TRACE_ALGORITHM(pairwise)
TRACE_ALGORITHM(basic_linear)
