#include "benchmarks/apps/fft.h"

#include <fftw3.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

/* Relative to the square root of the point count, the typical magnitude of an output value. */
constexpr double TOLERANCE = 1e-11;

struct fft {
    const struct job *job;
    struct slab_fft *slabs;
    struct signal signal, spectrum;
    double
        sign; /* of the input; flipped before each verified iteration, so that stale data fails */
    double max_error;
};

static bool set_grid(void *field, const char *text, struct error *error)
{
    struct shape shape;
    if (!parse_shape(text, &shape, error))
        return false;
    if (shape.count != 2 && shape.count != 3)
        return FAIL(error, "'%s' is not NxN or NxNxN", text);
    *(struct grid *)field = (struct grid){
        .extents = {shape.extents[0], shape.extents[1], shape.count == 3 ? shape.extents[2] : 1}};
    return true;
}

static bool set_order(void *field, const char *text, struct error *error)
{
    *(bool *)field = strcasecmp(text, "natural") == 0;
    return *(bool *)field || strcasecmp(text, "transposed") == 0 ||
           FAIL(error, "'%s' is not transposed or natural", text);
}

static bool set_effort(void *field, const char *text, struct error *error)
{
    static const char *const names[] = {"estimate", "measure", "patient"};
    static const unsigned flags[] = {FFTW_ESTIMATE, FFTW_MEASURE, FFTW_PATIENT};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *(unsigned *)field = flags[i];
            return true;
        }
    }
    return FAIL(error, "'%s' is not estimate, measure or patient", text);
}

#define OFFSET(field) offsetof(struct fft_problem, field)

const struct option_def fft_options[] = {
    {.name = "grid",
     .argument = "NxN[xN]",
     .help = "grid extents (default 96x96x96)",
     .set = set_grid,
     .offset = OFFSET(grid)},
    {.name = "order",
     .argument = "ORDER",
     .help = "output layout: transposed (default), with the first two\n"
             "axes swapped, or natural, which needs a second alltoallv",
     .set = set_order,
     .offset = OFFSET(is_natural_order)},
    {.name = "effort",
     .argument = "EFFORT",
     .help = "FFTW planner rigor: estimate, measure (default) or patient",
     .set = set_effort,
     .offset = OFFSET(effort)},
    {},
};

struct fft_problem get_default_fft_problem()
{
    return (struct fft_problem){
        .grid = {.extents = {96, 96, 96}}, .is_natural_order = false, .effort = FFTW_MEASURE};
}

static double count_grid_points(struct grid grid)
{
    return (double)grid.extents[0] * grid.extents[1] * grid.extents[2];
}

bool fft_load(void *settings, const struct job *job, struct workload_list *workloads,
              struct error *error)
{
    struct fft_problem *problem = settings;
    const struct grid grid = problem->grid;
    struct shape shape = {.count = grid.extents[2] > 1 ? 3 : 2,
                          .extents = {grid.extents[0], grid.extents[1], grid.extents[2]}};
    if (fft_get_max_slab_size(grid, job->rank_count) > INT_MAX)
        return FAIL(error, "--grid: a slab of %s on %d ranks is above MPI's limit of %d elements",
                    format_shape(&shape).text, job->rank_count, INT_MAX);
    /* Computation takes no simulated time, so FFTW cannot measure plans. */
    if (job->clock == CLOCK_IS_SIMULATED)
        problem->effort = FFTW_ESTIMATE;
    struct workload workload = {
        .has_fixed_size = true,
        .bytes = fft_get_max_block_size(grid, job->rank_count) * sizeof(double complex),
        .memory_bytes = slab_fft_compute_bytes(problem, job) + 2 * signal_compute_bytes(grid),
        .operation_count = 5 * count_grid_points(grid) * log2(count_grid_points(grid)),
        .data = problem,
    };
    string_append(workload.label, sizeof workload.label, "%s%s", format_shape(&shape).text,
                  problem->is_natural_order ? ":natural" : "");
    APPEND(*workloads, workload);
    return true;
}

static void *create_kernel(const struct job *job, const struct workload *workload,
                           struct error *error)
{
    const struct fft_problem *problem = workload->data;
    struct slab_fft *slabs = slab_fft_create(problem, job, error);
    if (!slabs)
        return nullptr;
    uint64_t seed = (uint64_t)job->settings.seed;
    struct fft *fft = allocate_array(1, sizeof *fft);
    *fft = (struct fft){.job = job,
                        .slabs = slabs,
                        .signal = signal_create(problem->grid, seed),
                        .spectrum = signal_create(problem->grid, seed),
                        .sign = 1};
    signal_transform(&fft->spectrum);
    return fft;
}

static void destroy_kernel(void *state)
{
    struct fft *fft = state;
    slab_fft_free(fft->slabs);
    signal_free(&fft->signal);
    signal_free(&fft->spectrum);
    free(fft);
}

static void reset_buffers(void *state, uint64_t)
{
    struct fft *fft = state;
    fft->sign = -fft->sign;
    signal_fill(&fft->signal, fft->sign, slab_fft_get_input(fft->slabs));
    slab_fft_poison_buffers(fft->slabs);
}

static double run_iteration(void *state, struct task *task)
{
    return slab_fft_run(((struct fft *)state)->slabs, task);
}

static bool verify_result(void *state, struct error *error)
{
    struct fft *fft = state;
    fft->max_error =
        signal_compute_max_error(&fft->spectrum, fft->sign, slab_fft_get_output(fft->slabs)) /
        sqrt(count_grid_points(fft->signal.grid));
    return fft->max_error <= TOLERANCE ||
           FAIL(error,
                "rank %d: the transform differs from serial FFTW's by a relative error of %.3g",
                fft->job->rank, fft->max_error);
}

static void get_columns(void *state, double *values)
{
    const struct fft *fft = state;
    values[0] = job_allreduce_max(fft->job, fft->max_error);
    values[1] = job_allreduce_sum(
        fft->job,
        fft->sign * slab_compute_checksum(fft->signal.grid, slab_fft_get_output(fft->slabs)));
}

const struct kernel fft_kernel = {.create = create_kernel,
                                  .destroy = destroy_kernel,
                                  .reset_buffers = reset_buffers,
                                  .run_iteration = run_iteration,
                                  .verify_result = verify_result,
                                  .get_columns = get_columns};
