/* Each rank's part of the node's segment holds its identity, a channel to each peer, and the ring
 * that serves them all. */
#include "common/transport/shm.h"

#include "common/base/random.h"
#include "common/memory/shared_heap.h"
#include "common/transport/status.h"

#include <sys/uio.h>
#include <unistd.h>

/* Rings shrink as ranks grow, so a node's rings total at most NODE_RING_BYTES up to 64 ranks. */
constexpr size_t NODE_RING_BYTES = 8 << 20;
constexpr size_t MIN_RING_BYTES = 128 << 10;
constexpr size_t MAX_RING_BYTES = 512 << 10;
constexpr size_t MIN_FRAGMENT_BYTES = 8 << 10;
constexpr size_t MAX_FRAGMENT_BYTES = 128 << 10;

struct process_identity {
    alignas(2 * CACHE_LINE_BYTES) pid_t pid;
    uint64_t probe_value;
    const uint64_t *probe_address; /* of a private copy of `probe_value` */
    struct shared_heap_id heap;
};

struct shm_part {
    struct process_identity identity;
    _Atomic uint8_t copy_choices[SIZE_CLASS_COUNT];
    struct shm_channel channels[];
};

struct shm_setup {
    struct shm *shm;
    int rank_count;
};

static struct shm_part *get_part(const struct shm *shm, int local_rank)
{
    return (void *)segment_get_part(&shm->segment, local_rank);
}

static char *get_ring(const struct shm *shm, int local_rank)
{
    return segment_get_part(&shm->segment, local_rank + 1) - shm->ring.bytes;
}

static void allocate_shm(void *argument)
{
    struct shm_setup *setup = argument;
    size_t rank_count = (size_t)setup->rank_count;
    struct shm_ring ring = {.bytes = MAX_RING_BYTES, .fragment_bytes = MAX_FRAGMENT_BYTES};
    while (ring.bytes > MIN_RING_BYTES && rank_count * ring.bytes > NODE_RING_BYTES)
        ring.bytes /= 2;
    while (ring.fragment_bytes > MIN_FRAGMENT_BYTES &&
           2 * (rank_count - 1) * ring.fragment_bytes > ring.bytes)
        ring.fragment_bytes /= 2;
    while (ring.reservation_mask < rank_count * SLOT_COUNT)
        ring.reservation_mask = 2 * ring.reservation_mask + 1;
    struct shm *shm = setup->shm = allocate_array(1, sizeof *shm);
    *shm = (struct shm){.ring = ring};
    shm->ring.reservations = allocate_array(ring.reservation_mask + 1, sizeof *ring.reservations);
    shm->endpoints = allocate_array(rank_count, sizeof *shm->endpoints);
    shm->endpoint_count = setup->rank_count;
}

/* Containers and Yama may forbid the call, and in another PID namespace the pid names another
 * process. */
static bool probe_single_copy(const struct process_identity *peer)
{
    uint64_t value = 0;
    struct iovec local = {.iov_base = &value, .iov_len = sizeof value};
    struct iovec remote = {.iov_base = (void *)peer->probe_address, .iov_len = sizeof value};
    return process_vm_readv(peer->pid, &local, 1, &remote, 1, 0) == sizeof value &&
           value == peer->probe_value;
}

/* The counts start at 2^16, where their shared low bits are 0 like the new segment's. */
static void connect_endpoints(struct shm *shm, int local_rank)
{
    constexpr uint64_t FIRST_COUNT = UINT16_MAX + 1;
    shm->has_single_copy = shm->has_peer_heaps = true;
    for (int peer = 0; peer < shm->endpoint_count; peer++) {
        const struct process_identity *identity = &get_part(shm, peer)->identity;
        struct shm_endpoint *endpoint = &shm->endpoints[peer];
        *endpoint = (struct shm_endpoint){.out = &get_part(shm, local_rank)->channels[peer],
                                          .in = &get_part(shm, peer)->channels[local_rank],
                                          .sent_count = FIRST_COUNT,
                                          .consumed_count = FIRST_COUNT,
                                          .acknowledged_count = FIRST_COUNT,
                                          .ring = get_ring(shm, peer),
                                          .pid = identity->pid};
        if (peer == local_rank)
            continue;
        endpoint->heap = shared_heap_map_peer(&identity->heap);
        shm->has_peer_heaps &= endpoint->heap != nullptr;
        shm->has_single_copy &= probe_single_copy(identity);
    }
}

static void connect_node(struct shm *shm, MPI_Comm comm, int local_rank)
{
    uint64_t probe_value = hash_combine((uint64_t)getpid(), (uintptr_t)shm);
    get_part(shm, local_rank)->identity = (struct process_identity){.pid = getpid(),
                                                                    .probe_value = probe_value,
                                                                    .probe_address = &probe_value,
                                                                    .heap = shared_heap_get_id()};
    shm->ring.base = get_ring(shm, local_rank);
    shm->is_leader = local_rank == 0;
    shm->copy_choices = get_part(shm, 0)->copy_choices;
    atomic_thread_fence(memory_order_seq_cst);
    MPI_Barrier(comm);
    atomic_thread_fence(memory_order_seq_cst);

    connect_endpoints(shm, local_rank);
    int capabilities[] = {shm->has_single_copy, shm->has_peer_heaps};
    MPI_Allreduce(MPI_IN_PLACE, capabilities, 2, MPI_INT, MPI_MIN, comm);
    shm->has_single_copy = capabilities[0];
    shm->has_peer_heaps = capabilities[1];
}

struct shm *shm_create(MPI_Comm comm, const struct node_map *nodes, struct error *error)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    struct shm_setup setup = {.rank_count = get_node_size(nodes, nodes->node_by_rank[rank])};
    bool ok = allreduce_status(comm, run_allocating_step(allocate_shm, &setup, error), error);
    if (ok)
        ok = segment_open(&setup.shm->segment, comm, nodes,
                          sizeof(struct shm_part) + setup.shm->ring.bytes +
                              (size_t)setup.rank_count * sizeof(struct shm_channel),
                          error);
    if (!ok) {
        shm_free(setup.shm);
        return nullptr;
    }
    connect_node(setup.shm, comm, nodes->local_rank_by_rank[rank]);
    return setup.shm;
}

void shm_free(struct shm *shm)
{
    if (!shm)
        return;
    for (int peer = 0; peer < shm->endpoint_count; peer++)
        shm_free_unexpected(&shm->endpoints[peer]);
    segment_close(&shm->segment);
    free(shm->endpoints);
    free(shm->ring.reservations);
    free(shm);
}
