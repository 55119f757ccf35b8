/* The blocks of a buffer, as regions of bytes. */
#ifndef XCHG_RUNTIME_BUFFER_VIEW_H
#define XCHG_RUNTIME_BUFFER_VIEW_H

#include "common/transport/region.h"
#include "common/vendor/collective_args.h"

struct block_range {
    struct region region;
    size_t bytes;
};

/* Equal blocks, `stride` packed bytes apart; or, if there are `blocks`, any. */
struct buffer_view {
    struct region first;
    size_t stride;
    size_t max_block_bytes, total_bytes;
    struct block_range *blocks;
    bool is_plain; /* every block is contiguous host memory */
};

/* Turns arguments into a view, call after call. */
struct buffer_resolver {
    struct buffer_view view;
    int block_count;
    const struct datatype *predefined_type; /* the last one seen */
};

/* With `has_block_array`, the view always has `blocks`. */
struct buffer_resolver buffer_resolver_create(int block_count, bool has_block_array);
void buffer_resolver_free(struct buffer_resolver *resolver);

/* Returns false if memory runs out. */
[[nodiscard]] bool resolve_general_buffer(struct buffer_resolver *resolver,
                                          const struct buffer_args *args);

[[nodiscard]] ALWAYS_INLINE bool resolve_buffer(struct buffer_resolver *resolver,
                                                const struct buffer_args *args)
{
    struct buffer_view *view = &resolver->view;
    const struct datatype *type = resolver->predefined_type;
    if (view->blocks || args->type != type->handle || may_have_device_memory())
        return resolve_general_buffer(resolver, args);
    view->first = make_host_region(args->buffer);
    view->stride = view->max_block_bytes = (size_t)args->count * type->size;
    view->total_bytes = view->stride * (size_t)resolver->block_count;
    view->is_plain = true;
    return true;
}

static inline struct block_range get_block_range(const struct buffer_view *view, size_t index)
{
    if (view->blocks)
        return view->blocks[index];
    return (struct block_range){.region = advance_region(view->first, index * view->stride),
                                .bytes = view->max_block_bytes};
}

/* `blocks` is null for equal blocks of `block_bytes`. */
static inline struct buffer_view make_scratch_view(char *buffer, size_t block_bytes,
                                                   struct block_range *blocks)
{
    return (struct buffer_view){.first = make_host_region(buffer),
                                .stride = block_bytes,
                                .max_block_bytes = block_bytes,
                                .blocks = blocks,
                                .is_plain = true};
}

#endif
