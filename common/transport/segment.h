/* A shared-memory file with an equal part for each rank of a node. It is not an MPI window, because
 * freeing a window synchronizes, one in a full file system raises SIGBUS, and Open MPI 5 crashes
 * when two threads create windows at once. */
#ifndef XCHG_TRANSPORT_SEGMENT_H
#define XCHG_TRANSPORT_SEGMENT_H

#include "common/base/error.h"
#include "common/topology/node_map.h"

#include <mpi.h>
#include <stddef.h>

struct segment {
    char *base;
    size_t bytes, part_bytes;
};

/* Collective over `comm`, with one segment per node of `nodes`; succeeds on all ranks or none. */
[[nodiscard]] bool segment_open(struct segment *segment, MPI_Comm comm,
                                const struct node_map *nodes, size_t part_bytes,
                                struct error *error);

/* Local: the other ranks may keep using it. */
void segment_close(struct segment *segment);

/* Page-aligned, and initially zero. */
static inline char *segment_get_part(const struct segment *segment, int local_rank)
{
    return segment->base + (size_t)local_rank * segment->part_bytes;
}

#endif
