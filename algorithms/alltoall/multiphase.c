/* Bokhari's multiphase exchange: for P = f1 * ... * fk, phase i is a direct exchange among the fi
 * ranks that differ only in digit i. sum(fi - 1) rounds, of P / fi blocks in phase i. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"
#include "common/topology/factorization.h"

/* Appends `factors` extended by each factorization of `product` into ascending factors that are at
 * least `min_factor`. */
static void append_factorizations(struct shape factors, int product, int min_factor,
                                  struct string_list *values)
{
    int index = factors.count++;
    for (int factor = min_factor; factor <= product / factor; factor++) {
        factors.extents[index] = factor;
        if (product % factor == 0)
            append_factorizations(factors, product / factor, factor, values);
    }
    factors.extents[index] = product;
    string_list_add(values, "%s", format_shape(&factors).text);
}

static void sweep_phases(const struct problem *problem, struct string_list *values)
{
    append_factorizations((struct shape){}, problem->rank_count, 2, values);
}

static void get_default_phases(const struct problem *problem, struct string_list *values)
{
    struct shape shape = find_balanced_shape(problem->rank_count, 2);
    if (shape.extents[1] > 1)
        string_list_add(values, "%dx%d", shape.extents[1], shape.extents[0]);
    else
        string_list_add(values, "%d", problem->rank_count);
}

static bool check_supported(const struct problem *problem, struct error *error)
{
    struct shape phases = get_shape_parameter(problem, "phases");
    return get_shape_volume(&phases) == (size_t)problem->rank_count ||
           FAIL(error, "the phases %s do not multiply to the rank count, %d",
                get_text_parameter(problem, "phases"), problem->rank_count);
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    struct shape phases = get_shape_parameter(problem, "phases");
    build_multiphase_exchange(schedule, &group, &phases);
}

const struct algorithm alltoall_multiphase = {
    .name = "multiphase",
    .summary = "direct exchanges in subgroups, a phase for each factor of the rank count",
    .limits = "phases that multiply to the rank count",
    .parameters = {{.name = "phases",
                    .help = "ranks in each phase's subgroup (default two near-equal factors)",
                    .kind = PARAMETER_SHAPE,
                    .get_default = get_default_phases,
                    .get_sweep_values = sweep_phases}},
    .check_supported = check_supported,
    .build_schedule = build_schedule,
};
