/* Rules that parse must support lookup and export, and parse again after printing. */
#include "tests/support/fuzz.h"
#include "tools/tune/openmpi_algorithms.h"
#include "tools/tune/openmpi_export.h"
#include "tools/tune/predict.h"

#include <string.h>

constexpr int MAX_QUERY_RANKS = 512;
constexpr size_t QUERY_BYTES = 64;

static void check_export(const struct rules *rules)
{
    struct error error;
    struct string_list warnings = {};
    FILE *sink = fopen("/dev/null", "w");
    assert(sink);
    bool ok = export_openmpi_rules(rules, LATEST_OPENMPI_VERSION, sink, &warnings, &error);
    assert(ok || *error.text);
    fclose(sink);
    string_list_free(&warnings);
}

static void check_lookup(const struct rules *rules, const struct rule_section *section)
{
    struct problem problem = create_problem(&section->features);
    struct spec spec;
    struct size_range range;
    struct error error;
    enum rule_lookup lookup =
        find_rule(rules, &problem, QUERY_BYTES, section->features.density, &spec, &range, &error);
    assert(lookup != RULE_NONE && range.min <= QUERY_BYTES && QUERY_BYTES <= range.max);
    struct string_list names =
        list_supported_algorithms(rules, find_size_rule(section, QUERY_BYTES), &problem);
    string_list_free(&names);
    destroy_problem(&problem);
}

static void check_round_trip(const struct rules *rules)
{
    char *text = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    rules_print(rules, stream);
    fclose(stream);
    struct rules reparsed;
    struct error error;
    bool ok = rules_parse(&reparsed, "printed", text, &error);
    assert(ok && reparsed.sections.count == rules->sections.count);
    rules_free(&reparsed);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rules rules;
    struct error error;
    char *text = strndup((const char *)data, size);
    if (rules_parse(&rules, "input", text, &error)) {
        check_export(&rules);
        for (size_t s = 0; s < rules.sections.count; s++)
            if (rules.sections.items[s].features.rank_count <= MAX_QUERY_RANKS)
                check_lookup(&rules, &rules.sections.items[s]);
        check_round_trip(&rules);
    }
    rules_free(&rules);
    free(text);
    return 0;
}
