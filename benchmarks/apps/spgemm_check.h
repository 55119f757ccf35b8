/* The expected product on one rank, computed without the algorithms or the kernel under test. */
#ifndef XCHG_BENCHMARKS_APPS_SPGEMM_CHECK_H
#define XCHG_BENCHMARKS_APPS_SPGEMM_CHECK_H

#include "benchmarks/apps/spgemm_input.h"

struct spgemm_reference {
    uint64_t b_hash; /* of the referenced rows of B */
    size_t entry_count;
    uint64_t structure_hash;
    long double weighted_sum, magnitude; /* of all terms, and of their absolute values */

    size_t term_count;
    size_t workspace_bytes;
};

/* Collective. Fails on all ranks if the product overflows or exceeds available memory. */
[[nodiscard]] bool spgemm_reference_compute(struct spgemm_reference *reference,
                                            const struct spgemm_input *input, const struct job *job,
                                            struct error *error);

/* Checks `b` and `c` for the input's B multiplied by `sign`. */
[[nodiscard]] bool spgemm_check_result(const struct spgemm_reference *reference,
                                       const struct spgemm_input *input, const struct sparse_row *b,
                                       const struct csr *c, double sign, struct error *error);

#endif
