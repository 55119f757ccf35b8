/* Usage: fftw_reference [--grid GRID] [--order ORDER] [--effort EFFORT] [--destroy-input] [--runs
 * N]
 *
 * Runs FFTW-MPI on xchg_fft's input. Prints a CSV with xchg_fft's checksum and the time: as in
 * xchg_fft, the median over runs of the maximum over ranks. */
#include "benchmarks/apps/fft.h"
#include "common/base/statistics.h"

#include <fftw3-mpi.h>

struct timing_options {
    bool destroys_input;
    int run_count;
};

static const struct option_def timing_option_defs[] = {
    {.name = "destroy-input",

     .set = set_flag,
     .offset = offsetof(struct timing_options, destroys_input)},
    {.name = "runs",
     .argument = "N",

     .set = set_positive_int,
     .offset = offsetof(struct timing_options, run_count)},
    {},
};

struct transform {
    fftw_plan plan;
    struct slab input, output;
};

static struct transform plan_transform(const struct fft_problem *problem, bool destroys_input)
{
    const int *extents = problem->grid.extents;
    const ptrdiff_t sizes[] = {extents[0], extents[1], extents[2]};
    int axis_count = extents[2] > 1 ? 3 : 2;
    ptrdiff_t counts[2];
    ptrdiff_t first_planes[2];
    size_t capacity =
        1 + (size_t)fftw_mpi_local_size_transposed(axis_count, sizes, MPI_COMM_WORLD, &counts[0],
                                                   &first_planes[0], &counts[1], &first_planes[1]);
    int axis = problem->is_natural_order ? 0 : 1;
    struct slab input = {.axis = 0,
                         .first = (int)first_planes[0],
                         .count = (int)counts[0],
                         .values = fftw_alloc_complex(capacity)};
    struct slab output = {.axis = axis,
                          .first = (int)first_planes[axis],
                          .count = (int)counts[axis],
                          .values = fftw_alloc_complex(capacity)};
    unsigned flags = problem->effort | (axis == 1 ? FFTW_MPI_TRANSPOSED_OUT : 0) |
                     (destroys_input ? FFTW_DESTROY_INPUT : 0);
    return (struct transform){.plan =
                                  fftw_mpi_plan_dft(axis_count, sizes, input.values, output.values,
                                                    MPI_COMM_WORLD, FFTW_FORWARD, flags),
                              .input = input,
                              .output = output};
}

/* A destroyed input is refilled outside the timed region. */
static double measure_median_seconds(const struct transform *transform, const struct signal *signal,
                                     struct timing_options options)
{
    double *seconds = allocate_array((size_t)options.run_count, sizeof *seconds);
    for (int call = 0; call < 2 * options.run_count; call++) {
        if (call == 0 || options.destroys_input)
            signal_fill(signal, 1, transform->input);
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        fftw_execute(transform->plan);
        seconds[call / 2] = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds, options.run_count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    sort_doubles(seconds, (size_t)options.run_count);
    double median = compute_median(seconds, (size_t)options.run_count);
    free(seconds);
    return median;
}

int main(int argc, char **argv)
{
    struct fft_problem problem = get_default_fft_problem();
    struct timing_options options = {.run_count = 9};
    const struct option_group groups[] = {{.defs = fft_options, .settings = &problem},
                                          {.defs = timing_option_defs, .settings = &options}};
    struct error error;
    if (!options_parse(argc, argv, groups, ARRAY_SIZE(groups), nullptr, &error)) {
        log_message("%s", error.text);
        return STATUS_USAGE;
    }
    int rank = 0;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fftw_mpi_init();
    struct signal signal = signal_create(problem.grid, (uint64_t)make_default_settings().seed);
    struct transform transform = plan_transform(&problem, options.destroys_input);
    double seconds = measure_median_seconds(&transform, &signal, options);
    double checksum = slab_compute_checksum(problem.grid, transform.output);
    MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("time_us,checksum\n%.1f,%.17g\n", 1e6 * seconds, checksum);
    fftw_destroy_plan(transform.plan);
    fftw_free(transform.input.values);
    fftw_free(transform.output.values);
    signal_free(&signal);
    MPI_Finalize();
    return STATUS_OK;
}
