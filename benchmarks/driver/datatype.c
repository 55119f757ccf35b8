#include "benchmarks/driver/datatype.h"

#include "common/base/text_file.h"
#include "common/transport/datatype.h"

#include <limits.h>
#include <strings.h>

constexpr int MAX_INDEXED_FILE_BYTES = 16 << 20;
constexpr int MAX_INDEXED_EXTENT = 1 << 28;

const char *get_base_type_name(enum base_type type)
{
    static const char *const names[BASE_TYPE_COUNT] = {"MPI_CHAR", "MPI_INT", "MPI_FLOAT"};
    return names[type];
}

size_t get_base_type_size(enum base_type type)
{
    static const size_t sizes[BASE_TYPE_COUNT] = {sizeof(char), sizeof(int), sizeof(float)};
    return sizes[type];
}

bool add_base_type(void *field, const char *text, struct error *error)
{
    struct base_type_list *types = field;
    bool is_known = false;
    for (enum base_type type = TYPE_CHAR; type < BASE_TYPE_COUNT; type++) {
        if (strcasecmp(text, "all") != 0 && strcasecmp(text, get_base_type_name(type)) != 0)
            continue;
        is_known = true;
        int index = 0;
        while (index < types->count && types->items[index] != type)
            index++;
        types->items[index] = type;
        types->count = MAX(types->count, index + 1);
    }
    return is_known || FAIL(error, "'%s' is not mpi_char, mpi_int, mpi_float or all", text);
}

static bool parse_vector(struct derived_type *derived, const char *text, struct error *error)
{
    struct string_list fields = string_split(text, ":");
    bool ok = (fields.count == 2 || FAIL(error, "expected vect:STRIDE:BLOCK")) &&
              parse_int(fields.items[0], 1, INT_MAX, &derived->stride, error) &&
              parse_int(fields.items[1], 1, INT_MAX, &derived->block_length, error);
    string_list_free(&fields);
    return ok && (derived->block_length <= derived->stride ||
                  FAIL(error, "blocks of length %d would overlap with a stride of %d",
                       derived->block_length, derived->stride));
}

bool set_derived_type(void *field, const char *text, struct error *error)
{
    struct derived_type *derived = field;
    const char *vector_text = skip_prefix(text, "vect:");
    *derived = (struct derived_type){.text = text, .path = skip_prefix(text, "indx:")};
    if (vector_text)
        derived->kind = DERIVED_VECTOR;
    else if (derived->path)
        derived->kind = DERIVED_INDEXED;
    else if (strcasecmp(text, "cont") == 0)
        derived->kind = DERIVED_CONTIGUOUS;
    else if (strcasecmp(text, "subarray") == 0)
        derived->kind = DERIVED_SUBARRAY;
    else
        return FAIL(error, "'%s' is not cont, vect:STRIDE:BLOCK, indx:FILE or subarray", text);
    return !vector_text || parse_vector(derived, vector_text, error);
}

/* `used_bitmap` has a bit set for each element that an earlier line covers. */
static bool parse_indexed_block(struct derived_type *derived, char *line,
                                unsigned char *used_bitmap, struct error *error)
{
    const char *displacement_text = read_next_field(&line);
    const char *length_text = read_next_field(&line);
    int displacement = 0;
    int length = 0;
    if (!displacement_text || !length_text || read_next_field(&line))
        return FAIL(error, "expected 'displacement, length'");
    if (!parse_int(displacement_text, 0, MAX_INDEXED_EXTENT, &displacement, error) ||
        !parse_int(length_text, 0, MAX_INDEXED_EXTENT - displacement, &length, error))
        return false;
    for (int index = displacement; index < displacement + length; index++) {
        if (used_bitmap[index / CHAR_BIT] & 1 << index % CHAR_BIT)
            return FAIL(error, "overlaps an earlier line at element %d", index);
        used_bitmap[index / CHAR_BIT] |= (unsigned char)(1 << index % CHAR_BIT);
    }
    APPEND(derived->displacements, displacement);
    APPEND(derived->lengths, length);
    return true;
}

