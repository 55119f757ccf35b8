/* Reads edge lists as OSU, SNAP, NetworkX and pandas write them: one directed edge per line,
 *
 *     [INDEX] SOURCE DESTINATION [WEIGHT | {ATTRIBUTES}]
 *
 * below optional titles and a header. INDEX requires a header whose first cell is empty. If the
 * header has the usual names, such as "source" and "target", they select the columns. */
#ifndef XCHG_SPARSE_EDGE_LIST_H
#define XCHG_SPARSE_EDGE_LIST_H

#include "common/base/text_file.h"

struct listed_edge {
    int64_t source, destination;
    double weight; /* 1 if the line has none */

    /* Set for a first edge with an integer weight and no header, which could also be a row of an
     * adjacency list or a Matrix Market size line. */
    bool has_ambiguous_weight;
};

/* Calls `visit` for each edge. Errors, also those of `visit`, name the file and line. `formats`
 * describes the caller's file formats, for the error on a file of some other format. */
typedef bool edge_visitor(void *context, const struct listed_edge *edge, struct error *error);
[[nodiscard]] bool edge_list_read(struct text_file *file, const char *formats, edge_visitor *visit,
                                  void *context, struct error *error);

#endif
