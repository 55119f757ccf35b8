/* Feeds a fuzz target the sample files named on the command line, and seeded mutations of them. */
#include "tests/support/fuzz.h"

#include "common/base/random.h"

#include <string.h>

constexpr int MUTANTS_PER_SAMPLE = 400;
constexpr int MAX_INPUT_BYTES = 1 << 16;
constexpr int MAX_TOKEN_BYTES = 32;
constexpr int MAX_MUTANT_BYTES = MAX_INPUT_BYTES + 4 * MAX_TOKEN_BYTES;

static const char *const tokens[] = {
    "0",     "-1",  "1",  "2147483648", "99999999999999999999",
    "1e308", "nan", ",",  ";",          ":",
    "=",     "x",   "\"", "\n",         "\r",
    " ",     "all", "#",
};

static size_t mutate_input(uint8_t *data, size_t size, uint64_t *seed)
{
    assert(size < MAX_MUTANT_BYTES - MAX_TOKEN_BYTES);
    size_t offset = random_next(seed) % (size + 1);
    size_t delete_count = random_next(seed) % 8 == 0 ? size - offset : random_next(seed) % 4;
    const char *token = random_next(seed) % 4 ? tokens[random_next(seed) % ARRAY_SIZE(tokens)] : "";
    size_t length = strlen(token);
    delete_count = MIN(delete_count, size - offset);
    memmove(data + offset + length, data + offset + delete_count, size - offset - delete_count);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the input is not a string */
    memcpy(data + offset, token, length);
    return size + length - delete_count;
}

int main(int argc, char **argv)
{
    static uint8_t sample[MAX_INPUT_BYTES];
    static uint8_t mutant[MAX_MUTANT_BYTES];
    uint64_t seed = 1;
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file)
            return STATUS_USAGE;
        size_t sample_size = fread(sample, 1, sizeof sample, file);
        fclose(file);
        LLVMFuzzerTestOneInput(sample, sample_size);
        for (int m = 0; m < MUTANTS_PER_SAMPLE; m++) {
            size_t size = sample_size;
            memcpy(mutant, sample, size);
            for (int mutation_count = m % 3; mutation_count >= 0; mutation_count--)
                size = mutate_input(mutant, size, &seed);
            LLVMFuzzerTestOneInput(mutant, size);
        }
    }
    return argc > 1 ? STATUS_OK : STATUS_USAGE;
}
