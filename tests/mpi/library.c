/* libxchg through its public header, on 2 to 8 ranks of one node. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xchg.h>

#define WORLD MPI_COMM_WORLD
#define EXPECT_EQUAL(expected, actual) expect_equal(__LINE__, expected, actual)

constexpr int MAX_RANKS = 8;
constexpr int CALLS_BEYOND_TRIAL = 60;

static int rank, rank_count;

static void expect_equal(int line, long expected, long actual)
{
    if (expected == actual)
        return;
    fprintf(stderr, "rank %d, line %d: expected %ld, got %ld\n", rank, line, expected, actual);
    MPI_Abort(WORLD, 1);
}

static int init_alltoall(int *send, int *recv, MPI_Comm comm, const char *algorithm,
                         xchg_request *request)
{
    return xchg_alltoall_init(send, 1, MPI_INT, recv, 1, MPI_INT, comm, algorithm, request);
}

static void test_error_codes()
{
    int send[MAX_RANKS] = {};
    int recv[MAX_RANKS];
    xchg_request request = XCHG_REQUEST_NULL;
    EXPECT_EQUAL(XCHG_ERR_ALGORITHM, init_alltoall(send, recv, WORLD, "bruck:radix=1", &request));
    EXPECT_EQUAL(XCHG_ERR_ALGORITHM,
                 init_alltoall(send, recv, WORLD, rank ? "shm" : "x", &request));
    EXPECT_EQUAL(XCHG_ERR_ALGORITHM,
                 init_alltoall(send, recv, WORLD, rank ? "shm" : "linear", &request));
    EXPECT_EQUAL(XCHG_ERR_ARGUMENT,
                 init_alltoall(send, recv, WORLD, "shm", rank ? &request : nullptr));
    EXPECT_EQUAL(XCHG_ERR_COMM, init_alltoall(send, recv, MPI_COMM_NULL, nullptr, &request));
    EXPECT_EQUAL(XCHG_ERR_ARGUMENT, xchg_alltoall(send, -1, MPI_INT, recv, -1, MPI_INT, WORLD));
    EXPECT_EQUAL(XCHG_ERR_COMM, xchg_neighbor_alltoall(send, 1, MPI_INT, recv, 1, MPI_INT, WORLD));
    EXPECT_EQUAL(XCHG_ERR_REQUEST, xchg_start(request));

    EXPECT_EQUAL(XCHG_SUCCESS, init_alltoall(send, recv, WORLD, nullptr, &request));
    EXPECT_EQUAL(XCHG_SUCCESS, xchg_start(request));
    EXPECT_EQUAL(XCHG_ERR_REQUEST, xchg_start(request));
    EXPECT_EQUAL(XCHG_ERR_REQUEST, xchg_request_free(&request));
    EXPECT_EQUAL(XCHG_SUCCESS, xchg_wait(request));
    EXPECT_EQUAL(XCHG_SUCCESS, xchg_request_free(&request));
    EXPECT_EQUAL(true, request == XCHG_REQUEST_NULL);
    EXPECT_EQUAL(0, strcmp(xchg_get_error_string(-1), xchg_get_error_string(99)));
}

static int run_and_free(xchg_request request)
{
    xchg_start(request);
    int status = xchg_wait(request);
    xchg_request_free(&request);
    return status;
}

/* Rank 0 sends twice what every rank receives: inline, through the ring, and by a single copy. */
static void test_truncation()
{
    for (int count = 3; count < 100000; count *= 30) {
        size_t length = (size_t)rank_count * (size_t)count;
        int *send = calloc(2 * length, sizeof *send);
        int *recv = calloc(length + 1, sizeof *recv);
        xchg_request request = XCHG_REQUEST_NULL;
        recv[length] = -1;
        xchg_alltoall_init(send, rank ? count : 2 * count, MPI_INT, recv, count, MPI_INT, WORLD,
                           "shm", &request);
        EXPECT_EQUAL(XCHG_ERR_TRUNCATE, run_and_free(request));
        EXPECT_EQUAL(-1, recv[length]);
        free(send);
        free(recv);
    }
}

/* Send block i of a Cartesian topology arrives as receive block i ^ 1. */
static void check_cartesian_blocks(MPI_Comm grid, const int *recv)
{
    for (int i = 0; i < 8; i++) {
        int sources[2];
        MPI_Cart_shift(grid, i / 2, 1, &sources[0], &sources[1]);
        EXPECT_EQUAL(sources[i % 2] < 0 ? -1 : 8 * sources[i % 2] + (i ^ 1), recv[i]);
    }
}

