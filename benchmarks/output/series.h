/* The results of one workload and datatype: for each size, one result per algorithm. */
#ifndef XCHG_BENCHMARKS_OUTPUT_SERIES_H
#define XCHG_BENCHMARKS_OUTPUT_SERIES_H

#include "benchmarks/driver/result.h"

struct series {
    const struct benchmark_case *bench_case;
    struct result *results; /* indexed by size, then algorithm */
    size_t size_count;      /* measured so far */
};

static inline const struct result *get_size_results(const struct series *series, size_t size_index)
{
    return series->results + size_index * series->bench_case->algorithms.count;
}

#endif
