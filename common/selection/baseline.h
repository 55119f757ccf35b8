/* The algorithm that speedups refer to. */
#ifndef XCHG_SELECTION_BASELINE_H
#define XCHG_SELECTION_BASELINE_H

/* In order of preference: `naive` is for MPI libraries that lack the collective. */
static const char *const baseline_names[] = {"vendor", "naive"};

#endif
