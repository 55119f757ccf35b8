/* xchg_tune: learns selection rules from results, queries them and exports them. */
#include "tools/tune/commands.h"

int main(int argc, char **argv)
{
    struct tune_settings settings = {};
    const struct subcommand *const subcommands[] = {&train_command, &predict_command,
                                                    &candidates_command, &export_command, nullptr};
    const struct tool tool = {
        .name = "xchg_tune",
        .epilogue = "A RESULT is a CSV file, or a log of OSU, IMB-MPI1 or nccl-tests.",
        .subcommands = subcommands,
        .settings = &settings,
        .operands = &settings.input_paths,
    };
    enum exit_status status = run_tool(&tool, argc, argv);
    string_list_free(&settings.input_paths);
    return (int)status;
}
