/* Rows are indices of the first axis, and columns indices of the second. Both stages transform a
 * few of them at a time in a cache-resident tile, so packing and transposing need no extra pass
 * over memory. The block between two ranks is therefore laid out in bands of one tile's columns:
 * [band][row][column][depth]. The local block is not exchanged; its count is 0. */
#include "benchmarks/apps/fft_slabs.h"

#include "benchmarks/apps/packed_call.h"
#include "common/sparse/stripes.h"
#include "common/transport/copy.h"

#include <fftw3.h>
#include <string.h>

/* In complex elements; a tile is 64 KiB. */
constexpr int TILE_ELEMENTS = 1 << 12;
constexpr int MIN_COPY_ELEMENTS = 4;
constexpr int CACHE_LINE_ELEMENTS = 4;

struct stage {
    struct stripe planes; /* this rank's rows, or its columns */
    size_t plane_size;    /* in elements */
    int planes_per_tile;  /* the same on all ranks */
    fftw_plan full_plan, remainder_plan;
};

struct slab_fft {
    const struct job *job;
    struct fft_problem problem;
    size_t depth;
    struct stage rows, columns;

    fftw_complex *input, *tile, *second_tile;
    fftw_complex *send_blocks, *local_block, *recv_blocks;
    fftw_complex *output; /* overwrites blocks that have been consumed */
    struct packed_call transpose;
};

size_t fft_get_max_block_size(struct grid grid, int rank_count)
{
    size_t area = (size_t)get_stripe_height(grid.extents[0], rank_count) *
                  (size_t)get_stripe_height(grid.extents[1], rank_count);
    return multiply_saturating(area, (size_t)grid.extents[2]);
}

size_t fft_get_max_slab_size(struct grid grid, int rank_count)
{
    size_t rows = (size_t)get_stripe_height(grid.extents[0], rank_count) * (size_t)grid.extents[1];
    size_t columns =
        (size_t)get_stripe_height(grid.extents[1], rank_count) * (size_t)grid.extents[0];
    return multiply_saturating(MAX(rows, columns), (size_t)grid.extents[2]);
}

static struct stage make_stage(struct grid grid, int axis, const struct job *job)
{
    size_t plane_size = (size_t)grid.extents[1 - axis] * (size_t)grid.extents[2];
    size_t min_planes = (MIN_COPY_ELEMENTS - 1) / (size_t)grid.extents[2] + 1;
    size_t planes_per_tile = MAX(TILE_ELEMENTS / plane_size / min_planes * min_planes, min_planes);
    size_t height = (size_t)get_stripe_height(grid.extents[axis], job->rank_count);
    return (struct stage){.planes = get_stripe(grid.extents[axis], job->rank_count, job->rank),
                          .plane_size = plane_size,
                          .planes_per_tile = (int)MIN(planes_per_tile, height)};
}

static size_t get_tile_size(const struct stage *stage)
{
    return (size_t)MIN(stage->planes_per_tile, stage->planes.count) * stage->plane_size;
}

static size_t get_slab_size(const struct stage *stage)
{
    return (size_t)stage->planes.count * stage->plane_size;
}

/* Points the buffers into `memory`, unless it is null, and returns their total bytes. The local
 * block follows the send blocks, so a transposed output overwrites only its consumed part. */
static size_t assign_buffers(struct slab_fft *fft, fftw_complex *memory)
{
    bool is_natural = fft->problem.is_natural_order;
    size_t rows = get_slab_size(&fft->rows);
    size_t columns = get_slab_size(&fft->columns);
    size_t local_size =
        (size_t)fft->rows.planes.count * (size_t)fft->columns.planes.count * fft->depth;
    const struct {
        fftw_complex **array;
        size_t size;
    } arrays[] = {
        {.array = &fft->input, .size = rows},
        {.array = &fft->tile, .size = MAX(get_tile_size(&fft->rows), get_tile_size(&fft->columns))},
        {.array = &fft->second_tile, .size = is_natural ? get_tile_size(&fft->columns) : 0},
        {.array = &fft->send_blocks, .size = MAX(rows, is_natural ? 0 : columns) - local_size},
        {.array = &fft->local_block, .size = local_size},
        {.array = &fft->recv_blocks, .size = MAX(columns - local_size, is_natural ? rows : 0)},
    };
    size_t total_size = 0;
    for (size_t i = 0; i < ARRAY_SIZE(arrays); i++) {
        *arrays[i].array = memory ? memory + total_size : nullptr;
        total_size += round_up(arrays[i].size + 1, CACHE_LINE_ELEMENTS);
    }
    fft->output = is_natural ? fft->recv_blocks : fft->send_blocks;
    return total_size * sizeof(fftw_complex);
}

