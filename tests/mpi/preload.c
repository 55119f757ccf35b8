/* Legal MPI programs that check their own results, with or without the preload library.
 * Usage: preload CASE... */
#include "algorithms/registry.h"
#include "common/memory/device.h"
#include "common/vendor/vendor_call.h"
#include "lib/neighborhood.h"
#include "tests/mpi/preload_calls.h"
#include "tests/mpi/random_call.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int rank, rank_count;

static void check_small_calls(MPI_Comm comm, int repetitions)
{
    for (int i = 0; i < repetitions; i++)
        check_collectives(comm, (struct call_options){.count = 2});
}

static MPI_Comm split_world(bool is_reversed)
{
    MPI_Comm comm = MPI_COMM_NULL;
    return MPI_Comm_split(MPI_COMM_WORLD, 0, is_reversed ? -rank : rank, &comm) ? MPI_COMM_NULL
                                                                                : comm;
}

static MPI_Comm create_line(bool is_periodic)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &rank_count, (int[]){is_periodic}, false, &comm);
    return comm;
}

static void test_layouts()
{
    for (int i = 0; i < LAYOUT_COUNT * LAYOUT_COUNT; i++)
        check_collectives(
            MPI_COMM_WORLD,
            (struct call_options){.send_layout = (i + rank) % LAYOUT_COUNT,
                                  .recv_layout = (i / LAYOUT_COUNT + 2 * rank) % LAYOUT_COUNT,
                                  .count = i % 5 == 4 ? 3000 : 1 + i % 7});
}

static void test_in_place()
{
    for (int i = 0; i < LAYOUT_COUNT; i++)
        check_collectives(MPI_COMM_WORLD,
                          (struct call_options){.recv_layout = (i + rank) % LAYOUT_COUNT,
                                                .count = 1 + 900 * (i % 2),
                                                .in_place = true});
}

static void test_zero_counts()
{
    static const int zeros[MAX_RANKS];
    MPI_Datatype empty = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    int unused = 0;
    check_collectives(MPI_COMM_WORLD, (struct call_options){.count = 0});
    MPI_Alltoall(nullptr, 0, MPI_INT, &unused, 0, MPI_INT, MPI_COMM_WORLD);
    MPI_Allgather(&rank, rank % 2 * 5, rank % 2 ? empty : MPI_INT, &unused, 3, empty,
                  MPI_COMM_WORLD);
    MPI_Alltoallv(nullptr, zeros, zeros, MPI_INT, &unused, zeros, zeros, MPI_INT, MPI_COMM_WORLD);
    check_small_calls(MPI_COMM_WORLD, 1);
    MPI_Type_free(&empty);
}

static void test_sizes()
{
    for (int i = 0; i < 32; i++)
        check_collectives(MPI_COMM_WORLD, (struct call_options){.count = 1 << (i * 7 % 16)});
}

#if MPI_VERSION >= 4
/* Makes call_vendor use the _c form. */
static void widen_buffer(struct buffer_args *args, int block_count, MPI_Count *counts,
                         MPI_Aint *displacements)
{
    if (!args->counts)
        return;
    for (int i = 0; i < block_count; i++) {
        counts[i] = get_element_count(args, i);
        displacements[i] = get_block_displacement(args, i);
    }
    *args = (struct buffer_args){.buffer = args->buffer,
                                 .type = args->type,
                                 .types = args->types,
                                 .large_counts = counts,
                                 .large_displacements = displacements};
}
#endif

