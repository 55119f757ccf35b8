/* Usage: sparse_speed MATRIX...
 *
 * Times reading each matrix, and squaring it with spgemm_multiply and with CXSparse's cs_multiply.
 * Both allocate and free the result in each call. Prints a CSV of medians over interleaved runs. */
#include "benchmarks/apps/spgemm_local.h"
#include "common/base/statistics.h"
#include "common/sparse/matrix_loader.h"
#include "tests/support/cxsparse.h"

#include <malloc.h>
#include <math.h>
#include <sys/stat.h>
#include <time.h>

constexpr int RUN_COUNT = 7;
constexpr int TERMS_PER_RUN = 2000000;
constexpr int MAX_TERMS = 50000000;

static double get_seconds()
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double time_xchg(const struct csr *a, size_t call_count)
{
    double start = get_seconds();
    for (size_t call = 0; call < call_count; call++) {
        struct sparse_row *b = csr_create_row_views(a);
        struct spgemm_workspace *workspace =
            spgemm_workspace_create(a->row_count, a->column_count, 2 * csr_get_entry_count(a));
        spgemm_multiply(workspace, a, b);
        spgemm_workspace_free(workspace);
        free(b);
    }
    return (get_seconds() - start) / (double)call_count;
}

static double time_cxsparse(const cs_di *a, size_t call_count)
{
    double start = get_seconds();
    for (size_t call = 0; call < call_count; call++)
        cs_di_spfree(cs_di_multiply(a, a));
    return (get_seconds() - start) / (double)call_count;
}

/* Returns the speedup over CXSparse, or NaN if `a` is not square or its square is too large. */
static double measure_speedup(const struct csr *a)
{
    struct sparse_row *b = csr_create_row_views(a);
    size_t term_count = a->row_count == a->column_count ? spgemm_count_terms(a, b) : 0;
    free(b);
    if (term_count == 0 || term_count > MAX_TERMS) {
        puts(",,,");
        return NAN;
    }
    cs_di *transpose = make_cxsparse_transpose(a);
    double seconds[2][RUN_COUNT];
    for (int run = 0; run < RUN_COUNT; run++) {
        seconds[0][run] = time_xchg(a, 1 + TERMS_PER_RUN / term_count);
        seconds[1][run] = time_cxsparse(transpose, 1 + TERMS_PER_RUN / term_count);
    }
    cs_di_spfree(transpose);
    sort_doubles(seconds[0], RUN_COUNT);
    sort_doubles(seconds[1], RUN_COUNT);
    double xchg_seconds = compute_median(seconds[0], RUN_COUNT);
    double cxsparse_seconds = compute_median(seconds[1], RUN_COUNT);
    printf(",%.1f,%.1f,%.2f\n", 1e6 * xchg_seconds, 1e6 * cxsparse_seconds,
           cxsparse_seconds / xchg_seconds);
    return cxsparse_seconds / xchg_seconds;
}

int main(int argc, char **argv)
{
    /* Freed memory stays in the heap, so that page faults do not hide the kernels. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    double log_sum = 0;
    int measured_count = 0;
    puts("matrix,read_mb_per_s,multiply_us,cxsparse_us,speedup");
    for (int i = 1; i < argc; i++) {
        struct named_matrix matrix;
        struct error error;
        struct stat file;
        double start = get_seconds();
        if (!matrix_load(argv[i], AS_NUMBERS, 1, &matrix, &error)) {
            log_message("%s", error.text);
            return STATUS_USAGE;
        }
        double seconds = get_seconds() - start;
        printf("%s,", matrix.name.text);
        if (stat(argv[i], &file) == 0)
            printf("%.0f", 1e-6 * (double)file.st_size / seconds);
        double speedup = measure_speedup(&matrix.csr);
        log_sum += isnan(speedup) ? 0 : log(speedup);
        measured_count += !isnan(speedup);
        csr_free(&matrix.csr);
    }
    if (measured_count > 0)
        printf("geometric mean,,,,%.2f\n", exp(log_sum / measured_count));
    return STATUS_OK;
}
