/* Translates the constructors of an MPI datatype into a type tree. */
#ifndef XCHG_TRANSPORT_DATATYPE_DECODE_H
#define XCHG_TRANSPORT_DATATYPE_DECODE_H

#include "common/transport/type_tree.h"

#include <mpi.h>

/* Returns the layout of one element. */
struct type_node decode_datatype(struct type_tree *tree, MPI_Datatype handle);

#endif
