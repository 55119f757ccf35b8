#include "common/transport/segment.h"

#include "common/base/random.h"
#include "common/base/text.h"
#include "common/transport/status.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <xchg.h>

/* Distinguishes this segment from those of other jobs, communicators and threads. */
static uint64_t broadcast_nonce(MPI_Comm comm)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t nonce = hash_combine(hash_combine((uint64_t)getpid(), (uintptr_t)&now),
                                  (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec);
    MPI_Bcast(&nonce, 1, MPI_UINT64_T, 0, comm);
    return nonce;
}

/* Each rank reserves its own pages, so that they are on its NUMA node and cannot run out later.
 * Returns an errno value, or 0. */
static int map_file(struct segment *segment, int file, int local_rank)
{
    int failure = EINTR;
    while (failure == EINTR)
        failure = posix_fallocate(file, (off_t)((size_t)local_rank * segment->part_bytes),
                                  (off_t)segment->part_bytes);
    if (failure)
        return failure;
    void *base = mmap(nullptr, segment->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (base == MAP_FAILED)
        return errno;
    segment->base = base;
    /* One call is faster than a fault per page. Where it fails, the pages fault as usual. */
    madvise(segment_get_part(segment, local_rank), segment->part_bytes, MADV_POPULATE_WRITE);
    return 0;
}

static bool allreduce_errno(const struct segment *segment, MPI_Comm comm, int failure,
                            struct error *error)
{
    if (failure) {
        error_set(error, "cannot share %s among a node's ranks in /dev/shm: %s",
                  format_size(segment->bytes).text, strerror(failure));
        error->code = XCHG_ERR_NO_MEMORY;
    }
    return allreduce_status(comm, !failure, error);
}

/* The name lasts only until all ranks have opened the file, so a killed job leaks no memory. */
bool segment_open(struct segment *segment, MPI_Comm comm, const struct node_map *nodes,
                  size_t part_bytes, struct error *error)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    int node = nodes->node_by_rank[rank];
    int local_rank = nodes->local_rank_by_rank[rank];
    part_bytes = round_up(part_bytes, (size_t)sysconf(_SC_PAGESIZE));
    *segment = (struct segment){.bytes = part_bytes * (size_t)get_node_size(nodes, node),
                                .part_bytes = part_bytes};
    char name[64] = "";
    string_append(name, sizeof name, "/xchg-%016" PRIx64 "-%d", broadcast_nonce(comm), node);

    int file = local_rank == 0 ? shm_open(name, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR) : -1;
    bool has_created = file >= 0;
    bool ok = allreduce_errno(segment, comm, local_rank == 0 && file < 0 ? errno : 0, error);
    if (ok) {
        if (local_rank != 0)
            file = shm_open(name, O_RDWR, 0);
        ok = allreduce_errno(segment, comm, file < 0 ? errno : map_file(segment, file, local_rank),
                             error);
    }
    if (has_created)
        shm_unlink(name);
    if (file >= 0)
        close(file);
    if (!ok)
        segment_close(segment);
    return ok;
}

void segment_close(struct segment *segment)
{
    if (segment->base)
        munmap(segment->base, segment->bytes);
    *segment = (struct segment){};
}
