#include "algorithms/patterns/parameters.h"

constexpr int MAX_EXHAUSTIVE_SWEEP_SIZE = 16;
constexpr int MAX_DIRECT_NODE_SIZE = 8;

static int count_digits(int member_count, int radix)
{
    int digit_count = 0;
    for (int64_t capacity = 1; capacity < member_count; capacity *= radix)
        digit_count++;
    return digit_count;
}

int get_min_radix(int member_count, int digit_count)
{
    int radix = 2;
    while (count_digits(member_count, radix) > digit_count)
        radix++;
    return radix;
}

void append_radices(int member_count, struct string_list *values)
{
    for (int radix = 2; radix <= MAX(member_count, 2); radix++) {
        bool is_preferred = is_power_of_two(radix % 3 == 0 ? radix / 3 : radix);
        if (member_count <= MAX_EXHAUSTIVE_SWEEP_SIZE || is_preferred ||
            count_digits(member_count, radix) < count_digits(member_count, radix - 1))
            string_list_add(values, "%d", radix);
    }
}

void append_powers_of_two(int min, int max, struct string_list *values)
{
    for (int64_t value = min; value < max; value *= 2)
        string_list_add(values, "%d", (int)value);
    string_list_add(values, "%d", MAX(min, max));
}

void sweep_rank_radices(const struct problem *problem, struct string_list *values)
{
    append_radices(problem->rank_count, values);
}

void sweep_inner_radices(const struct problem *problem, struct string_list *values)
{
    append_radices(problem->node_map->max_ranks_per_node, values);
}

void sweep_outer_radices(const struct problem *problem, struct string_list *values)
{
    append_radices(problem->node_map->node_count, values);
}

void sweep_peer_batches(const struct problem *problem, struct string_list *values)
{
    append_powers_of_two(1, problem->rank_count - 1, values);
}

void sweep_stages(const struct problem *problem, struct string_list *values)
{
    append_powers_of_two(1, MIN(problem->node_map->node_count, 8), values);
}

void get_default_peer_count(const struct problem *problem, struct string_list *values)
{
    string_list_add(values, "%d", MAX(problem->rank_count - 1, 1));
}

void get_default_two_digit_radix(const struct problem *problem, struct string_list *values)
{
    string_list_add(values, "%d", get_min_radix(problem->rank_count, 2));
}

void get_default_outer_radix(const struct problem *problem, struct string_list *values)
{
    string_list_add(values, "%d", MAX(problem->node_map->node_count, 2));
}

/* Two digits replace Q - 1 messages by about 2 sqrt(Q), at the cost of a second copy. */
void get_default_inner_radix(const struct problem *problem, struct string_list *values)
{
    int node_size = problem->node_map->max_ranks_per_node;
    string_list_add(values, "%d",
                    get_min_radix(node_size, node_size <= MAX_DIRECT_NODE_SIZE ? 1 : 2));
}

void sweep_group_sizes(const struct problem *problem, struct string_list *values)
{
    const int sizes[] = {problem->node_map->domain_size, 4, 8};
    string_list_add(values, "%s", ""); /* the single-phase form */
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
        if (sizes[i] > 1 && sizes[i] < problem->rank_count)
            string_list_add(values, "%d", sizes[i]);
}

struct short_string get_hypercube_name(const struct problem *)
{
    return format_network_name("hypercube", nullptr);
}

bool check_power_of_two(const struct problem *problem, struct error *error)
{
    return is_power_of_two(problem->rank_count) ||
           FAIL(error, "the rank count, %d, is not a power of two", problem->rank_count);
}

bool check_single_node(const struct problem *problem, struct error *error)
{
    if (problem->lacks_shared_memory)
        return FAIL(error, "SimGrid does not simulate shared memory");
    return problem->node_map->node_count == 1 ||
           FAIL(error, "the ranks span %d nodes; hierarchical uses shared memory inside each",
                problem->node_map->node_count);
}
