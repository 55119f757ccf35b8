/* MPI datatypes, decoded once into a tree of strided runs. Unlike MPI_Pack, the tree can copy any
 * byte range of the packed data, so that even a single large element streams in bounded pieces. */
#ifndef XCHG_TRANSPORT_DATATYPE_H
#define XCHG_TRANSPORT_DATATYPE_H

#include "common/transport/type_tree.h"

#include <mpi.h>

struct datatype {
    MPI_Datatype handle;
    size_t size;
    ptrdiff_t extent;
    bool is_predefined;
    bool is_contiguous;       /* an array of elements is one run, from `element.offset` */
    struct type_node element; /* one element */
    struct type_node array;   /* any number of consecutive elements */
    struct type_tree tree;
};

/* The result is cached on `handle` and lives as long as it. MPI_DATATYPE_NULL is an empty type.
 * Null if memory runs out. Thread-safe. */
const struct datatype *find_datatype(MPI_Datatype handle);

/* Whether the program cannot free the type. */
bool is_predefined_datatype(MPI_Datatype handle);

/* A committed type of `count` consecutive elements, beyond INT_MAX too. The caller frees it. */
MPI_Datatype create_repeated_datatype(size_t count, MPI_Datatype element);

#endif
