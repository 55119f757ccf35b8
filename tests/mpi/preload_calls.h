/* Checked collectives on blocks of ints, in several datatypes with one type signature. */
#ifndef XCHG_TESTS_MPI_PRELOAD_CALLS_H
#define XCHG_TESTS_MPI_PRELOAD_CALLS_H

#include "common/base/memory.h"

#include <mpi.h>

constexpr int MAX_RANKS = 64;

/* Each layout's datatype has one int, except that of LAYOUT_BLOCK, which has a whole block. */
enum layout {
    LAYOUT_PLAIN,
    LAYOUT_STRIDED,
    LAYOUT_NEGATIVE_EXTENT,
    LAYOUT_OFFSET,
    LAYOUT_BOTTOM,
    LAYOUT_BLOCK,
    LAYOUT_COUNT
};

struct call_options {
    enum layout send_layout, recv_layout;
    int count; /* ints in a block; the maximum in an alltoallv */
    bool in_place;
};

/* Aborts the job with the message "expected `description`". */
[[noreturn]] void fail_test(const char *description);

static inline void assert_condition(bool condition, const char *description)
{
    if (!condition)
        fail_test(description);
}

/* One alltoall, one allgather and one alltoallv. */
void check_collectives(MPI_Comm comm, struct call_options options);

/* Odd ranks send `odd_count` ints. If that differs from options.count, every edge must join an odd
 * and an even rank. */
void check_neighbor_allgather(MPI_Comm comm, struct call_options options, int odd_count);

#endif
