/* cmocka, with the headers that it needs first. */
#ifndef XCHG_TESTS_SUPPORT_UNIT_H
#define XCHG_TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/error.h"

#include <stdlib.h>
#include <string.h>

/* Ends the test with the error's text. abort tells the analyzer that fail_msg does not return. */
#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if (!(call)) {                                                                             \
            fail_msg("%s", (error).text);                                                          \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_fails_with(call, error, expected_text)                                              \
    do {                                                                                           \
        assert_false(call);                                                                        \
        if (!strstr((error).text, expected_text))                                                  \
            fail_msg("'%s' does not contain '%s'", (error).text, expected_text);                   \
    } while (0)

#endif
