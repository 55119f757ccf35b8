/* The state of an `auto` task. For a task of another algorithm, these return false, "" and null.
 */
#ifndef XCHG_RUNTIME_SELECTOR_H
#define XCHG_RUNTIME_SELECTOR_H

#include "common/runtime/size_class.h"

/* Whether the task has yet to choose for the size of its last call. The same on all ranks. */
bool task_is_measuring(const struct task *task);

/* The spec that the task's last call ran, or that has just won a trial. */
const char *task_get_choice(const struct task *task);

const struct class_table *task_get_size_classes(const struct task *task);

#endif
