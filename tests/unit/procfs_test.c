/* The free memory of a cgroup, on imitations of /sys/fs/cgroup. */
#include "tests/support/unit.h"

#include "benchmarks/driver/procfs.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char directory[] = "/tmp/xchg-procfs-XXXXXX";

/* Creates the parent directories too. */
static void write_file(const char *path, const char *text)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *parent = strndup(path, (size_t)(slash - path));
        mkdir(parent, 0777);
        free(parent);
    }
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void test_v2_uses_tightest_ancestor(void **)
{
    write_file("membership", "0::/job/step\n");
    write_file("v2/job/step/memory.max", "max\n");
    write_file("v2/job/step/memory.current", "100\n");
    assert_true(isinf(get_cgroup_free_bytes("membership", "v2")));

    write_file("v2/job/step/memory.max", "900\n");
    assert_int_equal(get_cgroup_free_bytes("membership", "v2"), 800);

    write_file("v2/job/memory.max", "1000\n");
    write_file("v2/job/memory.current", "700\n");
    write_file("v2/job/memory.stat", "anon 400\nfile 300\ninactive_file 50\nactive_file 20\n");
    assert_int_equal(get_cgroup_free_bytes("membership", "v2"), 370);
}

static void test_v1_uses_memory_controller(void **)
{
    write_file("membership", "5:cpuset:/other\n4:cpu,memory:/slurm/job:7\n0::/\n");
    write_file("v1/memory/other/memory.limit_in_bytes", "1\n");
    write_file("v1/memory/memory.limit_in_bytes", "9223372036854771712\n");
    write_file("v1/memory/slurm/job:7/memory.limit_in_bytes", "4096\n");
    write_file("v1/memory/slurm/job:7/memory.usage_in_bytes", "3000\n");
    write_file("v1/memory/slurm/job:7/memory.stat", "inactive_file 1\ntotal_inactive_file 1000\n");
    assert_int_equal(get_cgroup_free_bytes("membership", "v1"), 2096);
}

/* A container sees its own group at the root of the mount, but the host's path in /proc. */
static void test_container_limit_is_at_mount_root(void **)
{
    write_file("membership", "4:memory:/docker/1234\n");
    write_file("container/memory/memory.limit_in_bytes", "512\n");
    assert_int_equal(get_cgroup_free_bytes("membership", "container"), 512);
    assert_true(isinf(get_cgroup_free_bytes("missing", "container")));
}

static int enter_temporary_directory(void **)
{
    return mkdtemp(directory) ? chdir(directory) : -1;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static int remove_temporary_directory(void **)
{
    return nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_v2_uses_tightest_ancestor),
        cmocka_unit_test(test_v1_uses_memory_controller),
        cmocka_unit_test(test_container_limit_is_at_mount_root),
    };
    return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
