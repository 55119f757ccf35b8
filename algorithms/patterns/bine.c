#include "algorithms/patterns/bine.h"

#include "common/base/sort.h"

/* Even ranks add, and odd ranks subtract, the distance (1 - (-2)^(step + 1)) / 3: 1, -1, 3, -5...
 */
int bine_get_peer(int rank_count, int rank, int step)
{
    int64_t power = INT64_C(2) << step;
    int64_t distance = (step % 2 ? 1 - power : 1 + power) / 3;
    return (int)((rank + (rank % 2 ? -distance : distance)) & (rank_count - 1));
}

static int *list_reachable_ranks(int rank_count, int rank, int first_step, int step_count,
                                 int step_increment)
{
    int *ranks = allocate_array((size_t)1 << step_count, sizeof *ranks);
    ranks[0] = rank;
    for (int i = 0; i < step_count; i++)
        for (int k = 0; k < 1 << i; k++)
            ranks[(1 << i) + k] =
                bine_get_peer(rank_count, ranks[k], first_step + i * step_increment);
    sort_ints(ranks, (size_t)1 << step_count);
    return ranks;
}

int *bine_list_successors(int rank_count, int rank, int step)
{
    return list_reachable_ranks(rank_count, rank, step, bine_count_steps(rank_count) - step, 1);
}

int *bine_list_predecessors(int rank_count, int rank, int step)
{
    return list_reachable_ranks(rank_count, rank, step - 1, step, -1);
}
