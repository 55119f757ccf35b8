# Each directory lists its own files in a module.am.

ACLOCAL_AMFLAGS = -I build-aux/m4

# -std is here because AM_CFLAGS also reaches the linker, which under SimGrid may be an older GCC.
AM_CPPFLAGS = -std=c23 -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/include \
    $(PAPI_CPPFLAGS) $(HWLOC_CPPFLAGS) $(FFTW_CPPFLAGS) \
    $(CMOCKA_CPPFLAGS) $(CXSPARSE_CPPFLAGS)
# Position-independent and hidden, since the same objects make up the libraries.
AM_CFLAGS = -fPIC -fvisibility=hidden -Wall -Wextra -Wpedantic -Wshadow -Wconversion \
    -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wwrite-strings
if WERROR
AM_CFLAGS += -Werror
endif
ARFLAGS = cr

# Only these directories are compiled with MPI's include path, which keeps MPI out of the rest.
mpi_directories = common/transport common/vendor common/runtime lib benchmarks tools/preload \
    tests/mpi tests/reference
$(addsuffix /%.o,$(mpi_directories)): CC = $(MPI_COMPILER)
lib/% benchmarks/% tests/mpi/% tests/reference/% %.so: CCLD = $(MPICC)
# SimGrid loads a benchmark as a library, and looks up its main.
benchmarks/%.o: AM_CFLAGS += -fvisibility=default

noinst_LIBRARIES = libxchg_core.a libxchg_mpi.a libxchg_bench.a
libxchg_bench_a_SOURCES =
libxchg_core_a_SOURCES =
libxchg_mpi_a_SOURCES =
core_libs = libxchg_core.a
mpi_libs = libxchg_bench.a libxchg_mpi.a libxchg_core.a $(PAPI_LIBS) $(HWLOC_LIBS)
LDADD = $(mpi_libs)

bin_PROGRAMS =
check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = autogen.sh README.md CHANGELOG.md docs platforms scripts .clang-format .clang-tidy \
    $(wildcard $(addprefix $(srcdir)/,plots/*.gp plots/*.png results/*.csv results/*.rules))

include common/base/module.am
include common/memory/module.am
include common/topology/module.am
include common/schedule/module.am
include algorithms/module.am
include common/sparse/module.am
include common/workload/module.am
include common/results/module.am
include common/selection/module.am
include common/transport/module.am
include common/vendor/module.am
include common/runtime/module.am
if !SIMULATED
include lib/module.am
endif
include benchmarks/driver/module.am
include benchmarks/output/module.am
include benchmarks/diagnostics/module.am
include benchmarks/apps/module.am
include benchmarks/module.am
include tools/module.am
include scripts/module.am
include tests/module.am
