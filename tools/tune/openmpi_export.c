#include "tools/tune/openmpi_export.h"

#include "algorithms/registry.h"
#include "tools/tune/name_table.h"
#include "tools/tune/openmpi_algorithms.h"

#include <string.h>

/* Open MPI's k-ary Bruck allgather takes the fan-out as its radix, so 0 is invalid. The other
 * algorithms ignore it. */
constexpr int FAN_OUT = 2;

/* The message size by which Open MPI looks up a rule. */
enum size_metric { SIZE_ALL_BLOCKS, SIZE_MEAN_BLOCK, SIZE_IGNORED };

static const struct tuned_collective {
    enum collective collective;
    int id;
    enum size_metric size_metric;
} tuned_collectives[] = {
    {.collective = ALLGATHER, .id = 0, .size_metric = SIZE_ALL_BLOCKS},
    {.collective = ALLGATHERV, .id = 1, .size_metric = SIZE_MEAN_BLOCK},
    {.collective = ALLTOALL, .id = 3, .size_metric = SIZE_ALL_BLOCKS},
    {.collective = ALLTOALLV, .id = 4, .size_metric = SIZE_IGNORED},
};

struct message_rule {
    size_t min_block_bytes;
    const struct openmpi_algorithm *algorithm;
};

/* Applies from `rank_count` ranks up to the next communicator rule. */
struct communicator_rule {
    int rank_count;
    double density;
    ARRAY(struct message_rule) message_rules;
};

struct collective_rules {
    const struct tuned_collective *tuned;
    int major_version;
    ARRAY(struct communicator_rule) communicator_rules;
};

/* The first algorithm of `rule` that Open MPI has, or else its built-in decision. */
static const struct openmpi_algorithm *convert_rule(const struct rule *rule,
                                                    struct openmpi_query query)
{
    query.is_forced_only = has_forced_algorithm(&rule->patterns);
    for (size_t i = 0; i < rule->patterns.count; i++) {
        const struct openmpi_algorithm *algorithm =
            find_openmpi_algorithm(rule->patterns.items[i], &query);
        if (algorithm)
            return algorithm;
    }
    return find_openmpi_algorithm("vendor", &query);
}

/* The algorithm that is selected at the most power-of-two sizes up to 1 MiB. */
static const struct openmpi_algorithm *find_majority_algorithm(const struct rule_section *section,
                                                               struct openmpi_query query)
{
    constexpr int SIZE_COUNT = 21;
    const struct openmpi_algorithm *choices[SIZE_COUNT];
    const struct openmpi_algorithm *majority = nullptr;
    int max_match_count = 0;
    for (int i = 0; i < SIZE_COUNT; i++) {
        choices[i] = convert_rule(find_size_rule(section, (size_t)1 << i), query);
        int match_count = 0;
        for (int j = 0; j <= i; j++)
            match_count += choices[j] == choices[i];
        if (match_count > max_match_count) {
            max_match_count = match_count;
            majority = choices[i];
        }
    }
    return majority;
}

static void add_communicator_rule(struct collective_rules *exported,
                                  const struct rule_section *section, int rank_count)
{
    struct communicator_rule result = {.rank_count = rank_count,
                                       .density = section->features.density};
    struct openmpi_query query = {.collective = section->features.collective,
                                  .major_version = exported->major_version,
                                  .has_two_ranks = rank_count == 2};
    const struct openmpi_algorithm *previous = nullptr;
    for (size_t r = 0; r < section->rules.count; r++) {
        const struct rule *rule = &section->rules.items[r];
        const struct openmpi_algorithm *algorithm = exported->tuned->size_metric == SIZE_IGNORED
                                                        ? find_majority_algorithm(section, query)
                                                        : convert_rule(rule, query);
        if (algorithm != previous)
            APPEND(result.message_rules, (struct message_rule){.min_block_bytes = rule->min_bytes,
                                                               .algorithm = algorithm});
        previous = algorithm;
    }
    APPEND(exported->communicator_rules, result);
}

/* The section with the smallest rank count above `rank_count`. Open MPI distinguishes rank counts
 * only, so ties go to the highest density, then to the fewest nodes. */
