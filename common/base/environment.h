#ifndef XCHG_BASE_ENVIRONMENT_H
#define XCHG_BASE_ENVIRONMENT_H

#include <stdlib.h>
#include <string.h>

/* Whether the environment variable is set to anything but "" or "0". */
static inline bool is_environment_flag_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value && strcmp(value, "0") != 0;
}

#endif
