/* Checks an algorithm, and counts its messages and link loads, in one pass over its ranks. */
#ifndef XCHG_TOOLS_MODEL_SCHEDULE_STATS_H
#define XCHG_TOOLS_MODEL_SCHEDULE_STATS_H

#include "algorithms/planner.h"
#include "common/results/csv_writer.h"
#include "tools/model/link_load.h"

enum check_result { CHECK_SKIPPED, CHECK_PASSED, CHECK_FAILED };

struct schedule_stats {
    enum check_result check_result;
    struct error check_error;

    size_t max_message_count; /* sent by one rank */
    double max_block_count;   /* sent by one rank; a segment counts as a fraction of a block */
    int step_count;           /* rounds, up to the last that has a message */

    /* Totals over all ranks; NaN if only a sample was counted. */
    double inter_node_message_count, inter_node_block_count;
    struct short_string network_name;
    struct link_load_stats link_loads;
};

/* With `should_check` it visits all ranks, at most MAX_CHECKED_RANKS. Otherwise it visits as many
 * as fit in a fraction of a second. */
struct schedule_stats compute_schedule_stats(struct planner *planner, const struct network *network,
                                             bool should_check);

void add_schedule_stats_cells(const struct schedule_stats *stats, struct csv_writer *csv);

#endif
