#include "common/runtime/size_class.h"

#include "algorithms/registry.h"
#include "common/transport/simulation.h"
#include "common/vendor/algorithm_override.h"
#include "common/vendor/vendor_call.h"

#include <string.h>

/* Without rules, densities within a factor of four share a class. */
constexpr int DENSITY_CLASSES_PER_TRIAL = 4;

static int classify_density(double density, bool is_from_rule)
{
    return get_density_class(density) / (is_from_rule ? 1 : DENSITY_CLASSES_PER_TRIAL);
}

struct size_class *find_size_class(const struct class_table *table, struct class_key key)
{
    for (size_t i = 0; i < table->classes.count; i++) {
        struct size_class *class = table->classes.items[i];
        if (key.block_bytes >= class->range.min && key.block_bytes <= class->range.max &&
            key.memory == class->memory && key.in_place == class->in_place &&
            (key.density == 1 ? 0 : classify_density(key.density, class->is_from_rule)) ==
                class->density_class)
            return class;
    }
    return nullptr;
}

static struct task *get_candidate_task(struct class_table *table, const struct task *parent,
                                       const struct spec *spec, struct error *error)
{
    for (size_t i = 0; i < table->tasks.count; i++)
        if (strcmp(table->tasks.items[i]->plan->spec.name, spec->name) == 0)
            return table->tasks.items[i];
    struct plan *plan = plan_create(parent->team, spec, &parent->plan->problem, error);
    struct task *task = plan ? task_create_child(plan, parent, error) : nullptr;
    if (task)
        APPEND(table->tasks, task);
    else if (plan)
        plan_free(plan);
    return task;
}

/* The range (2^(k-1), 2^k] around `bytes`. */
static struct size_range get_power_of_two_range(size_t bytes)
{
    if (bytes <= 1)
        return (struct size_range){.min = 0, .max = 1};
    size_t half = (size_t)1 << (63 - __builtin_clzll(bytes - 1));
    return (struct size_range){.min = half + 1, .max = 2 * half};
}

static struct spec_list list_class_specs(const struct auto_plan *plan, struct class_key key,
                                         struct size_class *class)
{
    const struct problem *problem = &plan->base.problem;
    struct spec_list specs = {};
    struct spec spec;
    if (key.memory == MEMORY_UNKNOWN) {
        class->range = (struct size_range){.max = SIZE_MAX};
        APPEND(specs, get_baseline_spec(problem));
        return specs;
    }
    /* The plan has validated the rules. */
    class->is_from_rule = find_rule(&plan->rules, problem, key.block_bytes, key.density, &spec,
                                    &class->range, &(struct error){}) == RULE_FOUND;
    if (class->is_from_rule) {
        APPEND(specs, spec);
        return specs;
    }
    class->range = get_power_of_two_range(key.block_bytes);
    return list_candidates(problem, class->range.max, key.density);
}

/* MPICH's persistent allgather returns wrong data, and freeing its requests on derived types can
 * abort (seen in 4.0.2), so none of its persistent collectives is trusted. */
static bool is_vendor_allowed(const struct task *parent, bool in_place)
{
    const struct auto_plan *plan = (const struct auto_plan *)parent->plan;
    if (!IS_OPEN_MPI && parent->mode == MODE_PERSISTENT)
        return false;
    return is_vendor_reliable(parent->mode, in_place) && !plan->excludes_vendor;
}

/* The first algorithm after `vendor` needs no shared memory, and runs on any ranks. */
static struct spec get_fallback_spec(const struct problem *problem, bool allows_vendor)
{
    struct spec spec = get_baseline_spec(problem);
    if (!allows_vendor)
        (void)spec_parse(&spec, get_algorithm(problem->collective, 1)->name, problem,
                         &(struct error){});
    return spec;
}

struct size_class *add_size_class(struct class_table *table, const struct task *parent,
                                  struct class_key key, struct error *error)
{
    const struct auto_plan *plan = (const struct auto_plan *)parent->plan;
    struct size_class class = {.memory = key.memory, .in_place = key.in_place};
    struct spec_list specs = list_class_specs(plan, key, &class);
    bool allows_vendor = is_vendor_allowed(parent, key.in_place);
    int count = 0;
    int vendor_index = -1;
    for (size_t i = 0; i < specs.count; i++) {
        bool is_vendor = specs.items[i].algorithm->engine == ENGINE_VENDOR;
        if (is_vendor && !allows_vendor)
            continue;
        /* A candidate may fail to plan, for example if /dev/shm is full. */
        class.candidates[count] = get_candidate_task(table, parent, &specs.items[i], error);
        if (class.candidates[count] && is_vendor)
            vendor_index = count;
        count += class.candidates[count] != nullptr;
    }
    specs_free(&specs);
    if (count == 0) {
        struct spec fallback = get_fallback_spec(&plan->base.problem, allows_vendor);
        class.candidates[count++] = get_candidate_task(table, parent, &fallback, error);
    }
    if (!class.candidates[0])
        return nullptr;
    class.density_class = classify_density(key.density, class.is_from_rule);
    class.trial = trial_create(count, vendor_index, HAS_EXACT_CLOCK);
    struct size_class *added = allocate_array(1, sizeof *added);
    *added = class;
    APPEND(table->classes, added);
    return added;
}

void class_table_free(struct class_table *table)
{
    for (size_t i = 0; i < table->tasks.count; i++)
        free_task_and_plan(table->tasks.items[i]);
    for (size_t i = 0; i < table->classes.count; i++)
        free(table->classes.items[i]);
    free((void *)table->tasks.items);
    free((void *)table->classes.items);
}
