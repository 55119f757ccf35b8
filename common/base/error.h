/* An error is one sentence, written where the cause is known and printed once by the caller. */
#ifndef XCHG_BASE_ERROR_H
#define XCHG_BASE_ERROR_H

enum exit_status { STATUS_OK = 0, STATUS_FAILURE = 1, STATUS_USAGE = 2, STATUS_INCONCLUSIVE = 3 };

struct error {
    char text[1024];
    int code; /* optional; error_set leaves it unchanged */
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Prepends "CONTEXT: " to the error's text. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* For `return FAIL(error, ...)` in a function that reports success as a bool. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
#define FAIL_IN(error, ...) (error_prefix(error, __VA_ARGS__), false)

/* Writes "xchg: TEXT" to standard error. */
void log_message(const char *format, ...) PRINTF_LIKE(1);

#endif