/* With MPI 4, the ranks mix the int and large-count forms. */
static void check_random_call(MPI_Comm comm, const struct problem *problem, int seed)
{
    struct random_call call = random_call_create(problem, 20000, (uint64_t)seed);
    struct collective_args args = call.args;
#if MPI_VERSION >= 4
    MPI_Count counts[2][MAX_RANKS];
    MPI_Aint displacements[2][MAX_RANKS];
    if ((rank + seed) % 2) {
        widen_buffer(&args.send, call.send.block_count, counts[0], displacements[0]);
        widen_buffer(&args.recv, call.recv.block_count, counts[1], displacements[1]);
    }
#endif
    random_call_fill(&call, (uint64_t)seed);
    call_vendor(problem->collective, MODE_BLOCKING, &args, comm, nullptr);
    assert_condition(random_call_is_correct(&call), get_collective_name(problem->collective));
    random_call_free(&call);
}

static void test_all_collectives()
{
    MPI_Comm comm = create_line(false);
    struct problem problem = {.rank = rank, .rank_count = rank_count};
    assert_condition(read_neighborhood(comm, &problem.neighborhood), "a topology");
    for (problem.collective = 0; problem.collective < COLLECTIVE_COUNT; problem.collective++)
        for (int seed = 0; seed < 20; seed++)
            check_random_call(comm, &problem, 100 * (int)problem.collective + seed);
    neighborhood_free(&problem.neighborhood);
    MPI_Comm_free(&comm);
}

/* No count is 0 beside one that is not: Open MPI returns at once if either is. */
static void check_topology(MPI_Comm comm, bool has_two_sizes)
{
    for (int i = 0; i < 2 * LAYOUT_COUNT; i++) {
        struct call_options options = {.send_layout = (i + rank) % LAYOUT_COUNT,
                                       .recv_layout = i / 2,
                                       .count = i % 3 == 2 ? 2000 : i};
        check_neighbor_allgather(comm, options, (has_two_sizes ? 2 : 1) * options.count);
    }
    check_small_calls(comm, 1);
    MPI_Comm_free(&comm);
}

static void test_topologies()
{
    MPI_Comm comm = MPI_COMM_NULL;
    for (int periodic = 0; periodic < 2; periodic++) {
        int dims[] = {0, 0, 1};
        MPI_Dims_create(rank_count, 3, dims);
        MPI_Cart_create(MPI_COMM_WORLD, 3, dims, (int[]){periodic, periodic, periodic}, 0, &comm);
        check_topology(comm, false);
    }
    check_topology(create_line(false), true);

    int next = (rank + 1) % rank_count;
    int previous = (rank + rank_count - 1) % rank_count;
    int weights[] = {1, 1, 1};
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 3, (int[]){previous, rank, previous}, weights, 3,
                                   (int[]){next, next, rank}, weights, MPI_INFO_NULL, 0, &comm);
    check_topology(comm, false);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank == 1 ? 2 : 0, (int[]){0, 0}, weights,
                                   rank == 0 ? 2 : 0, (int[]){1, 1}, weights, MPI_INFO_NULL, 0,
                                   &comm);
    check_topology(comm, true);

    int ends[MAX_RANKS];
    int edges[2 * MAX_RANKS];
    for (size_t i = 0; i < (size_t)rank_count && i < MAX_RANKS; i++) {
        ends[i] = 2 * (int)i + 2;
        edges[2 * i] = ((int)i + 1) % rank_count;
        edges[2 * i + 1] = ((int)i + rank_count - 1) % rank_count;
    }
    MPI_Graph_create(MPI_COMM_WORLD, rank_count, ends, edges, 0, &comm);
    check_topology(comm, false);
}

/* Libraries differ in how they match repeated edges, so PMPI gives the expected result. */
static void test_repeated_edges()
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){rank_count, 1}, (int[]){true, true}, false, &comm);
    int send[] = {4 * rank, 4 * rank + 1, 4 * rank + 2, 4 * rank + 3};
    int expected[4];
    PMPI_Neighbor_alltoall(send, 1, MPI_INT, expected, 1, MPI_INT, comm);
    for (int i = 0; i < 12; i++) {
        int recv[4] = {};
        MPI_Neighbor_alltoall(send, 1, MPI_INT, recv, 1, MPI_INT, comm);
        assert_condition(memcmp(recv, expected, sizeof recv) == 0, "the vendor's block order");
    }
    MPI_Comm_free(&comm);
}

