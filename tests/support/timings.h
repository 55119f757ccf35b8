/* The fixture of the unit tests that parse result files. */
#ifndef XCHG_TESTS_SUPPORT_TIMINGS_H
#define XCHG_TESTS_SUPPORT_TIMINGS_H

#include "common/results/timings.h"
#include "tests/support/fuzz.h"

static struct timings set;
static struct error error;

static inline int free_set(void **)
{
    timings_free(&set);
    return 0;
}

/* Replaces `set` by the rows of a file with this content. */
static inline bool parse_text(const char *text)
{
    timings_free(&set);
    return timings_read(&set, write_input_to_file((const uint8_t *)text, strlen(text)), nullptr,
                        &error);
}

#endif
