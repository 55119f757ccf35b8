/* Parameters, defaults, sweep values and support checks that several algorithms share. */
#ifndef XCHG_ALGORITHMS_PATTERNS_PARAMETERS_H
#define XCHG_ALGORITHMS_PATTERNS_PARAMETERS_H

#include "algorithms/algorithm.h"

/* Appends every radix if `member_count` <= 16. Otherwise appends 2, 3, 4, 6, 8, 12, ..., and the
 * smallest radix for each digit count. */
void append_radices(int member_count, struct string_list *values);

/* Appends `min` times each power of two while that is below `max`, and then `max`. */
void append_powers_of_two(int min, int max, struct string_list *values);

/* The smallest radix >= 2 that represents 0..member_count-1 in `digit_count` digits. */
int get_min_radix(int member_count, int digit_count);

parameter_values_fn sweep_rank_radices, sweep_inner_radices, sweep_outer_radices;
parameter_values_fn sweep_stages, sweep_peer_batches, sweep_group_sizes;
parameter_values_fn get_default_peer_count, get_default_two_digit_radix;
parameter_values_fn get_default_inner_radix, get_default_outer_radix;

struct short_string get_hypercube_name(const struct problem *problem);

[[nodiscard]] bool check_power_of_two(const struct problem *problem, struct error *error);
[[nodiscard]] bool check_single_node(const struct problem *problem, struct error *error);

#define SINGLE_NODE_LIMIT "all ranks on one node, and real MPI"

/* Initializers of struct parameter. */
#define RADIX_PARAMETER                                                                            \
    .name = "radix", .help = "base of the digits, at least 2", .min = 2, .default_value = "2",     \
    .get_sweep_values = sweep_rank_radices
#define PEER_BATCH_PARAMETER                                                                       \
    .name = "batch", .help = "peers per batch (default all)", .min = 1,                            \
    .get_default = get_default_peer_count, .get_sweep_values = sweep_peer_batches
#define INNER_PARAMETER(parameter_name)                                                            \
    .name = (parameter_name),                                                                      \
    .help = "intra-node radix (default ranks per node up to 8, else their square root)", .min = 2, \
    .get_default = get_default_inner_radix, .get_sweep_values = sweep_inner_radices
#define OUTER_PARAMETER                                                                            \
    .name = "outer", .help = "inter-node radix (default the node count)", .min = 2,                \
    .get_default = get_default_outer_radix, .get_sweep_values = sweep_outer_radices
#define LENGTHS_PARAMETER(default_choice)                                                          \
    .name = "lengths",                                                                             \
    .help = "send block lengths in a separate message, as published, or with the data",            \
    .kind = PARAMETER_CHOICE, .choices = "apart|inline", .default_value = (default_choice)
#define GAPS_PARAMETER                                                                             \
    .name = "gaps", .help = "pack non-contiguous blocks into one message, or cut it at each gap",  \
    .kind = PARAMETER_CHOICE, .choices = "pack|cut", .default_value = "pack"
#define PACK_PARAMETER                                                                             \
    .name = "pack", .help = "pack a peer's blocks into one message; use no for large blocks",      \
    .kind = PARAMETER_CHOICE, .choices = "yes|no", .default_value = "yes"
#define GROUP_PARAMETER                                                                            \
    .name = "group",                                                                               \
    .help = "use two phases, in groups of N consecutive ranks (default one phase)", .min = 2,      \
    .default_value = "", .get_sweep_values = sweep_group_sizes

#endif
