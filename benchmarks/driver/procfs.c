#include "benchmarks/driver/procfs.h"

#include "common/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The file names and memory.stat keys of one cgroup version. */
struct cgroup_interface {
    const char *subdirectory, *limit_file, *usage_file;
    const char *cache_keys[2];
};

static const struct cgroup_interface cgroup_v1 = {
    .subdirectory = "/memory",
    .limit_file = "memory.limit_in_bytes",
    .usage_file = "memory.usage_in_bytes",
    .cache_keys = {"total_inactive_file ", "total_active_file "},
};

static const struct cgroup_interface cgroup_v2 = {
    .subdirectory = "",
    .limit_file = "memory.max",
    .usage_file = "memory.current",
    .cache_keys = {"inactive_file ", "active_file "},
};

double read_proc_value(const char *path, const char *key)
{
    double value = NAN;
    FILE *file = fopen(path, "r");
    if (!file)
        return value;
    for (char line[256]; fgets(line, sizeof line, file);) {
        const char *digits = skip_prefix(line, key);
        char *end = nullptr;
        double number = digits ? strtod(digits, &end) : 0;
        if (digits && end != digits)
            value = number;
    }
    fclose(file);
    return value;
}

static double read_cgroup_value(const char *directory, const char *file_name, const char *key)
{
    char *path = string_format("%s/%s", directory, file_name);
    double value = read_proc_value(path, key);
    free(path);
    return value;
}

/* NaN if the group has no limit. fmax(NaN, 0) makes a missing usage or cache value 0. */
static double get_group_free_bytes(const struct cgroup_interface *interface, const char *directory)
{
    double used_bytes = read_cgroup_value(directory, interface->usage_file, "");
    for (size_t i = 0; i < ARRAY_SIZE(interface->cache_keys); i++)
        used_bytes -=
            fmax(read_cgroup_value(directory, "memory.stat", interface->cache_keys[i]), 0);
    return read_cgroup_value(directory, interface->limit_file, "") - fmax(used_bytes, 0);
}

/* The minimum over `group` and its ancestors. Truncates `group`. */
static double get_hierarchy_free_bytes(const struct cgroup_interface *interface,
                                       const char *mount_directory, char *group)
{
    double free_bytes = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char *directory = string_format("%s%s%s", mount_directory, interface->subdirectory, group);
        free_bytes = fmin(free_bytes, get_group_free_bytes(interface, directory));
        free(directory);
    }
    return free_bytes;
}

/* `controllers` is the comma-separated second field of /proc/self/cgroup, which is empty in v2. */
static const struct cgroup_interface *find_memory_interface(const char *controllers)
{
    if (!*controllers)
        return &cgroup_v2;
    struct string_list names = string_split(controllers, ",");
    bool has_memory = string_list_contains(&names, "memory");
    string_list_free(&names);
    return has_memory ? &cgroup_v1 : nullptr;
}

double get_cgroup_free_bytes(const char *membership_path, const char *mount_directory)
{
    double free_bytes = INFINITY;
    FILE *file = fopen(membership_path, "r");
    if (!file)
        return free_bytes;
    for (char line[4096]; fgets(line, sizeof line, file);) {
        char *group = string_trim(line);
        strsep(&group, ":"); /* the hierarchy id */
        const char *controllers = strsep(&group, ":");
        const struct cgroup_interface *interface =
            group ? find_memory_interface(controllers) : nullptr;
        if (interface)
            free_bytes =
                fmin(free_bytes, get_hierarchy_free_bytes(interface, mount_directory, group));
    }
    fclose(file);
    return free_bytes;
}
