#include "common/base/memory.h"

#include "common/base/error.h"

#include <setjmp.h>

static thread_local jmp_buf *failure_handler;

bool catch_allocation_failure(void (*function)(void *), void *argument)
{
    jmp_buf *outer_handler = failure_handler;
    jmp_buf handler;
    if (setjmp(handler)) {
        failure_handler = outer_handler;
        return false;
    }
    failure_handler = &handler;
    function(argument);
    failure_handler = outer_handler;
    return true;
}

void *check_allocation(void *memory, size_t count, size_t size)
{
    if (!memory && failure_handler)
        longjmp(*failure_handler, 1);
    if (!memory) {
        log_message("out of memory: %zu items of %zu bytes", count, size);
        exit(STATUS_FAILURE);
    }
    return memory;
}

void *allocate_array(size_t count, size_t size)
{
    return check_allocation(calloc(MAX(count, 1), size), count, size);
}

void *reallocate_array(void *items, size_t count, size_t size)
{
    return check_allocation(reallocarray(items, MAX(count, 1), size), count, size);
}
