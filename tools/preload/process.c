#include "tools/preload/process.h"

#include "common/base/text.h"
#include "common/vendor/algorithm_override.h"
#include "common/vendor/cuda_support.h"
#include "tools/preload/export.h"
#include "tools/preload/vendor_checks.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

struct process process;

void abort_job(MPI_Comm comm, const struct error *error)
{
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    if (rank == 0)
        log_message("%s", error->text);
    /* On an abort, a launcher may drop the output that it has not yet forwarded. */
    sleep(rank == 0 ? 1 : 2);
    PMPI_Abort(MPI_COMM_WORLD, STATUS_USAGE);
    _exit(STATUS_USAGE);
}

/* Open MPI's handles are pointers and the others' are integers, so a mismatch would crash later. */
static void check_mpi_library()
{
    constexpr int MPICH_MAX_VERSION_LENGTH = 8192;
    char version[MAX(MPICH_MAX_VERSION_LENGTH, MPI_MAX_LIBRARY_VERSION_STRING)] = "";
    PMPI_Get_library_version(version, &(int){});
    if (IS_OPEN_MPI ? !strstr(version, "MPICH") && !strstr(version, "Intel(R) MPI")
                    : !strstr(version, "Open MPI"))
        return;
    log_message("libxchg_preload.so was built for another MPI than this program's %.*s",
                (int)strcspn(version, ",\n"), version);
    _exit(STATUS_USAGE);
}

static void allreduce_settings()
{
    const char *text = getenv("XCHG_PRELOAD_AFTER");
    struct error error = {};
    int first_call = 0;
    int thread_level = MPI_THREAD_MULTIPLE;
    bool ok = !text || !*text || parse_int(text, 1, INT_MAX, &first_call, &error);
    if (!allreduce_status(MPI_COMM_WORLD, ok, &error)) {
        error_prefix(&error, "XCHG_PRELOAD_AFTER");
        abort_job(MPI_COMM_WORLD, &error);
    }
    PMPI_Query_thread(&thread_level);
    int settings[] = {first_call, thread_level == MPI_THREAD_MULTIPLE};
    PMPI_Allreduce(MPI_IN_PLACE, settings, ARRAY_SIZE(settings), MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    process.first_call = settings[0];
    process.is_multithreaded = settings[1];
}

/* The context's memory stays allocated for the teams of communicators that MPI frees later. */
static int stop_interception(MPI_Comm, int, void *, void *)
{
    struct message_context *context = process.context;
    process.context = nullptr;
    PMPI_Comm_free(&context->comm);
    return PMPI_Comm_free(&process.self_comm);
}

static int start_interception(int init_status)
{
    static bool is_started;
    if (init_status != MPI_SUCCESS || is_started)
        return init_status;
    is_started = true;
    assume_cuda_aware_vendor();
    allreduce_settings();
    struct message_context *context = message_context_create(MPI_COMM_WORLD, &(struct error){});
    if (!context)
        return MPI_SUCCESS;
    PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &process.self_comm);
    PMPI_Comm_set_errhandler(process.self_comm, MPI_ERRORS_RETURN);
    probe_vendor_checks();

    /* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the newest first. So the
     * program's callbacks run first, then ours, then the report that the first state registers. */
    get_comm_state(MPI_COMM_WORLD);
    int key = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop_interception, &key, nullptr);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    PMPI_Comm_free_keyval(&key);
    process.context = context;
    return MPI_SUCCESS;
}

#define DEFINE_INIT_FUNCTIONS(prefix)                                                              \
    EXPORTED int prefix##_Init(int *argc, char ***argv)                                            \
    {                                                                                              \
        check_mpi_library();                                                                       \
        return start_interception(FIND_NEXT(prefix##_Init)(argc, argv));                           \
    }                                                                                              \
                                                                                                   \
    EXPORTED int prefix##_Init_thread(int *argc, char ***argv, int required, int *provided)        \
    {                                                                                              \
        check_mpi_library();                                                                       \
        return start_interception(                                                                 \
            FIND_NEXT(prefix##_Init_thread)(argc, argv, required, provided));                      \
    }

DEFINE_INIT_FUNCTIONS(MPI)

/* Fortran bindings, and profiling tools that precede this library, call these. */
DEFINE_INIT_FUNCTIONS(PMPI)
