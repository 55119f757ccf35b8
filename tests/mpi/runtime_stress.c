/* Usage: runtime_stress SEED TRIALS REPETITIONS RANKS_PER_NODE MAX_BLOCK_BYTES [ALGORITHM]
 *
 * Each trial draws a graph and several operations: a collective, an algorithm with random
 * parameters, and a mode. It runs them concurrently, starting the persistent ones and completing
 * all in a different order on each rank, and checks every receive buffer. With
 * XCHG_TEST_DEVICE=1, most buffers are on the GPU. */
#include "algorithms/registry.h"
#include "common/base/environment.h"
#include "common/base/random.h"
#include "common/memory/device.h"
#include "common/runtime/task.h"
#include "common/vendor/algorithm_override.h"
#include "common/vendor/vendor_call.h"
#include "tests/mpi/random_call.h"

#include <string.h>
#include <unistd.h>

constexpr int MAX_OPERATIONS = 4;

struct settings {
    int seed, trial_count, repetition_count, ranks_per_node, max_block_bytes;
    const char *algorithm;
};

struct operation {
    struct task *task;
    struct random_call call;
};

struct trial {
    const struct settings *settings;
    struct team *team;
    uint64_t state, local_state; /* the first draws alike on all ranks */
    struct neighborhood neighborhood;
    int operation_count;
    struct operation operations[MAX_OPERATIONS];
};

[[noreturn]] static void abort_test(const char *cause)
{
    log_message("%s", cause);
    MPI_Abort(MPI_COMM_WORLD, STATUS_FAILURE);
    exit(STATUS_FAILURE);
}

static int draw_below(uint64_t *state, size_t limit)
{
    return (int)(random_next(state) % limit);
}

/* With repeated edges, self edges, isolated ranks and, if asked, MPI_PROC_NULL. */
static struct neighborhood draw_neighborhood(struct trial *trial, bool has_null_neighbors)
{
    size_t rank_count = (size_t)trial->team->rank_count;
    int edge_count = draw_below(&trial->state, 1 + rank_count * rank_count * 3 / 2);
    ARRAY(int) lists[2] = {};
    for (int edge = 0; edge < edge_count; edge++) {
        int ends[] = {draw_below(&trial->state, rank_count), draw_below(&trial->state, rank_count)};
        for (int side = 0; side < 2; side++) {
            if (ends[!side] != trial->team->rank)
                continue;
            if (has_null_neighbors && draw_below(&trial->local_state, 8) == 0)
                APPEND(lists[side], MPI_PROC_NULL);
            APPEND(lists[side], ends[side]);
        }
    }
    return (struct neighborhood){
        .sources = {.count = (int)lists[0].count, .ranks = lists[0].items},
        .destinations = {.count = (int)lists[1].count, .ranks = lists[1].items}};
}

/* False if the drawn algorithm does not support the problem. */
static bool draw_spec(struct trial *trial, const struct problem *problem, struct spec *spec)
{
    struct error error;
    size_t count = 0;
    while (get_algorithm(problem->collective, count))
        count++;
    const struct algorithm *algorithm =
        trial->settings->algorithm
            ? find_algorithm(problem->collective, trial->settings->algorithm, &error)
            : get_algorithm(problem->collective, (size_t)draw_below(&trial->state, count));
    char text[256] = "";
    /* MPICH 4.0 fails several of these cases; `auto` must avoid them. */
    if (!algorithm || (algorithm->engine == ENGINE_VENDOR && !IS_OPEN_MPI))
        return false;
    string_append(text, sizeof text, "%s", algorithm->name);
    for (int i = 0; algorithm->build_schedule && i < count_parameters(algorithm); i++)
        if (draw_below(&trial->state, 2))
            string_append(text, sizeof text, ":%s=all", algorithm->parameters[i].name);
    struct spec_list specs = {.skips_unsupported = true};
    bool is_supported = specs_add(&specs, text, problem, &error) && specs.count > 0;
    if (is_supported)
        *spec = specs.items[draw_below(&trial->state, specs.count)];
    specs_free(&specs);
    return is_supported;
}

static struct random_call draw_call(struct trial *trial, const struct problem *problem)
{
    return random_call_create(problem, (size_t)trial->settings->max_block_bytes,
                              random_next(&trial->state));
}

static struct operation create_operation(struct trial *trial, bool has_null_neighbors)
{
    struct problem problem;
    struct spec spec;
    struct error error;
    do {
        enum collective collective = (enum collective)draw_below(&trial->state, COLLECTIVE_COUNT);
        problem = team_make_problem(trial->team, collective,
                                    is_neighborhood(collective) ? &trial->neighborhood : nullptr);
    } while (!draw_spec(trial, &problem, &spec) ||
             (has_null_neighbors && !spec.algorithm->build_schedule));
    enum call_mode mode = (enum call_mode)draw_below(&trial->state, 3);
    /* See the limits in task.h. */
    if (!spec.algorithm->build_schedule && trial->operation_count > 1 &&
        (mode == MODE_NONBLOCKING || spec.algorithm->engine == ENGINE_VENDOR))
        mode = MODE_PERSISTENT;
    struct operation operation = {.call = draw_call(trial, &problem)};
    if (spec.algorithm->engine == ENGINE_VENDOR &&
        !is_vendor_reliable(mode, operation.call.args.in_place))
        operation.call.args.in_place = false;
    struct plan *plan = plan_create(trial->team, &spec, &problem, &error);
    operation.task = plan ? task_create(plan, mode, &operation.call.args, &error) : nullptr;
    if (!operation.task)
        abort_test(error.text);
    return operation;
}

