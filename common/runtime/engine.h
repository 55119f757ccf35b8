/* An engine implements the plans and tasks of one engine_kind. */
#ifndef XCHG_RUNTIME_ENGINE_H
#define XCHG_RUNTIME_ENGINE_H

#include "common/runtime/task.h"

struct engine {
    /* Of its structs, which begin with struct plan and struct task, and start zeroed. */
    size_t plan_bytes, task_bytes;

    /* The init functions are collective, and may fail on some ranks only; the destroy functions are
     * called also then. `problem` lasts only for the call. */
    bool (*init_plan)(struct plan *plan, const struct problem *problem, struct error *error);
    void (*destroy_plan)(struct plan *plan);
    bool (*init_task)(struct task *task, struct error *error);
    void (*destroy_task)(struct task *task);

    /* Both return whether the call is complete, which it always is if `is_waiting`. `args` stays
     * valid until then. */
    bool (*start)(struct task *task, const struct collective_args *args, bool is_waiting);
    bool (*progress)(struct task *task, bool is_waiting);

    /* Optional. */
    size_t (*get_scratch_bytes)(const struct plan *plan, size_t max_block_bytes,
                                size_t mean_block_bytes);
};

extern const struct engine schedule_engine, vendor_engine, auto_engine;

#endif
