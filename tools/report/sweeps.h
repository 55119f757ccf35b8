/* The panels' entries regrouped into curves along one x axis. A sweep holds the entries whose
 * configuration and size differ only in x. */
#ifndef XCHG_TOOLS_REPORT_SWEEPS_H
#define XCHG_TOOLS_REPORT_SWEEPS_H

#include "tools/report/panels.h"

enum x_kind { X_BYTES, X_RANKS, X_DENSITY, X_PARAMETER };

struct x_axis {
    enum x_kind kind;
    const char *name;
};

/* Any name other than bytes, ranks and density is an algorithm parameter. Null is bytes. */
struct x_axis parse_x_axis(const char *name);

struct sweep_point {
    const struct entry *entry;
    double x;            /* NaN for an algorithm without the parameter */
    char *title, *label; /* of its sweep and its curve */
};

struct sweep_curve {
    const struct sweep_point *points; /* in ascending x */
    size_t point_count;
};

struct sweep {
    const char *title;
    const char *library;         /* if all its rows share one that the title omits, else "" */
    const struct panel *panel;   /* one of its panels; all have the same metric */
    const char *reference_label; /* null without speedups */
    ARRAY(struct sweep_curve) curves;
};

struct sweep_list {
    struct sweep *items;
    size_t count, capacity;
    ARRAY(struct sweep_point) points;
};

/* Fails if no entry has an x value. Free the sweeps even on failure. */
[[nodiscard]] bool build_sweeps(const struct panel_list *panels, struct x_axis axis,
                                struct sweep_list *sweeps, struct error *error);
void sweeps_free(struct sweep_list *sweeps);

#endif
