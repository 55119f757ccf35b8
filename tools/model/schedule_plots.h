/* Plots of one algorithm's schedule, drawn with gnuplot. */
#ifndef XCHG_TOOLS_MODEL_SCHEDULE_PLOTS_H
#define XCHG_TOOLS_MODEL_SCHEDULE_PLOTS_H

#include "tools/model/cost/network.h"

constexpr int MAX_DRAWN_RANKS = 4096;
constexpr int MAX_DRAWN_CELLS = 1 << 22;

struct plot_input {
    const struct spec *spec; /* must have a schedule */
    const struct problem *problem;
    const struct network *network;
    int origin; /* the root of the broadcast tree; negative for the center rank */
};

/* Each writes a .png, .svg or .pdf file, or fails if the plot does not apply to `input`. */
[[nodiscard]] bool draw_tree(const struct plot_input *input, const char *path, struct error *error);
[[nodiscard]] bool draw_links(const struct plot_input *input, const char *path,
                              struct error *error);
[[nodiscard]] bool draw_steps(const struct plot_input *input, const char *path,
                              struct error *error);

#endif
