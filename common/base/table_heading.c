#include "common/base/table_heading.h"

#include "common/base/text_file.h"

#include <string.h>

bool is_label_field(const char *field)
{
    static const char *const missing_values[] = {"nan", "na", "n/a", "null", "none", "inf"};
    for (size_t i = 0; i < ARRAY_SIZE(missing_values); i++)
        if (strcasecmp(field, missing_values[i]) == 0)
            return false;
    return !strchr("0123456789+-.#", *field);
}

bool is_table_heading(const char *line, size_t column_count)
{
    char *copy = string_format("%s", line);
    char *rest = copy;
    size_t field_count = 0;
    size_t label_count = 0;
    for (char *field; (field = read_next_field(&rest)) && (field_count == 0 || label_count > 0);
         field_count++)
        label_count += is_label_field(field);
    free(copy);
    return label_count > 1 || (label_count == 1 && field_count < MAX(column_count, 2));
}
