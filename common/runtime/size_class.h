/* The size classes of an `auto` task. Each has its candidates, from a rule or from the short list,
 * and a trial among them. */
#ifndef XCHG_RUNTIME_SIZE_CLASS_H
#define XCHG_RUNTIME_SIZE_CLASS_H

#include "common/runtime/auto_plan.h"
#include "common/runtime/task.h"
#include "common/runtime/trial.h"

/* What selects a class; the same on all ranks. */
struct class_key {
    size_t block_bytes; /* the largest */
    double density;
    enum memory_type memory;
    bool in_place;
};

struct size_class {
    struct size_range range; /* of block_bytes */
    int density_class;
    enum memory_type memory;
    bool in_place, is_from_rule;
    struct task *candidates[MAX_CANDIDATES];
    struct trial trial;
    uint64_t call_count;
};

/* Zero-initialize it. Classes share a task for the same spec. */
struct class_table {
    ARRAY(struct size_class *) classes;
    ARRAY(struct task *) tasks;
};

struct size_class *find_size_class(const struct class_table *table, struct class_key key);

/* Collective: plans the candidates. Null on all ranks if not even the baseline can run. */
struct size_class *add_size_class(struct class_table *table, const struct task *parent,
                                  struct class_key key, struct error *error);

void class_table_free(struct class_table *table);

#endif