/* `half` is left for MPI_Finalize. */
static void test_subgroups()
{
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm intercomm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    int remote_leader = rank_count - 1 - (rank_count + rank) % 2;
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, remote_leader, 7, &intercomm);
    for (int i = 0; i < 12; i++) {
        check_small_calls(half, 1);
        check_small_calls(intercomm, 1);
        check_small_calls(MPI_COMM_SELF, 1);
    }
    MPI_Comm_free(&intercomm);
}

static long read_resident_kib()
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_condition(file && fgets(line, sizeof line, file), "/proc/self/statm");
    fclose(file);
    return strtol(strchr(line, ' '), nullptr, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static void use_short_lived_comms(int comm_count)
{
    for (int i = 0; i < comm_count; i++) {
        MPI_Comm comm = split_world(i % 2);
        check_small_calls(comm, 3);
        MPI_Comm_free(&comm);
    }
}

static void test_short_lived_comms()
{
    constexpr int MAX_GROWTH_KIB = 512;
    use_short_lived_comms(100);
    long initial_kib = read_resident_kib();
    use_short_lived_comms(900);
    assert_condition(read_resident_kib() - initial_kib < MAX_GROWTH_KIB, "no growth in memory");
}

/* MPI libraries let ranks free communicators in different orders, and programs rely on it. */
static void test_free_order()
{
    MPI_Comm comms[] = {split_world(true), split_world(true)};
    for (int i = 0; i < 2; i++)
        check_small_calls(comms[i], 1);
    for (int i = 0; i < 2; i++)
        MPI_Comm_free(&comms[(i + rank) % 2]);
}

/* For MPICH, which has 2048 context ids. */
static void test_exhausted_context_ids()
{
    static MPI_Comm comms[2048];
    size_t count = 0;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    while (count < ARRAY_SIZE(comms) && (comms[count] = split_world(true)) != MPI_COMM_NULL)
        count++;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    assert_condition(count > 2000 && count < ARRAY_SIZE(comms), "about 2048 context ids");
    check_small_calls(MPI_COMM_WORLD, 1);
    for (size_t i = 0; i < 40; i++)
        check_small_calls(comms[i], 1);
    for (size_t i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
}

/* A wildcard receive is pending during the collectives, and a long send must progress in them. */
static void test_point_to_point()
{
    constexpr int BYTES = 1 << 20;
    MPI_Comm comm = create_line(false);
    char *data = allocate_array(2, BYTES);
    int peer = rank == 0 ? 1 : MPI_PROC_NULL;
    for (int i = 0; i < 12; i++) {
        MPI_Request wildcard = MPI_REQUEST_NULL;
        MPI_Request requests[2];
        MPI_Status status;
        int value = -1;
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &wildcard);
        MPI_Issend(data, BYTES, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &requests[0]);
        if (rank == 1) {
            MPI_Recv(data, BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &status);
            MPI_Ssend(data, BYTES, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
        }
        MPI_Irecv(data + BYTES, BYTES, MPI_CHAR, peer, 1, MPI_COMM_WORLD, &requests[1]);
        check_small_calls(comm, 1);
        MPI_Waitall(2, requests, (MPI_Status[2]){});
        MPI_Send(&i, 1, MPI_INT, rank, 5, comm);
        MPI_Wait(&wildcard, &status);
        assert_condition(value == i && status.MPI_TAG == 5, "the program's own message");
    }
    MPI_Barrier(MPI_COMM_WORLD); /* or the last wildcard could match the message below */
    /* A request outlives its communicator, and completes on rank 0 after rank 1 has freed it. */
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(data, BYTES, MPI_CHAR, peer, 0, comm, &request);
    if (rank == 1)
        MPI_Recv(data + BYTES, BYTES, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(data);
}

static void *run_thread(void *comm)
{
    check_small_calls(*(MPI_Comm *)comm, 30);
    return nullptr;
}

static void test_threads()
{
    constexpr int THREAD_COUNT = 3;
    pthread_t threads[THREAD_COUNT];
    MPI_Comm comms[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_create(&threads[i], nullptr, run_thread, &comms[(i + rank) % THREAD_COUNT]);
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], nullptr);
}

static int check_calls_on_delete(MPI_Comm comm, int, void *, void *)
{
    check_small_calls(comm == MPI_COMM_SELF ? MPI_COMM_WORLD : comm, 1);
    return MPI_SUCCESS;
}

static void add_delete_callback(MPI_Comm comm)
{
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, check_calls_on_delete, &key, nullptr);
    MPI_Comm_set_attr(comm, key, nullptr);
    MPI_Comm_free_keyval(&key);
}

static void test_finalize_callback()
{
    add_delete_callback(MPI_COMM_SELF);
}

/* Each communicator gets the handle of the last one, which had the reverse order of ranks. */
static void test_reused_handle()
{
    for (int i = 0; i < 6; i++) {
        MPI_Comm comm = split_world(i % 2);
        check_small_calls(comm, i % 3 == 1);
        add_delete_callback(comm);
        check_small_calls(comm, i % 3 == 2);
        MPI_Comm_free(&comm);
    }
}

/* The duplicate's parent is first another communicator, then the one in use. */
static void test_pending_idup()
{
    MPI_Comm comms[] = {split_world(true), split_world(true)};
    for (int i = 0; i < 2; i++) {
        MPI_Comm duplicate = MPI_COMM_NULL;
        MPI_Request request = MPI_REQUEST_NULL;
        bool is_early = rank == 0 || i == 1;
        if (is_early)
            MPI_Comm_idup(comms[1], &duplicate, &request);
        check_small_calls(comms[i], 3);
        if (!is_early)
            MPI_Comm_idup(comms[1], &duplicate, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(*.MPI-Checker): it ignores MPI_Comm_idup
        MPI_Comm_free(&duplicate);
    }
}

static void check_double_allgather(int count, MPI_Datatype type)
{
    double send[] = {rank, rank, rank};
    double recv[3 * MAX_RANKS] = {};
    MPI_Allgather(send, count, type, recv, count, type, MPI_COMM_WORLD);
    assert_condition(recv[3 * rank_count - 1] == rank_count - 1, "the last rank's value");
}

static void test_special_types()
{
    MPI_Datatype real = MPI_DATATYPE_NULL;
    MPI_Datatype triple = MPI_DATATYPE_NULL;
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &real);
#if MPI_VERSION >= 4
    MPI_Type_contiguous_c(3, real, &triple);
#else
    MPI_Type_contiguous(3, real, &triple);
#endif
    MPI_Type_commit(&triple);
    check_double_allgather(1, triple);
    MPI_Type_free(&triple);
    check_double_allgather(3, real);
}

constexpr int CHUNK_BYTES = 2 << 20;
constexpr int CHUNK_COUNT = 1025;
constexpr size_t LARGE_BYTES = (size_t)CHUNK_COUNT * CHUNK_BYTES;

/* All chunks but the last share their pages. */
static char *map_large_buffer()
{
    int file = memfd_create("chunk", 0);
    char *data = mmap(nullptr, LARGE_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_condition(data != MAP_FAILED && ftruncate(file, CHUNK_BYTES) == 0, "address space");
    for (size_t offset = 0; offset < LARGE_BYTES - CHUNK_BYTES; offset += CHUNK_BYTES)
        assert_condition(mmap(data + offset, CHUNK_BYTES, PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) != MAP_FAILED,
                         "a mapping");
    close(file);
    return data;
}

/* Rank 0 sends rank 1 one element of more than 2 GiB. */
static void test_large_element()
{
    MPI_Datatype chunk = MPI_DATATYPE_NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(CHUNK_BYTES, MPI_BYTE, &chunk);
    MPI_Type_vector(1, CHUNK_COUNT, CHUNK_COUNT, chunk, &type);
    MPI_Type_commit(&type);
    char *data = map_large_buffer();
    char unused = 0;
    int zeros[MAX_RANKS] = {};
    data[LARGE_BYTES - 1] = rank == 1 ? 0 : 9;
    MPI_Alltoallv(rank == 0 ? data : &unused, (int[MAX_RANKS]){0, rank == 0}, zeros, type,
                  rank == 0 ? &unused : data, (int[MAX_RANKS]){rank == 1}, zeros, type,
                  MPI_COMM_WORLD);
    assert_condition(data[LARGE_BYTES - 1] == 9, "the last byte");
    munmap(data, LARGE_BYTES);
    MPI_Type_free(&type);
    MPI_Type_free(&chunk);
}

/* Does nothing without sessions. */
static void test_session()
{
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "xchg", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    check_small_calls(comm, 4);
    MPI_Group_free(&group);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
#endif
}

/* These two affect the cases that follow. */
static void enable_floating_point_traps()
{
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

static void use_comma_locale()
{
    assert_condition(setlocale(LC_ALL, "de_DE") && *localeconv()->decimal_point == ',',
                     "a decimal comma");
}

static void test_late_gpu_driver()
{
    struct error error = {};
    test_all_collectives();
    if (rank == 0) {
        assert_condition(device_open(rank, &error), error.text);
        random_call_enable_device_memory();
    }
    test_all_collectives();
}

/* The C side of preload_fortran.F90's exchange_ranks. */
static void test_fortran_peer()
{
    int values[MAX_RANKS];
    for (int call = 0; call < 10; call++) {
        for (int peer = 0; peer < rank_count; peer++)
            values[peer] = rank;
        MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INTEGER, values, 1, MPI_INTEGER, MPI_COMM_WORLD);
        for (int peer = 0; peer < rank_count; peer++)
            assert_condition(values[peer] == peer, "each peer's rank");
    }
}

static void run_case(const char *name)
{
#define TEST_CASE(suffix)                                                                          \
    {                                                                                              \
        .name = #suffix, .run = test_##suffix                                                      \
    }
    static const struct {
        const char *name;
        void (*run)();
    } cases[] = {TEST_CASE(layouts),
                 TEST_CASE(in_place),
                 TEST_CASE(zero_counts),
                 TEST_CASE(sizes),
                 TEST_CASE(all_collectives),
                 TEST_CASE(topologies),
                 TEST_CASE(repeated_edges),
                 TEST_CASE(subgroups),
                 TEST_CASE(short_lived_comms),
                 TEST_CASE(free_order),
                 TEST_CASE(exhausted_context_ids),
                 TEST_CASE(point_to_point),
                 TEST_CASE(threads),
                 TEST_CASE(finalize_callback),
                 TEST_CASE(reused_handle),
                 TEST_CASE(pending_idup),
                 TEST_CASE(special_types),
                 TEST_CASE(large_element),
                 TEST_CASE(session),
                 TEST_CASE(late_gpu_driver),
                 TEST_CASE(fortran_peer),
                 {.name = "floating_point_traps", .run = enable_floating_point_traps},
                 {.name = "comma_locale", .run = use_comma_locale}};
    size_t index = 0;
    while (index < ARRAY_SIZE(cases) && strcmp(cases[index].name, name) != 0)
        index++;
    assert_condition(index < ARRAY_SIZE(cases), "a known case");
    cases[index].run();
}

int main(int argc, char **argv)
{
    int required =
        argc > 1 && strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, required, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    assert_condition(provided >= required && rank_count >= 2 && rank_count <= MAX_RANKS,
                     "2 to 64 ranks, and thread support");
    for (int i = 1; i < argc; i++)
        run_case(argv[i]);
    return MPI_Finalize();
}
