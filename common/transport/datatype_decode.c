#include "common/transport/datatype_decode.h"

#include "common/transport/datatype.h"

struct envelope {
    MPI_Count integer_count, address_count, large_count, type_count;
    int combiner;
};

/* A constructor's arguments in the order of its C prototype, whatever their integer types. */
struct constructor {
    int combiner;
    MPI_Count *values;
    size_t value_count;
    MPI_Datatype *types;
    size_t type_count;
};

/* A decoded type, as a building block of another. */
struct element {
    struct type_node node;
    ptrdiff_t extent;
};

static struct envelope get_envelope(MPI_Datatype handle)
{
    struct envelope envelope = {};
#if MPI_VERSION >= 4
    MPI_Type_get_envelope_c(handle, &envelope.integer_count, &envelope.address_count,
                            &envelope.large_count, &envelope.type_count, &envelope.combiner);
#else
    int counts[3];
    MPI_Type_get_envelope(handle, &counts[0], &counts[1], &counts[2], &envelope.combiner);
    envelope.integer_count = counts[0];
    envelope.address_count = counts[1];
    envelope.type_count = counts[2];
#endif
    return envelope;
}

bool is_predefined_datatype(MPI_Datatype handle)
{
    int combiner = get_envelope(handle).combiner;
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

static struct constructor read_constructor(MPI_Datatype handle)
{
    struct envelope envelope = get_envelope(handle);
    int *integers = allocate_array((size_t)envelope.integer_count, sizeof *integers);
    MPI_Aint *addresses = allocate_array((size_t)envelope.address_count, sizeof *addresses);
    MPI_Count *large = allocate_array((size_t)envelope.large_count, sizeof *large);
    struct constructor constructor = {
        .combiner = envelope.combiner,
        .values = allocate_array(
            (size_t)(envelope.integer_count + envelope.large_count + envelope.address_count),
            sizeof(MPI_Count)),
        .types = allocate_array((size_t)envelope.type_count, sizeof(MPI_Datatype)),
        .type_count = (size_t)envelope.type_count};
#if MPI_VERSION >= 4
    MPI_Type_get_contents_c(handle, envelope.integer_count, envelope.address_count,
                            envelope.large_count, envelope.type_count, integers, addresses, large,
                            constructor.types);
#else
    MPI_Type_get_contents(handle, (int)envelope.integer_count, (int)envelope.address_count,
                          (int)envelope.type_count, integers, addresses, constructor.types);
#endif
    /* In the large-count constructors of arrays, the sizes follow the first few integers. */
    MPI_Count leading_count = envelope.combiner == MPI_COMBINER_SUBARRAY ? 1
                              : envelope.combiner == MPI_COMBINER_DARRAY ? 3
                                                                         : 0;
    for (MPI_Count i = 0; i < leading_count; i++)
        constructor.values[constructor.value_count++] = integers[i];
    for (MPI_Count i = 0; i < envelope.large_count; i++)
        constructor.values[constructor.value_count++] = large[i];
    for (MPI_Count i = leading_count; i < envelope.integer_count; i++)
        constructor.values[constructor.value_count++] = integers[i];
    for (MPI_Count i = 0; i < envelope.address_count; i++)
        constructor.values[constructor.value_count++] = addresses[i];
    free(integers);
    free(addresses);
    free(large);
    return constructor;
}

static void free_constructor(struct constructor *constructor)
{
    for (size_t i = 0; i < constructor->type_count; i++)
        if (!is_predefined_datatype(constructor->types[i]))
            MPI_Type_free(&constructor->types[i]);
    free(constructor->types);
    free(constructor->values);
}

static struct element decode_element(struct type_tree *tree, MPI_Datatype handle)
{
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(handle, &lower_bound, &extent);
    return (struct element){.node = decode_datatype(tree, handle), .extent = extent};
}

static struct type_node repeat_element(struct type_tree *tree, struct element element,
                                       MPI_Count count)
{
    return repeat_node(tree, element.node, (size_t)count, element.extent);
}

/* MPI_SHORT_INT alone has a gap between its members. */
static struct type_node decode_predefined(struct type_tree *tree, MPI_Datatype handle)
{
    if (handle == MPI_SHORT_INT) {
        struct type_node_list members = {};
        append_node(&members, make_run_node(0, sizeof(short)), 0);
        append_node(&members, make_run_node(0, sizeof(int)), alignof(int));
        return join_nodes(tree, members);
    }
    int size = 0;
    MPI_Type_size(handle, &size);
    return make_run_node(0, (size_t)size);
}

/* Indexed and struct types: the count, one length or `count` of them, then the displacements. */
static struct type_node decode_blocks(struct type_tree *tree, const struct constructor *constructor)
{
    int combiner = constructor->combiner;
    bool has_one_length =
        combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    bool counts_elements =
        combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK;
    size_t count = (size_t)constructor->values[0];
    const MPI_Count *lengths = constructor->values + 1;
    const MPI_Count *displacements = lengths + (has_one_length ? 1 : count);
    struct type_node_list blocks = {};
    struct element element = {};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 ||
            (i < constructor->type_count && constructor->types[i] != constructor->types[i - 1]))
            element = decode_element(tree, constructor->types[i]);
        append_node(&blocks, repeat_element(tree, element, lengths[has_one_length ? 0 : i]),
                    displacements[i] * (counts_elements ? element.extent : 1));
    }
    return join_nodes(tree, blocks);
}

