#include "common/sparse/matrix_file.h"

#include "common/base/sort.h"
#include "common/sparse/edge_list.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

constexpr size_t MAX_FILE_BYTES = (size_t)16 << 30;

struct edge_collector {
    struct entry_list entries;
    int max_vertex;
    bool has_ambiguous_weights;
};

static bool collect_edge(void *context, const struct listed_edge *edge, struct error *error)
{
    struct edge_collector *collector = context;
    int64_t max_vertex = MAX(edge->source, edge->destination);
    if (max_vertex >= INT_MAX - 1)
        return FAIL(error, "vertex %" PRId64 " is above the limit of %d; renumber the vertices",
                    max_vertex, INT_MAX - 2);
    collector->max_vertex = MAX(collector->max_vertex, (int)max_vertex);
    collector->has_ambiguous_weights |= edge->has_ambiguous_weight;
    APPEND(collector->entries, (struct entry){.row = (int)edge->source,
                                              .column = (int)edge->destination,
                                              .value = edge->weight});
    return true;
}

/* Whether the first line is ROWS COLUMNS ENTRIES for the other lines. */
static bool starts_with_size_line(const struct edge_collector *collector)
{
    const struct entry *first = collector->entries.items;
    bool is_size_line =
        collector->has_ambiguous_weights && first->value == (double)collector->entries.count - 1;
    for (size_t i = 1; is_size_line && i < collector->entries.count; i++)
        is_size_line = first[i].row >= 1 && first[i].row <= first->row && first[i].column >= 1 &&
                       first[i].column <= first->column;
    return is_size_line;
}

/* Numbers the vertices that occur from 0, in ascending order, and returns their number. */
static int renumber_vertices(struct entry_list *entries)
{
    int *vertices = allocate_array(2 * entries->count, sizeof *vertices);
    for (size_t i = 0; i < entries->count; i++) {
        vertices[2 * i] = entries->items[i].row;
        vertices[2 * i + 1] = entries->items[i].column;
    }
    sort_ints(vertices, 2 * entries->count);
    size_t count = 0;
    for (size_t i = 0; i < 2 * entries->count; i++)
        if (count == 0 || vertices[i] != vertices[count - 1])
            vertices[count++] = vertices[i];
    for (struct entry *entry = entries->items; entry < entries->items + entries->count; entry++) {
        int *ends[] = {&entry->row, &entry->column};
        for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
            const int *match = bsearch(ends[i], vertices, count, sizeof *vertices, compare_ints);
            *ends[i] = (int)(match - vertices);
        }
    }
    free(vertices);
    return (int)count;
}

static bool build_adjacency_matrix(struct edge_collector *collector, enum matrix_use use,
                                   struct csr *matrix, struct error *error)
{
    if (collector->entries.count == 0)
        return FAIL(error, "the file has no Matrix Market header and no edges");
    if (starts_with_size_line(collector))
        return FAIL(error, MISSING_BANNER_MESSAGE);
    int order = collector->max_vertex + 1;
    size_t max_order = get_max_matrix_order(collector->entries.count);
    if ((size_t)order > max_order) {
        /* Renumbering A and B separately would change their product. */
        if (use == AS_NUMBERS)
            return FAIL(error, "vertex %d is above the limit of %zu for %zu edges; renumber them",
                        order - 1, max_order - 1, collector->entries.count);
        order = renumber_vertices(&collector->entries);
    }
    *matrix = csr_from_entries(order, order, &collector->entries);
    return true;
}

static bool read_edge_list(struct text_file *file, enum matrix_use use, struct csr *matrix,
                           struct error *error)
{
    struct edge_collector collector = {};
    const char *path = file->path;
    bool ok =
        edge_list_read(file, "Matrix Market or an edge list", collect_edge, &collector, error);
    text_file_close(file);
    ok = ok &&
         (build_adjacency_matrix(&collector, use, matrix, error) || FAIL_IN(error, "%s:1", path));
    free(collector.entries.items);
    return ok;
}

static bool check_finite_values(const struct csr *matrix, struct error *error)
{
    for (int row = 0; row < matrix->row_count; row++)
        for (size_t i = matrix->offsets[row]; i < matrix->offsets[row + 1]; i++)
            if (!isfinite(matrix->values[i]))
                return FAIL(error, "the entries at (%d, %d) overflow when summed", row + 1,
                            matrix->indices[i] + 1);
    return true;
}

bool matrix_file_read(const char *path, enum matrix_use use, struct csr *matrix, long *size_line,
                      struct error *error)
{
    struct text_file file;
    *matrix = (struct csr){};
    *size_line = 0;
    bool ok = text_file_open(&file, path, MAX_FILE_BYTES, error);
    if (ok && is_matrix_market_file(&file))
        ok = matrix_market_read(&file, use, matrix, size_line, error);
    else if (ok)
        ok = read_edge_list(&file, use, matrix, error);
    text_file_close(&file);
    ok = ok && (check_finite_values(matrix, error) || FAIL_IN(error, "%s", path));
    if (!ok)
        csr_free(matrix);
    return ok;
}
