#include "common/selection/spec_pattern.h"

#include <string.h>

/* Copies `pattern` without the KEY=VALUE settings for which `is_removed` is true. */
static char *remove_settings(const char *pattern, bool (*is_removed)(const char *setting))
{
    size_t capacity = strlen(pattern) + 1;
    char *result = allocate_array(capacity, 1);
    struct string_list fields = string_split(pattern, ":");
    for (size_t i = 0; i < fields.count; i++)
        if (i == 0 || !is_removed(fields.items[i]))
            string_append(result, capacity, "%s%s", i ? ":" : "", fields.items[i]);
    string_list_free(&fields);
    return result;
}

static bool is_wildcard_setting(const char *setting)
{
    const char *value = strchr(setting, '=');
    return value && strcmp(value, "=*") == 0;
}

static bool has_key(const char *setting, const char *key)
{
    const char *suffix = skip_prefix(setting, key);
    return suffix && suffix[strspn(suffix, " \t")] == '=';
}

static bool is_obsolete_cascade_setting(const char *setting)
{
    return has_key(setting, "lanes") || has_key(setting, "inner");
}

char *migrate_pattern(const char *pattern)
{
    const char *suffix = skip_prefix(pattern, "cascade");
    return suffix && suffix[strspn(suffix, " \t")] == ':'
               ? remove_settings(pattern, is_obsolete_cascade_setting)
               : string_format("%s", pattern);
}

enum resolve_status resolve_pattern(const char *pattern, const struct problem *problem,
                                    struct spec *spec, struct error *error)
{
    char *text = remove_settings(pattern, is_wildcard_setting);
    struct spec_list specs = {.skips_unsupported = true};
    enum resolve_status status = RESOLVE_INVALID;
    if (specs_add(&specs, text, problem, error)) {
        if (specs.count + specs.skipped.count != 1) {
            error_set(error, "'%s' is not exactly one algorithm", pattern);
        } else if (specs.count == 1) {
            *spec = specs.items[0];
            status = RESOLVE_OK;
        } else {
            error_set(error, "%s", specs.skipped.items[0]);
            status = RESOLVE_UNSUPPORTED;
        }
    }
    specs_free(&specs);
    free(text);
    return status;
}