/* The indices of one array dimension: `block_length` from `start`, every `period`, below `end`. */
struct dimension {
    MPI_Count size, start, block_length, period, end;
};

static struct element select_indices(struct type_tree *tree, struct element element,
                                     struct dimension dimension)
{
    MPI_Count available = MAX(dimension.end - dimension.start, 0);
    MPI_Count period_count = available / dimension.period;
    MPI_Count last_length = MIN(available % dimension.period, dimension.block_length);
    struct type_node_list parts = {};
    append_node(&parts,
                repeat_node(tree, repeat_element(tree, element, dimension.block_length),
                            (size_t)period_count, dimension.period * element.extent),
                dimension.start * element.extent);
    append_node(&parts, repeat_element(tree, element, last_length),
                (dimension.start + period_count * dimension.period) * element.extent);
    return (struct element){.node = join_nodes(tree, parts),
                            .extent = dimension.size * element.extent};
}

/* `values`: ndims, sizes, subsizes, starts, order. */
static struct dimension get_subarray_dimension(const MPI_Count *values, MPI_Count index)
{
    const MPI_Count *size = values + 1 + index;
    MPI_Count length = size[values[0]];
    MPI_Count start = size[2 * values[0]];
    return (struct dimension){.size = *size,
                              .start = start,
                              .block_length = length,
                              .period = MAX(length, 1),
                              .end = start + length};
}

/* `values`: size, rank, ndims, gsizes, distribs, dargs, psizes, order. The process grid is
 * row-major in either order. */
static struct dimension get_darray_dimension(const MPI_Count *values, MPI_Count index)
{
    MPI_Count dimension_count = values[2];
    const MPI_Count *process_counts = values + 3 + 3 * dimension_count;
    MPI_Count size = values[3 + index];
    MPI_Count distribution = values[3 + dimension_count + index];
    MPI_Count length = values[3 + 2 * dimension_count + index];
    MPI_Count process_count = process_counts[index];
    MPI_Count coordinate = values[1];
    for (MPI_Count d = index + 1; d < dimension_count; d++)
        coordinate /= process_counts[d];
    if (distribution == MPI_DISTRIBUTE_NONE || length == MPI_DISTRIBUTE_DFLT_DARG)
        length =
            distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + process_count - 1) / process_count;
    return (struct dimension){.size = size,
                              .start = coordinate % process_count * length,
                              .block_length = length,
                              .period = MAX(length * process_count, 1),
                              .end = size};
}

static struct type_node decode_array(struct type_tree *tree, const struct constructor *constructor)
{
    const MPI_Count *values = constructor->values;
    bool is_subarray = constructor->combiner == MPI_COMBINER_SUBARRAY;
    MPI_Count dimension_count = values[is_subarray ? 0 : 2];
    bool is_row_major = values[constructor->value_count - 1] == MPI_ORDER_C;
    struct element element = decode_element(tree, constructor->types[0]);
    for (MPI_Count i = 0; i < dimension_count; i++) {
        MPI_Count index = is_row_major ? dimension_count - 1 - i : i;
        element = select_indices(tree, element,
                                 is_subarray ? get_subarray_dimension(values, index)
                                             : get_darray_dimension(values, index));
    }
    return element.node;
}

static struct type_node decode_constructor(struct type_tree *tree,
                                           const struct constructor *constructor)
{
    const MPI_Count *values = constructor->values;
    int combiner = constructor->combiner;
    if (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED)
        return decode_datatype(tree, constructor->types[0]);
    if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY)
        return decode_array(tree, constructor);
    if (combiner == MPI_COMBINER_CONTIGUOUS)
        return repeat_element(tree, decode_element(tree, constructor->types[0]), values[0]);
    if (combiner != MPI_COMBINER_VECTOR && combiner != MPI_COMBINER_HVECTOR)
        return decode_blocks(tree, constructor);
    struct element element = decode_element(tree, constructor->types[0]);
    return repeat_node(tree, repeat_element(tree, element, values[1]), (size_t)values[0],
                       values[2] * (combiner == MPI_COMBINER_VECTOR ? element.extent : 1));
}

struct type_node decode_datatype(struct type_tree *tree, MPI_Datatype handle)
{
    if (is_predefined_datatype(handle))
        return decode_predefined(tree, handle);
    struct constructor constructor = read_constructor(handle);
    struct type_node node = decode_constructor(tree, &constructor);
    free_constructor(&constructor);
    return node;
}
