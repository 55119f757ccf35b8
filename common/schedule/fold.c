/* Folds single-block copies into strided runs, which cost a loop and not a call for each block. */
#include "common/schedule/bind.h"

static int compare_by_source(const void *left, const void *right)
{
    const struct buffer_offset *a = &((const struct copy *)left)->from;
    const struct buffer_offset *b = &((const struct copy *)right)->from;
    if (a->buffer != b->buffer)
        return a->buffer < b->buffer ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool have_same_buffers(const struct copy *a, const struct copy *b)
{
    return a->from.buffer == b->from.buffer && a->to.buffer == b->to.buffer;
}

static bool try_extend_run(struct copy *run, const struct copy *next)
{
    if (!have_same_buffers(run, next) || next->from.index != run->from.index + run->block_count ||
        next->to.index != run->to.index + run->block_count)
        return false;
    run->block_count += next->block_count;
    return true;
}

static bool try_repeat_run(struct copy *run, const struct copy *next)
{
    if (!have_same_buffers(run, next) || next->block_count != run->block_count)
        return false;
    ptrdiff_t from_distance = (ptrdiff_t)next->from.index - (ptrdiff_t)run->from.index;
    ptrdiff_t to_distance = (ptrdiff_t)next->to.index - (ptrdiff_t)run->to.index;
    if (run->repeat_count == 1) {
        run->from_stride = from_distance;
        run->to_stride = to_distance;
    }
    if (from_distance != run->from_stride * (ptrdiff_t)run->repeat_count ||
        to_distance != run->to_stride * (ptrdiff_t)run->repeat_count)
        return false;
    run->repeat_count++;
    return true;
}

static void merge_adjacent_copies(struct copy_list *list,
                                  bool (*try_merge)(struct copy *run, const struct copy *next))
{
    size_t kept_count = 1;
    for (size_t i = 1; i < list->count; i++)
        if (!try_merge(&list->items[kept_count - 1], &list->items[i]))
            list->items[kept_count++] = list->items[i];
    list->count = kept_count;
}

void fold_copies(struct copy_list *moves, struct copy_list *folded)
{
    if (moves->count == 0)
        return;
    qsort(moves->items, moves->count, sizeof *moves->items, compare_by_source);
    merge_adjacent_copies(moves, try_extend_run);
    merge_adjacent_copies(moves, try_repeat_run);
    for (size_t i = 0; i < moves->count; i++)
        APPEND(*folded, moves->items[i]);
    moves->count = 0;
}
