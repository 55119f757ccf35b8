#include "tests/support/unit.h"

#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/memory/shared_heap.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr size_t MIB = 1 << 20;

static atomic_int reservation_count;
static off_t file_system_limit = INT64_MAX;

/* Replaces glibc's, to count reservations and to fill the file system at a chosen offset. */
int posix_fallocate(int fd, off_t offset, off_t len)
{
    if (++reservation_count % 5 == 0)
        return EINTR;
    if (offset + len > file_system_limit)
        return ENOSPC;
    return fallocate(fd, 0, offset, len) == 0 ? 0 : errno;
}

static size_t get_reserved_bytes()
{
    struct stat status;
    assert_int_equal(fstat(shared_heap_get_id().descriptor, &status), 0);
    return (size_t)status.st_blocks * 512;
}

static bool is_filled_with(const char *block, size_t bytes, char value)
{
    return block[0] == value && memcmp(block, block + 1, bytes - 1) == 0;
}

static char *allocate_filled(size_t bytes, char value)
{
    char *block = shared_heap_allocate(bytes, 0);
    assert_non_null(block);
    return memset(block, value, bytes);
}

static void assert_child_succeeds(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void test_heap_starts_empty_and_unlinked(void **)
{
    struct stat status;
    assert_false(shared_heap_contains(nullptr));
    assert_int_equal(fstat(shared_heap_get_id().descriptor, &status), 0);
    assert_int_equal(status.st_nlink, 0);
    assert_int_equal(status.st_size, 0);
    assert_false(shared_heap_free(&status));
    assert_false(shared_heap_free(nullptr));
}

static void test_full_file_system_returns_null_and_leaks_nothing(void **)
{
    file_system_limit = 3 * MIB;
    errno = EDOM;
    assert_null(shared_heap_allocate(4 * MIB, 0));
    assert_null(shared_heap_allocate(SIZE_MAX, 0));
    assert_int_equal(errno, EDOM);
    assert_int_equal(get_reserved_bytes(), 0);
    assert_true(shared_heap_free(allocate_filled(MIB, 1)));
    /* Fits only once the cached first MiB is released. */
    assert_true(shared_heap_free(allocate_filled(3 * MIB, 1)));
    file_system_limit = INT64_MAX;
}

static void test_cache_serves_repeats_and_releases_large_blocks(void **)
{
    assert_true(shared_heap_free(allocate_filled(MIB, 1)));
    int previous_count = reservation_count;
    for (int i = 0; i < 100; i++)
        assert_true(shared_heap_free(shared_heap_allocate(MIB, 0)));
    assert_int_equal(reservation_count, previous_count);
    char *block = shared_heap_allocate(65 * MIB, 0);
    if (!block)
        skip(); /* a container's small /dev/shm */
    assert_true(get_reserved_bytes() >= 65 * MIB);
    assert_true(shared_heap_free(block));
    assert_true(get_reserved_bytes() <= 3 * MIB);
}

/* Returns null if every block was aligned and kept its contents. */
static void *allocate_randomly(void *seed)
{
    struct {
        char *pointer;
        size_t bytes;
    } blocks[16] = {};
    bool is_valid = true;
    for (uint64_t step = 0; step < 2000; step++) {
        uint64_t random = hash_u64((uintptr_t)seed << 32 | step);
        size_t i = random % ARRAY_SIZE(blocks);
        char value = (char)((uintptr_t)seed * ARRAY_SIZE(blocks) + i);
        if (blocks[i].pointer)
            is_valid &= is_filled_with(blocks[i].pointer, blocks[i].bytes, value) &&
                        shared_heap_free(blocks[i].pointer);
        size_t alignment = (size_t)1 << (random >> 8) % 18;
        blocks[i].bytes = (random >> 16) % 100'000 + 1;
        blocks[i].pointer = shared_heap_allocate(blocks[i].bytes, alignment);
        if (!blocks[i].pointer || (uintptr_t)blocks[i].pointer % alignment != 0)
            return seed;
        memset(blocks[i].pointer, value, blocks[i].bytes);
    }
    for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
        shared_heap_free(blocks[i].pointer);
    return is_valid ? nullptr : seed;
}

static void test_threads_get_disjoint_aligned_blocks(void **)
{
    pthread_t threads[4];
    for (uintptr_t i = 0; i < ARRAY_SIZE(threads); i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, allocate_randomly, (void *)(i + 1)),
                         0);
    for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
        void *failure = nullptr;
        assert_int_equal(pthread_join(threads[i], &failure), 0);
        assert_null(failure);
    }
}

static void test_fork_isolates_parent_and_child(void **)
{
    char *block = allocate_filled(MIB, 1);
    char *freed_by_child = allocate_filled(MIB, 2);
    int signal_pipe[2];
    assert_int_equal(pipe(signal_pipe), 0);
    pid_t child = fork();
    if (child == 0) {
        bool has_snapshot =
            read(signal_pipe[0], &(char){}, 1) == 1 && is_filled_with(block, MIB, 1);
        memset(block, 4, MIB);
        _exit(!has_snapshot || !shared_heap_free(freed_by_child) || shared_heap_allocate(MIB, 0));
    }
    memset(block, 3, MIB);
    assert_int_equal(write(signal_pipe[1], "", 1), 1);
    assert_child_succeeds(child);
    assert_true(is_filled_with(block, MIB, 3));
    assert_true(is_filled_with(freed_by_child, MIB, 2));
    assert_true(shared_heap_free(block) && shared_heap_free(freed_by_child));
}

static void test_peer_reads_blocks_at_their_offsets(void **)
{
    char *block = allocate_filled(MIB, 5);
    size_t offset = 0;
    struct shared_heap_id id = shared_heap_get_id();
    assert_false(shared_heap_find_offset(block, id.capacity + 1, &offset));
    assert_true(shared_heap_find_offset(block + 1, MIB - 1, &offset));
    struct shared_heap_id wrong_id = id;
    wrong_id.inode++;
    pid_t child = fork();
    if (child == 0) {
        memset(block, 6, MIB);
        const char *base = shared_heap_map_peer(&id);
        _exit(!base || !is_filled_with(base + offset, MIB - 1, 5) ||
              shared_heap_map_peer(&id) != base || shared_heap_map_peer(&wrong_id));
    }
    assert_child_succeeds(child);
    assert_ptr_equal(shared_heap_map_peer(&id) + offset, block + 1);
    assert_null(shared_heap_map_peer(&(struct shared_heap_id){}));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_heap_starts_empty_and_unlinked),
        cmocka_unit_test(test_full_file_system_returns_null_and_leaks_nothing),
        cmocka_unit_test(test_cache_serves_repeats_and_releases_large_blocks),
        cmocka_unit_test(test_threads_get_disjoint_aligned_blocks),
        cmocka_unit_test(test_fork_isolates_parent_and_child),
        cmocka_unit_test(test_peer_reads_blocks_at_their_offsets),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
