#include "common/results/palette.h"

#include "common/base/random.h"
#include "common/base/text.h"

/* The algorithms that appear together most often have Okabe and Ito's colorblind-safe colors. */
static const struct {
    const char *name, *color;
} algorithm_colors[] = {
    {.name = "vendor", .color = "#000000"},     {.name = "naive", .color = "#7f7f7f"},
    {.name = "auto", .color = "#e6194b"},       {.name = "shm", .color = "#009e73"},
    {.name = "bruck", .color = "#0072b2"},      {.name = "hierarchical", .color = "#d55e00"},
    {.name = "linear", .color = "#e69f00"},     {.name = "pairwise", .color = "#56b4e9"},
    {.name = "multiphase", .color = "#cc79a7"}, {.name = "standard", .color = "#7b3294"},
    {.name = "direct", .color = "#8c564b"},     {.name = "butterfly", .color = "#17becf"},
    {.name = "kchannel", .color = "#6b8e23"},   {.name = "ring", .color = "#b8860b"},
    {.name = "mesh", .color = "#393b79"},       {.name = "torus", .color = "#ad494a"},
    {.name = "padded", .color = "#9e9ac8"},     {.name = "twophase", .color = "#a6b400"},
    {.name = "tuna", .color = "#882255"},       {.name = "cascade", .color = "#4b3fd6"},
    {.name = "cascade_v1", .color = "#b0a8e8"}, {.name = "halving", .color = "#44aa99"},
    {.name = "bine", .color = "#f032e6"},       {.name = "sparbit", .color = "#117733"},
    {.name = "recursive", .color = "#ff8c69"},
};

/* For names that are not listed, such as those in third-party tables. */
static const char *const fallback_colors[] = {"#4e79a7", "#f28e2b", "#e15759", "#76b7b2",
                                              "#59a14f", "#c9a227", "#b07aa1", "#ff7f9e",
                                              "#9c755f", "#2f4b7c", "#a05195"};

const char *get_algorithm_color(const char *spec)
{
    for (size_t i = 0; i < ARRAY_SIZE(algorithm_colors); i++) {
        const char *rest = skip_prefix(spec, algorithm_colors[i].name);
        if (rest && (!*rest || *rest == ':'))
            return algorithm_colors[i].color;
    }
    uint64_t hash = 0;
    for (; *spec && *spec != ':'; spec++)
        hash = hash_combine(hash, (unsigned char)*spec);
    return fallback_colors[hash % ARRAY_SIZE(fallback_colors)];
}

void write_gnuplot_palette(FILE *stream)
{
    fputs("algorithm_color(spec) = \\\n", stream);
    for (size_t i = 0; i < ARRAY_SIZE(algorithm_colors); i++)
        fprintf(stream, "    strstrt(spec.':', '%s:') == 1 ? 0x%s : \\\n", algorithm_colors[i].name,
                algorithm_colors[i].color + 1);
    fprintf(stream, "    0x%s\n", fallback_colors[0] + 1);
}
