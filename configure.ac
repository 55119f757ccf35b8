AC_PREREQ([2.69])
AC_INIT([xchg], [2.0])
AC_CONFIG_SRCDIR([algorithms/registry.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
dnl The makefile needs GNU make, to pick the compiler by directory.
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl XCHG_REQUIRE_C23(NAME, ADVICE): checks $CC, which the user knows as NAME.
AC_DEFUN([XCHG_REQUIRE_C23], [
  saved_CFLAGS=$CFLAGS CFLAGS="$CFLAGS -std=c23"
  AC_MSG_CHECKING([whether $1 is GCC 16, clang 22 or newer, with C23])
  AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <stdckdint.h>
#if __STDC_VERSION__ < 202311L || (defined __clang__ ? __clang_major__ < 22 : __GNUC__ < 16)
#error
#endif]], [[constexpr int one = 1; int sum; return ckd_add(&sum, one, one);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([$1 ($CC) must compile C23 with GCC 16, clang 22 or newer; $2])])
  CFLAGS=$saved_CFLAGS])

AC_PROG_CC
XCHG_REQUIRE_C23([CC], [set CC to such a compiler])
AM_PROG_AR
LT_INIT([pic-only])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AC_PROG_LN_S
AC_SEARCH_LIBS([log2], [m])
AC_SEARCH_LIBS([shm_open], [rt])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_mutex_trylock], [pthread])

dnl XCHG_LIBRARY(NAME, VARIABLE, HEADER, LIBRARY, FUNCTION): an optional library, with
dnl --with-NAME[=PREFIX]. Sets have_NAME, HAVE_VARIABLE, VARIABLE_CPPFLAGS and VARIABLE_LIBS.
AC_DEFUN([XCHG_LIBRARY], [
  AC_ARG_WITH([$1],
    [AS_HELP_STRING([--with-$1@<:@=PREFIX@:>@], [use $1 (default: if found)])], [], [with_$1=check])
  have_$1=no $2_CPPFLAGS= $2_LIBS=-l$4
  AS_IF([test "$with_$1" != no], [
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    AS_CASE([$with_$1], [yes|check], [],
      [$2_CPPFLAGS="-isystem $with_$1/include"
       $2_LIBS="-L$with_$1/lib -Wl,-rpath,$with_$1/lib -l$4"])
    CPPFLAGS="$$2_CPPFLAGS $CPPFLAGS" LIBS="$$2_LIBS $LIBS"
    AC_MSG_CHECKING([for $1])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <setjmp.h>
#include <$3>]], [[void (*volatile used)(void) = (void (*)(void))$5; return !used;]])], [have_$1=yes])
    AC_MSG_RESULT([$have_$1])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS])
  AS_IF([test $have_$1 = yes], [AC_DEFINE([HAVE_$2], [1], [Whether $1 is there.])],
    [$2_CPPFLAGS= $2_LIBS=
     AS_CASE([$with_$1], [no|check], [], [AC_MSG_ERROR([$1 was asked for, and is not there])])])
  AC_SUBST([$2_CPPFLAGS])
  AC_SUBST([$2_LIBS])
  AM_CONDITIONAL([HAVE_$2], [test $have_$1 = yes])])

XCHG_LIBRARY([papi], [PAPI], [papi.h], [papi], [PAPI_add_named_event])
XCHG_LIBRARY([hwloc], [HWLOC], [hwloc.h], [hwloc], [hwloc_topology_load])
XCHG_LIBRARY([fftw], [FFTW], [fftw3.h], [fftw3], [fftw_plan_guru64_dft])
XCHG_LIBRARY([cmocka], [CMOCKA], [cmocka.h], [cmocka], [_cmocka_run_group_tests])
XCHG_LIBRARY([cxsparse], [CXSPARSE], [suitesparse/cs.h], [cxsparse], [cs_di_multiply])

AC_ARG_VAR([MPICC], [the MPI C compiler (default: MPICH's, else mpicc)])
AC_CHECK_PROGS([MPICC], [mpicc.mpich mpicc], [$CC])
plain_CC=$CC CC=$MPICC
AC_MSG_CHECKING([whether $MPICC links MPI-3 programs])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>
#if MPI_VERSION < 3
#error
#endif]], [[return MPI_Init(0, 0);]])], [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([no MPI-3 library; install MPICH, or name another MPI's compiler in MPICC])])
AC_CHECK_DECL([SMPI_H], [simulated=yes], [simulated=no], [[#include <mpi.h>]])
AM_CONDITIONAL([SIMULATED], [test $simulated = yes])
dnl smpicc always runs the system's compiler, so $CC compiles with its flags and smpicc only links.
AS_IF([test $simulated = yes],
  [MPI_COMPILER="$plain_CC `SMPI_PRETEND_CC= $MPICC -show -c conftest.c | sed 's/^[[^ ]]* //; s/ -c .*//'`"],
  [MPI_COMPILER=$MPICC])
AC_SUBST([MPI_COMPILER])
CC=$MPI_COMPILER
XCHG_REQUIRE_C23([MPICC], [select its compiler with MPICH_CC, OMPI_CC or I_MPI_CC])
CC=$MPICC
dnl FFTW-MPI, a peer for the tests. The shared library would link even if made for another MPI.
saved_LIBS=$LIBS
AC_SUBST([FFTW_MPI_LIBS], ["-l:libfftw3_mpi.a $FFTW_LIBS"])
LIBS="$FFTW_MPI_LIBS $LIBS"
AC_CHECK_FUNC([fftw_mpi_init])
AM_CONDITIONAL([HAVE_FFTW_MPI], [test $have_fftw$ac_cv_func_fftw_mpi_init = yesyes])
LIBS=$saved_LIBS
CC=$plain_CC

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_CONFIG_FILES([lib/xchg.pc Makefile])
AC_OUTPUT

AC_MSG_NOTICE([

  $PACKAGE_STRING
  MPI compiler                 $MPICC
  simulated by SimGrid         $simulated
  PAPI (counters, -P)          $have_papi
  hwloc (sockets)              $have_hwloc
  FFTW (xchg_fft)              $have_fftw
  cmocka, CXSparse (tests)     $have_cmocka, $have_cxsparse
  install prefix               $prefix
])
