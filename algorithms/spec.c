#include "algorithms/spec.h"

#include "algorithms/registry.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* The values requested for each parameter of one algorithm. */
struct request {
    const struct algorithm *algorithm;
    struct string_list values[MAX_PARAMETERS];
    bool is_sweep; /* the text contains `all`, so unsupported combinations are skipped */
};

static bool parse_choice(const struct parameter *parameter, struct parameter_value *value,
                         struct error *error)
{
    struct string_list choices = string_split(parameter->choices, "|");
    value->number = -1;
    for (size_t i = 0; i < choices.count; i++)
        if (strcmp(value->text, choices.items[i]) == 0)
            value->number = (int)i;
    string_list_free(&choices);
    return value->number >= 0 || FAIL(error, "'%s' is not %s", value->text, parameter->choices);
}

/* Normalizes the text, so that equal specs have equal names. */
static bool parse_value(const struct parameter *parameter, const char *text,
                        struct parameter_value *value, struct error *error)
{
    *value = (struct parameter_value){.name = parameter->name};
    if (!*text && parameter->default_value && !*parameter->default_value)
        return true;
    if (strlen(text) >= sizeof value->text)
        return FAIL(error, "a value has at most %zu characters", sizeof value->text - 1);
    if (parameter->kind == PARAMETER_NUMBER) {
        bool ok = parse_int(text, parameter->min, INT_MAX, &value->number, error);
        string_append(value->text, sizeof value->text, "%d", value->number);
        return ok;
    }
    if (parameter->kind == PARAMETER_SHAPE) {
        struct shape shape;
        bool ok = parse_shape(text, &shape, error);
        string_append(value->text, sizeof value->text, "%s", format_shape(&shape).text);
        return ok;
    }
    for (size_t i = 0; text[i]; i++)
        value->text[i] = (char)tolower((unsigned char)text[i]);
    return parameter->kind == PARAMETER_STRING || parse_choice(parameter, value, error);
}

static int find_parameter_index(const struct algorithm *algorithm, const char *key,
                                struct error *error)
{
    int count = count_parameters(algorithm);
    error_set(error, "unknown parameter '%s'; it takes%s", key, count ? "" : " none");
    for (int p = 0; p < count; p++) {
        const char *name = algorithm->parameters[p].name;
        if (strcasecmp(key, name) == 0)
            return p;
        string_append(error->text, sizeof error->text, "%s %s", p ? "," : "", name);
    }
    return -1;
}

static bool parse_setting(struct request *request, char *setting, const struct problem *problem,
                          struct error *error)
{
    const char *key = string_trim(strsep(&setting, "="));
    int p = find_parameter_index(request->algorithm, key, error);
    if (p < 0)
        return false;
    if (!setting || !*(setting = string_trim(setting)))
        return FAIL(error, "%s needs a value, as in %s=VALUE", key, key);
    if (request->values[p].count > 0)
        return FAIL(error, "%s is given twice", key);

    const struct parameter *parameter = &request->algorithm->parameters[p];
    if (strcasecmp(setting, "all") != 0) {
        request->values[p] = string_split(setting, ",");
        return true;
    }
    request->is_sweep = true;
    if (parameter->kind == PARAMETER_CHOICE)
        request->values[p] = string_split(parameter->choices, "|");
    else if (parameter->get_sweep_values)
        parameter->get_sweep_values(problem, &request->values[p]);
    return true;
}

static bool set_value(struct spec *spec, int index, const char *text, struct error *error)
{
    const struct parameter *parameter = &spec->algorithm->parameters[index];
    return parse_value(parameter, text, &spec->values[index], error) ||
           FAIL_IN(error, "%s", parameter->name);
}

/* Computes the defaults that depend on the problem or on the other parameters. */
static bool set_computed_defaults(const struct request *request, struct problem problem,
                                  struct spec *spec, struct error *error)
{
    bool ok = true;
    problem.values = spec->values;
    for (int p = 0; ok && p < count_parameters(spec->algorithm); p++) {
        const struct parameter *parameter = &spec->algorithm->parameters[p];
        if (request->values[p].count > 0 || !parameter->get_default)
            continue;
        struct string_list values = {};
        parameter->get_default(&problem, &values);
        ok = set_value(spec, p, values.items[0], error);
        string_list_free(&values);
    }
    return ok;
}