/* Rank 0 packs a long and a short block for rank 1, which is slow and receives in a fixed order.
 * When the channel is almost full, the short block overtakes the long one. */
static void test_overtaking_messages()
{
    MPI_Comm graph = MPI_COMM_NULL;
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    int counts[] = {50, 2};
    int displacements[] = {0, 50};
    int send[104] = {};
    int recv[52];
    MPI_Dist_graph_create_adjacent(WORLD, rank == 1 ? 2 : 0, (int[]){0, 0}, counts,
                                   rank == 0 ? 2 : 0, (int[]){1, 1}, counts, MPI_INFO_NULL, 0,
                                   &graph);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    for (int call = 0; call < 4 * CALLS_BEYOND_TRIAL; call++) {
        send[0] = send[100] = call;
        if (rank == 1 && call % 20 == 0)
            usleep(2000);
        EXPECT_EQUAL(XCHG_SUCCESS,
                     xchg_neighbor_alltoallv(send, counts, displacements, spaced, recv, counts,
                                             displacements, MPI_INT, graph));
        EXPECT_EQUAL(2L * call, rank == 1 ? recv[0] + recv[50] : 2 * call);
    }
    MPI_Type_free(&spaced);
    MPI_Comm_free(&graph);
}

static void test_cartesian_topologies()
{
    static const char *const algorithms[] = {"naive", "shm", "hierarchical", "auto"};
    MPI_Comm grid = MPI_COMM_NULL;
    MPI_Cart_create(WORLD, 4, (int[]){1, 2, rank_count / 2, 1}, (int[]){1, 1, 0, 1}, 0, &grid);
    for (size_t a = 0; grid != MPI_COMM_NULL && a < sizeof algorithms / sizeof *algorithms; a++) {
        int send[8];
        int recv[8];
        xchg_request request = XCHG_REQUEST_NULL;
        for (int i = 0; i < 8; i++) {
            send[i] = 8 * rank + i;
            recv[i] = -1;
        }
        EXPECT_EQUAL(XCHG_SUCCESS, xchg_neighbor_alltoall_init(send, 1, MPI_INT, recv, 1, MPI_INT,
                                                               grid, algorithms[a], &request));
        for (int call = 0; call < CALLS_BEYOND_TRIAL; call++) {
            xchg_start(request);
            EXPECT_EQUAL(XCHG_SUCCESS, xchg_wait(request));
            check_cartesian_blocks(grid, recv);
        }
        xchg_request_free(&request);
    }
    if (grid != MPI_COMM_NULL)
        MPI_Comm_free(&grid);
}

/* Rank 0 waits in the opposite order, for requests of several rounds whose communicators and
 * datatype are already freed. */
static void test_progress_across_communicators()
{
    int send[MAX_RANKS] = {};
    int recv[2][MAX_RANKS];
    xchg_request requests[2];
    for (int i = 0; i < 2; i++) {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Comm_dup(WORLD, &comm);
        MPI_Type_contiguous(1, MPI_INT, &type);
        MPI_Type_commit(&type);
        xchg_alltoall_init(send, 1, type, recv[i], 1, type, comm, "pairwise", &requests[i]);
        MPI_Type_free(&type);
        MPI_Comm_free(&comm);
    }
    for (int peer = 0; peer < rank_count; peer++)
        send[peer] = rank * MAX_RANKS + peer;
    if (rank == 0) {
        xchg_start(requests[0]);
        EXPECT_EQUAL(XCHG_SUCCESS, run_and_free(requests[1]));
        EXPECT_EQUAL(XCHG_SUCCESS, xchg_wait(requests[0]));
        xchg_request_free(&requests[0]);
    } else {
        EXPECT_EQUAL(XCHG_SUCCESS, run_and_free(requests[0]));
        EXPECT_EQUAL(XCHG_SUCCESS, run_and_free(requests[1]));
    }
    for (int i = 0; i < 2 * rank_count; i++)
        EXPECT_EQUAL(i / 2 * MAX_RANKS + rank, recv[i % 2][i / 2]);
}

