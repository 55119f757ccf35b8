#ifndef XCHG_PRELOAD_EXPORT_H
#define XCHG_PRELOAD_EXPORT_H

#include <dlfcn.h>

#define EXPORTED __attribute__((visibility("default")))

/* The definition that ours hides: another tool's, or the library's. ISO C has no cast from dlsym's
 * result to a function pointer. */
#define FIND_NEXT(function) (__extension__(typeof(&function)) dlsym(RTLD_NEXT, #function))

#endif
