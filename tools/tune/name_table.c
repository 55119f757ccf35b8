#include "tools/tune/name_table.h"

#include <search.h>
#include <string.h>

struct name_entry {
    const char *name;
    size_t index;
};

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct name_entry *)left)->name,
                  ((const struct name_entry *)right)->name);
}

size_t name_table_find(const struct name_table *table, const char *name)
{
    if (!name)
        return NO_INDEX;
    struct name_entry **found =
        tfind(&(struct name_entry){.name = name}, &table->search_tree, compare_entries);
    return found ? (*found)->index : NO_INDEX;
}

size_t name_table_intern(struct name_table *table, const char *name)
{
    size_t index = name_table_find(table, name);
    if (index != NO_INDEX)
        return index;
    index = table->names.count;
    string_list_add(&table->names, "%s", name);
    struct name_entry *entry = allocate_array(1, sizeof *entry);
    *entry = (struct name_entry){.name = table->names.items[index], .index = index};
    check_allocation(tsearch(entry, &table->search_tree, compare_entries), 1, sizeof *entry);
    return index;
}

void name_table_free(struct name_table *table)
{
    tdestroy(table->search_tree, free);
    string_list_free(&table->names);
    table->search_tree = nullptr;
}
