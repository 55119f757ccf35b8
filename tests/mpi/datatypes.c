/* Compares the datatype decoder with MPI_Pack, on seeded random nestings of every constructor. */
#include "common/base/error.h"
#include "common/base/random.h"
#include "common/transport/region.h"

constexpr int TRIAL_COUNT = 3000;
constexpr int ELEMENT_COUNT = 3;

static uint64_t state;

static int draw_below(int limit)
{
    return (int)(random_next(&state) % (unsigned)limit);
}

static MPI_Datatype create_array_type(MPI_Datatype inner, bool is_distributed)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int order = draw_below(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    int sizes[] = {4 + draw_below(3), 6 + draw_below(3)};
    if (is_distributed)
        MPI_Type_create_darray(6, draw_below(6), 2, sizes,
                               (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
                               (int[]){MPI_DISTRIBUTE_DFLT_DARG, 1 + draw_below(2)}, (int[]){2, 3},
                               order, inner, &type);
    else
        MPI_Type_create_subarray(2, sizes, (int[]){1 + draw_below(3), 1 + draw_below(5)},
                                 (int[]){draw_below(2), draw_below(2)}, order, inner, &type);
    return type;
}

static MPI_Datatype construct_type(MPI_Datatype inner, MPI_Aint extent)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int lengths[] = {1 + draw_below(2), draw_below(3), 1 + draw_below(2)};
    int displacements[] = {8 * draw_below(2), 2 + draw_below(2), 5};
    MPI_Aint offsets[] = {displacements[0] * extent, displacements[1] * extent, 12 * extent};
    int choice = draw_below(MPI_VERSION >= 4 ? 13 : 11);
    if (choice == 0)
        MPI_Type_contiguous(lengths[0], inner, &type);
    else if (choice == 1)
        MPI_Type_vector(3, lengths[0], 2 + draw_below(2), inner, &type);
    else if (choice == 2)
        MPI_Type_create_hvector(2, lengths[0], offsets[1], inner, &type);
    else if (choice == 3)
        MPI_Type_indexed(3, lengths, displacements, inner, &type);
    else if (choice == 4)
        MPI_Type_create_hindexed(3, lengths, offsets, inner, &type);
    else if (choice == 5)
        MPI_Type_create_indexed_block(3, lengths[0], displacements, inner, &type);
    else if (choice == 6)
        MPI_Type_create_hindexed_block(3, lengths[0], offsets, inner, &type);
    else if (choice == 7)
        MPI_Type_create_struct(3, lengths, offsets, (MPI_Datatype[]){inner, MPI_CHAR, inner},
                               &type);
    else if (choice == 8)
        MPI_Type_create_resized(inner, 0, 2 * extent, &type);
    else if (choice <= 10)
        type = create_array_type(inner, choice == 10);
#if MPI_VERSION >= 4
    else if (choice == 11)
        MPI_Type_vector_c(3, lengths[0], 3, inner, &type);
    else
        MPI_Type_create_subarray_c(2, (MPI_Count[]){3, 4}, (MPI_Count[]){2, 2}, (MPI_Count[]){1, 1},
                                   MPI_ORDER_C, inner, &type);
#endif
    return type;
}

static MPI_Datatype draw_type(int depth)
{
    MPI_Datatype predefined[] = {MPI_CHAR, MPI_DOUBLE, MPI_DOUBLE_INT, MPI_SHORT_INT, MPI_2INT};
    if (depth == 0)
        return predefined[draw_below(ARRAY_SIZE(predefined))];
    MPI_Datatype inner = draw_type(depth - 1);
    MPI_Aint extent = 0;
    MPI_Type_get_extent(inner, &(MPI_Aint){}, &extent);
    MPI_Datatype type = construct_type(inner, extent);
    if (depth > 1)
        MPI_Type_free(&inner);
    return type;
}

/* Packs in two parts, split at a random byte, then unpacks and packs again. */
static bool matches_mpi_pack(MPI_Datatype handle)
{
    const struct datatype *type = find_datatype(handle);
    MPI_Aint bounds[2];
    MPI_Type_get_true_extent(handle, &bounds[0], &bounds[1]);
    size_t buffer_bytes = (size_t)(bounds[0] + bounds[1] + ELEMENT_COUNT * type->extent);
    size_t bytes = ELEMENT_COUNT * type->size;
    char *buffer = allocate_array(buffer_bytes, 1);
    char *expected = allocate_array(2 * bytes, 1);
    char *packed = expected + bytes;
    int position = 0;
    for (size_t i = 0; i < buffer_bytes; i++)
        buffer[i] = (char)(i * 131 + i / 251);
    MPI_Pack(buffer, ELEMENT_COUNT, handle, expected, (int)bytes, &position, MPI_COMM_SELF);

    struct region region = make_typed_region(buffer, type);
    size_t split = (size_t)draw_below((int)bytes);
    copy_region(make_host_region(packed), region, split);
    copy_region(make_host_region(packed + split), advance_region(region, split), bytes - split);
    bool matches = (size_t)position == bytes && memcmp(packed, expected, bytes) == 0;
    memset(buffer, 0, buffer_bytes);
    copy_region(region, make_host_region(expected), bytes);
    MPI_Pack(buffer, ELEMENT_COUNT, handle, packed, (int)bytes, &(int){}, MPI_COMM_SELF);
    matches &= memcmp(packed, expected, bytes) == 0;
    free(buffer);
    free(expected);
    return matches;
}

static bool is_dense_type_contiguous()
{
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    MPI_Datatype rows = MPI_DATATYPE_NULL;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_DOUBLE}, &pair);
    MPI_Type_vector(5, 3, 3, pair, &rows);
    bool ok = find_datatype(pair)->is_contiguous && find_datatype(rows)->is_contiguous &&
              !find_datatype(MPI_DOUBLE_INT)->is_contiguous;
    MPI_Type_free(&rows);
    MPI_Type_free(&pair);
    return ok;
}

int main()
{
    MPI_Init(nullptr, nullptr);
    bool ok = is_dense_type_contiguous();
    for (int trial = 0; ok && trial < TRIAL_COUNT; trial++) {
        state = hash_u64((uint64_t)trial);
        MPI_Datatype type = draw_type(1 + draw_below(3));
        MPI_Type_commit(&type);
        ok = matches_mpi_pack(type);
        if (!ok)
            log_message("the type of trial %d differs from MPI_Pack", trial);
        MPI_Type_free(&type);
    }
    MPI_Finalize();
    return ok ? STATUS_OK : STATUS_FAILURE;
}
