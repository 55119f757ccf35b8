/* A region is the start of some data, in any datatype and memory type. Every copy of user data
 * goes through copy_region. */
#ifndef XCHG_TRANSPORT_REGION_H
#define XCHG_TRANSPORT_REGION_H

#include "common/memory/device.h"
#include "common/transport/copy.h"
#include "common/transport/datatype.h"

struct region {
    char *address;
    const struct datatype *type; /* null if the data is contiguous from `address` */
    size_t packed_offset;        /* into the array of `type` at `address` */
    enum memory_type memory;
};

static inline struct region make_host_region(const void *address)
{
    return (struct region){.address = (char *)address};
}

static inline struct region make_typed_region(char *address, const struct datatype *type)
{
    if (type->is_contiguous)
        return make_host_region(add_offset(address, type->element.offset));
    return (struct region){.address = address, .type = type};
}

static inline bool is_plain_region(const struct region *region)
{
    return !region->type && region->memory == MEMORY_HOST;
}

static inline struct region advance_region(struct region region, size_t bytes)
{
    if (region.type)
        region.packed_offset += bytes;
    else
        region.address = add_offset(region.address, (ptrdiff_t)bytes);
    return region;
}

/* Drops the datatype if the first `bytes` of the region are contiguous. */
struct region simplify_region(struct region region, size_t bytes);

/* With GPU memory, at most one region has a type, and the copy is only enqueued: see device.h. */
void copy_general_region(struct region to, struct region from, size_t bytes);

ALWAYS_INLINE void copy_region(struct region to, struct region from, size_t bytes)
{
    if (is_plain_region(&to) && is_plain_region(&from))
        copy_bytes(to.address, from.address, bytes);
    else if (bytes > 0)
        copy_general_region(to, from, bytes);
}

#endif
