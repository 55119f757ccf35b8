/* The Levenberg-Marquardt method, on the logarithms of the constants and of the times. */
#include "tools/model/fit.h"

#include "common/base/statistics.h"

#include <math.h>

constexpr int MAX_ITERATIONS = 40;
constexpr int MAX_DAMPING_INCREASES = 6;
constexpr double DAMPING_FACTOR = 8;
constexpr double MAX_LOG_STEP = 1.5;
constexpr double MIN_RELATIVE_IMPROVEMENT = 0.005;

/* Wide enough to smooth a replay's discontinuities. Negative, so that both rates of a tied
 * min(rank rate, node rate) get a non-zero derivative. */
constexpr double FINITE_DIFFERENCE_STEP = -0.05;

/* Weight of the penalty on the distance from the initial values, which makes the minimum unique. */
constexpr double REGULARIZATION = 1e-5;

struct estimate {
    struct machine machine;
    double *residuals; /* by observation */
    double loss;
};

struct solver {
    const struct observation_list *observations;
    struct machine initial_machine;
    struct constant_set free_constants;
    struct estimate current, trial;
    double damping;
    double *influence;
};

/* An augmented matrix: the last column is the right-hand side. */
struct normal_equations {
    double rows[CONSTANT_COUNT][CONSTANT_COUNT + 1];
};

static double get_log_deviation(const struct solver *solver, const struct machine *machine,
                                enum constant constant)
{
    double initial = solver->initial_machine.constants[constant];
    return machine->constants[constant] == initial ? 0
                                                   : log(machine->constants[constant] / initial);
}

static double compute_mean_product(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum / (double)count;
}

static void evaluate_estimate(const struct solver *solver, struct estimate *estimate)
{
    size_t count = solver->observations->count;
    for (size_t i = 0; i < count; i++) {
        const struct observation *observation = &solver->observations->items[i];
        double us =
            observation->cost
                ? cost_predict_us(observation->cost, &estimate->machine, observation->block_bytes)
                : max_rate_model_predict_us(&observation->max_rate_model, FORM_CORRECTED,
                                            &estimate->machine, observation->block_bytes);
        estimate->residuals[i] = log(fmax(us, 1e-9) / observation->us);
    }
    estimate->loss = compute_mean_product(estimate->residuals, estimate->residuals, count);
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        estimate->loss +=
            REGULARIZATION * pow(get_log_deviation(solver, &estimate->machine, constant), 2);
}

/* Writes one column of the Jacobian, and updates the constant's influence. */
static void differentiate_residuals(struct solver *solver, enum constant constant, double *column)
{
    struct estimate perturbed = {.machine = solver->current.machine, .residuals = column};
    perturbed.machine.constants[constant] *= exp(FINITE_DIFFERENCE_STEP);
    evaluate_estimate(solver, &perturbed);
    solver->influence[constant] = 0;
    for (size_t i = 0; i < solver->observations->count; i++) {
        column[i] = (column[i] - solver->current.residuals[i]) / FINITE_DIFFERENCE_STEP;
        solver->influence[constant] = fmax(solver->influence[constant], fabs(column[i]));
    }
}

static struct normal_equations build_normal_equations(struct solver *solver)
{
    size_t count = solver->observations->count;
    double *jacobian = allocate_array(CONSTANT_COUNT * count, sizeof *jacobian);
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        if (solver->free_constants.contains[constant])
            differentiate_residuals(solver, constant, jacobian + constant * count);
    struct normal_equations equations;
    for (enum constant row = 0; row < CONSTANT_COUNT; row++) {
        const double *derivatives = jacobian + row * count;
        for (enum constant column = 0; column < CONSTANT_COUNT; column++)
            equations.rows[row][column] =
                compute_mean_product(derivatives, jacobian + column * count, count);
        equations.rows[row][row] += REGULARIZATION;
        equations.rows[row][CONSTANT_COUNT] =
            -compute_mean_product(derivatives, solver->current.residuals, count) -
            REGULARIZATION * get_log_deviation(solver, &solver->current.machine, row);
    }
    free(jacobian);
    return equations;
}

/* Gauss-Jordan elimination; the matrix is positive definite, so it needs no pivoting. */
static void apply_damped_step(struct machine *machine, struct normal_equations equations,
                              double damping)
{
    for (int i = 0; i < CONSTANT_COUNT; i++)
        equations.rows[i][i] += damping;
    for (int pivot = 0; pivot < CONSTANT_COUNT; pivot++) {
        for (int row = 0; row < CONSTANT_COUNT; row++) {
            double factor =
                row == pivot ? 0 : equations.rows[row][pivot] / equations.rows[pivot][pivot];
            for (int column = 0; column <= CONSTANT_COUNT; column++)
                equations.rows[row][column] -= factor * equations.rows[pivot][column];
        }
    }
    for (int i = 0; i < CONSTANT_COUNT; i++) {
        double step = equations.rows[i][CONSTANT_COUNT] / equations.rows[i][i];
        machine->constants[i] *= exp(fmax(fmin(step, MAX_LOG_STEP), -MAX_LOG_STEP));
    }
}

/* Returns whether the loss fell by at least MIN_RELATIVE_IMPROVEMENT. */
static bool run_iteration(struct solver *solver)
{
    struct normal_equations equations = build_normal_equations(solver);
    for (int i = 0; i < MAX_DAMPING_INCREASES; i++, solver->damping *= DAMPING_FACTOR) {
        solver->trial.machine = solver->current.machine;
        apply_damped_step(&solver->trial.machine, equations, solver->damping);
        evaluate_estimate(solver, &solver->trial);
        if (solver->trial.loss < solver->current.loss) {
            struct estimate previous = solver->current;
            solver->current = solver->trial;
            solver->trial = previous;
            solver->damping /= DAMPING_FACTOR;
            return solver->current.loss < previous.loss * (1 - MIN_RELATIVE_IMPROVEMENT);
        }
    }
    return false;
}

static void minimize_loss(struct solver *solver, struct constant_set free_constants)
{
    solver->free_constants = free_constants;
    solver->damping = 0.01;
    for (int i = 0; i < MAX_ITERATIONS; i++)
        if (!run_iteration(solver))
            break;
}

struct fit_result fit_constants(struct machine *machine, struct constant_set free_constants,
                                const struct observation_list *observations)
{
    size_t count = observations->count;
    struct fit_result result = {.observation_count = count};
    struct solver solver = {
        .observations = observations,
        .initial_machine = *machine,
        .current = {.machine = *machine, .residuals = allocate_array(count, sizeof(double))},
        .trial = {.residuals = allocate_array(count, sizeof(double))},
        .influence = result.influence};
    evaluate_estimate(&solver, &solver.current);

    /* A low copy bandwidth can mimic a slow network, and networks vary far more than memories do.
     * So the other constants are fitted first. */
    if (free_constants.contains[COPY_BANDWIDTH]) {
        struct constant_set other_constants = free_constants;
        other_constants.contains[COPY_BANDWIDTH] = false;
        minimize_loss(&solver, other_constants);
    }
    minimize_loss(&solver, free_constants);

    *machine = solver.current.machine;
    double *errors = solver.current.residuals;
    for (size_t i = 0; i < count; i++)
        errors[i] = fabs(expm1(errors[i]));
    sort_doubles(errors, count);
    result.loss = solver.current.loss;
    result.median_error = compute_median(errors, count);
    result.max_error = errors[count - 1];
    free(solver.current.residuals);
    free(solver.trial.residuals);
    return result;
}
