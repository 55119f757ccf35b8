/* Sorting and searching arrays of int. */
#ifndef XCHG_BASE_SORT_H
#define XCHG_BASE_SORT_H

#include <stdlib.h>

/* For qsort and bsearch. */
static inline int compare_ints(const void *left, const void *right)
{
    int a = *(const int *)left;
    int b = *(const int *)right;
    return (a > b) - (a < b);
}

/* `items` may be null if `count` is 0, which qsort does not allow. */
static inline void sort_ints(int *items, size_t count)
{
    if (count > 0)
        qsort(items, count, sizeof *items, compare_ints);
}

#endif
