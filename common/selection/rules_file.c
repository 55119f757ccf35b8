/* Parser and printer of the rules file. docs/tuning.md describes the format. */
#include "algorithms/registry.h"
#include "common/base/text_file.h"
#include "common/selection/rules.h"
#include "common/selection/spec_pattern.h"

#include <ctype.h>
#include <fenv.h>
#include <string.h>
#include <strings.h>

static void print_section(const struct rule_section *section, FILE *stream)
{
    const struct job_features *features = &section->features;
    fprintf(stream, "\n%s ranks=%d nodes=%d", get_collective_name(features->collective),
            features->rank_count, features->node_count);
    if (features->density < 1)
        fprintf(stream, " density=%.2g", features->density);
    fprintf(stream, "%s%s\n", features->clock == SIMULATED_CLOCK ? " simulated" : "",
            section->is_estimated ? " estimated" : "");
    for (size_t r = 0; r < section->rules.count; r++) {
        const struct rule *rule = &section->rules.items[r];
        fprintf(stream, "%10zu ", rule->min_bytes);
        for (size_t i = 0; i < rule->patterns.count; i++)
            fprintf(stream, "%s %s", i ? " >" : "", rule->patterns.items[i]);
        fputc('\n', stream);
    }
}

void rules_print(const struct rules *rules, FILE *stream)
{
    fprintf(stream,
            "xchg-rules %d\n"
            "# The section nearest to a job applies. Each rule gives a minimum block size in\n"
            "# bytes and a list of algorithms, of which the first supported one is used.\n"
            "# A parameter value of * is the algorithm's default for the job.\n",
            RULES_VERSION);
    for (size_t i = 0; i < rules->power_of_two_patterns.count; i++)
        fprintf(stream, "power-of-two %s\n", rules->power_of_two_patterns.items[i]);
    for (size_t s = 0; s < rules->sections.count; s++)
        print_section(&rules->sections.items[s], stream);
    fputs("\nend\n", stream);
}

/* Runs inside users' programs, which may trap the overflow of "1e999". */
bool parse_density(const char *text, double *density, struct error *error)
{
    fenv_t environment;
    feholdexcept(&environment);
    bool is_number = parse_double(text, density, error);
    fesetenv(&environment);
    return is_number &&
           ((*density >= 0 && *density <= 1) || FAIL(error, "%s is not from 0 to 1", text));
}

static bool parse_attribute(const char *attribute, struct rule_section *section,
                            struct error *error)
{
    struct job_features *features = &section->features;
    const char *value = nullptr;
    if ((value = skip_prefix(attribute, "ranks=")))
        return parse_int(value, 1, MAX_RULE_RANKS, &features->rank_count, error);
    if ((value = skip_prefix(attribute, "nodes=")))
        return parse_int(value, 1, MAX_RULE_RANKS, &features->node_count, error);
    if ((value = skip_prefix(attribute, "density=")))
        return parse_density(value, &features->density, error);
    if (strcasecmp(attribute, "simulated") == 0)
        features->clock = SIMULATED_CLOCK;
    else if (strcasecmp(attribute, "estimated") == 0)
        section->is_estimated = true;
    else
        return FAIL(error, "'%s' is not ranks=N, nodes=N, density=D, simulated or estimated",
                    attribute);
    return true;
}

static struct rule_section *get_last_section(const struct rules *rules)
{
    return rules->sections.count ? &rules->sections.items[rules->sections.count - 1] : nullptr;
}

static bool check_last_section(const struct rules *rules, struct error *error)
{
    const struct rule_section *last = get_last_section(rules);
    return !last || last->rules.count > 0 || FAIL(error, "the previous section has no rules");
}

