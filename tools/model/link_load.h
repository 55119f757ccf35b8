/* Routes the schedules of all ranks through a network, and counts link loads and conflicts. On
 * NETWORK_NONE all statistics are NaN. */
#ifndef XCHG_TOOLS_MODEL_LINK_LOAD_H
#define XCHG_TOOLS_MODEL_LINK_LOAD_H

#include "tools/model/cost/network.h"

/* NaN marks a statistic that does not apply to the network or to the collective. */
struct link_load_stats {
    double max_load, load_bound; /* blocks on the most loaded directed link, and its lower bound */

    /* Over all rounds and links, the messages beyond a link's first; on channels, the pairs beyond
     * the channel count and the partners beyond a rank's first. Not counted on tori and meshes, or
     * if rounds times links exceeds MAX_CONFLICT_CELLS. */
    double conflict_count;
    double max_sharing; /* messages on one link, or pairs on the channels, in one round */

    double step_bound; /* channels: a lower bound on the steps of an all-to-all */
};

constexpr int MAX_CONFLICT_CELLS = 1 << 28;

struct link_load_counter;

struct link_load_counter *link_load_counter_create(const struct network *network,
                                                   enum collective collective);
void link_load_counter_free(struct link_load_counter *counter);

/* A `counts_only` schedule suffices. */
void link_load_counter_add_rank(struct link_load_counter *counter, int rank,
                                const struct schedule *schedule);

/* Creates a counter, and adds the schedules of all ranks. */
struct link_load_counter *count_link_loads(const struct network *network, const struct spec *spec,
                                           const struct problem *problem);

struct link_load_stats link_load_counter_get_stats(const struct link_load_counter *counter);

/* In blocks. */
double link_load_counter_get_load(const struct link_load_counter *counter, size_t link);

#endif
