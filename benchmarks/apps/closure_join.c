#include "benchmarks/apps/closure_join.h"

size_t frontier_compute_bytes(const struct closure_input *input)
{
    return (input->reference.max_frontier_size + 3 * input->local_vertex_count) * sizeof(uint32_t);
}

struct frontier frontier_create(const struct closure_input *input)
{
    return (struct frontier){
        .input = input,
        .sources = allocate_array(input->reference.max_frontier_size, sizeof(uint32_t)),
        .targets = allocate_array(input->local_vertex_count, sizeof(uint32_t)),
        .sizes = allocate_array(input->local_vertex_count, sizeof(uint32_t)),
        .ends = allocate_array(input->local_vertex_count, sizeof(uint32_t)),
    };
}

void frontier_free(struct frontier *frontier)
{
    free(frontier->sources);
    free(frontier->targets);
    free(frontier->sizes);
    free(frontier->ends);
}

void frontier_reset(struct frontier *frontier)
{
    frontier->group_count = frontier->input->local_vertex_count;
    for (uint32_t y = 0; y < frontier->group_count; y++) {
        frontier->sources[y] = frontier->input->local_vertices[y];
        frontier->targets[y] = y;
        frontier->sizes[y] = 1;
        frontier->ends[y] = y + 1;
    }
}

/* Returns the end of the run of paths with the same target as paths[start]. */
static size_t find_run_end(const struct pair *paths, size_t start, size_t count)
{
    size_t end = start + 1;
    while (end < count && paths[end].target == paths[start].target)
        end++;
    return end;
}

/* Counting sort by target that visits only the targets present, a run of equal targets at a time.
 */
void frontier_replace(struct frontier *frontier, const struct pair *paths, size_t count)
{
    uint32_t *sizes = frontier->sizes;
    for (size_t group = 0; group < frontier->group_count; group++)
        sizes[frontier->targets[group]] = 0;
    frontier->group_count = 0;
    for (size_t i = 0, end = 0; i < count; i = end) {
        uint32_t y = paths[i].target;
        if (sizes[y] == 0)
            frontier->targets[frontier->group_count++] = y;
        end = find_run_end(paths, i, count);
        sizes[y] += (uint32_t)(end - i);
    }
    uint32_t start = 0;
    for (size_t group = 0; group < frontier->group_count; group++) {
        frontier->ends[frontier->targets[group]] = start;
        start += sizes[frontier->targets[group]];
    }
    for (size_t i = 0; i < count;) {
        uint32_t y = paths[i].target;
        uint32_t end = frontier->ends[y];
        for (; i < count && paths[i].target == y; i++)
            frontier->sources[end++] = paths[i].source;
        frontier->ends[y] = end;
    }
}

void frontier_count_extensions(const struct frontier *frontier, size_t *counts)
{
    const struct closure_input *input = frontier->input;
    for (size_t group = 0; group < frontier->group_count; group++) {
        uint32_t y = frontier->targets[group];
        for (size_t edge = input->edge_offsets[y]; edge < input->edge_offsets[y + 1]; edge++)
            counts[input->edge_targets[edge].rank] += frontier->sizes[y];
    }
}

void frontier_extend(const struct frontier *frontier, struct pair *paths, size_t *offsets)
{
    const struct closure_input *input = frontier->input;
    for (size_t group = 0; group < frontier->group_count; group++) {
        uint32_t y = frontier->targets[group];
        size_t size = frontier->sizes[y];
        const uint32_t *sources = frontier->sources + frontier->ends[y] - size;
        for (size_t edge = input->edge_offsets[y]; edge < input->edge_offsets[y + 1]; edge++) {
            struct vertex_owner target = input->edge_targets[edge];
            struct pair *extended = paths + offsets[target.rank];
            offsets[target.rank] += size;
            for (size_t i = 0; i < size; i++)
                extended[i] = (struct pair){.source = sources[i], .target = target.local_index};
        }
    }
}
