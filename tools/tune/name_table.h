/* Interned strings, numbered from 0 in order of insertion. */
#ifndef XCHG_TOOLS_TUNE_NAME_TABLE_H
#define XCHG_TOOLS_TUNE_NAME_TABLE_H

#include "common/base/text.h"

constexpr size_t NO_INDEX = SIZE_MAX;

/* Zero-initialize it. */
struct name_table {
    struct string_list names; /* by index */
    void *search_tree;
};

/* Returns the index of `name`, and adds a copy if it is new. */
size_t name_table_intern(struct name_table *table, const char *name);

/* NO_INDEX if `name` is null or absent. */
size_t name_table_find(const struct name_table *table, const char *name);

void name_table_free(struct name_table *table);

#endif
