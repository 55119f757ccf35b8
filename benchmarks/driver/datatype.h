/* The datatypes of -T and -D. */
#ifndef XCHG_BENCHMARKS_DRIVER_DATATYPE_H
#define XCHG_BENCHMARKS_DRIVER_DATATYPE_H

#include "common/base/options.h"

#include <mpi.h>

enum base_type { TYPE_CHAR, TYPE_INT, TYPE_FLOAT, BASE_TYPE_COUNT };

struct base_type_list {
    int count;
    enum base_type items[BASE_TYPE_COUNT];
};

enum derived_kind {
    DERIVED_NONE,
    DERIVED_CONTIGUOUS,
    DERIVED_VECTOR,
    DERIVED_INDEXED,
    DERIVED_SUBARRAY, /* a type per peer, which buffer_layout.c creates */
};

struct derived_type {
    enum derived_kind kind;
    const char *text;                  /* the argument of -D */
    int stride, block_length;          /* of a vector */
    const char *path;                  /* of an indexed type's file, */
    ARRAY(int) displacements, lengths; /* and its contents */
};

option_setter add_base_type;    /* struct base_type_list */
option_setter set_derived_type; /* struct derived_type */

/* Reads the file of an indexed type. */
[[nodiscard]] bool derived_type_read(struct derived_type *derived, struct error *error);

/* Collective. Copies what rank 0 has read to the other ranks. */
void derived_type_broadcast(struct derived_type *derived, MPI_Comm comm);
void derived_type_free(struct derived_type *derived);

const char *get_base_type_name(enum base_type type);
size_t get_base_type_size(enum base_type type);

/* A full-size block: `count` elements of `type`. */
struct block_type {
    MPI_Datatype type;
    int count;
    size_t element_bytes, element_extent;
    bool is_contiguous;
    bool is_derived; /* block_type_free frees `type` */
};

static inline size_t get_block_bytes(const struct block_type *block)
{
    return (size_t)block->count * block->element_bytes;
}

/* `bytes` is rounded down to a multiple of the base type's size. */
struct block_type block_type_create(enum base_type base, const struct derived_type *derived,
                                    size_t bytes);
void block_type_free(struct block_type *block);

#endif