/* Builds combination `index` of the request's values; the last parameter changes fastest. */
static bool make_spec(const struct request *request, const struct problem *problem, size_t index,
                      struct spec *spec, struct error *error)
{
    const struct algorithm *algorithm = request->algorithm;
    *spec = (struct spec){.algorithm = algorithm};
    for (int p = count_parameters(algorithm) - 1; p >= 0; p--) {
        const struct string_list *values = &request->values[p];
        const char *text = values->count > 0 ? values->items[index % values->count]
                                             : algorithm->parameters[p].default_value;
        spec->values[p].name = algorithm->parameters[p].name;
        if (text && !set_value(spec, p, text, error))
            return false;
        index /= MAX(values->count, 1);
    }
    if (!set_computed_defaults(request, *problem, spec, error))
        return false;
    string_append(spec->name, sizeof spec->name, "%s", algorithm->name);
    for (int p = 0; p < count_parameters(algorithm); p++)
        if (*spec->values[p].text)
            string_append(spec->name, sizeof spec->name, ":%s=%s", algorithm->parameters[p].name,
                          spec->values[p].text);
    return true;
}

static bool add_spec(struct spec_list *specs, const struct spec *spec, bool may_skip,
                     const struct problem *problem, struct error *error)
{
    struct problem resolved_problem = *problem;
    resolved_problem.values = spec->values;
    if (spec->algorithm->check_supported &&
        !spec->algorithm->check_supported(&resolved_problem, error)) {
        if (may_skip)
            string_list_add(&specs->skipped, "%s: %s", spec->name, error->text);
        return may_skip || FAIL_IN(error, "cannot run here");
    }
    for (size_t i = 0; i < specs->count; i++)
        if (strcmp(specs->items[i].name, spec->name) == 0)
            return true;
    APPEND(*specs, *spec);
    return true;
}

static bool add_combinations(struct spec_list *specs, const struct request *request,
                             const struct problem *problem, struct error *error)
{
    size_t combination_count = 1;
    for (int p = 0; p < count_parameters(request->algorithm); p++)
        combination_count =
            multiply_saturating(combination_count, MAX(request->values[p].count, 1));
    if (add_saturating(combination_count, specs->count) > MAX_SPECS)
        return FAIL(error, "more than the limit of %d algorithms in one run", MAX_SPECS);
    for (size_t i = 0; i < combination_count; i++) {
        struct spec spec;
        if (!make_spec(request, problem, i, &spec, error) ||
            !add_spec(specs, &spec, request->is_sweep || specs->skips_unsupported, problem, error))
            return false;
    }
    return true;
}

/* `fields` holds the name, then the settings. */
static bool add_algorithm(struct spec_list *specs, struct request request,
                          const struct string_list *fields, const struct problem *problem,
                          struct error *error)
{
    bool ok = true;
    for (size_t i = 1; ok && i < fields->count; i++)
        ok = parse_setting(&request, fields->items[i], problem, error);
    ok = ok && add_combinations(specs, &request, problem, error);
    for (int p = 0; p < MAX_PARAMETERS; p++)
        string_list_free(&request.values[p]);
    return ok || FAIL_IN(error, "%s", request.algorithm->name);
}

bool specs_add(struct spec_list *specs, const char *text, const struct problem *problem,
               struct error *error)
{
    struct string_list fields = string_split(text, ":");
    struct request request = {.is_sweep = strcasecmp(fields.items[0], "all") == 0};
    bool ok = true;
    if (request.is_sweep) {
        ok = fields.count == 1 || FAIL(error, "'all' takes no parameters");
        for (size_t i = 0; ok && (request.algorithm = get_algorithm(problem->collective, i)); i++)
            ok = add_algorithm(specs, request, &fields, problem, error);
    } else {
        request.algorithm = find_algorithm(problem->collective, fields.items[0], error);
        ok = request.algorithm && add_algorithm(specs, request, &fields, problem, error);
    }
    string_list_free(&fields);
    return ok;
}

void specs_free(struct spec_list *specs)
{
    free(specs->items);
    string_list_free(&specs->skipped);
    *specs = (struct spec_list){};
}

bool spec_parse(struct spec *spec, const char *text, const struct problem *problem,
                struct error *error)
{
    struct spec_list specs = {};
    bool ok = specs_add(&specs, text, problem, error) &&
              (specs.count == 1 || FAIL(error, "'%s' is not exactly one algorithm", text));
    if (ok)
        *spec = specs.items[0];
    specs_free(&specs);
    return ok;
}
