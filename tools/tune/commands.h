/* The subcommands of xchg_tune. */
#ifndef XCHG_TOOLS_TUNE_COMMANDS_H
#define XCHG_TOOLS_TUNE_COMMANDS_H

#include "common/base/subcommand.h"
#include "common/selection/rules.h"

/* An option that was not given is null or 0. */
struct tune_settings {
    struct string_list input_paths;
    const char *benchmark;
    int rank_count, node_count;

    const char *output_path, *map_path, *vendor_pattern; /* train */
    bool names_algorithms_by_file;

    const char *block_bytes, *density; /* predict and candidates */
    bool is_simulated;

    bool exports_openmpi; /* export */
    int openmpi_version;
};

#define SETTING(field) offsetof(struct tune_settings, field)

extern const struct subcommand train_command, predict_command, candidates_command, export_command;

/* Reads the only operand as a rules file. Call rules_free after a failure too. */
[[nodiscard]] static inline bool read_rules_operand(const struct tune_settings *settings,
                                                    struct rules *rules, struct error *error)
{
    return (settings->input_paths.count == 1 || FAIL(error, "expected exactly one rules file")) &&
           rules_read(rules, settings->input_paths.items[0], error);
}

#endif
