/* The neighbors of this rank in a communicator's process topology. */
#ifndef XCHG_LIB_NEIGHBORHOOD_H
#define XCHG_LIB_NEIGHBORHOOD_H

#include "common/topology/graph.h"

#include <mpi.h>

/* False if the communicator has no topology. */
bool read_neighborhood(MPI_Comm comm, struct neighborhood *neighborhood);
void neighborhood_free(struct neighborhood *neighborhood);

#endif
