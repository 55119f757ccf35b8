/* An accepted range of sizes is not empty, and doubling through it cannot overflow. */
#include "tests/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input_to_string(data, size);
    struct size_range range = {.min = 1, .max = 1 << 20};
    struct error error;
    if (parse_size_range(text, &range, &error))
        assert(range.min >= 1 && range.min <= range.max && range.max <= SIZE_MAX / 2);
    free(text);
    return 0;
}
