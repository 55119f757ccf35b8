/* An accepted counts file has only counts from 0 to max_count. */
#include "tests/support/fuzz.h"

#include "common/workload/counts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *option = string_format("file:%s", write_input_to_file(data, size));
    for (int rank_count = 1; rank_count <= 3; rank_count++) {
        struct counts counts;
        struct error error;
        bool ok = (size % 2 ? counts_parse : counts_parse_per_rank)(&counts, option, rank_count, 0,
                                                                    &error);
        for (int cell = 0; ok && cell < rank_count * rank_count; cell++) {
            int count = counts_get(&counts, cell / rank_count, cell % rank_count, 0);
            if (count < 0 || count > counts.max_count)
                abort();
        }
        counts_free(&counts);
    }
    free(option);
    return 0;
}