static bool parse_section_header(struct rules *rules, const char *collective, char *attributes,
                                 struct error *error)
{
    struct rule_section section = {.features = {.node_count = 1, .density = 1}};
    bool ok = check_last_section(rules, error) &&
              parse_collective(collective, &section.features.collective, error);
    for (const char *attribute = nullptr; ok && (attribute = read_next_field(&attributes));)
        ok = parse_attribute(attribute, &section, error);
    if (ok && section.features.rank_count < section.features.node_count)
        return FAIL(error, "a section needs ranks=N, with at least as many ranks as nodes");
    if (ok)
        APPEND(rules->sections, section);
    return ok;
}

static bool parse_rule(struct rules *rules, const char *size, const char *patterns,
                       long line_number, struct error *error)
{
    struct rule_section *section = get_last_section(rules);
    struct rule rule = {.line_number = line_number};
    if (!section)
        return FAIL(error, "a rule before the first section, such as 'alltoall ranks=64 nodes=2'");
    if (!parse_size(size, &rule.min_bytes, error))
        return false;
    size_t rule_count = section->rules.count;
    if (rule_count == 0 ? rule.min_bytes != 0
                        : rule.min_bytes <= section->rules.items[rule_count - 1].min_bytes)
        return FAIL(error, "a section's sizes must start at 0 and increase");
    rule.patterns = string_split(patterns, ">");
    APPEND(section->rules, rule);
    for (size_t i = 0; i < rule.patterns.count; i++) {
        char *pattern = rule.patterns.items[i];
        if (!*pattern || strlen(pattern) > MAX_PATTERN_LENGTH)
            return FAIL(error, "an algorithm's name must have 1 to %d characters",
                        MAX_PATTERN_LENGTH);
        rule.patterns.items[i] = migrate_pattern(pattern);
        free(pattern);
    }
    return true;
}

static bool parse_version(char *entry, struct error *error)
{
    const char *keyword = entry ? read_next_field(&entry) : nullptr;
    const char *version_text = keyword ? read_next_field(&entry) : nullptr;
    int version = 0;
    if (!version_text || strcasecmp(keyword, "xchg-rules") != 0)
        return FAIL(error, "not a rules file, which starts with 'xchg-rules %d'", RULES_VERSION);
    return parse_int(version_text, 0, INT32_MAX, &version, error) &&
           (version == RULES_VERSION ||
            FAIL(error, "rules of version %d; this program reads version %d", version,
                 RULES_VERSION));
}

static bool parse_entries(struct rules *rules, struct text_file *file, struct error *error)
{
    bool ok = parse_version(text_file_read_entry(file), error);
    for (char *entry = nullptr; ok && (entry = text_file_read_entry(file));) {
        const char *keyword = read_next_field(&entry);
        char *arguments = entry ? string_trim(entry) : (char[]){""};
        if (strcasecmp(keyword, "end") == 0)
            return check_last_section(rules, error) &&
                   (!text_file_read_entry(file) || FAIL(error, "text after 'end'"));
        if (strcasecmp(keyword, "power-of-two") == 0)
            string_list_add(&rules->power_of_two_patterns, "%s", arguments);
        else if (isdigit((unsigned char)*keyword))
            ok = parse_rule(rules, keyword, arguments, file->line_number, error);
        else
            ok = parse_section_header(rules, keyword, arguments, error);
    }
    return ok && FAIL(error, "the file is truncated: the last line is not 'end'");
}

bool rules_parse(struct rules *rules, const char *name, const char *text, struct error *error)
{
    const char *after_byte_order_mark = skip_prefix(text, "\xEF\xBB\xBF");
    struct text_file file = {.path = name, .data = string_format("%s", text)};
    file.cursor = file.data + (after_byte_order_mark ? after_byte_order_mark - text : 0);
    *rules = (struct rules){.name = string_format("%s", name)};
    bool ok = parse_entries(rules, &file, error) || FAIL_AT(error, &file);
    text_file_close(&file);
    return ok;
}

bool rules_read(struct rules *rules, const char *path, struct error *error)
{
    struct text_file file;
    *rules = (struct rules){};
    bool ok = text_file_open(&file, path, MAX_RULES_BYTES, error) &&
              rules_parse(rules, path, file.cursor, error);
    text_file_close(&file);
    return ok;
}
