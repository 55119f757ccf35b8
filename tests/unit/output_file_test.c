#include "tests/support/unit.h"

#include "common/base/output_file.h"
#include "common/base/text_file.h"
#include "common/results/csv_writer.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

static int enter_temporary_directory(void **state)
{
    char *directory = string_format("%s/xchg-XXXXXX", P_tmpdir);
    *state = directory;
    return mkdtemp(directory) ? chdir(directory) : -1;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static int remove_temporary_directory(void **state)
{
    int status = chdir("/") | nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return status;
}

static struct output_file open_and_write(const char *path, const char *text)
{
    struct output_file file;
    struct error error;
    assert_ok(output_file_open(&file, path, &error), error);
    fputs(text, file.stream);
    assert_ok(output_file_flush(&file, &error), error);
    return file;
}

static void write_file(const char *path, const char *text)
{
    struct output_file file = open_and_write(path, text);
    struct error error;
    assert_ok(output_file_commit(&file, &error), error);
}

static void assert_file_contents(const char *path, const char *expected)
{
    struct text_file file;
    struct error error;
    assert_ok(text_file_open(&file, path, 1024, &error), error);
    assert_string_equal(file.data, expected);
    text_file_close(&file);
}

static void test_commit_replaces_contents_and_keeps_mode(void **)
{
    struct error error;
    struct stat status;
    write_file("out", "old");
    assert_int_equal(chmod("out", 0640), 0);
    struct output_file file = open_and_write("out", "new");
    assert_file_contents("out", "old");
    assert_ok(output_file_commit(&file, &error), error);
    assert_file_contents("out", "new");
    assert_int_equal(stat("out", &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
    assert_int_equal(access("out.partial", F_OK), -1);
}

static void test_each_interrupted_run_keeps_its_rows(void **)
{
    write_file("out", "old");
    pid_t child = fork();
    if (child == 0) {
        open_and_write("out", "killed");
        raise(SIGKILL);
    }
    assert_int_equal(waitpid(child, nullptr, 0), child);
    struct output_file file = open_and_write("out", "abandoned");
    output_file_abandon(&file);
    assert_file_contents("out", "old");
    write_file("out", "new");
    assert_file_contents("out", "new");
    assert_file_contents("out.partial", "killed");
    assert_file_contents("out.2.partial", "abandoned");
}

static void test_second_writer_loses_no_rows(void **)
{
    struct error error;
    struct output_file second;
    struct output_file first = open_and_write("out", "first");
    assert_fails_with(output_file_open(&second, "./out", &error), error, "another process");

    /* As on a file system without locks. */
    assert_int_equal(flock(fileno(first.stream), LOCK_UN), 0);
    write_file("out", "second");
    assert_fails_with(output_file_commit(&first, &error), error, "output is in out.partial");
    assert_file_contents("out", "second");
    assert_file_contents("out.partial", "first");
}

static void test_symlinks_are_followed(void **)
{
    struct error error;
    struct output_file file;
    assert_int_equal(mkdir("links", 0700), 0);
    assert_int_equal(symlink("../target", "links/out"), 0);
    write_file("links/out", "created");
    write_file("links/out", "replaced");
    assert_file_contents("target", "replaced");
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_fails_with(output_file_open(&file, "loop", &error), error, "symbolic links");
}

static void test_fifos_and_devices_are_written_directly(void **)
{
    char received[8] = "";
    assert_int_equal(mkfifo("fifo", 0600), 0);
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    assert_true(reader >= 0);
    write_file("fifo", "rows");
    assert_int_equal(read(reader, received, sizeof received - 1), 4);
    assert_string_equal(received, "rows");
    close(reader);

    struct error error;
    struct output_file file;
    assert_ok(output_file_open(&file, "/dev/full", &error), error);
    fputs("rows", file.stream);
    assert_fails_with(output_file_commit(&file, &error), error, "/dev/full: No space");
    assert_fails_with(output_file_open(&file, ".", &error), error, "Is a directory");
    assert_fails_with(output_file_open(&file, "no/out", &error), error, "cannot write no/out");
}

static void test_csv_without_rows_keeps_old_file(void **)
{
    struct error error;
    struct csv_writer writer;
    assert_ok(csv_open(&writer, "out", &error), error);
    csv_add_text(&writer, "name", "=a,\"b\"");
    csv_add_double(&writer, "time", 0.5);
    assert_ok(csv_end_row(&writer, &error) && csv_close(&writer, &error), error);
    assert_ok(csv_open(&writer, "out", &error) && csv_close(&writer, &error), error);
    assert_file_contents("out", "name,time\n\"'=a,\"\"b\"\"\",0.5\n");
    assert_int_equal(access("out.partial", F_OK), -1);
}

#define DIRECTORY_TEST(function)                                                                   \
    cmocka_unit_test_setup_teardown(function, enter_temporary_directory, remove_temporary_directory)

int main()
{
    const struct CMUnitTest tests[] = {
        DIRECTORY_TEST(test_commit_replaces_contents_and_keeps_mode),
        DIRECTORY_TEST(test_each_interrupted_run_keeps_its_rows),
        DIRECTORY_TEST(test_second_writer_loses_no_rows),
        DIRECTORY_TEST(test_symlinks_are_followed),
        DIRECTORY_TEST(test_fifos_and_devices_are_written_directly),
        DIRECTORY_TEST(test_csv_without_rows_keeps_old_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
