/* Times a ping-pong between every pair of ranks or nodes, in round-robin rounds. The pairs of a
 * round may share links, so each slow pair is timed again in isolation. */
#ifndef XCHG_BENCHMARKS_DIAGNOSTICS_PING_PONG_H
#define XCHG_BENCHMARKS_DIAGNOSTICS_PING_PONG_H

#include "benchmarks/diagnostics/pair_table.h"
#include "benchmarks/driver/job.h"

constexpr double DEFAULT_PAIR_FACTOR = 2;

/* Host names are set only on rank 0. The caller frees `items`. */
struct endpoint_list list_endpoints(const struct job *job, bool are_nodes);

/* The delay that the OS scheduler can cause when oversubscribed; otherwise 0. */
double get_scheduling_noise_us(const struct job *job);

/* Collective. Only rank 0 gets the times. The caller frees `times_us`. */
struct pair_table measure_pairs(const struct job *job, const struct endpoint_list *endpoints,
                                size_t bytes, struct iteration_counts counts, double factor);

#endif
