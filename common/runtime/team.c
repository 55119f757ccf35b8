#include "common/runtime/team.h"

#include "common/transport/simulation.h"

#include <xchg.h>

static void translate_ranks(struct team *team, int *context_ranks)
{
    int *ranks = allocate_array((size_t)team->rank_count, sizeof *ranks);
    for (int rank = 0; rank < team->rank_count; rank++)
        ranks[rank] = context_ranks[rank] = rank;
    if (team->options.shared_context) {
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Group context_group = MPI_GROUP_NULL;
        MPI_Comm_group(team->user_comm, &group);
        MPI_Comm_group(team->context->comm, &context_group);
        MPI_Group_translate_ranks(group, team->rank_count, ranks, context_group, context_ranks);
        MPI_Group_free(&group);
        MPI_Group_free(&context_group);
    }
    free(ranks);
}

/* Labels each rank with the lowest rank of the team on its host. */
static struct node_map detect_nodes(const struct team *team)
{
    int context_size = 0;
    MPI_Comm_size(team->context->comm, &context_size);
    int *first_ranks = allocate_array((size_t)context_size, sizeof *first_ranks);
    int *labels = allocate_array((size_t)team->rank_count, sizeof *labels);
    for (int rank = 0; rank < team->rank_count; rank++) {
        int *first_rank = &first_ranks[team->context->host_by_rank[team->peers[rank].rank]];
        if (*first_rank == 0)
            *first_rank = rank + 1;
        labels[rank] = *first_rank - 1;
    }
    struct node_map nodes = node_map_from_labels(team->rank_count, labels);
    free(labels);
    free(first_ranks);
    return nodes;
}

static void map_ranks(void *argument)
{
    struct team *team = argument;
    int *context_ranks = allocate_array((size_t)team->rank_count, sizeof *context_ranks);
    translate_ranks(team, context_ranks);
    team->peers = allocate_array((size_t)team->rank_count, sizeof *team->peers);
    for (int rank = 0; rank < team->rank_count; rank++)
        team->peers[rank] = (struct peer_address){.rank = context_ranks[rank], .first_tag = -1};
    free(context_ranks);
    team->node_map = team->options.ranks_per_node > 0
                         ? node_map_from_blocks(team->rank_count, team->options.ranks_per_node)
                         : detect_nodes(team);
    team->node_map.socket_count = team->context->socket_count;
    if (team->context->domain_count > 1)
        team->node_map.domain_size =
            (team->node_map.max_ranks_per_node - 1) / team->context->domain_count + 1;
}

static bool check_nodes_within_hosts(const struct team *team, struct error *error)
{
    const int *hosts = team->context->host_by_rank;
    for (int rank = 0; HAS_SHARED_MEMORY && rank < team->rank_count; rank++) {
        int leader = get_node_member(&team->node_map, team->node_map.node_by_rank[rank], 0);
        if (hosts[team->peers[rank].rank] != hosts[team->peers[leader].rank])
            return FAIL(error,
                        "--ranks-per-node %d puts ranks %d and %d in one node, but they run on "
                        "different hosts",
                        team->options.ranks_per_node, leader, rank);
    }
    return true;
}

/* Each rank picks the tags on which it receives, so concurrent threads need no agreement. */
static bool assign_tags(struct team *team, struct error *error)
{
    struct peer_address local = {.rank = team->peers[team->rank].rank};
    if (!team->options.shared_context) {
        for (int rank = 0; rank < team->rank_count; rank++)
            team->peers[rank].first_tag = 0;
        return true;
    }
    local.first_tag = 2 * message_context_acquire_tag(team->context);
    MPI_Allgather(&local, 2, MPI_INT, team->peers, 2, MPI_INT, team->comm);
    for (int rank = 0; rank < team->rank_count; rank++)
        if (team->peers[rank].first_tag < 0)
            return FAIL(error, "rank %d already has %d communicators", rank, MAX_CONTEXT_TEAMS);
    return true;
}

struct team *team_create(MPI_Comm comm, struct team_options options, struct error *error)
{
    struct message_context *context =
        options.shared_context ? options.shared_context : message_context_create(comm, error);
    if (!context)
        return nullptr;
    struct team *team = allocate_array(1, sizeof *team);
    *team = (struct team){.user_comm = comm,
                          .comm = options.shared_context ? comm : context->comm,
                          .options = options,
                          .context = context,
                          .used_stream_ids[0] = 1,
                          .mutex = PTHREAD_MUTEX_INITIALIZER};
    MPI_Comm_rank(comm, &team->rank);
    MPI_Comm_size(comm, &team->rank_count);
    bool ok = run_allocating_step(map_ranks, team, error) && check_nodes_within_hosts(team, error);
    ok = allreduce_status(team->comm, ok, error);
    if (ok)
        ok = assign_tags(team, error);
    if (ok)
        return team;
    team_free(team);
    return nullptr;
}

bool team_open_shm(struct team *team, struct error *error)
{
    if (team->shm || !HAS_SHARED_MEMORY)
        return true;
    double start = MPI_Wtime();
    team->shm = shm_create(team->comm, &team->node_map, error);
    team->shm_setup_seconds = MPI_Wtime() - start;
    return team->shm != nullptr;
}

/* Ranks free requests at different times, so an id is reused only once it is free on all. */
bool team_acquire_stream(struct team *team, struct message_stream *stream, struct error *error)
{
    uint64_t used_ids[ARRAY_SIZE(team->used_stream_ids)];
    MPI_Allreduce(team->used_stream_ids, used_ids, ARRAY_SIZE(used_ids), MPI_UINT64_T, MPI_BOR,
                  team->comm);
    for (int id = 0; id < MAX_STREAMS; id++) {
        uint64_t bit = UINT64_C(1) << id % 64;
        if (!(used_ids[id / 64] & bit)) {
            team->used_stream_ids[id / 64] |= bit;
            team->has_had_requests = true;
            *stream = (struct message_stream){.id = id};
            return true;
        }
    }
    error->code = XCHG_ERR_REQUEST;
    return FAIL(error, "a communicator can have at most %d requests", MAX_STREAMS - 1);
}

void team_release_stream(struct team *team, struct message_stream *stream)
{
    pinned_buffer_free(&stream->pinned_buffer);
    team->used_stream_ids[stream->id / 64] &= ~(UINT64_C(1) << stream->id % 64);
}

void team_free(struct team *team)
{
    if (!team->options.shared_context)
        message_context_free(team->context);
    else if (team->peers && team->peers[team->rank].first_tag >= 0)
        message_context_release_tag(team->context, team->peers[team->rank].first_tag / 2);
    shm_free(team->shm);
    node_map_free(&team->node_map);
    scratch_cache_free(&team->scratch);
    pinned_buffer_free(&team->blocking_stream.pinned_buffer);
    scratch_cache_free(&team->staging);
    free(team->peers);
    free(team);
}

struct problem team_make_problem(const struct team *team, enum collective collective,
                                 const struct neighborhood *neighborhood)
{
    return (struct problem){
        .collective = collective,
        .rank_count = team->rank_count,
        .rank = team->rank,
        .node_map = &team->node_map,
        .neighborhood = neighborhood ? *neighborhood : (struct neighborhood){},
        .lacks_shared_memory = !HAS_SHARED_MEMORY,
        .lacks_neighbor_collectives = !HAS_NEIGHBOR_COLLECTIVES,
    };
}
