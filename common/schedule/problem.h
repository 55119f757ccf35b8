/* The input from which an algorithm builds one rank's schedule. */
#ifndef XCHG_SCHEDULE_PROBLEM_H
#define XCHG_SCHEDULE_PROBLEM_H

#include "common/base/text.h"
#include "common/schedule/collective.h"
#include "common/topology/graph.h"
#include "common/topology/node_map.h"

constexpr int MAX_PARAMETERS = 7;

struct parameter_value {
    const char *name; /* null for the unused entries of an array of MAX_PARAMETERS */
    char text[64];
    int number; /* a number's value, or a choice's index */
};

struct problem {
    enum collective collective;
    int rank_count, rank;
    const struct node_map *node_map;
    struct neighborhood neighborhood; /* of `rank` */
    const struct graph *graph;        /* null on a real run, unless the algorithm `needs_graph` */
    const struct parameter_value *values; /* MAX_PARAMETERS entries; read them by name */
    const void *prepared;                 /* what the algorithm's `prepare` returned */

    /* Capabilities of the MPI library; SimGrid lacks both. */
    bool lacks_shared_memory, lacks_neighbor_collectives;
    const struct vendor_algorithms *vendor_algorithms; /* null when not known */
};

/* The algorithm must declare a parameter `name`. For a spec, pass `spec->values`. */
const struct parameter_value *get_parameter_value(const struct parameter_value *values,
                                                  const char *name);
int get_int_parameter(const struct problem *problem, const char *name);
const char *get_text_parameter(const struct problem *problem, const char *name);
struct shape get_shape_parameter(const struct problem *problem, const char *name);
bool is_parameter_equal(const struct problem *problem, const char *name, const char *text);

/* Blocks in the send and receive buffers of `problem->rank`. */
static inline int get_send_block_count(const struct problem *problem)
{
    if (is_gather(problem->collective))
        return 1;
    return is_neighborhood(problem->collective) ? problem->neighborhood.destinations.count
                                                : problem->rank_count;
}

static inline int get_recv_block_count(const struct problem *problem)
{
    return is_neighborhood(problem->collective) ? problem->neighborhood.sources.count
                                                : problem->rank_count;
}

/* The origin of block `index` of the receive buffer; negative for MPI_PROC_NULL. */
static inline int get_recv_block_origin(const struct problem *problem, int index)
{
    return is_neighborhood(problem->collective) ? problem->neighborhood.sources.ranks[index]
                                                : index;
}

#endif