bool derived_type_read(struct derived_type *derived, struct error *error)
{
    struct text_file file;
    unsigned char *used_bitmap = allocate_array(MAX_INDEXED_EXTENT / CHAR_BIT, 1);
    bool ok = text_file_open(&file, derived->path, MAX_INDEXED_FILE_BYTES, error);
    for (char *line; ok && (line = text_file_read_entry(&file));)
        ok = parse_indexed_block(derived, line, used_bitmap, error) || FAIL_AT(error, &file);
    text_file_close(&file);
    free(used_bitmap);
    return ok &&
           (derived->lengths.count > 0 || FAIL(error, "%s: contains no blocks", derived->path));
}

void derived_type_broadcast(struct derived_type *derived, MPI_Comm comm)
{
    int block_count = (int)derived->lengths.count;
    MPI_Bcast(&block_count, 1, MPI_INT, 0, comm);
    while (derived->lengths.count < (size_t)block_count) {
        APPEND(derived->displacements, 0);
        APPEND(derived->lengths, 0);
    }
    MPI_Bcast(derived->displacements.items, block_count, MPI_INT, 0, comm);
    MPI_Bcast(derived->lengths.items, block_count, MPI_INT, 0, comm);
}

void derived_type_free(struct derived_type *derived)
{
    free(derived->displacements.items);
    free(derived->lengths.items);
    *derived = (struct derived_type){};
}

/* The lower bound is 0, so that the file's displacements are relative to the start of each block.
 */
static MPI_Datatype create_indexed_type(const struct derived_type *derived, MPI_Datatype base,
                                        size_t base_size)
{
    MPI_Datatype indexed = MPI_DATATYPE_NULL;
    MPI_Datatype resized = MPI_DATATYPE_NULL;
    int end = 0;
    for (size_t i = 0; i < derived->lengths.count; i++)
        end = MAX(end, derived->displacements.items[i] + derived->lengths.items[i]);
    MPI_Type_indexed((int)derived->lengths.count, derived->lengths.items,
                     derived->displacements.items, base, &indexed);
    MPI_Type_create_resized(indexed, 0, end * (MPI_Aint)base_size, &resized);
    MPI_Type_free(&indexed);
    return resized;
}

/* A block of one element. */
static struct block_type commit_block_type(MPI_Datatype type, bool is_contiguous)
{
    MPI_Count size = 0;
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    MPI_Type_commit(&type);
    MPI_Type_size_x(type, &size);
    MPI_Type_get_extent(type, &lower_bound, &extent);
    return (struct block_type){.type = type,
                               .count = 1,
                               .element_bytes = (size_t)size,
                               .element_extent = (size_t)extent,
                               .is_contiguous = is_contiguous,
                               .is_derived = true};
}

struct block_type block_type_create(enum base_type base, const struct derived_type *derived,
                                    size_t bytes)
{
    MPI_Datatype base_types[BASE_TYPE_COUNT] = {MPI_CHAR, MPI_INT, MPI_FLOAT};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    size_t base_size = get_base_type_size(base);
    size_t count = bytes / base_size;
    if (count > INT_MAX)
        return commit_block_type(create_repeated_datatype(count, base_types[base]), true);
    switch (derived->kind) {
    case DERIVED_CONTIGUOUS:
        MPI_Type_contiguous((int)count, base_types[base], &type);
        return commit_block_type(type, true);
    case DERIVED_VECTOR:
        MPI_Type_vector((int)count / derived->stride, derived->block_length, derived->stride,
                        base_types[base], &type);
        return commit_block_type(type, false);
    case DERIVED_INDEXED:
        return commit_block_type(create_indexed_type(derived, base_types[base], base_size), false);
    default:
        return (struct block_type){.type = base_types[base],
                                   .count = (int)count,
                                   .element_bytes = base_size,
                                   .element_extent = base_size,
                                   .is_contiguous = true};
    }
}

void block_type_free(struct block_type *block)
{
    if (block->is_derived)
        MPI_Type_free(&block->type);
    block->is_derived = false;
}
