#include "tools/tune/viterbi.h"

#include <math.h>

constexpr double SWITCH_PENALTY = 0.05; /* equals a loss of 5% at one size */

/* NO_INDEX if all values are infinite. */
static size_t find_minimum_index(const double *values, size_t count)
{
    size_t best = NO_INDEX;
    for (size_t i = 0; i < count; i++)
        if (values[i] < (best == NO_INDEX ? INFINITY : values[best]))
            best = i;
    return best;
}

/* Viterbi algorithm: totals[s][c] is the minimum cost of a sequence with column c at size s. */
size_t *select_with_switch_penalty(const struct loss_table *table, const bool *is_allowed)
{
    size_t column_count = table->column_count;
    double *totals = allocate_array(table->size_count * column_count, sizeof *totals);
    size_t *selected = allocate_array(table->size_count, sizeof *selected);
    for (size_t s = 0; s < table->size_count; s++) {
        double *row = totals + s * column_count;
        const double *previous =
            s > 0 && selected[s - 1] != NO_INDEX ? row - column_count : nullptr;
        for (size_t c = 0; c < column_count; c++) {
            row[c] = is_allowed[c] ? table->losses[s * column_count + c] : INFINITY;
            if (previous)
                row[c] += MIN(previous[c], previous[selected[s - 1]] + SWITCH_PENALTY);
        }
        selected[s] = find_minimum_index(row, column_count);
    }
    for (size_t s = table->size_count - 1; s > 0 && selected[s] != NO_INDEX; s--) {
        const double *previous = totals + (s - 1) * column_count;
        if (previous[selected[s]] <= previous[selected[s - 1]] + SWITCH_PENALTY)
            selected[s - 1] = selected[s];
    }
    free(totals);
    return selected;
}
