/* An accepted matrix or edge list is well formed, and an error names the file. */
#include "tests/support/fuzz.h"

#include "common/sparse/matrix_file.h"

#include <math.h>

static void check_rows(const struct csr *matrix)
{
    assert(matrix->offsets[0] == 0);
    for (int i = 0; i < matrix->row_count; i++) {
        struct sparse_row row = csr_get_row(matrix, i);
        for (size_t j = 0; j < row.length; j++) {
            assert(row.indices[j] > (j > 0 ? row.indices[j - 1] : -1));
            assert(row.indices[j] < matrix->column_count && isfinite(row.values[j]));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = write_input_to_file(data, size);
    struct csr matrix;
    struct error error;
    if (matrix_file_read(path, size % 2 ? AS_NUMBERS : AS_GRAPH, &matrix, &(long){0}, &error))
        check_rows(&matrix);
    else
        assert(skip_prefix(error.text, path));
    csr_free(&matrix);
    return 0;
}
