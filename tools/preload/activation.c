#include "tools/preload/activation.h"

#include "tools/preload/process.h"

#include <sys/statvfs.h>

/* A team costs as much to set up as AMORTIZING_CALLS small calls save. A communicator gets one at
 * its call number `activation_threshold`, which grows whenever a team is freed unamortized. */
constexpr uint64_t AMORTIZING_CALLS = 8192;
constexpr uint64_t MIN_THRESHOLD = 8;
constexpr uint64_t MAX_THRESHOLD = 16 * AMORTIZING_CALLS;
constexpr uint64_t THRESHOLD_GROWTH = 4;

constexpr int MAX_TEAMS = 32;
constexpr uint64_t MAX_RESERVED_SHM_BYTES = 256 << 20;

static _Atomic uint64_t activation_threshold = MIN_THRESHOLD;
static atomic_int team_count;

/* Ranks differ in their history and resources, so the maximum of each field counts. */
struct activation_request {
    uint64_t first_call;
    uint64_t lacks_resources;
    uint64_t has_repeated_neighbors;
};

static void free_activation(struct comm_state *state)
{
    const struct activation *activation = state->extension;
    if (state->team) {
        team_count--;
        uint64_t threshold = activation_threshold;
        activation_threshold =
            activation->call_count - activation->next_attempt_call >= AMORTIZING_CALLS
                ? MAX(threshold / 2, MIN_THRESHOLD)
                : MIN(threshold * THRESHOLD_GROWTH, MAX_THRESHOLD);
    }
    free(state->extension);
}

void attach_activation(struct comm_state *state)
{
    struct activation *activation = allocate_array(1, sizeof *activation);
    *activation = (struct activation){
        .predefined_type = MPI_BYTE,
        .next_attempt_call = process.first_call ? (uint64_t)process.first_call : MIN_THRESHOLD,
        .reason = VENDOR_REASON_TOO_FEW_CALLS};
    state->extension = activation;
    state->free_extension = free_activation;
}

/* Returns MPI_IDENT if `state` has the world's ranks in order, MPI_UNEQUAL if it has a process from
 * outside the world, and otherwise MPI_SIMILAR. MPI_Comm_compare would reject a session's
 * communicator. */
static int compare_with_world(const struct comm_state *state)
{
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group world_group = MPI_GROUP_NULL;
    int world_size = 0;
    PMPI_Comm_group(state->comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world_group);
    PMPI_Group_size(world_group, &world_size);
    int *ranks = allocate_array(2 * (size_t)state->rank_count, sizeof *ranks);
    int *world_ranks = ranks + state->rank_count;
    for (int rank = 0; rank < state->rank_count; rank++)
        ranks[rank] = rank;
    PMPI_Group_translate_ranks(group, state->rank_count, ranks, world_group, world_ranks);
    int result = state->rank_count == world_size ? MPI_IDENT : MPI_SIMILAR;
    for (int rank = 0; rank < state->rank_count && result != MPI_UNEQUAL; rank++)
        if (world_ranks[rank] != rank)
            result = world_ranks[rank] == MPI_UNDEFINED ? MPI_UNEQUAL : MPI_SIMILAR;
    free(ranks);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world_group);
    return result;
}

/* Unless threads call concurrently, a correct program makes the blocking collectives of congruent
 * communicators in one order on all ranks. So those of the world share one state, and those of a
 * single rank another, at no cost per communicator. Null for any other. */
static struct comm_state *find_shared_state(const struct comm_state *state)
{
    int world_size = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (state->comm == MPI_COMM_WORLD)
        return get_comm_state(process.context->comm);
    if (process.is_multithreaded)
        return nullptr;
    if (state->rank_count == 1)
        return get_comm_state(process.self_comm);
    bool is_congruent = state->rank_count == world_size && compare_with_world(state) == MPI_IDENT;
    return is_congruent ? get_comm_state(process.context->comm) : nullptr;
}

/* The MPI library and the program need /dev/shm too, and may crash once it is full. */
static bool is_shm_space_low()
{
    struct statvfs usage;
    return statvfs("/dev/shm", &usage) == 0 &&
           usage.f_bavail < MIN(usage.f_blocks / 4, MAX_RESERVED_SHM_BYTES / usage.f_frsize);
}

static struct activation_request allreduce_request(const struct comm_state *state,
                                                   uint64_t call_count)
{
    struct activation_request request = {.first_call =
                                             process.first_call ? 0 : activation_threshold};
    if (request.first_call <= call_count) {
        request.lacks_resources = team_count >= MAX_TEAMS || is_shm_space_low();
        request.has_repeated_neighbors = has_repeated_ranks(state->neighborhood.sources);
    }
    PMPI_Allreduce(MPI_IN_PLACE, &request, sizeof request / sizeof(uint64_t), MPI_UINT64_T, MPI_MAX,
                   state->comm);
    return request;
}

static void try_open_team(struct comm_state *state)
{
    struct activation *activation = state->extension;
    /* Processes of another launch need not have this library, and would not join the reduction. */
    if (compare_with_world(state) == MPI_UNEQUAL) {
        activation->reason = VENDOR_REASON_OUTSIDE_WORLD;
        activation->next_attempt_call = UINT64_MAX;
        return;
    }
    struct activation_request request = allreduce_request(state, activation->call_count);
    if (request.first_call > activation->call_count) {
        activation->next_attempt_call = request.first_call;
    } else if (!request.lacks_resources &&
               comm_state_open(state, process.context, &(struct error){})) {
        team_count++;
        activation->has_repeated_neighbors = request.has_repeated_neighbors;
    } else {
        activation->reason = VENDOR_REASON_NO_RESOURCES;
        activation->next_attempt_call = 2 * activation->call_count + AMORTIZING_CALLS;
    }
}

/* `owner` is the state that holds the team: `state`, or a shared one. */
static enum vendor_reason attach_task(const struct comm_state *state, struct comm_state *owner,
                                      enum collective collective)
{
    struct activation *activation = state->extension;
    struct error error;
    if (comm_state_open(owner, process.context, &error) &&
        comm_state_create_task(owner, collective, &error)) {
        activation->tasks[collective] = owner->tasks[collective];
        return VENDOR_REASON_NONE;
    }
    if (error.code == XCHG_ERR_RULES)
        abort_job(state->comm, &error);
    activation->has_failed[collective] = true;
    return VENDOR_REASON_NO_RESOURCES;
}

enum vendor_reason try_activate_collective(struct comm_state *state, enum collective collective)
{
    struct activation *activation = state->extension;
    if (activation->has_failed[collective])
        return VENDOR_REASON_NO_RESOURCES;
    if (activation->call_count < (uint64_t)process.first_call)
        return VENDOR_REASON_TOO_FEW_CALLS;
    if (!is_neighborhood(collective) && !activation->is_unshared) {
        struct comm_state *shared_state = find_shared_state(state);
        if (shared_state)
            return attach_task(state, shared_state, collective);
        activation->is_unshared = true;
    }
    if (!state->team && activation->call_count >= activation->next_attempt_call)
        try_open_team(state);
    if (!state->team)
        return activation->reason;
    /* Libraries match the blocks of repeated edges in different orders, not all as the standard
     * says. A periodic Cartesian dimension of 1 or 2 has such edges. */
    if (activation->has_repeated_neighbors && is_neighborhood(collective) && !is_gather(collective))
        return VENDOR_REASON_REPEATED_NEIGHBORS;
    return attach_task(state, state, collective);
}
