/* An ordinary MPI program that checks its allocators under the preload library.
 * Usage: heap ALLOC_MEM MALLOC, each `shared` or `private`: where large blocks are expected. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) check_condition(condition, #condition, __LINE__)

constexpr size_t LARGE_BYTES = 4 << 20;

static void check_condition(bool condition, const char *text, int line)
{
    if (!condition) {
        printf("heap.c:%d: failed: %s\n", line, text);
        exit(EXIT_FAILURE);
    }
}

static bool is_in_shared_heap(const void *pointer)
{
    bool is_shared = false;
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps && pointer);
    while (!is_shared && fgets(line, sizeof line, maps)) {
        char *separator = nullptr;
        is_shared = strtoul(line, &separator, 16) <= (uintptr_t)pointer &&
                    (uintptr_t)pointer < strtoul(separator + 1, nullptr, 16) &&
                    strstr(line, "/dev/shm/xchg-heap");
    }
    CHECK(fclose(maps) == 0);
    return is_shared;
}

static bool is_filled_with(const char *block, size_t bytes, char value)
{
    return block[0] == value && memcmp(block, block + 1, bytes - 1) == 0;
}

static void check_alloc_mem(bool expects_shared)
{
    char *large = nullptr;
    char *small = nullptr;
    MPI_Alloc_mem(LARGE_BYTES, MPI_INFO_NULL, &large);
    MPI_Alloc_mem(8, MPI_INFO_NULL, &small);
    CHECK(is_in_shared_heap(large) == expects_shared && !is_in_shared_heap(small));
    memset(large, 1, LARGE_BYTES);
    MPI_Free_mem(large);
    MPI_Free_mem(small);
    /* As a Fortran binding would free it. */
    MPI_Alloc_mem(LARGE_BYTES, MPI_INFO_NULL, &large);
    PMPI_Free_mem(large);
}

static void check_allocators(bool expects_shared)
{
    constexpr size_t ALIGNMENT = 1 << 16;
    void *blocks[] = {nullptr, aligned_alloc(ALIGNMENT, LARGE_BYTES),
                      memalign(ALIGNMENT, LARGE_BYTES)};
    CHECK(posix_memalign(&blocks[0], ALIGNMENT + 1, LARGE_BYTES) == EINVAL);
    CHECK(posix_memalign(&blocks[0], ALIGNMENT, LARGE_BYTES) == 0);
    for (int i = 0; i < 3; i++) {
        void *volatile block = blocks[i]; /* hides the alignment that the compiler assumes */
        CHECK((uintptr_t)block % ALIGNMENT == 0 && malloc_usable_size(block) >= LARGE_BYTES);
        memset(block, 1, LARGE_BYTES);
        CHECK(is_in_shared_heap(block) == expects_shared);
        free(block);
    }
    char *volatile zeroed = calloc(LARGE_BYTES / 8, 8);
    CHECK(is_in_shared_heap(zeroed) == expects_shared && is_filled_with(zeroed, LARGE_BYTES, 0));
    free(zeroed);
    volatile size_t overflowing_count = SIZE_MAX / 2 + 1 + LARGE_BYTES;
    zeroed = calloc(overflowing_count, 2);
    CHECK(!zeroed);
}

static void check_realloc(bool expects_shared)
{
    const size_t sizes[] = {100, LARGE_BYTES, LARGE_BYTES + 1, 3 * LARGE_BYTES, LARGE_BYTES, 50};
    char *block = nullptr;
    for (int i = 0; i < 6; i++) {
        char *resized = realloc(block, sizes[i]);
        CHECK(is_in_shared_heap(resized) == (expects_shared && sizes[i] >= LARGE_BYTES));
        size_t kept_bytes = i == 0 ? 0 : sizes[i] < sizes[i - 1] ? sizes[i] : sizes[i - 1];
        CHECK(kept_bytes == 0 || is_filled_with(resized, kept_bytes, (char)i));
        block = memset(resized, i + 1, sizes[i]);
    }
    free(block);
}

static void check_fork()
{
    char *volatile block = malloc(LARGE_BYTES);
    CHECK(block);
    memset(block, 1, LARGE_BYTES);
    pid_t child = fork();
    if (child == 0) {
        char *resized = realloc(block, 2 * LARGE_BYTES);
        _exit(!resized || !is_filled_with(resized, LARGE_BYTES, 1) || is_in_shared_heap(resized));
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(is_filled_with(block, LARGE_BYTES, 1));
    free(block);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(argc == 3);
    CHECK(dlopen("libxchg_preload.so", RTLD_LAZY | RTLD_NOLOAD));
    check_alloc_mem(strcmp(argv[1], "shared") == 0);
    check_allocators(strcmp(argv[2], "shared") == 0);
    check_realloc(strcmp(argv[2], "shared") == 0);
    check_fork();
    MPI_Finalize();
}