static const struct rule_section *find_next_section(const struct rules *rules,
                                                    enum collective collective, int rank_count)
{
    const struct rule_section *next = nullptr;
    for (size_t s = 0; s < rules->sections.count; s++) {
        const struct job_features *features = &rules->sections.items[s].features;
        if (features->collective != collective || features->rank_count <= rank_count ||
            (next && features->rank_count > next->features.rank_count))
            continue;
        if (!next || features->rank_count < next->features.rank_count ||
            features->density > next->features.density ||
            (features->density == next->features.density &&
             features->node_count < next->features.node_count))
            next = &rules->sections.items[s];
    }
    return next;
}

static struct collective_rules convert_collective(const struct rules *rules,
                                                  const struct tuned_collective *tuned,
                                                  int major_version)
{
    struct collective_rules exported = {.tuned = tuned, .major_version = major_version};
    const struct rule_section *section = find_next_section(rules, tuned->collective, 0);
    while (section) {
        int rank_count = section->features.rank_count;
        const struct rule_section *next = find_next_section(rules, tuned->collective, rank_count);
        add_communicator_rule(&exported, section, rank_count);
        /* The rule for 2 ranks may select two_proc, so it must not extend to 3. */
        if (rank_count == 2 && (!next || next->features.rank_count > 3))
            add_communicator_rule(&exported, section, 3);
        section = next;
    }
    return exported;
}

static bool selects_any_algorithm(const struct collective_rules *exported)
{
    for (size_t c = 0; c < exported->communicator_rules.count; c++) {
        const struct communicator_rule *rule = &exported->communicator_rules.items[c];
        for (size_t m = 0; m < rule->message_rules.count; m++)
            if (rule->message_rules.items[m].algorithm->id != 0)
                return true;
    }
    return false;
}

/* Whether the exported file selects `algorithm` for all block sizes in `sizes`. */
static bool is_selected(const struct collective_rules *exported, int rank_count,
                        struct size_range sizes, const struct openmpi_algorithm *algorithm)
{
    const struct communicator_rule *rule = exported->communicator_rules.items;
    while (rule->rank_count != rank_count)
        rule++;
    const struct message_rule *messages = rule->message_rules.items;
    size_t index = rule->message_rules.count - 1;
    while (messages[index].min_block_bytes > sizes.max)
        index--;
    return messages[index].min_block_bytes <= sizes.min &&
           messages[index].algorithm->id == algorithm->id;
}

/* The warning about the export of one rule's choice, or null. `exported` is null for a
 * collective that `tuned` lacks. */
static const char *diagnose_choice(const struct collective_rules *exported,
                                   const struct rule_section *section, size_t rule_index)
{
    const struct rule *rule = &section->rules.items[rule_index];
    const char *choice = rule->patterns.items[0];
    if (!exported)
        return strcmp(choice, "vendor") == 0
                   ? nullptr
                   : "is not exported: Open MPI has no dynamic rules for this collective";
    struct openmpi_query query = {.collective = section->features.collective,
                                  .major_version = exported->major_version,
                                  .has_two_ranks = section->features.rank_count == 2};
    const struct openmpi_algorithm *algorithm = find_openmpi_algorithm(choice, &query);
    if (!algorithm)
        return "is not exported: this version of Open MPI has no equivalent";
    bool is_last = rule_index + 1 == section->rules.count;
    struct size_range sizes = {.min = rule->min_bytes,
                               .max = is_last ? SIZE_MAX : rule[1].min_bytes - 1};
    if (is_selected(exported, section->features.rank_count, sizes, algorithm))
        return nullptr;
    if (convert_rule(rule, query)->id != algorithm->id)
        return "is replaced by the best of Open MPI's own algorithms that were measured";
    return exported->tuned->size_metric == SIZE_IGNORED
               ? "is not exported everywhere: Open MPI selects by rank count only"
               : "is not exported everywhere: Open MPI ignores node count and density";
}

