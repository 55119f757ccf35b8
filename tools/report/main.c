/* xchg_report: summaries, comparisons, plots and acceptance tests of benchmark results. */
#include "common/results/palette.h"
#include "tools/report/commands.h"

#include <locale.h>

static enum exit_status print_colors(void *, struct error *)
{
    write_gnuplot_palette(stdout);
    return STATUS_OK;
}

static const struct subcommand colors_command = {
    .name = "colors",
    .usage = ">colors.gp",
    .summary = "Prints the plots' colors as the gnuplot function algorithm_color(spec).",
    .run = print_colors};

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* for sanitize_text */
    struct report_settings settings = {.filter.sizes.max = SIZE_MAX};
    const struct subcommand *const subcommands[] = {
        &summary_command, &compare_command, &plot_command, &accept_command,
        &convert_command, &colors_command,  nullptr};
    const struct tool tool = {
        .name = "xchg_report",
        .epilogue = "A RESULT is a CSV file, or a log of OSU, IMB-MPI1 or nccl-tests.",
        .subcommands = subcommands,
        .common_options = {.defs = row_filter_options, .settings = &settings.filter},
        .settings = &settings,
        .operands = &settings.paths,
    };
    enum exit_status status = run_tool(&tool, argc, argv);
    string_list_free(&settings.paths);
    string_list_free(&settings.baseline_paths);
    string_list_free(&settings.attachment_paths);
    string_list_free(&settings.faults);
    string_list_free(&settings.filter.algorithms);
    return (int)status;
}
