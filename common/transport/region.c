#include "common/transport/region.h"

constexpr size_t REPACK_BUFFER_BYTES = 8 << 10;

struct region simplify_region(struct region region, size_t bytes)
{
    const struct datatype *type = region.type;
    if (!type || !is_single_run(&type->element) ||
        region.packed_offset % type->size + bytes > type->size)
        return region;
    ptrdiff_t offset = (ptrdiff_t)(region.packed_offset / type->size) * type->extent +
                       type->element.offset + (ptrdiff_t)(region.packed_offset % type->size);
    return (struct region){.address = add_offset(region.address, offset), .memory = region.memory};
}

static void repack_region(struct region to, struct region from, size_t bytes)
{
    alignas(64) char buffer[REPACK_BUFFER_BYTES];
    for (size_t offset = 0; offset < bytes; offset += sizeof buffer) {
        size_t length = MIN(bytes - offset, sizeof buffer);
        copy_general_region(make_host_region(buffer), advance_region(from, offset), length);
        copy_general_region(advance_region(to, offset), make_host_region(buffer), length);
    }
}

void copy_general_region(struct region to, struct region from, size_t bytes)
{
    bool is_on_device = to.memory != MEMORY_HOST || from.memory != MEMORY_HOST;
    if (to.type && from.type) {
        repack_region(to, from, bytes);
    } else if (to.type || from.type) {
        const struct region *typed = to.type ? &to : &from;
        struct pack_cursor cursor = {.packed = to.type ? from.address : to.address,
                                     .is_unpacking = to.type != nullptr,
                                     .copy_async = is_on_device ? device_copy_async : nullptr};
        copy_node_range(&typed->type->array, typed->address, typed->packed_offset, bytes, &cursor);
    } else if (is_on_device) {
        device_copy_async(to.address, from.address, bytes);
    } else {
        memcpy(to.address, from.address, bytes);
    }
}
