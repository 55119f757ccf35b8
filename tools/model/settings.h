/* The command line of xchg_model. */
#ifndef XCHG_TOOLS_MODEL_SETTINGS_H
#define XCHG_TOOLS_MODEL_SETTINGS_H

#include "common/schedule/collective.h"
#include "tools/model/cost/machine.h"

#include <stdio.h>

constexpr int MAX_MODEL_RANKS = 1 << 22;
constexpr int DEFAULT_MAX_CHECKED_RANKS = 4096;

/* An option that is not given leaves its field zero, except for `sizes`, `seed` and `origin`. */
struct settings {
    bool has_collective;
    enum collective collective;
    struct string_list algorithms;
    int rank_count, ranks_per_node, socket_count;
    bool is_round_robin;
    struct size_range sizes;
    struct string_list graphs, counts;
    int seed;

    struct machine machine;
    double constants[CONSTANT_COUNT];
    struct string_list fit_paths;
    const char *network;

    const char *csv_path, *tree_plot_path, *links_plot_path, *steps_plot_path;
    int origin; /* negative if not given */

    bool forces_check, skips_check;
    bool shows_best, shows_hull, shows_planning;
    bool shows_list, shows_help, shows_version;
};

/* Free the settings also on failure. */
[[nodiscard]] bool settings_parse(struct settings *settings, int argc, char **argv,
                                  struct error *error);
void settings_free(struct settings *settings);

static inline bool is_fit_only(const struct settings *settings)
{
    return settings->fit_paths.count > 0 && settings->rank_count == 0;
}

void print_help(FILE *stream);

#endif
