/* The PAPI events of -P. Events that cannot be counted together are multiplexed by group: each
 * group is counted over a whole loop of calls, so no count is extrapolated. */
#ifndef XCHG_BENCHMARKS_DRIVER_COUNTERS_H
#define XCHG_BENCHMARKS_DRIVER_COUNTERS_H

#include "benchmarks/driver/job.h"

constexpr int MAX_EVENTS = 64;

/* One PAPI event set, with consecutive entries of `event_names`. */
struct event_group {
    int event_set;
    size_t first_event, event_count;
};

struct counters {
    struct string_list event_names;
    char *output_path;       /* of the counts by rank */
    bool counts_kernel_mode; /* in addition to user mode; the same on all ranks */
    ARRAY(struct event_group) groups;
};

/* Collective. `request` is EVENT[,EVENT]...[:FILE], or null for no events. Call counters_close also
 * on failure. */
[[nodiscard]] bool counters_open(struct counters *counters, const struct job *job,
                                 const char *request, struct error *error);
void counters_close(struct counters *counters);

/* One group counts at a time. These exit the process if PAPI fails. */
void event_group_start(const struct event_group *group);
void event_group_read(const struct event_group *group, long long *values);
void event_group_stop(const struct event_group *group);

static inline const char *get_counter_domain(const struct counters *counters)
{
    return counters->counts_kernel_mode ? "user+kernel" : "user";
}

#endif