static struct slab_fft make_slab_fft(const struct fft_problem *problem, const struct job *job)
{
    return (struct slab_fft){.job = job,
                             .problem = *problem,
                             .depth = (size_t)problem->grid.extents[2],
                             .rows = make_stage(problem->grid, 0, job),
                             .columns = make_stage(problem->grid, 1, job)};
}

size_t slab_fft_compute_bytes(const struct fft_problem *problem, const struct job *job)
{
    struct slab_fft fft = make_slab_fft(problem, job);
    return assign_buffers(&fft, nullptr);
}

static fftw_plan plan_rows(const struct slab_fft *fft, int plane_count)
{
    ptrdiff_t depth = (ptrdiff_t)fft->depth;
    fftw_iodim64 axes[] = {{.n = fft->problem.grid.extents[1], .is = depth, .os = depth},
                           {.n = depth, .is = 1, .os = 1}};
    fftw_iodim64 loop = {.n = plane_count,
                         .is = (ptrdiff_t)fft->rows.plane_size,
                         .os = (ptrdiff_t)fft->rows.plane_size};
    return fftw_plan_guru64_dft(2, axes, 1, &loop, fft->input, fft->tile, FFTW_FORWARD,
                                fft->problem.effort | FFTW_PRESERVE_INPUT);
}

/* The input is a tile of [row][column][depth]. The output is the second tile in natural order,
 * otherwise [column][row][depth]. */
static fftw_plan plan_columns(const struct slab_fft *fft, int plane_count)
{
    bool is_natural = fft->problem.is_natural_order;
    ptrdiff_t depth = (ptrdiff_t)fft->depth;
    fftw_iodim64 axis = {.n = fft->problem.grid.extents[0],
                         .is = plane_count * depth,
                         .os = is_natural ? plane_count * depth : depth};
    fftw_iodim64 loops[] = {{.n = plane_count,
                             .is = depth,
                             .os = is_natural ? depth : (ptrdiff_t)fft->columns.plane_size},
                            {.n = depth, .is = 1, .os = 1}};
    return fftw_plan_guru64_dft(1, &axis, 2, loops, fft->tile,
                                is_natural ? fft->second_tile : fft->output, FFTW_FORWARD,
                                fft->problem.effort | FFTW_DESTROY_INPUT);
}

static void plan_stage(const struct slab_fft *fft, struct stage *stage,
                       fftw_plan (*create_plan)(const struct slab_fft *fft, int plane_count))
{
    if (stage->planes.count >= stage->planes_per_tile)
        stage->full_plan = create_plan(fft, stage->planes_per_tile);
    if (stage->planes.count % stage->planes_per_tile > 0)
        stage->remainder_plan = create_plan(fft, stage->planes.count % stage->planes_per_tile);
}

static void init_transpose_args(struct slab_fft *fft)
{
    const struct job *job = fft->job;
    const int *extents = fft->problem.grid.extents;
    struct packed_call *call = &fft->transpose;
    *call = packed_call_create(job->rank_count, MPI_C_DOUBLE_COMPLEX, fft->send_blocks,
                               fft->recv_blocks);
    for (int rank = 0; rank < job->rank_count; rank++) {
        call->send_counts[rank] = fft->rows.planes.count *
                                  get_stripe(extents[1], job->rank_count, rank).count * extents[2];
        call->recv_counts[rank] = get_stripe(extents[0], job->rank_count, rank).count *
                                  fft->columns.planes.count * extents[2];
    }
    call->send_counts[job->rank] = call->recv_counts[job->rank] = 0;
    packed_call_compute_displacements(call);
}

struct slab_fft *slab_fft_create(const struct fft_problem *problem, const struct job *job,
                                 struct error *error)
{
    fftw_complex *memory = job_allocate_buffers(job, slab_fft_compute_bytes(problem, job), error);
    if (!memory)
        return nullptr;
    struct slab_fft *fft = allocate_array(1, sizeof *fft);
    *fft = make_slab_fft(problem, job);
    assign_buffers(fft, memory);
    plan_stage(fft, &fft->rows, plan_rows);
    plan_stage(fft, &fft->columns, plan_columns);
    init_transpose_args(fft);
    return fft;
}

void slab_fft_free(struct slab_fft *fft)
{
    fftw_plan plans[] = {fft->rows.full_plan, fft->rows.remainder_plan, fft->columns.full_plan,
                         fft->columns.remainder_plan};
    for (size_t i = 0; i < ARRAY_SIZE(plans); i++)
        if (plans[i])
            fftw_destroy_plan(plans[i]);
    packed_call_free(&fft->transpose);
    job_free_buffers(fft->job, fft->input);
    free(fft);
}

struct slab slab_fft_get_input(const struct slab_fft *fft)
{
    return (struct slab){.axis = 0,
                         .first = fft->rows.planes.first,
                         .count = fft->rows.planes.count,
                         .values = fft->input};
}