static void *run_thread_calls(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *)argument;
    int send[MAX_RANKS] = {};
    int recv[2][MAX_RANKS];
    xchg_request request = XCHG_REQUEST_NULL;
    EXPECT_EQUAL(XCHG_SUCCESS, init_alltoall(send, recv[0], comm, "shm", &request));
    for (int call = 0; call < CALLS_BEYOND_TRIAL; call++) {
        for (int peer = 0; peer < rank_count; peer++)
            send[peer] = call + rank;
        xchg_start(request);
        EXPECT_EQUAL(XCHG_SUCCESS, xchg_allgather(send, 1, MPI_INT, recv[1], 1, MPI_INT, comm));
        for (int is_complete = false; !is_complete; sched_yield())
            EXPECT_EQUAL(XCHG_SUCCESS, xchg_test(request, &is_complete));
        for (int i = 0; i < 2 * rank_count; i++)
            EXPECT_EQUAL(call + i / 2, recv[i % 2][i / 2]);
    }
    xchg_request_free(&request);
    return nullptr;
}

static void test_threads()
{
    MPI_Comm comms[2];
    pthread_t thread;
    MPI_Comm_dup(WORLD, &comms[0]);
    MPI_Comm_dup(WORLD, &comms[1]);
    pthread_create(&thread, nullptr, run_thread_calls, (void *)&comms[0]);
    run_thread_calls((void *)&comms[1]);
    pthread_join(thread, nullptr);
    MPI_Comm_free(&comms[0]);
    MPI_Comm_free(&comms[1]);
}

static long get_peak_resident_bytes()
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss << 10;
}

static void test_staging_is_bounded()
{
    static const char *const algorithms[] = {"shm", "pairwise", "bruck"};
    constexpr int BUFFER_BYTES = 96 << 20;
    int block_bytes = BUFFER_BYTES / rank_count / 1024 * 1024;
    char *buffer = nullptr;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(block_bytes / 1024, 1000, 1024, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    EXPECT_EQUAL(XCHG_SUCCESS, xchg_alloc_mem(BUFFER_BYTES, (void **)&buffer));
    memset(buffer, rank, BUFFER_BYTES);
    long initial_bytes = get_peak_resident_bytes();
    for (size_t a = 0; a < sizeof algorithms / sizeof *algorithms; a++) {
        xchg_request request = XCHG_REQUEST_NULL;
        xchg_alltoall_init(MPI_IN_PLACE, 0, type, buffer, 1, type, WORLD, algorithms[a], &request);
        EXPECT_EQUAL(XCHG_SUCCESS, run_and_free(request));
    }
    EXPECT_EQUAL(true, get_peak_resident_bytes() - initial_bytes < BUFFER_BYTES / 4);
    EXPECT_EQUAL(rank_count - 1, buffer[(size_t)rank_count * (size_t)block_bytes - 4096]);
    MPI_Type_free(&type);
    xchg_free_mem(buffer);
}

/* Padding every block to rank 0's needs more than the last rank's address space. */
static void test_out_of_memory()
{
    constexpr int GIANT_BYTES = 1 << 30;
    int send_counts[MAX_RANKS] = {[1] = rank == 0 ? GIANT_BYTES : 0};
    int recv_counts[MAX_RANKS] = {[0] = rank == 1 ? GIANT_BYTES : 0};
    int displacements[MAX_RANKS] = {};
    xchg_request request = XCHG_REQUEST_NULL;
    char *buffer = mmap(nullptr, GIANT_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    xchg_alltoallv_init(buffer, send_counts, displacements, MPI_BYTE, buffer, recv_counts,
                        displacements, MPI_BYTE, WORLD, "padded", &request);
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    if (rank == rank_count - 1)
        setrlimit(RLIMIT_AS, &(struct rlimit){.rlim_cur = GIANT_BYTES, .rlim_max = limit.rlim_max});
    xchg_start(request);
    int status = xchg_wait(request);
    setrlimit(RLIMIT_AS, &limit);
    EXPECT_EQUAL(XCHG_ERR_NO_MEMORY, status);
    xchg_request_free(&request);
    munmap(buffer, GIANT_BYTES);
}

/* With the argument `memory`, also the tests that a sanitizer's allocator would upset. */
int main(int argc, char **argv)
{
    int thread_level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &thread_level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &rank_count);
    EXPECT_EQUAL(true, rank_count >= 2 && rank_count <= MAX_RANKS);
    EXPECT_EQUAL(MPI_THREAD_MULTIPLE, thread_level);
    test_error_codes();
    test_truncation();
    test_cartesian_topologies();
    test_overtaking_messages();
    test_progress_across_communicators();
    test_threads();
    if (argc > 1) {
        test_staging_is_bounded();
        test_out_of_memory();
    }
    MPI_Finalize();
    return 0;
}