/* One warning per choice and reason, with the first line to which it applies. */
static void warn_about_choices(const struct rules *rules, enum collective collective,
                               const struct collective_rules *exported,
                               struct string_list *warnings)
{
    struct name_table reported = {};
    for (size_t s = 0; s < rules->sections.count; s++) {
        const struct rule_section *section = &rules->sections.items[s];
        if (section->features.collective != collective)
            continue;
        for (size_t r = 0; r < section->rules.count; r++) {
            const struct rule *rule = &section->rules.items[r];
            const char *reason = diagnose_choice(exported, section, r);
            if (!reason)
                continue;
            char *text = string_format("%s %s", rule->patterns.items[0], reason);
            if (name_table_find(&reported, text) == NO_INDEX)
                string_list_add(warnings, "%s:%ld: the %s choice %s", rules->name,
                                rule->line_number, get_collective_name(collective), text);
            name_table_intern(&reported, text);
            free(text);
        }
    }
    name_table_free(&reported);
}

static void warn_about_version(const struct openmpi_algorithm *algorithm,
                               struct string_list *warnings)
{
    char *text = string_format("%s %s fails before Open MPI %d; for older versions, give "
                               "--openmpi-version",
                               get_collective_name(algorithm->collective), algorithm->name,
                               algorithm->min_major_version);
    if (!string_list_contains(warnings, text))
        string_list_add(warnings, "%s", text);
    free(text);
}

static size_t convert_threshold(size_t block_bytes, const struct communicator_rule *rule,
                                enum size_metric metric)
{
    constexpr double MAX_THRESHOLD = 0x1p62;
    double factor = metric == SIZE_MEAN_BLOCK ? rule->density : rule->rank_count;
    return (size_t)fmin(ceil((double)block_bytes * factor), MAX_THRESHOLD);
}

static void print_collective(const struct collective_rules *exported, FILE *stream,
                             struct string_list *warnings)
{
    fprintf(stream, "%d # %s\n%zu # rank counts\n", exported->tuned->id,
            get_collective_name(exported->tuned->collective), exported->communicator_rules.count);
    for (size_t c = 0; c < exported->communicator_rules.count; c++) {
        const struct communicator_rule *rule = &exported->communicator_rules.items[c];
        fprintf(stream, "%d # ranks\n%zu # rules\n", rule->rank_count, rule->message_rules.count);
        for (size_t m = 0; m < rule->message_rules.count; m++) {
            size_t block_bytes = rule->message_rules.items[m].min_block_bytes;
            const struct openmpi_algorithm *algorithm = rule->message_rules.items[m].algorithm;
            fprintf(stream, "%zu %d %d 0 # blocks from %zu bytes: %s\n",
                    convert_threshold(block_bytes, rule, exported->tuned->size_metric),
                    algorithm->id, FAN_OUT, block_bytes,
                    algorithm->id ? algorithm->name : "Open MPI's built-in decision");
            if (algorithm->min_major_version > 0)
                warn_about_version(algorithm, warnings);
        }
    }
}

static void free_collective_rules(struct collective_rules *exported)
{
    for (size_t c = 0; c < exported->communicator_rules.count; c++)
        free(exported->communicator_rules.items[c].message_rules.items);
    free(exported->communicator_rules.items);
}

bool export_openmpi_rules(const struct rules *rules, int major_version, FILE *stream,
                          struct string_list *warnings, struct error *error)
{
    struct collective_rules exported[ARRAY_SIZE(tuned_collectives)];
    const struct collective_rules *exported_by_collective[COLLECTIVE_COUNT] = {};
    int collective_count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(exported); i++) {
        exported[i] = convert_collective(rules, &tuned_collectives[i], major_version);
        exported_by_collective[tuned_collectives[i].collective] = &exported[i];
        collective_count += selects_any_algorithm(&exported[i]);
    }
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        warn_about_choices(rules, collective, exported_by_collective[collective], warnings);
    if (collective_count > 0)
        fprintf(stream,
                "# For mpiexec --mca coll_tuned_use_dynamic_rules 1 --mca "
                "coll_tuned_dynamic_rules_filename FILE\n%d # collectives\n",
                collective_count);
    for (size_t i = 0; i < ARRAY_SIZE(exported); i++) {
        if (selects_any_algorithm(&exported[i]))
            print_collective(&exported[i], stream, warnings);
        free_collective_rules(&exported[i]);
    }
    return collective_count > 0 ||
           FAIL(error, "no rule prefers one of Open MPI's algorithms to its built-in decision; "
                       "measure them with -A vendor:algorithm=all");
}
