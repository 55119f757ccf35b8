#include "common/base/output_file.h"

#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

constexpr int MAX_SYMLINK_DEPTH = 40;

static bool fail_with_errno(const struct output_file *file, struct error *error)
{
    return FAIL(error, "cannot write %s: %s",
                file->stream == stdout ? "standard output" : file->path, strerror(errno));
}

/* Such a path names an open file descriptor; a rename would detach the path from that file. */
static bool is_descriptor_path(const char *path)
{
    return skip_prefix(path, "/dev/fd/") || skip_prefix(path, "/proc/self/fd/");
}

/* Unlike realpath, this accepts a link whose target does not exist yet. */
static char *resolve_symlinks(const char *path)
{
    char *resolved = string_format("%s", path);
    for (int depth = 0; depth < MAX_SYMLINK_DEPTH && !is_descriptor_path(resolved); depth++) {
        char target[PATH_MAX] = "";
        if (readlink(resolved, target, sizeof target - 1) < 0)
            break;
        const char *slash = strrchr(resolved, '/');
        int directory_length = slash && *target != '/' ? (int)(slash - resolved + 1) : 0;
        char *next = string_format("%.*s%s", directory_length, resolved, target);
        free(resolved);
        resolved = next;
    }
    return resolved;
}

static bool is_locked(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool has_writer = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return has_writer;
}

/* Takes the first unused name of PATH.partial, PATH.2.partial, ..., so that the rows of earlier
 * interrupted runs are kept too. */
static bool create_partial_file(struct output_file *file, struct error *error)
{
    for (int number = 1; !file->stream; number++) {
        free(file->partial_path);
        file->partial_path = number == 1
                                 ? string_format("%s.partial", file->target_path)
                                 : string_format("%s.%d.partial", file->target_path, number);
        file->stream = fopen(file->partial_path, "wxe");
        if (!file->stream && errno != EEXIST)
            return fail_with_errno(file, error);
        if (!file->stream && is_locked(file->partial_path))
            return FAIL(error, "cannot write %s: another process is writing it (as %s)", file->path,
                        file->partial_path);
    }
    /* Some file systems support neither call. Without the lock, commit detects a second writer. */
    flock(fileno(file->stream), LOCK_EX);
    if (file->status_at_open.st_mode)
        fchmod(fileno(file->stream), file->status_at_open.st_mode & ACCESSPERMS);
    return true;
}

static bool open_stream(struct output_file *file, struct error *error)
{
    if (strcmp(file->path, "-") == 0 || strcmp(file->path, "/dev/stdout") == 0) {
        file->stream = stdout;
        return true;
    }
    file->target_path = resolve_symlinks(file->path);
    bool exists = stat(file->target_path, &file->status_at_open) == 0;
    if (exists ? access(file->target_path, W_OK) != 0 : errno != ENOENT || !*file->path)
        return fail_with_errno(file, error);
    if (!exists ||
        (S_ISREG(file->status_at_open.st_mode) && !is_descriptor_path(file->target_path)))
        return create_partial_file(file, error);
    file->stream = fopen(file->target_path, "ae");
    return file->stream || fail_with_errno(file, error);
}

static void close_file(struct output_file *file)
{
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    free(file->path);
    free(file->target_path);
    free(file->partial_path);
    *file = (struct output_file){};
}

bool output_file_open(struct output_file *file, const char *path, struct error *error)
{
    *file = (struct output_file){.path = string_format("%s", path)};
    if (open_stream(file, error))
        return true;
    close_file(file);
    return false;
}

bool output_file_flush(struct output_file *file, struct error *error)
{
    return (fflush(file->stream) == 0 && !ferror(file->stream)) || fail_with_errno(file, error);
}

static bool has_target_changed(const struct output_file *file)
{
    const struct stat *before = &file->status_at_open;
    struct stat now;
    return stat(file->target_path, &now) == 0 &&
           (now.st_ino != before->st_ino || now.st_size != before->st_size ||
            now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
}

static bool replace_target(struct output_file *file, struct error *error)
{
    /* Network file systems report an exceeded quota only here. */
    if (fsync(fileno(file->stream)) != 0 && errno != EINVAL)
        return fail_with_errno(file, error);
    if (has_target_changed(file))
        return FAIL(error, "%s was changed by another process; this run's output is in %s",
                    file->path, file->partial_path);
    return rename(file->partial_path, file->target_path) == 0 ||
           FAIL(error, "cannot rename %s to %s: %s", file->partial_path, file->target_path,
                strerror(errno));
}

bool output_file_commit(struct output_file *file, struct error *error)
{
    bool ok = !file->stream || (output_file_flush(file, error) &&
                                (!file->partial_path || replace_target(file, error)));
    close_file(file);
    return ok;
}

void output_file_abandon(struct output_file *file)
{
    if (file->partial_path) {
        struct stat status;
        fflush(file->stream);
        if (fstat(fileno(file->stream), &status) == 0 && status.st_size == 0)
            unlink(file->partial_path);
        else
            log_message("%s was not written; the incomplete output is in %s", file->path,
                        file->partial_path);
    }
    close_file(file);
}
