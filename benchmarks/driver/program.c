#include "benchmarks/driver/program.h"

#include "benchmarks/driver/gpu.h"
#include "benchmarks/driver/watchdog.h"

static void print_help(const struct program *program)
{
    printf("Usage: mpiexec -n RANKS xchg_%s [OPTION]...\n\n", program->name);
    options_print(stdout, program->groups, program->group_count);
    printf("\nExit status: %s\n", program->exit_status_help);
}

static enum exit_status run_program(const struct program *program, struct error *error)
{
    const struct job *job = program->job;
    if (!job->settings.help && !job->settings.version)
        return program->run(program->context, error);
    if (job->rank == 0)
        program->print_title(program->context);
    if (job->rank == 0 && job->settings.help)
        print_help(program);
    return STATUS_OK;
}

int program_main(const struct program *program, int argc, char **argv)
{
    struct job *job = program->job;
    struct error error = {};
    /* Before job_init, because -I, -d and -A affect the initialization of MPI. */
    bool ok = options_parse(argc, argv, program->groups, program->group_count, nullptr, &error);
    if (ok && job->settings.memory_type != MEMORY_HOST && !job->settings.help &&
        !job->settings.version)
        ok = select_device(&job->settings, &error);
    /* MPI may load a GPU driver, whose presence would slow or stage calls on host buffers. */
    if (job->settings.memory_type == MEMORY_HOST)
        assume_host_buffers();
    job_init(job);
    enum exit_status status =
        job_allreduce_status(job, ok, &error) ? run_program(program, &error) : STATUS_USAGE;
    fflush(stdout);
    if (status != STATUS_OK && job->rank == 0)
        log_message("%s", error.text);

    watchdog_arm(job, "cleanup");
    program->destroy(program->context);
    MPI_Barrier(job->world);
    watchdog_arm_for_shutdown(job, status);
    job_finalize(job);
    watchdog_disarm();
    return (int)status;
}
