#include "benchmarks/driver/buffer_layout.h"

#include "common/topology/factorization.h"

#include <limits.h>

int get_block_peer(const struct problem *problem, enum direction direction, int index)
{
    if (direction == DIRECTION_RECV)
        return get_recv_block_origin(problem, index);
    if (is_gather(problem->collective))
        return problem->rank;
    return is_neighborhood(problem->collective) ? problem->neighborhood.destinations.ranks[index]
                                                : index;
}

struct buffer_layout make_uniform_layout(enum collective collective, int block_count,
                                         struct block_type element)
{
    size_t element_count = (size_t)block_count * (size_t)element.count;
    return (struct buffer_layout){
        .collective = collective,
        .block_count = block_count,
        .element = element,
        .extent_bytes = multiply_saturating(element_count, element.element_extent),
        .data_bytes = multiply_saturating(element_count, element.element_bytes)};
}

static void allocate_block_arrays(struct buffer_layout *layout)
{
    size_t block_count = (size_t)layout->block_count;
    layout->counts = allocate_array(block_count, sizeof(int));
    layout->displacements = allocate_array(block_count, sizeof(int));
    layout->byte_offsets = allocate_array(block_count, sizeof(MPI_Aint));
    if (has_peer_types(layout->collective))
        layout->types = allocate_array(block_count, sizeof(MPI_Datatype));
}

/* neighbor_alltoallw is the only collective with MPI_Aint displacements. */
static bool has_large_displacements(enum collective collective)
{
    return has_peer_types(collective) && is_neighborhood(collective);
}

static bool check_int_limit(size_t total, const char *unit, struct error *error)
{
    return total <= INT_MAX ||
           FAIL(error, "a buffer of %zu %s exceeds MPI's int limit of %d", total, unit, INT_MAX);
}

bool layout_set_counts(struct buffer_layout *layout, const int *counts, struct error *error)
{
    size_t extent = layout->element.element_extent;
    size_t element_count = 0;
    allocate_block_arrays(layout);
    size_t displacement_scale = layout->types ? extent : 1;
    for (int i = 0; i < layout->block_count; i++) {
        layout->counts[i] = counts[i];
        layout->displacements[i] = (int)MIN(element_count * displacement_scale, INT_MAX);
        layout->byte_offsets[i] = (MPI_Aint)(element_count * extent);
        if (layout->types)
            layout->types[i] = layout->element.type;
        element_count += (size_t)counts[i];
    }
    layout->extent_bytes = element_count * extent;
    layout->data_bytes = element_count * layout->element.element_bytes;
    return has_large_displacements(layout->collective) ||
           check_int_limit(element_count * displacement_scale, layout->types ? "bytes" : "elements",
                           error);
}

bool layout_set_subarrays(struct buffer_layout *layout, enum direction direction,
                          struct error *error)
{
    if (!check_int_limit(layout->data_bytes / layout->element.element_bytes, "elements", error))
        return false;
    struct shape block_shape = find_balanced_shape(layout->element.count, 3);
    struct shape array_shape = block_shape;
    int split_axis = direction == DIRECTION_SEND ? 1 : 2;
    array_shape.extents[split_axis] *= layout->block_count;
    allocate_block_arrays(layout);
    layout->is_subarray = true;
    for (int i = 0; i < layout->block_count; i++) {
        int starts[3] = {};
        starts[split_axis] = i * block_shape.extents[split_axis];
        MPI_Type_create_subarray(3, array_shape.extents, block_shape.extents, starts, MPI_ORDER_C,
                                 layout->element.type, &layout->types[i]);
        MPI_Type_commit(&layout->types[i]);
        layout->counts[i] = 1;
    }
    return true;
}

void layout_free(struct buffer_layout *layout)
{
    for (int i = 0; layout->is_subarray && i < layout->block_count; i++)
        MPI_Type_free(&layout->types[i]);
    free(layout->counts);
    free(layout->displacements);
    free(layout->byte_offsets);
    free(layout->types);
    *layout = (struct buffer_layout){};
}

struct block_description layout_get_block(const struct buffer_layout *layout, int index)
{
    const struct block_type *element = &layout->element;
    int count = layout->counts ? layout->counts[index] : element->count;
    return (struct block_description){
        .offset = layout->counts ? (size_t)layout->byte_offsets[index]
                                 : (size_t)index * (size_t)count * element->element_extent,
        .bytes = (size_t)(layout->is_subarray ? element->count : count) * element->element_bytes,
        .count = count,
        .type = layout->types ? layout->types[index] : element->type};
}

struct buffer_args layout_get_args(const struct buffer_layout *layout, void *buffer)
{
    bool is_large = has_large_displacements(layout->collective);
    return (struct buffer_args){.buffer = buffer,
                                .type = layout->element.type,
                                .count = layout->element.count,
                                .counts = layout->counts,
                                .displacements = is_large ? nullptr : layout->displacements,
                                .large_displacements = is_large ? layout->byte_offsets : nullptr,
                                .types = layout->types};
}
