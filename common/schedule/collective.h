/* One descriptor per collective. Code tests these properties, not the enum's values. */
#ifndef XCHG_SCHEDULE_COLLECTIVE_H
#define XCHG_SCHEDULE_COLLECTIVE_H

enum collective {
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    ALLGATHER,
    ALLGATHERV,
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLGATHERV,
    NEIGHBOR_ALLTOALL,
    NEIGHBOR_ALLTOALLV,
    NEIGHBOR_ALLTOALLW,
    COLLECTIVE_COUNT
};

struct collective_descriptor {
    const char *name;
    bool is_gather;           /* a rank sends the same block to all its destinations */
    bool is_neighborhood;     /* runs on a process topology; has no in-place form */
    bool has_variable_counts; /* the v and w forms */
    bool has_peer_types;      /* the w forms: a datatype and a byte displacement per block */
};

extern const struct collective_descriptor collective_descriptors[COLLECTIVE_COUNT];

static inline bool is_gather(enum collective collective)
{
    return collective_descriptors[collective].is_gather;
}

static inline bool is_neighborhood(enum collective collective)
{
    return collective_descriptors[collective].is_neighborhood;
}

static inline bool has_variable_counts(enum collective collective)
{
    return collective_descriptors[collective].has_variable_counts;
}

static inline bool has_peer_types(enum collective collective)
{
    return collective_descriptors[collective].has_peer_types;
}

#endif
