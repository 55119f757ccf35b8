#include "algorithms/registry.h"

#include <string.h>
#include <strings.h>

/* make generates registry.inc from registry.am: ALGORITHM(alltoall, bruck) for alltoall/bruck.c. */
#define ALGORITHM(directory, file) extern const struct algorithm directory##_##file;
#include "algorithms/registry.inc"
#undef ALGORITHM

static const struct {
    const char *directory;
    const struct algorithm *algorithm;
} registry[] = {
#define ALGORITHM(directory_name, file)                                                            \
    {.directory = #directory_name, .algorithm = &directory_name##_##file},
#include "algorithms/registry.inc"
#undef ALGORITHM
};

const char *get_collective_name(enum collective collective)
{
    return collective_descriptors[collective].name;
}

bool parse_collective(const char *name, enum collective *collective, struct error *error)
{
    for (*collective = 0; *collective < COLLECTIVE_COUNT; (*collective)++)
        if (strcasecmp(name, get_collective_name(*collective)) == 0)
            return true;
    error_set(error, "unknown collective '%s'; expected one of", name);
    for (enum collective i = 0; i < COLLECTIVE_COUNT; i++)
        string_append(error->text, sizeof error->text, "%s %s", i ? "," : "",
                      get_collective_name(i));
    return false;
}

static const char *get_collective_directory(enum collective collective)
{
    if (is_neighborhood(collective))
        return is_gather(collective) ? "neighbor_allgather" : "neighbor_alltoall";
    if (is_gather(collective))
        return "allgather";
    return has_variable_counts(collective) ? "alltoallv" : "alltoall";
}

static bool directory_serves_collective(const char *directory, enum collective collective)
{
    if (strcmp(directory, "any_neighbor") == 0)
        return is_neighborhood(collective);
    if (strcmp(directory, "any_alltoall") == 0)
        return !is_neighborhood(collective) && !is_gather(collective);
    return strcmp(directory, "any") == 0 ||
           strcmp(directory, get_collective_directory(collective)) == 0;
}

const struct algorithm *get_algorithm(enum collective collective, size_t index)
{
    for (size_t i = 0; i < ARRAY_SIZE(registry); i++)
        if (directory_serves_collective(registry[i].directory, collective) && index-- == 0)
            return registry[i].algorithm;
    return nullptr;
}

const struct algorithm *find_algorithm(enum collective collective, const char *name,
                                       struct error *error)
{
    error_set(error, "unknown algorithm '%s'; %s has", name, get_collective_name(collective));
    const struct algorithm *algorithm = nullptr;
    for (size_t i = 0; (algorithm = get_algorithm(collective, i)); i++) {
        if (strcasecmp(name, algorithm->name) == 0)
            break;
        string_append(error->text, sizeof error->text, "%s %s", i ? "," : "", algorithm->name);
    }
    return algorithm;
}

int count_parameters(const struct algorithm *algorithm)
{
    int count = 0;
    while (count < MAX_PARAMETERS && algorithm->parameters[count].name)
        count++;
    return count;
}

static void print_parameter(FILE *stream, const struct parameter *parameter)
{
    const char *forms[] = {[PARAMETER_NUMBER] = "N",
                           [PARAMETER_SHAPE] = "AxB...",
                           [PARAMETER_CHOICE] = parameter->choices,
                           [PARAMETER_STRING] = "NAME"};
    fprintf(stream, "%16s%s=%s: %s", "", parameter->name, forms[parameter->kind], parameter->help);
    if (parameter->default_value && *parameter->default_value)
        fprintf(stream, " (default %s)", parameter->default_value);
    fputc('\n', stream);
}

void print_algorithms(FILE *stream, enum collective collective)
{
    const struct algorithm *algorithm = nullptr;
    for (size_t i = 0; (algorithm = get_algorithm(collective, i)); i++) {
        fprintf(stream, "%-14s%s\n", algorithm->name, algorithm->summary);
        for (int p = 0; p < count_parameters(algorithm); p++)
            print_parameter(stream, &algorithm->parameters[p]);
        if (algorithm->limits)
            fprintf(stream, "%16sneeds %s\n", "", algorithm->limits);
    }
}