static void shuffle_operations(struct trial *trial, struct operation **order)
{
    for (int i = 0; i < trial->operation_count; i++) {
        int other = draw_below(&trial->local_state, (size_t)i + 1);
        order[i] = &trial->operations[i];
        order[i] = order[other];
        order[other] = &trial->operations[i];
    }
}

static void check_operation(const struct operation *operation, int status)
{
    if (!status && random_call_is_correct(&operation->call))
        return;
    const struct plan *plan = operation->task->plan;
    abort_test(string_format(
        "rank %d: %s, %s, mode %d, in_place %d, %zu bytes: status %d or wrong data",
        plan->team->rank, get_collective_name(plan->problem.collective), plan->spec.name,
        operation->task->mode, operation->call.args.in_place, operation->call.recv.bytes, status));
}

static void run_operations(struct trial *trial)
{
    struct operation *order[MAX_OPERATIONS];
    shuffle_operations(trial, order);
    /* Some persistent tasks start before the other calls, and the rest after them. */
    int early_count = draw_below(&trial->local_state, (size_t)trial->operation_count + 1);
    for (int i = 0; i < trial->operation_count; i++)
        if (i < early_count && order[i]->task->mode == MODE_PERSISTENT)
            task_start(order[i]->task, nullptr);
    for (int i = 0; i < trial->operation_count; i++) {
        struct operation *operation = &trial->operations[i];
        if (operation->task->mode == MODE_BLOCKING)
            check_operation(operation, task_run(operation->task, &operation->call.args));
        else if (operation->task->mode == MODE_NONBLOCKING)
            task_start(operation->task, &operation->call.args);
    }
    for (int i = early_count; i < trial->operation_count; i++)
        if (order[i]->task->mode == MODE_PERSISTENT)
            task_start(order[i]->task, nullptr);
    shuffle_operations(trial, order);
    for (int i = 0; i < trial->operation_count; i++) {
        if (order[i]->task->mode == MODE_BLOCKING)
            continue;
        for (int tests = draw_below(&trial->local_state, 100); tests > 0; tests--)
            task_test(order[i]->task);
        check_operation(order[i], task_wait(order[i]->task));
    }
}

static void run_trial(struct trial *trial)
{
    bool has_null_neighbors = !trial->settings->algorithm && draw_below(&trial->state, 3) == 0;
    trial->neighborhood = draw_neighborhood(trial, has_null_neighbors);
    trial->operation_count = 1 + draw_below(&trial->state, MAX_OPERATIONS);
    for (int i = 0; i < trial->operation_count; i++)
        trial->operations[i] = create_operation(trial, has_null_neighbors);
    for (int repetition = 0; repetition < trial->settings->repetition_count; repetition++) {
        for (int i = 0; i < trial->operation_count; i++) {
            struct operation *operation = &trial->operations[i];
            if (operation->task->mode != MODE_PERSISTENT && draw_below(&trial->state, 4) == 0) {
                random_call_free(&operation->call);
                operation->call = draw_call(trial, &operation->task->plan->problem);
            }
            random_call_fill(&operation->call, random_next(&trial->state));
        }
        run_operations(trial);
    }
    for (int i = 0; i < trial->operation_count; i++) {
        free_task_and_plan(trial->operations[i].task);
        random_call_free(&trial->operations[i].call);
    }
    free((int *)trial->neighborhood.sources.ranks);
    free((int *)trial->neighborhood.destinations.ranks);
}

int main(int argc, char **argv)
{
    struct settings settings = {.algorithm = argc > 6 ? argv[6] : nullptr};
    int *numbers[] = {&settings.seed, &settings.trial_count, &settings.repetition_count,
                      &settings.ranks_per_node, &settings.max_block_bytes};
    struct error error;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < (int)ARRAY_SIZE(numbers); i++)
        if (i + 1 >= argc || !parse_int(argv[i + 1], 0, INT_MAX, numbers[i], &error))
            abort_test("expected at least 5 non-negative integers");
    struct team_options options = {.ranks_per_node = settings.ranks_per_node};
    struct team *team = team_create(MPI_COMM_WORLD, options, &error);
    if (!team || !team_open_shm(team, &error))
        abort_test(error.text);
    if (is_environment_flag_set("XCHG_TEST_DEVICE")) {
        if (!device_open(team->rank, &error))
            abort_test(error.text);
        random_call_enable_device_memory();
    }
    if (team->rank == 0)
        log_message("rank 0 is process %d", getpid());
    for (int index = 0; index < settings.trial_count; index++) {
        uint64_t seed = hash_combine((uint64_t)settings.seed, (uint64_t)index);
        team->options.has_uniform_neighbor_blocks = index % 2;
        run_trial(&(struct trial){.settings = &settings,
                                  .team = team,
                                  .state = seed,
                                  .local_state = hash_combine(seed, (uint64_t)team->rank)});
    }
    team_free(team);
    MPI_Finalize();
    return STATUS_OK;
}
