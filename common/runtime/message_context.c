#include "common/runtime/message_context.h"

#include "common/base/memory.h"
#include "common/transport/simulation.h"
#include "common/transport/status.h"
#include "config.h"

#include <xchg.h>
#if HAVE_HWLOC
#include <hwloc.h>
#endif

static void count_domains([[maybe_unused]] int counts[static 2])
{
#if HAVE_HWLOC
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0)
        return;
    /* The x86 backend would rebind the calling thread to each core in turn. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) == 0) {
        counts[0] = MAX(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE), 1);
        counts[1] = MAX(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_L3CACHE),
                        hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE));
    }
    hwloc_topology_destroy(topology);
#endif
}

static bool detect_topology(struct message_context *context, int rank)
{
    MPI_Comm host_comm = MPI_COMM_NULL;
    if (MPI_Comm_split_type(context->comm, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host_comm))
        return false;
    int lowest_rank = rank;
    MPI_Bcast(&lowest_rank, 1, MPI_INT, 0, host_comm);
    MPI_Comm_free(&host_comm);
    MPI_Allgather(&lowest_rank, 1, MPI_INT, context->host_by_rank, 1, MPI_INT, context->comm);

    int counts[] = {1, 1};
    if (rank == 0 && HAS_SHARED_MEMORY)
        count_domains(counts);
    MPI_Bcast(counts, 2, MPI_INT, 0, context->comm);
    context->socket_count = counts[0];
    context->domain_count = MAX(counts[1], 1);
    return true;
}

struct message_context *message_context_create(MPI_Comm comm, struct error *error)
{
    int rank = 0;
    int rank_count = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &rank_count);
    struct message_context *context = allocate_array(1, sizeof *context);
    context->host_by_rank = allocate_array((size_t)rank_count, sizeof *context->host_by_rank);
    /* A duplicate would run the copy callbacks of the program's attributes. */
    if (MPI_Comm_split(comm, 0, rank, &context->comm) != MPI_SUCCESS)
        context->comm = MPI_COMM_NULL;
    bool ok = context->comm != MPI_COMM_NULL;
    if (ok) {
        MPI_Comm_set_errhandler(context->comm, MPI_ERRORS_RETURN);
        ok = detect_topology(context, rank);
    }
    if (!ok) {
        error_set(error, "the MPI library cannot create another communicator");
        error->code = XCHG_ERR_TRANSPORT;
    }
    if (allreduce_status(comm, ok, error))
        return context;
    message_context_free(context);
    return nullptr;
}

void message_context_free(struct message_context *context)
{
    if (context->comm != MPI_COMM_NULL)
        MPI_Comm_free(&context->comm);
    free(context->host_by_rank);
    free(context);
}

int message_context_acquire_tag(struct message_context *context)
{
    for (int index = 0; index < MAX_CONTEXT_TEAMS; index++)
        if (!atomic_exchange(&context->is_tag_used[index], true))
            return index;
    return -1;
}

void message_context_release_tag(struct message_context *context, int index)
{
    context->is_tag_used[index] = false;
}
