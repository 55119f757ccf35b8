#include "benchmarks/apps/fft_signal.h"

#include "common/base/memory.h"
#include "common/base/random.h"

#include <fftw3.h>
#include <math.h>

/* A run of contiguous values: along the last axis, or the middle one in a 2D grid. */
struct line {
    int axis;
    int coordinates[AXIS_COUNT]; /* of the first value */
    double complex *values;
};

size_t signal_compute_bytes(struct grid grid)
{
    size_t length = (size_t)grid.extents[0] + (size_t)grid.extents[1] + (size_t)grid.extents[2];
    return SIGNAL_TERM_COUNT * length * sizeof(double complex);
}

struct signal signal_create(struct grid grid, uint64_t seed)
{
    struct signal signal = {.grid = grid};
    uint64_t state = hash_u64(seed);
    for (int term = 0; term < SIGNAL_TERM_COUNT; term++) {
        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            double complex *vector = allocate_array((size_t)grid.extents[axis], sizeof *vector);
            for (int i = 0; i < grid.extents[axis]; i++) {
                vector[i] = 2 * random_unit(&state) - 1;
                vector[i] += (2 * random_unit(&state) - 1) * I;
            }
            signal.vectors[term][axis] = vector;
        }
    }
    return signal;
}

void signal_transform(struct signal *signal)
{
    for (int term = 0; term < SIGNAL_TERM_COUNT; term++) {
        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            double complex *vector = signal->vectors[term][axis];
            fftw_plan plan = fftw_plan_dft_1d(signal->grid.extents[axis], vector, vector,
                                              FFTW_FORWARD, FFTW_ESTIMATE);
            fftw_execute(plan);
            fftw_destroy_plan(plan);
        }
    }
}

void signal_free(struct signal *signal)
{
    for (int term = 0; term < SIGNAL_TERM_COUNT; term++)
        for (int axis = 0; axis < AXIS_COUNT; axis++)
            free(signal->vectors[term][axis]);
}

static size_t count_lines(struct grid grid, struct slab slab)
{
    return (size_t)slab.count * (size_t)(grid.extents[2] > 1 ? grid.extents[1 - slab.axis] : 1);
}

static struct line get_line(struct grid grid, struct slab slab, size_t index)
{
    int middle = 1 - slab.axis;
    size_t lines_per_plane = grid.extents[2] > 1 ? (size_t)grid.extents[middle] : 1;
    struct line line = {.axis = grid.extents[2] > 1 ? 2 : middle};
    line.coordinates[slab.axis] = slab.first + (int)(index / lines_per_plane);
    line.coordinates[middle] = (int)(index % lines_per_plane);
    line.values = slab.values + index * (size_t)grid.extents[line.axis];
    return line;
}

/* Computes the scalar that multiplies each term's vector along `line`. */
static void compute_line_factors(const struct signal *signal, double sign, const struct line *line,
                                 double complex *factors)
{
    for (int term = 0; term < SIGNAL_TERM_COUNT; term++) {
        factors[term] = sign;
        for (int axis = 0; axis < AXIS_COUNT; axis++)
            if (axis != line->axis)
                factors[term] *= signal->vectors[term][axis][line->coordinates[axis]];
    }
}

static double complex evaluate_signal(const struct signal *signal, const struct line *line,
                                      const double complex *factors, int i)
{
    double complex sum = 0;
    for (int term = 0; term < SIGNAL_TERM_COUNT; term++)
        sum += factors[term] * signal->vectors[term][line->axis][i];
    return sum;
}

void signal_fill(const struct signal *signal, double sign, struct slab slab)
{
    for (size_t index = 0; index < count_lines(signal->grid, slab); index++) {
        struct line line = get_line(signal->grid, slab, index);
        double complex factors[SIGNAL_TERM_COUNT];
        compute_line_factors(signal, sign, &line, factors);
        for (int i = 0; i < signal->grid.extents[line.axis]; i++)
            line.values[i] = evaluate_signal(signal, &line, factors, i);
    }
}

double signal_compute_max_error(const struct signal *signal, double sign, struct slab slab)
{
    double max_error = 0;
    for (size_t index = 0; index < count_lines(signal->grid, slab); index++) {
        struct line line = get_line(signal->grid, slab, index);
        double complex factors[SIGNAL_TERM_COUNT];
        compute_line_factors(signal, sign, &line, factors);
        for (int i = 0; i < signal->grid.extents[line.axis]; i++) {
            double complex difference = line.values[i] - evaluate_signal(signal, &line, factors, i);
            double distance = fabs(creal(difference)) + fabs(cimag(difference));
            if (isnan(distance))
                return INFINITY;
            max_error = MAX(max_error, distance);
        }
    }
    return max_error;
}

double slab_compute_checksum(struct grid grid, struct slab slab)
{
    double sum = 0;
    for (size_t index = 0; index < count_lines(grid, slab); index++) {
        struct line line = get_line(grid, slab, index);
        for (int i = 0; i < grid.extents[line.axis]; i++) {
            line.coordinates[line.axis] = i;
            uint64_t linear_index = 0;
            for (int axis = 0; axis < AXIS_COUNT; axis++)
                linear_index =
                    linear_index * (uint64_t)grid.extents[axis] + (uint64_t)line.coordinates[axis];
            sum += random_unit(&linear_index) * (creal(line.values[i]) + 2 * cimag(line.values[i]));
        }
    }
    return sum;
}
