/* Rows ranked against each other. A panel holds one configuration's rows, which compete at each
 * size. */
#ifndef XCHG_TOOLS_REPORT_PANELS_H
#define XCHG_TOOLS_REPORT_PANELS_H

#include "tools/report/estimate.h"
#include "tools/report/inputs.h"
#include "tools/report/labels.h"

struct entry {
    const struct timing *row;
    const struct panel *panel;
    struct estimate time;
    double reference_us, speedup; /* NaN without a reference */
    double ratio_to_fastest;
    const char *label; /* of its series */
};

/* One algorithm's entries from one source. */
struct series {
    char *label;
    struct entry **entries; /* in ascending size */
    size_t entry_count;
    bool is_reference;
};

struct panel {
    char *title;
    enum metric metric;
    struct source_differences differences;
    bool separates_sources;          /* each source has its own series and reference */
    const char *reference_algorithm; /* or null */
    const char *reference_label;     /* what the speedups refer to; null if there are none */
    struct entry *entries;           /* the usable rows, by size and then by time */
    struct entry **entries_by_series;
    size_t entry_count;
    ARRAY(struct series) series;
    ARRAY(const struct timing *) unusable_rows;
};
NAMED_ARRAY(panel_list, struct panel *);

/* Merges the repetitions in `set`, which the panels then point into. Free them even on failure. */
[[nodiscard]] bool build_panels(struct timings *set, const struct row_filter *filter,
                                struct panel_list *panels, struct error *error);
void panels_free(struct panel_list *panels);

/* Returns the index after the last entry with the size of entry `first`. */
size_t find_size_end(const struct panel *panel, size_t first);

bool is_reference_row(const struct panel *panel, const struct timing *row);

#endif
