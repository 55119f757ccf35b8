/* Arguments of an alltoallv whose blocks are contiguous and in rank order. */
#ifndef XCHG_BENCHMARKS_APPS_PACKED_CALL_H
#define XCHG_BENCHMARKS_APPS_PACKED_CALL_H

#include "common/vendor/collective_args.h"

struct packed_call {
    int rank_count;
    int *send_counts, *recv_counts;
    int *send_displacements, *recv_displacements;
    struct collective_args call;
};

struct packed_call packed_call_create(int rank_count, MPI_Datatype type, void *send, void *recv);
void packed_call_free(struct packed_call *packed);

/* Sets the displacements from the counts, and returns the number of elements to receive. */
size_t packed_call_compute_displacements(struct packed_call *packed);

#endif
