/* The main function of every MPI program: parses the options, initializes MPI, handles --help and
 * --version, prints an error once, and shuts down. */
#ifndef XCHG_BENCHMARKS_DRIVER_PROGRAM_H
#define XCHG_BENCHMARKS_DRIVER_PROGRAM_H

#include "benchmarks/driver/job.h"

struct program {
    const char *name; /* without "xchg_" */
    const char *exit_status_help;
    const struct option_group *groups;
    size_t group_count;

    struct job *job; /* with the default settings, which `groups` point to */
    void *context;   /* passed to the callbacks */

    void (*print_title)(const void *context);

    /* Collective. Returns the same status on all ranks, and sets `error` unless it is STATUS_OK. */
    enum exit_status (*run)(void *context, struct error *error);

    /* Collective. Also called if `run` failed or was not called. */
    void (*destroy)(void *context);
};

/* Returns the exit status. */
int program_main(const struct program *program, int argc, char **argv);

#endif
