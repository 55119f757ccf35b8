/* Seeded random calls of any collective, whose expected result comes from MPI_Unpack alone. */
#ifndef XCHG_TESTS_MPI_RANDOM_CALL_H
#define XCHG_TESTS_MPI_RANDOM_CALL_H

#include "common/schedule/problem.h"
#include "common/vendor/collective_args.h"

struct random_buffer {
    struct buffer_args args;
    char *contents; /* args.buffer, or a host copy of it if that is on the GPU */
    int block_count;
    size_t bytes;
    int *counts, *displacements;
    MPI_Aint *byte_offsets;
    MPI_Datatype *types;
};

struct random_call {
    struct problem problem;
    struct collective_args args;
    struct random_buffer send, recv;
    char *expected;
};

/* From now on, each rank draws host, device or managed memory for each buffer. */
void random_call_enable_device_memory();

/* `seed` is the same on all ranks. Each rank draws its own datatypes and displacements. */
struct random_call random_call_create(const struct problem *problem, size_t max_block_bytes,
                                      uint64_t seed);
void random_call_free(struct random_call *call);

/* Writes new data that depends on `seed`, and poisons the receive buffer. */
void random_call_fill(struct random_call *call, uint64_t seed);

/* Compares the whole receive buffer, gaps included. */
bool random_call_is_correct(const struct random_call *call);

#endif
