/* The descriptor that an algorithm's file defines. Algorithms include no MPI header: they only
 * write schedules. */
#ifndef XCHG_ALGORITHMS_ALGORITHM_H
#define XCHG_ALGORITHMS_ALGORITHM_H

#include "common/schedule/problem.h"
#include "common/schedule/schedule.h"

enum parameter_kind {
    PARAMETER_NUMBER,
    PARAMETER_SHAPE,  /* 4x8 */
    PARAMETER_CHOICE, /* one of `choices` */
    PARAMETER_STRING, /* validated by the algorithm's `check_supported` */
};

/* Appends values of a parameter, as text. */
typedef void parameter_values_fn(const struct problem *problem, struct string_list *values);

struct parameter {
    const char *name, *help;
    enum parameter_kind kind;
    int min;             /* of a number */
    const char *choices; /* "first|second" */

    /* With "", the parameter is optional: while unset, it is omitted from the spec's name and its
     * number is 0. */
    const char *default_value;
    /* Overrides `default_value`, which may then be null. It may read the other parameters that are
     * given or have a `default_value`. */
    parameter_values_fn *get_default;
    parameter_values_fn *get_sweep_values; /* the expansion of `all`; a choice needs none */
};

/* How the runtime executes an algorithm. */
enum engine_kind {
    ENGINE_SCHEDULE, /* binds the schedule, for fixed or variable counts as the collective has */
    ENGINE_VENDOR,
    ENGINE_AUTO,
    ENGINE_PADDED, /* pads variable blocks to the largest, and binds for fixed counts */
};

struct algorithm {
    const char *name, *summary;
    const char *limits; /* for --list; null when it supports every problem */
    struct parameter parameters[MAX_PARAMETERS];
    enum engine_kind engine;
    bool shared_memory; /* intra-node messages use shared memory, where it is available */
    bool needs_graph;   /* reads `problem->graph`, and not only the rank's own neighborhood */

    /* Optional: fails with the reason why the algorithm does not support the problem. The result
     * must not depend on `problem->rank`. */
    bool (*check_supported)(const struct problem *problem, struct error *error);

    /* Optional: rank-independent work, done once. The result becomes `problem->prepared`. */
    void *(*prepare)(const struct problem *problem);
    void (*release)(void *prepared);

    /* Optional: the network topology that the algorithm is designed for. */
    struct short_string (*get_network_name)(const struct problem *problem);

    /* Null for `vendor` and `auto`, which have no schedule. */
    void (*build_schedule)(const struct problem *problem, struct schedule *schedule);
};

/* Whether the schedule is bound for blocks of differing lengths. */
static inline bool uses_variable_lengths(const struct algorithm *algorithm,
                                         enum collective collective)
{
    return algorithm->engine == ENGINE_SCHEDULE && has_variable_counts(collective);
}

/* "torus:9x9", or "omega" if `detail` is null: the syntax of xchg_model's --network. */
static inline struct short_string format_network_name(const char *kind, const char *detail)
{
    struct short_string name = {};
    string_append(name.text, sizeof name.text, "%s%s%s", kind, detail ? ":" : "",
                  detail ? detail : "");
    return name;
}

static inline bool is_power_of_two(int number)
{
    return (number & (number - 1)) == 0;
}

/* `index` modulo `size`, for -size <= index < 2 * size. */
static inline int wrap_index(int index, int size)
{
    return index < 0 ? index + size : index >= size ? index - size : index;
}

#endif
