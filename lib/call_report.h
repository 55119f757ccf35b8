/* XCHG_REPORT=1: at MPI_Finalize, rank 0 prints what its calls ran. Thread-safe. */
#ifndef XCHG_LIB_CALL_REPORT_H
#define XCHG_LIB_CALL_REPORT_H

#include "common/runtime/task.h"

bool is_reporting_calls();

/* Adds all calls that a task has made, if it is one of `auto`. */
void report_auto_calls(const struct task *task);

enum vendor_reason {
    VENDOR_REASON_NONE,
    VENDOR_REASON_TOO_FEW_CALLS,
    VENDOR_REASON_INTERCOMM,
    VENDOR_REASON_OUTSIDE_WORLD,
    VENDOR_REASON_BEING_FREED,
    VENDOR_REASON_INVALID_ARGUMENTS,
    VENDOR_REASON_REPEATED_NEIGHBORS,
    VENDOR_REASON_NO_RESOURCES,
    VENDOR_REASON_COUNT
};

/* Adds a call that went to the vendor without reaching `auto`. */
void report_vendor_call(enum collective collective, enum vendor_reason reason);

void print_call_report();

#endif
