#include "tools/model/schedule_plots.h"

#include "algorithms/planner.h"
#include "common/results/gnuplot.h"
#include "tools/model/link_load.h"

#include <math.h>

/* Above these limits, numeric labels no longer fit their cells. */
constexpr int MAX_LABELLED_EXTENT = 24;
constexpr int MAX_LABELLED_STEPS = 48;
constexpr int MAX_LABELLED_RANKS = 32;

static bool open_plot(struct gnuplot *plot, const struct plot_input *input, const char *path,
                      const char *description, struct error *error)
{
    if (!gnuplot_open(plot, path, 1100, 860, error))
        return false;
    char *title = string_format("%s, %d ranks (modelled): %s", input->spec->name,
                                input->problem->rank_count, description);
    gnuplot_write_command(plot, "set title", title);
    free(title);
    fputs("unset key\nset title font ',10'\n"
          "set palette defined (0 '#56b4e9', 1 '#009e73', 2 '#e69f00', 3 '#d55e00')\n",
          plot->script);
    return true;
}

static bool check_rank_count(const struct plot_input *input, struct error *error)
{
    int rank_count = input->problem->rank_count;
    return (rank_count > 1 && rank_count <= MAX_DRAWN_RANKS) ||
           FAIL(error, "a plot requires 2 to %d ranks, not %d", MAX_DRAWN_RANKS, rank_count);
}

static void set_color_range(const struct gnuplot *plot, const char *label, double min_value,
                            double max_value)
{
    gnuplot_write_command(plot, "set cblabel", label);
    max_value = fmax(max_value, min_value + 1);
    fprintf(plot->script, "set cbrange [%g:%g]\n%s", min_value, max_value,
            max_value - min_value < 10 ? "set cbtics 1\n" : "");
}

struct point {
    double x, y;
};

/* The first two dimensions span a plane; the planes are tiled in a square, one unit apart. */
static struct point get_rank_position(const struct grid *grid, int rank)
{
    int width = grid->extents[0];
    int height = grid->dimension_count > 1 ? grid->extents[1] : 1;
    int plane_count = grid->rank_count / (width * height);
    int planes_per_row = (int)ceil(sqrt(plane_count));
    int plane = rank / (width * height);
    int x = rank % width + plane % planes_per_row * (width + 1);
    int y = rank / width % height + plane / planes_per_row * (height + 1);
    return (struct point){.x = x, .y = y};
}

/* The third dimension is drawn in oblique projection. */
static struct point get_direction_vector(int direction)
{
    const struct point unit_vectors[] = {
        {.x = 1, .y = 0}, {.x = 0, .y = 1}, {.x = 0.55, .y = 0.55}};
    double sign = direction % 2 ? -1 : 1;
    return (struct point){.x = sign * unit_vectors[direction / 2].x,
                          .y = sign * unit_vectors[direction / 2].y};
}

/* Writes the data block $ranks and sets the axis ranges. Returns whether rank labels fit. */
static bool write_rank_positions(const struct gnuplot *plot, const struct grid *grid)
{
    struct point max_position = {.x = 0, .y = 0};
    fputs("$ranks << EOD\n", plot->script);
    for (int rank = 0; rank < grid->rank_count; rank++) {
        struct point position = get_rank_position(grid, rank);
        max_position = (struct point){.x = fmax(max_position.x, position.x),
                                      .y = fmax(max_position.y, position.y)};
        fprintf(plot->script, "%g %g %d\n", position.x, position.y, rank);
    }
    fprintf(plot->script,
            "EOD\nset size ratio -1\nunset border\nunset xtics\nunset ytics\n"
            "set xrange [-1:%g]\nset yrange [-1:%g]\n"
            "set style arrow 1 head filled size first 0.14,22 fixed linewidth 2 linecolor palette\n"
            "set style arrow 2 nohead linewidth 0.7 linecolor palette\n",
            max_position.x + 1, max_position.y + 1);
    return fmax(max_position.x, max_position.y) < MAX_LABELLED_EXTENT;
}

static void plot_rank_labels(const struct gnuplot *plot, bool has_labels)
{
    fputs(has_labels ? ", $ranks using 1:2:3 with labels font ',8'\n"
                     : ", $ranks with dots linecolor 'black'\n",
          plot->script);
}

/* The rank from which a rank receives the origin's block (-1 for none), and the step. */
struct arrival {
    int source, step;
};

static struct arrival find_arrival(const struct message_list *recvs, int origin)
{
    for (size_t m = 0; m < recvs->messages.count; m++) {
        const struct message *message = &recvs->messages.items[m];
        for (size_t i = 0; i < message->count; i++)
            if (get_message_blocks(recvs, message)[i].origin == origin)
                return (struct arrival){.source = message->peer, .step = message->round + 1};
    }
    return (struct arrival){.source = -1, .step = 0};
}

