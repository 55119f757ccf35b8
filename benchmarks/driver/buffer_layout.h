/* The blocks of a send or receive buffer at one message size: their counts, displacements and
 * types, in the form that the collective's MPI call takes. */
#ifndef XCHG_BENCHMARKS_DRIVER_BUFFER_LAYOUT_H
#define XCHG_BENCHMARKS_DRIVER_BUFFER_LAYOUT_H

#include "benchmarks/driver/datatype.h"
#include "common/schedule/problem.h"
#include "common/vendor/collective_args.h"

enum direction { DIRECTION_SEND, DIRECTION_RECV, DIRECTION_COUNT };

struct buffer_layout {
    enum collective collective;
    int block_count;
    struct block_type element; /* borrowed; `count` applies if `counts` is null */
    size_t extent_bytes;       /* from the start of the buffer to the end of the last block */
    size_t data_bytes;         /* without gaps */

    /* By block, in the v and w forms; otherwise null. */
    int *counts;
    int *displacements;     /* in elements, or in bytes in alltoallw */
    MPI_Aint *byte_offsets; /* the displacements of neighbor_alltoallw */
    MPI_Datatype *types;    /* w forms only */
    bool is_subarray;       /* the layout owns `types` */
};

struct block_description {
    size_t offset, bytes; /* `bytes` excludes gaps */
    int count;
    MPI_Datatype type;
};

/* The origin of a received block, or the destination of a sent one. The single send block of a
 * gather has `problem->rank`. */
int get_block_peer(const struct problem *problem, enum direction direction, int index);

struct buffer_layout make_uniform_layout(enum collective collective, int block_count,
                                         struct block_type element);

/* Converts a uniform layout to packed blocks of `counts` elements. Fails if a displacement
 * overflows int. */
[[nodiscard]] bool layout_set_counts(struct buffer_layout *layout, const int *counts,
                                     struct error *error);

/* Converts a uniform layout to the redistribution of a pencil FFT. The buffer is a 3-D array that
 * is split along axis 1 for sending, or axis 2 for receiving, with a subarray type per block. */
[[nodiscard]] bool layout_set_subarrays(struct buffer_layout *layout, enum direction direction,
                                        struct error *error);
void layout_free(struct buffer_layout *layout);

static inline bool layout_is_contiguous(const struct buffer_layout *layout)
{
    return layout->element.is_contiguous && !layout->is_subarray;
}

struct block_description layout_get_block(const struct buffer_layout *layout, int index);
struct buffer_args layout_get_args(const struct buffer_layout *layout, void *buffer);

#endif
