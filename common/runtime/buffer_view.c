#include "common/runtime/buffer_view.h"

struct buffer_resolver buffer_resolver_create(int block_count, bool has_block_array)
{
    return (struct buffer_resolver){
        .view.blocks = has_block_array
                           ? allocate_array((size_t)block_count, sizeof(struct block_range))
                           : nullptr,
        .block_count = block_count,
        .predefined_type = check_allocation((void *)find_datatype(MPI_BYTE), 1, 1)};
}

void buffer_resolver_free(struct buffer_resolver *resolver)
{
    free(resolver->view.blocks);
}

/* The handle of a derived type may be freed and reused, so only a predefined type is remembered. */
static inline const struct datatype *look_up_type(struct buffer_resolver *resolver,
                                                  MPI_Datatype handle)
{
    if (handle == resolver->predefined_type->handle)
        return resolver->predefined_type;
    const struct datatype *type = find_datatype(handle);
    if (type && type->is_predefined && type->is_contiguous)
        resolver->predefined_type = type;
    return type;
}

/* A buffer has one memory type, that of its first byte of data. */
static void detect_memory_type(struct buffer_view *view, int block_count)
{
    size_t index = 0;
    while (get_block_range(view, index).bytes == 0)
        index++;
    struct region region = get_block_range(view, index).region;
    for (const struct type_node *node = region.type ? &region.type->element : nullptr; node;
         node = node->children)
        region.address = add_offset(region.address, node->offset);
    view->first.memory = get_memory_type(region.address);
    view->is_plain &= view->first.memory == MEMORY_HOST;
    for (int i = 0; view->blocks && i < block_count; i++)
        view->blocks[i].region.memory = view->first.memory;
}

/* The common case of resolve_blocks: int arrays and the cached predefined type. */
static void resolve_plain_blocks(struct buffer_resolver *resolver, const struct buffer_args *args)
{
    struct buffer_view *view = &resolver->view;
    ptrdiff_t size = (ptrdiff_t)resolver->predefined_type->size;
    size_t max_bytes = 0;
    size_t total_bytes = 0;
    for (int index = 0; index < resolver->block_count; index++) {
        struct block_range *block = &view->blocks[index];
        size_t bytes = (size_t)(args->counts[index] * size);
        block->region =
            make_host_region(add_offset(args->buffer, args->displacements[index] * size));
        block->bytes = bytes;
        max_bytes = MAX(max_bytes, bytes);
        total_bytes += bytes;
    }
    view->first.memory = MEMORY_HOST;
    view->max_block_bytes = max_bytes;
    view->total_bytes = total_bytes;
    view->is_plain = true;
}

static bool resolve_blocks(struct buffer_resolver *resolver, const struct buffer_args *args)
{
    struct buffer_view view = {.blocks = resolver->view.blocks, .is_plain = true};
    const struct datatype *type = nullptr;
    for (int index = 0; index < resolver->block_count; index++) {
        struct block_range *block = &view.blocks[index];
        size_t count = (size_t)get_element_count(args, index);
        /* The type of an empty block need not be valid. */
        if (count == 0) {
            *block = (struct block_range){};
            continue;
        }
        if (!type || get_block_type(args, index) != type->handle)
            type = look_up_type(resolver, get_block_type(args, index));
        if (!type)
            return false;
        ptrdiff_t offset = get_block_displacement(args, index) * (args->types ? 1 : type->extent);
        block->bytes = count * type->size;
        block->region = make_typed_region(add_offset(args->buffer, offset), type);
        if (block->region.type)
            block->region = simplify_region(block->region, block->bytes);
        view.is_plain &= !block->region.type;
        view.max_block_bytes = MAX(view.max_block_bytes, block->bytes);
        view.total_bytes += block->bytes;
    }
    resolver->view = view;
    return true;
}

static bool resolve_equal_blocks(struct buffer_resolver *resolver, const struct buffer_args *args)
{
    const struct datatype *type =
        args->count > 0 ? look_up_type(resolver, args->type) : resolver->predefined_type;
    if (!type)
        return false;
    size_t block_bytes = (size_t)args->count * type->size;
    resolver->view =
        (struct buffer_view){.first = make_typed_region(args->buffer, type),
                             .stride = block_bytes,
                             .max_block_bytes = block_bytes,
                             .total_bytes = block_bytes * (size_t)resolver->block_count,
                             .is_plain = type->is_contiguous};
    return true;
}

bool resolve_general_buffer(struct buffer_resolver *resolver, const struct buffer_args *args)
{
    if (resolver->view.blocks && args->counts && !args->types &&
        args->type == resolver->predefined_type->handle)
        resolve_plain_blocks(resolver, args);
    else if (!(resolver->view.blocks ? resolve_blocks : resolve_equal_blocks)(resolver, args))
        return false;
    if (may_have_device_memory() && resolver->view.total_bytes > 0)
        detect_memory_type(&resolver->view, resolver->block_count);
    return true;
}