/* An arrow for a single hop in the first three dimensions, even a wraparound one; else a line. */
static void write_tree_edge(FILE *script, const struct grid *grid, int rank, struct arrival arrival)
{
    struct point to = get_rank_position(grid, rank);
    for (int direction = 0; direction < MIN(2 * grid->dimension_count, 6); direction++) {
        if (grid_get_previous(grid, rank, direction) == arrival.source) {
            struct point unit = get_direction_vector(direction);
            fprintf(script, "%g %g %g %g %d 1\n", to.x - 0.78 * unit.x, to.y - 0.78 * unit.y,
                    0.56 * unit.x, 0.56 * unit.y, arrival.step);
            return;
        }
    }
    struct point from = get_rank_position(grid, arrival.source);
    fprintf(script, "%g %g %g %g %d 2\n", from.x, from.y, to.x - from.x, to.y - from.y,
            arrival.step);
}

/* Writes the data block $tree, and returns its last step. */
static int write_tree(FILE *script, const struct plot_input *input, int origin)
{
    struct planner planner = planner_open(input->spec, input->problem);
    struct schedule schedule = {};
    int last_step = 0;
    fputs("$tree << EOD\n", script);
    for (int rank = 0; rank < input->problem->rank_count; rank++) {
        planner_build(&planner, rank, &schedule);
        struct arrival arrival = find_arrival(&schedule.recvs, origin);
        if (arrival.source >= 0)
            write_tree_edge(script, &input->network->grid, rank, arrival);
        last_step = MAX(last_step, arrival.step);
    }
    fputs("EOD\n", script);
    schedule_free(&schedule);
    planner_close(&planner);
    return last_step;
}

static int get_center_rank(const struct grid *grid)
{
    int rank = 0;
    for (int dimension = 0; dimension < grid->dimension_count; dimension++)
        rank += (grid->extents[dimension] - 1) / 2 * grid->strides[dimension];
    return rank;
}

bool draw_tree(const struct plot_input *input, const char *path, struct error *error)
{
    const struct grid *grid = &input->network->grid;
    if (!check_rank_count(input, error))
        return false;
    if (!is_gather(input->problem->collective))
        return FAIL(error, "only an allgather has a broadcast tree");
    if (!network_is_grid(input->network))
        return FAIL(error,
                    "--draw-tree requires a torus, mesh or hypercube; select one with --network");
    int origin = input->origin < 0 ? get_center_rank(grid) : input->origin;
    if (origin >= grid->rank_count)
        return FAIL(error, "--origin %d is out of range for %d ranks", origin, grid->rank_count);

    struct short_string description = {.text = ""};
    string_append(description.text, sizeof description.text, "broadcast tree of block %d", origin);
    struct gnuplot plot;
    if (!open_plot(&plot, input, path, description.text, error))
        return false;
    bool has_labels = write_rank_positions(&plot, grid);
    set_color_range(&plot, "step", 1, write_tree(plot.script, input, origin));
    struct point root = get_rank_position(grid, origin);
    fprintf(plot.script,
            "set object circle at %g,%g size 0.21 fillstyle solid noborder fillcolor '#f0e442'\n"
            "plot for [style = 2:1:-1] $tree using 1:2:3:($6 == style ? $4 : NaN):5 "
            "with vectors arrowstyle style",
            root.x, root.y);
    plot_rank_labels(&plot, has_labels);
    return gnuplot_close(&plot, error);
}

/* One arrow per directed link, offset to the right of the line between its ranks. */
static void plot_links_on_grid(const struct gnuplot *plot, const struct link_load_counter *counter,
                               const struct grid *grid)
{
    bool has_labels = write_rank_positions(plot, grid);
    size_t link = 0;
    fputs("$links << EOD\n", plot->script);
    for (int direction = 0; direction < 2 * grid->dimension_count; direction++) {
        struct point unit = get_direction_vector(direction);
        for (int rank = 0; rank < grid->rank_count; rank++, link++) {
            struct point position = get_rank_position(grid, rank);
            if (grid_get_next(grid, rank, direction) >= 0)
                fprintf(plot->script, "%g %g %g %g %g\n",
                        position.x + 0.22 * unit.x + 0.07 * unit.y,
                        position.y + 0.22 * unit.y - 0.07 * unit.x, 0.56 * unit.x, 0.56 * unit.y,
                        link_load_counter_get_load(counter, link));
        }
    }
    fputs("EOD\nplot $links using 1:2:3:4:5 with vectors arrowstyle 1", plot->script);
    if (grid->extents[0] <= MAX_LABELLED_EXTENT / 2 &&
        grid->rank_count / grid->extents[0] <= MAX_LABELLED_EXTENT / 2)
        fputs(", $links using ($1 + 0.4 * $3 + 0.2 * $4):($2 + 0.4 * $4 - 0.2 * $3):5 "
              "with labels font ',7' textcolor '#555555'",
              plot->script);
    plot_rank_labels(plot, has_labels);
}

static void set_cell_ranges(const struct gnuplot *plot, int first_column, int column_count,
                            int row_count)
{
    fprintf(plot->script, "set xrange [%g:%g]\nset yrange [%g:-0.5]\nset tics out nomirror\n%s%s",
            first_column - 0.5, first_column + column_count - 0.5, row_count - 0.5,
            column_count <= MAX_LABELLED_EXTENT ? "set xtics 1\n" : "",
            row_count <= MAX_LABELLED_RANKS ? "set ytics 1\n" : "");
}

