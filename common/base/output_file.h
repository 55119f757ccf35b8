/* Output files that never lose results. Writes go to PATH.partial, which replaces PATH only on
 * commit, so after a crash the old file is intact and the new rows are beside it.
 *
 * A symbolic link keeps pointing to the file. "-" (standard output), devices and FIFOs are written
 * directly. */
#ifndef XCHG_BASE_OUTPUT_FILE_H
#define XCHG_BASE_OUTPUT_FILE_H

#include "common/base/error.h"

#include <stdio.h>
#include <sys/stat.h>

struct output_file {
    FILE *stream;               /* null when closed */
    char *path;                 /* as the user gave it, for messages */
    char *target_path;          /* `path` with symbolic links resolved */
    char *partial_path;         /* null when written directly */
    struct stat status_at_open; /* of the target; zero if it did not exist */
};

/* Fails if another process is writing `path`. On failure, `file` is closed. */
[[nodiscard]] bool output_file_open(struct output_file *file, const char *path,
                                    struct error *error);

/* Reports any write error on the stream so far. */
[[nodiscard]] bool output_file_flush(struct output_file *file, struct error *error);

/* Closes the file and replaces the target. Fails, and keeps the partial file, after a write error
 * or if another process has changed the target since it was opened. */
[[nodiscard]] bool output_file_commit(struct output_file *file, struct error *error);

/* Closes the file without replacing the target. An empty partial file is removed; the name of any
 * other is logged. Like commit, it does nothing to a zeroed or closed file. */
void output_file_abandon(struct output_file *file);

#endif
