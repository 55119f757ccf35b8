/* The only detection of SimGrid's SMPI, and the workarounds for SimGrid 3.32. */
#ifndef XCHG_TRANSPORT_SIMULATION_H
#define XCHG_TRANSPORT_SIMULATION_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef SMPI_H
#define SIMULATED 1
#else
#define SIMULATED 0
#endif

/* Capabilities of the MPI library. */
constexpr bool HAS_SHARED_MEMORY = !SIMULATED;
constexpr bool HAS_NEIGHBOR_COLLECTIVES = !SIMULATED;
constexpr bool HAS_EXACT_CLOCK = SIMULATED;

/* SimGrid packs derived types at no cost, and mishandles some, so we pack them ourselves. */
constexpr bool CAN_SEND_DERIVED_TYPES = !SIMULATED;

/* SimGrid charges a receive's overhead when it is awaited, so it needs MPI_Waitall's order. */
constexpr bool NEEDS_WAITALL = SIMULATED;

/* Computation is free in the simulator, so every copy inside a collective is charged here. The
 * platforms set a core's speed so that one flop is one byte copied. */
static inline void charge_copy([[maybe_unused]] size_t bytes)
{
#if SIMULATED
    if (bytes > 0)
        smpi_execute_flops((double)bytes);
#endif
}

/* The first of two tags for a message. MPI matches messages in order, so a stream needs only one
 * pair; but SimGrid lets a small message match an earlier, larger receive with the same tag. */
static inline int get_message_tag(int stream, uint32_t call, int ordinal)
{
    constexpr uint32_t TAG_PAIR_COUNT = 16381; /* primes; every MPI has 32767 tags */
    constexpr uint32_t CALL_STRIDE = 4099;
    if (!SIMULATED)
        return 2 * stream;
    return 2 *
           (int)(((call + (uint32_t)stream) * CALL_STRIDE + (uint32_t)ordinal) % TAG_PAIR_COUNT);
}

/* From 32 KiB on an odd number of ranks, SimGrid's imitation of MPICH selects an all-to-all that
 * aborts. Its alltoallv sends the same messages. Returns whether it has made the call. */
bool replace_failing_alltoall(const void *send_buffer, void *recv_buffer, int count,
                              MPI_Datatype type, MPI_Comm comm);

#endif
