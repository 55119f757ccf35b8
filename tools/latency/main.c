/* Prints the nanoseconds that a cache line takes between the first two CPUs that this process may
 * use. That shows whether they share an L3 cache, which a hypervisor may hide and change. */
#include "common/base/error.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

constexpr int BATCH_COUNT = 10;
constexpr int TRANSFERS_PER_BATCH = 2000;

static alignas(128) atomic_int transfer_count;

static void pin_to_allowed_cpu(const cpu_set_t *allowed, int index)
{
    cpu_set_t selected = {};
    for (size_t cpu = 0; index >= 0; cpu++)
        if (CPU_ISSET(cpu, allowed) && index-- == 0)
            CPU_SET(cpu, &selected);
    sched_setaffinity(0, sizeof selected, &selected);
}

static void pass_line(int first_transfer, int end)
{
    for (int transfer = first_transfer; transfer < end; transfer += 2) {
        while (atomic_load_explicit(&transfer_count, memory_order_acquire) != transfer) {
        }
        atomic_store_explicit(&transfer_count, transfer + 1, memory_order_release);
    }
}

static void *run_responder(void *allowed)
{
    pin_to_allowed_cpu(allowed, 1);
    pass_line(1, BATCH_COUNT * TRANSFERS_PER_BATCH);
    return nullptr;
}

static double read_clock_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main()
{
    cpu_set_t allowed;
    pthread_t responder;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2 ||
        pthread_create(&responder, nullptr, run_responder, &allowed) != 0) {
        log_message("measuring the core-to-core latency needs 2 CPUs");
        return STATUS_USAGE;
    }
    pin_to_allowed_cpu(&allowed, 0);
    double min_ns = INFINITY;
    for (int batch = 0; batch < BATCH_COUNT; batch++) {
        double start = read_clock_ns();
        pass_line(batch * TRANSFERS_PER_BATCH, (batch + 1) * TRANSFERS_PER_BATCH);
        min_ns = fmin(min_ns, (read_clock_ns() - start) / TRANSFERS_PER_BATCH);
    }
    pthread_join(responder, nullptr);
    printf("%.0f\n", min_ns);
    return STATUS_OK;
}
