#include "tools/report/tolerance.h"

#include <math.h>
#include <strings.h>

static bool parse_amount(struct tolerance *tolerance, char *text)
{
    char *end = nullptr;
    double amount = strtod(text, &end);
    bool is_number = end != text && amount >= 0 && amount <= 1e9;
    const char *unit = string_trim(end);
    if (is_number && strcasecmp(unit, "%") == 0)
        tolerance->percent = amount;
    else if (is_number && (strcasecmp(unit, "us") == 0 || strcasecmp(unit, "\u00B5s") == 0))
        tolerance->us = amount;
    else
        return false;
    return true;
}

bool set_tolerance(void *field, const char *text, struct error *error)
{
    struct tolerance *tolerance = field;
    struct string_list amounts = string_split(text, ",");
    bool ok = true;
    for (size_t i = 0; ok && i < amounts.count; i++)
        ok = parse_amount(tolerance, amounts.items[i]);
    string_list_free(&amounts);
    tolerance->is_given = true;
    return ok || FAIL(error, "'%s' is not a tolerance such as 10%%, 2.5us or 20%%,10us", text);
}

struct tolerance resolve_default_tolerance(struct tolerance tolerance)
{
    return tolerance.is_given ? tolerance : (struct tolerance){.percent = 10};
}

/* The last factor keeps a time exactly at the limit from failing through rounding error. */
double compute_time_limit_us(const struct tolerance *tolerance, double baseline_us)
{
    return (baseline_us + fmax(baseline_us * tolerance->percent / 100, tolerance->us)) *
           (1 + 1e-12);
}

struct short_string format_tolerance(const struct tolerance *tolerance)
{
    struct short_string label;
    if (tolerance->us == 0)
        snprintf(label.text, sizeof label.text, "%g%%", tolerance->percent);
    else if (tolerance->percent == 0)
        snprintf(label.text, sizeof label.text, "%g us", tolerance->us);
    else
        snprintf(label.text, sizeof label.text, "the larger of %g%% and %g us", tolerance->percent,
                 tolerance->us);
    return label;
}
