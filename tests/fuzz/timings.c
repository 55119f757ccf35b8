/* Every parsed row has a benchmark, and a time unless it failed validation, also after merging. */
#include "common/results/timings.h"
#include "tests/support/fuzz.h"

static void check_rows(const struct timings *set)
{
    assert(set->count > 0);
    for (size_t i = 0; i < set->count; i++) {
        const struct timing *row = &set->items[i];
        assert(*row->benchmark && row->rank_count >= 0 && row->node_count >= 0);
        assert(row->validation == VALIDATION_FAILED ||
               (timing_get_time_us(row) >= 0 && isfinite(timing_get_time_us(row))));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct timings set = {};
    struct error error;
    if (timings_read(&set, write_input_to_file(data, size), nullptr, &error)) {
        check_rows(&set);
        timings_merge(&set, MERGE_WITHIN_FILE);
        check_rows(&set);
    }
    timings_free(&set);
    return 0;
}