struct slab slab_fft_get_output(const struct slab_fft *fft)
{
    int axis = fft->problem.is_natural_order ? 0 : 1;
    struct stripe planes = axis == 0 ? fft->rows.planes : fft->columns.planes;
    return (struct slab){
        .axis = axis, .first = planes.first, .count = planes.count, .values = fft->output};
}

void slab_fft_poison_buffers(struct slab_fft *fft)
{
    size_t input_bytes = (size_t)(fft->tile - fft->input) * sizeof(fftw_complex);
    memset(fft->tile, 0xFF, slab_fft_compute_bytes(&fft->problem, fft->job) - input_bytes);
}

static void pack_or_unpack(fftw_complex *unpacked, fftw_complex *packed, size_t count,
                           bool is_packing)
{
    copy_bytes((char *)(is_packing ? packed : unpacked), (char *)(is_packing ? unpacked : packed),
               count * sizeof(fftw_complex));
}

/* Copies `count` of this rank's rows, from row `first`, between `planes` and the blocks to send. */
static void copy_rows(const struct slab_fft *fft, int first, int count, fftw_complex *planes,
                      bool is_packing)
{
    const struct job *job = fft->job;
    size_t band = (size_t)fft->columns.planes_per_tile * fft->depth;
    for (int rank = 0; rank < job->rank_count; rank++) {
        struct stripe columns = get_stripe(fft->problem.grid.extents[1], job->rank_count, rank);
        size_t width = (size_t)columns.count * fft->depth;
        fftw_complex *block = rank == job->rank
                                  ? fft->local_block
                                  : fft->send_blocks + fft->transpose.send_displacements[rank];
        for (size_t offset = 0; offset < width; offset += band) {
            size_t length = MIN(band, width - offset);
            fftw_complex *packed =
                block + offset * (size_t)fft->rows.planes.count + (size_t)first * length;
            fftw_complex *unpacked = planes + (size_t)columns.first * fft->depth + offset;
            for (size_t row = 0; row < (size_t)count; row++)
                pack_or_unpack(unpacked + row * fft->rows.plane_size, packed + row * length, length,
                               is_packing);
        }
    }
}

/* Copies the band of `count` columns from `first` between a tile and the blocks received. */
static void copy_band(const struct slab_fft *fft, int first, int count, fftw_complex *tile,
                      bool is_packing)
{
    const struct job *job = fft->job;
    for (int rank = 0; rank < job->rank_count; rank++) {
        struct stripe rows = get_stripe(fft->problem.grid.extents[0], job->rank_count, rank);
        size_t column_size = (size_t)rows.count * fft->depth;
        fftw_complex *block = rank == job->rank
                                  ? fft->local_block
                                  : fft->recv_blocks + fft->transpose.recv_displacements[rank];
        pack_or_unpack(tile + (size_t)rows.first * (size_t)count * fft->depth,
                       block + (size_t)first * column_size, (size_t)count * column_size,
                       is_packing);
    }
}

static void transform_rows(const struct slab_fft *fft)
{
    const struct stage *stage = &fft->rows;
    for (int first = 0; first < stage->planes.count; first += stage->planes_per_tile) {
        int count = MIN(stage->planes_per_tile, stage->planes.count - first);
        fftw_execute_dft(count == stage->planes_per_tile ? stage->full_plan : stage->remainder_plan,
                         fft->input + (size_t)first * stage->plane_size, fft->tile);
        copy_rows(fft, first, count, fft->tile, true);
    }
}

static void transform_columns(const struct slab_fft *fft)
{
    const struct stage *stage = &fft->columns;
    bool is_natural = fft->problem.is_natural_order;
    for (int first = 0; first < stage->planes.count; first += stage->planes_per_tile) {
        int count = MIN(stage->planes_per_tile, stage->planes.count - first);
        copy_band(fft, first, count, fft->tile, false);
        fftw_execute_dft(
            count == stage->planes_per_tile ? stage->full_plan : stage->remainder_plan, fft->tile,
            is_natural ? fft->second_tile : fft->output + (size_t)first * stage->plane_size);
        if (is_natural)
            copy_band(fft, first, count, fft->second_tile, true);
    }
}

static void unpack_rows(const struct slab_fft *fft)
{
    const struct stage *stage = &fft->rows;
    for (int first = 0; first < stage->planes.count; first += stage->planes_per_tile)
        copy_rows(fft, first, MIN(stage->planes_per_tile, stage->planes.count - first),
                  fft->output + (size_t)first * stage->plane_size, false);
}

double slab_fft_run(struct slab_fft *fft, struct task *task)
{
    const struct collective_args *forward = &fft->transpose.call;
    transform_rows(fft);
    double seconds = run_timed_collective(task, forward);
    transform_columns(fft);
    if (fft->problem.is_natural_order) {
        seconds += run_timed_collective(
            task, &(struct collective_args){.send = forward->recv, .recv = forward->send});
        unpack_rows(fft);
    }
    return seconds;
}
