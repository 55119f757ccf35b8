#include "common/results/gnuplot.h"

#include "common/base/output_file.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr double PIXELS_PER_INCH = 110;

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool gnuplot_check_path(const char *path, struct error *error)
{
    return !path || has_extension(path, ".png") || has_extension(path, ".svg") ||
           has_extension(path, ".pdf") ||
           FAIL(error, "%s: a figure's extension must be .png, .svg or .pdf", path);
}

static void set_terminal(const struct gnuplot *plot, int width, int height)
{
    if (!plot->path)
        fputs("set terminal dumb size 100,30", plot->script);
    else if (has_extension(plot->path, ".png"))
        fprintf(plot->script, "set terminal pngcairo size %d,%d font 'sans,11'", width, height);
    else if (has_extension(plot->path, ".svg"))
        fprintf(plot->script,
                "set terminal svg size %d,%d dynamic font 'sans,14' background 'white'", width,
                height);
    else
        fprintf(plot->script, "set terminal pdfcairo size %g,%g font 'sans,13'",
                width / PIXELS_PER_INCH, height / PIXELS_PER_INCH);
    fputs(" noenhanced\n", plot->script);
}

bool gnuplot_open(struct gnuplot *plot, const char *path, int width, int height,
                  struct error *error)
{
    *plot = (struct gnuplot){.path = path};
    if (!gnuplot_check_path(path, error))
        return false;
    plot->script = open_memstream(&plot->script_text, &plot->script_length);
    if (!plot->script)
        return FAIL(error, "cannot create the gnuplot script: %s", strerror(errno));
    fputs("set encoding utf8\n", plot->script);
    set_terminal(plot, width, height);
    return true;
}

/* A single-quoted string cannot start with an apostrophe, so this uses double quotes. Octal escapes
 * disable command and macro substitution; after a leading 0, gnuplot reads three more digits. */
void gnuplot_write_string(const struct gnuplot *plot, const char *text)
{
    fputc('"', plot->script);
    for (; *text; text++) {
        if (strchr("\"\\`@", *text))
            fprintf(plot->script, "\\%04o", (unsigned)*text);
        else
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text, plot->script);
    }
    fputc('"', plot->script);
}

void gnuplot_write_command(const struct gnuplot *plot, const char *command, const char *text)
{
    fprintf(plot->script, "%s ", command);
    gnuplot_write_string(plot, text);
    fputc('\n', plot->script);
}

/* The script is UTF-8, which gnuplot warns about in any other locale. */
static char **create_utf8_environment()
{
    ARRAY(char *) variables = {};
    APPEND(variables, (char *)"LC_ALL=C.UTF-8");
    for (char **variable = environ; *variable; variable++)
        if (!skip_prefix(*variable, "LC_ALL="))
            APPEND(variables, *variable);
    APPEND(variables, nullptr);
    return variables.items;
}

/* The figure goes to gnuplot's standard output, so no file name is embedded in the script. */
static bool run_gnuplot(FILE *script, FILE *figure, struct error *error)
{
    char *arguments[] = {(char *)"gnuplot", (char *)"--default-settings", (char *)"/dev/stdin",
                         nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(figure), STDOUT_FILENO);
    pid_t child = 0;
    char **environment = create_utf8_environment();
    int error_code = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    if (error_code != 0)
        return FAIL(error, "cannot start gnuplot: %s", strerror(error_code));
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0 || FAIL(error, "gnuplot failed to render the figure");
}

FILE *gnuplot_render(struct gnuplot *plot, struct error *error)
{
    fclose(plot->script);
    FILE *script = tmpfile();
    FILE *figure = script ? tmpfile() : nullptr;
    bool ok = (figure &&
               fwrite(plot->script_text, 1, plot->script_length, script) == plot->script_length &&
               fseek(script, 0, SEEK_SET) == 0) ||
              FAIL(error, "cannot write a temporary file: %s", strerror(errno));
    ok = ok && run_gnuplot(script, figure, error) &&
         (fseek(figure, 0, SEEK_SET) == 0 ||
          FAIL(error, "cannot read a temporary file: %s", strerror(errno)));
    if (script)
        fclose(script);
    if (figure && !ok)
        fclose(figure);
    free(plot->script_text);
    return ok ? figure : nullptr;
}

/* Copies the figure to its path, because gnuplot itself ignores write errors. */
bool gnuplot_close(struct gnuplot *plot, struct error *error)
{
    FILE *figure = gnuplot_render(plot, error);
    if (!figure)
        return false;
    struct output_file output;
    bool is_open = output_file_open(&output, plot->path ? plot->path : "-", error);
    char buffer[BUFSIZ];
    while (is_open && !feof(figure) && !ferror(figure))
        fwrite(buffer, 1, fread(buffer, 1, sizeof buffer, figure), output.stream);
    fclose(figure);
    return is_open && output_file_commit(&output, error);
}
