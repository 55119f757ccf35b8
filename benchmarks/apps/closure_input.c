#include "benchmarks/apps/closure_input.h"

#include "benchmarks/apps/closure_reference.h"
#include "benchmarks/driver/memory_limits.h"
#include "common/sparse/matrix_loader.h"

#include <limits.h>

/* Each rank's memory use while it holds the whole graph. */
constexpr int BYTES_PER_VERTEX = 48;
constexpr int BYTES_PER_EDGE = 16;

struct graph_header {
    struct short_string name;
    int vertex_count, edge_count;
};

static bool read_graph(const char *source, uint64_t seed, struct graph_header *header,
                       struct edge **edges, struct error *error)
{
    struct named_matrix matrix;
    if (!matrix_load(source, AS_GRAPH, seed, &matrix, error))
        return false;
    const struct csr *csr = &matrix.csr;
    bool ok = csr->row_count == csr->column_count ||
              FAIL(error, "%s: an adjacency matrix must be square, not %d by %d", matrix.location,
                   csr->row_count, csr->column_count);
    ok = ok && (csr_get_entry_count(csr) <= INT_MAX / 2 ||
                FAIL(error, "%s: above the limit of %d edges", matrix.location, INT_MAX / 2));
    if (ok) {
        *header = (struct graph_header){.name = matrix.name,
                                        .vertex_count = csr->row_count,
                                        .edge_count = (int)csr_get_entry_count(csr)};
        *edges = allocate_array(csr_get_entry_count(csr), sizeof **edges);
    }
    for (int row = 0; ok && row < csr->row_count; row++)
        for (size_t i = csr->offsets[row]; i < csr->offsets[row + 1]; i++)
            (*edges)[i] = (struct edge){.source = row, .destination = csr->indices[i]};
    csr_free(&matrix.csr);
    return ok;
}

static bool broadcast_graph(const char *source, const struct job *job, struct short_string *name,
                            struct graph *graph, struct error *error)
{
    struct graph_header header = {};
    struct edge *edges = nullptr;
    uint64_t seed = (uint64_t)job->settings.seed;
    bool is_read = job->rank != 0 || read_graph(source, seed, &header, &edges, error);
    if (!job_allreduce_status(job, is_read, error)) {
        free(edges);
        return false;
    }
    MPI_Bcast(&header, sizeof header, MPI_BYTE, 0, job->world);
    *name = header.name;
    size_t bytes =
        BYTES_PER_VERTEX * (size_t)header.vertex_count + BYTES_PER_EDGE * (size_t)header.edge_count;
    bool ok = check_available_memory(job, bytes, 0, error) || FAIL_IN(error, "%s", name->text);
    if (ok) {
        edges = reallocate_array(edges, (size_t)header.edge_count, sizeof *edges);
        MPI_Bcast(edges, 2 * header.edge_count, MPI_INT, 0, job->world);
        *graph = graph_from_edges(header.vertex_count, edges, (size_t)header.edge_count);
    }
    free(edges);
    return ok;
}

/* Fisher-Yates shuffle of a round-robin assignment. Local indices ascend with the vertex. */
static struct vertex_owner *assign_vertex_owners(size_t vertex_count, const struct job *job)
{
    struct vertex_owner *owners = allocate_array(vertex_count, sizeof *owners);
    uint32_t *local_counts = allocate_array((size_t)job->rank_count, sizeof *local_counts);
    uint64_t state = hash_combine((uint64_t)job->settings.seed, vertex_count);
    for (size_t vertex = 0; vertex < vertex_count; vertex++) {
        size_t other = random_next(&state) % (vertex + 1);
        owners[vertex] = owners[other];
        owners[other].rank = (int)(vertex % (size_t)job->rank_count);
    }
    for (size_t vertex = 0; vertex < vertex_count; vertex++)
        owners[vertex].local_index = local_counts[owners[vertex].rank]++;
    free(local_counts);
    return owners;
}

static void extract_local_graph(struct closure_input *input, const struct graph *graph,
                                const struct job *job)
{
    input->vertex_count = (size_t)graph->rank_count;
    struct vertex_owner *owners = assign_vertex_owners(input->vertex_count, job);
    size_t capacity = input->vertex_count / (size_t)job->rank_count + 1;
    ARRAY(struct vertex_owner) edge_targets = {};
    input->local_vertices = allocate_array(capacity, sizeof *input->local_vertices);
    input->edge_offsets = allocate_array(capacity + 1, sizeof *input->edge_offsets);
    for (int vertex = 0; vertex < graph->rank_count; vertex++) {
        if (owners[vertex].rank != job->rank)
            continue;
        struct neighbors successors = get_adjacent_ranks(&graph->out, vertex);
        for (int i = 0; i < successors.count; i++)
            APPEND(edge_targets, owners[successors.ranks[i]]);
        input->local_vertices[input->local_vertex_count++] = (uint32_t)vertex;
        input->edge_offsets[input->local_vertex_count] = edge_targets.count;
    }
    input->edge_targets = edge_targets.items;
    free(owners);
}

bool closure_input_load(struct closure_input *input, const char *source, const struct job *job,
                        struct error *error)
{
    struct graph graph = {};
    *input = (struct closure_input){};
    if (!broadcast_graph(source, job, &input->name, &graph, error))
        return false;
    extract_local_graph(input, &graph, job);
    bool ok = closure_reference_compute(input, &graph, job, error) ||
              FAIL_IN(error, "the closure of %s", input->name.text);
    graph_free(&graph);
    return ok;
}

void closure_input_free(struct closure_input *input)
{
    free(input->local_vertices);
    free(input->edge_offsets);
    free(input->edge_targets);
    free(input->reference.counts);
}
