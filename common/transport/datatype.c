#include "common/transport/datatype.h"

#include "common/transport/datatype_decode.h"

#include <pthread.h>
#include <stdatomic.h>

constexpr int MAX_PREDEFINED_TYPES = 128;
constexpr int ELEMENTS_PER_CHUNK = 1 << 30;

/* Predefined types are cached here, which is faster than an attribute. Entries are only added. */
static struct datatype predefined_types[MAX_PREDEFINED_TYPES];
static atomic_int predefined_count;

static pthread_mutex_t cache_mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int cache_key = MPI_KEYVAL_INVALID;

static int delete_cached_type(MPI_Datatype, int, void *value, void *)
{
    struct datatype *type = value;
    type_tree_free(&type->tree);
    free(type);
    return MPI_SUCCESS;
}

static const struct datatype *find_cached_type(MPI_Datatype handle)
{
    int count = atomic_load_explicit(&predefined_count, memory_order_acquire);
    for (int i = 0; i < count; i++)
        if (predefined_types[i].handle == handle)
            return &predefined_types[i];
    void *type = nullptr;
    int is_found = false;
    if (cache_key != MPI_KEYVAL_INVALID && handle != MPI_DATATYPE_NULL)
        MPI_Type_get_attr(handle, cache_key, (void *)&type, &is_found);
    return is_found ? type : nullptr;
}

static struct datatype describe_datatype(MPI_Datatype handle)
{
    if (handle == MPI_DATATYPE_NULL)
        return (struct datatype){.handle = handle, .is_predefined = true, .is_contiguous = true};
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(handle, &lower_bound, &extent);
    struct datatype type = {
        .handle = handle, .extent = extent, .is_predefined = is_predefined_datatype(handle)};
    type.element = decode_datatype(&type.tree, handle);
    type.size = type.element.count * type.element.item_bytes;
    /* copy_node_range does not stop at a root's count, so two elements represent any number. */
    type.array = repeat_node(&type.tree, type.element, 2, extent);
    type.is_contiguous = is_single_run(&type.array);
    return type;
}

static void add_cached_type(void *argument)
{
    MPI_Datatype handle = *(MPI_Datatype *)argument;
    if (find_cached_type(handle))
        return;
    struct datatype type = describe_datatype(handle);
    if (type.is_predefined && predefined_count < MAX_PREDEFINED_TYPES) {
        predefined_types[predefined_count] = type;
        predefined_count++;
        return;
    }
    if (cache_key == MPI_KEYVAL_INVALID) {
        int key = MPI_KEYVAL_INVALID;
        MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, delete_cached_type, &key, nullptr);
        cache_key = key;
    }
    struct datatype *cached = allocate_array(1, sizeof *cached);
    *cached = type;
    MPI_Type_set_attr(handle, cache_key, cached);
}

const struct datatype *find_datatype(MPI_Datatype handle)
{
    const struct datatype *type = find_cached_type(handle);
    if (type)
        return type;
    pthread_mutex_lock(&cache_mutex);
    bool is_added = catch_allocation_failure(add_cached_type, (void *)&handle);
    pthread_mutex_unlock(&cache_mutex);
    return is_added ? find_cached_type(handle) : nullptr;
}

MPI_Datatype create_repeated_datatype(size_t count, MPI_Datatype element)
{
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(element, &lower_bound, &extent);
    size_t remainder = count % ELEMENTS_PER_CHUNK;
    int lengths[] = {(int)(count / ELEMENTS_PER_CHUNK), (int)remainder};
    MPI_Aint offsets[] = {0, (MPI_Aint)(count - remainder) * extent};
    MPI_Datatype parts[] = {MPI_DATATYPE_NULL, element};
    MPI_Datatype whole = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(ELEMENTS_PER_CHUNK, element, &parts[0]);
    MPI_Type_create_struct(2, lengths, offsets, parts, &whole);
    MPI_Type_commit(&whole);
    MPI_Type_free(&parts[0]);
    return whole;
}
