#ifndef XCHG_PRELOAD_INTERCEPT_H
#define XCHG_PRELOAD_INTERCEPT_H

#include "common/schedule/collective.h"
#include "common/vendor/collective_args.h"

/* Runs a blocking collective through `auto` or the vendor, with MPI's error handling. */
int intercept_collective(enum collective collective, const struct collective_args *args,
                         MPI_Comm comm);

#endif
