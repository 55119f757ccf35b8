/* A fuzz target defines LLVMFuzzerTestOneInput. scripts/fuzz links it with libFuzzer, and the tests
 * with mutate.c. A target aborts if the parser violates a postcondition. */
#ifndef XCHG_TESTS_SUPPORT_FUZZ_H
#define XCHG_TESTS_SUPPORT_FUZZ_H

#include "common/base/text.h"

#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns the input as a string, which the caller frees. */
static inline char *copy_input_to_string(const uint8_t *data, size_t size)
{
    return string_format("%.*s", (int)size, size ? (const char *)data : "");
}

/* Returns the path of a file that contains the input until the next call. */
static inline const char *write_input_to_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int descriptor = -1;
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

#endif