static void plot_links_by_layer(const struct gnuplot *plot, const struct link_load_counter *counter,
                                const struct network *network)
{
    set_cell_ranges(plot, 1, network->layer_count, network->rank_count);
    gnuplot_write_command(plot, "set xlabel",
                          network_is_grid(network) ? "direction and dimension" : "stage");
    gnuplot_write_command(plot, "set ylabel", network_is_grid(network) ? "rank" : "switch output");
    for (int layer = 0; network_is_grid(network) && layer < network->layer_count; layer++)
        fprintf(plot->script, "set xtics %s('%c%d' %d)\n", layer ? "add " : "",
                layer % 2 ? '-' : '+', layer / 2 + 1, layer + 1);
    fputs("$links << EOD\n", plot->script);
    size_t link = 0;
    for (int layer = 0; layer < network->layer_count; layer++) {
        for (int rank = 0; rank < network->rank_count; rank++, link++)
            if (!network_is_grid(network) || grid_get_next(&network->grid, rank, layer) >= 0)
                fprintf(plot->script, "%d %d %g\n", layer + 1, rank,
                        link_load_counter_get_load(counter, link));
    }
    fputs("EOD\nplot $links using 1:2:(0.47):(0.5):3 with boxxyerror fillstyle solid noborder "
          "linecolor palette\n",
          plot->script);
}

bool draw_links(const struct plot_input *input, const char *path, struct error *error)
{
    const struct network *network = input->network;
    if (!check_rank_count(input, error))
        return false;
    if (network_count_links(network) == 0)
        return FAIL(error, "%s has no network with links; select one with --network",
                    input->spec->name);
    struct link_load_counter *counter = count_link_loads(network, input->spec, input->problem);
    struct link_load_stats stats = link_load_counter_get_stats(counter);
    char description[256] = "";
    string_append(description, sizeof description, "up to %g blocks on a link of %s",
                  stats.max_load, network->name.text);
    if (isfinite(stats.load_bound))
        string_append(description, sizeof description, "; the bound is %g", stats.load_bound);

    struct gnuplot plot;
    bool ok = open_plot(&plot, input, path, description, error);
    if (ok) {
        set_color_range(&plot, "blocks", 0, stats.max_load);
        if (network_is_grid(network) && network->grid.dimension_count <= 2)
            plot_links_on_grid(&plot, counter, &network->grid);
        else
            plot_links_by_layer(&plot, counter, network);
        ok = gnuplot_close(&plot, error);
    }
    link_load_counter_free(counter);
    return ok;
}

/* One line per step in which `rank` sends: step, rank, first peer, message count. */
static void write_sends(FILE *script, int rank, const struct schedule *schedule)
{
    for (struct round round = {}; advance_round(schedule, &round);)
        if (round.end_send > round.first_send)
            fprintf(script, "%d %d %d %zu\n", round.number + 1, rank,
                    schedule->sends.messages.items[round.first_send].peer,
                    round.end_send - round.first_send);
}

static void plot_steps(const struct gnuplot *plot, struct planner *planner,
                       struct schedule *schedule)
{
    int rank_count = planner->problem.rank_count;
    int step_count = 1;
    fputs("$sends << EOD\n", plot->script);
    for (int rank = 0; rank < rank_count; rank++) {
        planner_build(planner, rank, schedule);
        write_sends(plot->script, rank, schedule);
        step_count = MAX(step_count, schedule->round_count);
    }
    fputs("EOD\nset xlabel 'step'\nset ylabel 'rank'\n", plot->script);
    set_cell_ranges(plot, 1, step_count, rank_count);
    set_color_range(plot, "first destination rank (+N: further messages)", 0, rank_count - 1);
    bool has_labels = step_count <= MAX_LABELLED_STEPS && rank_count <= MAX_LABELLED_RANKS;
    fprintf(plot->script,
            "plot $sends using 1:2:(half = %g):(half):3 with boxxyerror fillstyle solid noborder "
            "linecolor palette%s\n",
            has_labels ? 0.47 : 0.5,
            has_labels ? ", $sends using 1:2:(strcol(3).($4 > 1 ? sprintf('+%d', $4 - 1) : '')) "
                         "with labels font ',8'"
                       : "");
}

bool draw_steps(const struct plot_input *input, const char *path, struct error *error)
{
    if (!check_rank_count(input, error))
        return false;
    struct planner planner = planner_open(input->spec, input->problem);
    struct schedule schedule = {.counts_only = true};
    planner_build(&planner, 0, &schedule);
    struct gnuplot plot;
    bool ok = ((int64_t)schedule.round_count * input->problem->rank_count <= MAX_DRAWN_CELLS ||
               FAIL(error, "%d ranks by %d steps exceed the plot limit of %d cells",
                    input->problem->rank_count, schedule.round_count, MAX_DRAWN_CELLS)) &&
              open_plot(&plot, input, path, "destination by rank and step", error);
    if (ok) {
        plot_steps(&plot, &planner, &schedule);
        ok = gnuplot_close(&plot, error);
    }
    schedule_free(&schedule);
    planner_close(&planner);
    return ok;
}
