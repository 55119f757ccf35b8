/* Mappings of other processes' shared heaps. */
#include "common/memory/shared_heap.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* All peers' heaps take at most one part in this many of a limited address space (ulimit -v). */
constexpr size_t ADDRESS_SPACE_DIVISOR = 8;

struct peer_heap {
    struct shared_heap_id id;
    const char *base;
    struct peer_heap *next;
};

static pthread_mutex_t peers_lock = PTHREAD_MUTEX_INITIALIZER;
static struct peer_heap *peers;
static size_t mapped_bytes;

/* In another PID namespace the path names an unrelated file, so the inode is compared first. */
static int open_peer_file(const struct shared_heap_id *id)
{
    char path[64];
    struct stat status;
    if (snprintf(path, sizeof path, "/proc/%d/fd/%d", id->pid, id->descriptor) < 0 ||
        stat(path, &status) != 0 || status.st_dev != id->device || status.st_ino != id->inode)
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC);
}

static const char *map_peer_file(const struct shared_heap_id *id)
{
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) != 0 ||
        mapped_bytes + id->capacity > address_space.rlim_cur / ADDRESS_SPACE_DIVISOR)
        return nullptr;
    int descriptor = open_peer_file(id);
    if (descriptor < 0)
        return nullptr;
    char *base = mmap(nullptr, id->capacity, PROT_READ, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (base == MAP_FAILED)
        return nullptr;
    /* Only advice: a peer's data belongs neither in this process's core dump nor in its child. */
    madvise(base, id->capacity, MADV_DONTDUMP);
    madvise(base, id->capacity, MADV_DONTFORK);
    mapped_bytes += id->capacity;
    return base;
}

const char *shared_heap_map_peer(const struct shared_heap_id *id)
{
    struct shared_heap_id own_id = shared_heap_get_id();
    if (id->capacity == 0)
        return nullptr;
    if (memcmp(id, &own_id, sizeof *id) == 0)
        return shared_heap_range.base;
    pthread_mutex_lock(&peers_lock);
    struct peer_heap *peer = peers;
    while (peer && memcmp(id, &peer->id, sizeof *id) != 0)
        peer = peer->next;
    if (!peer && (peer = malloc(sizeof *peer))) {
        *peer = (struct peer_heap){.id = *id, .base = map_peer_file(id), .next = peers};
        peers = peer;
    }
    pthread_mutex_unlock(&peers_lock);
    return peer ? peer->base : nullptr;
}
