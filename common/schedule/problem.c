#include "common/schedule/problem.h"

#include <string.h>

const struct parameter_value *get_parameter_value(const struct parameter_value *values,
                                                  const char *name)
{
    for (int i = 0; i < MAX_PARAMETERS && values[i].name; i++)
        if (strcmp(values[i].name, name) == 0)
            return &values[i];
    log_message("internal error: the algorithm declares no parameter '%s'", name);
    abort();
}

int get_int_parameter(const struct problem *problem, const char *name)
{
    return get_parameter_value(problem->values, name)->number;
}

const char *get_text_parameter(const struct problem *problem, const char *name)
{
    return get_parameter_value(problem->values, name)->text;
}

struct shape get_shape_parameter(const struct problem *problem, const char *name)
{
    struct shape shape = {};
    /* Cannot fail: the text was validated when the spec was parsed. */
    (void)parse_shape(get_text_parameter(problem, name), &shape, &(struct error){});
    return shape;
}

bool is_parameter_equal(const struct problem *problem, const char *name, const char *text)
{
    return strcmp(get_text_parameter(problem, name), text) == 0;
}
