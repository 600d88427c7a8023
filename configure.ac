AC_PREREQ([2.69])
AC_INIT([psc], [0.1.0])
AC_CONFIG_SRCDIR([frontend/root.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.68])
PKG_CHECK_MODULES([EVENT], [libevent_core >= 2.1 libevent_openssl libssl >= 1.1.1 libcrypto])
PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c >= 1.3])
PKG_CHECK_MODULES([XML], [libxml-2.0])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([DW], [libdw libelf])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])
AC_CHECK_LIB([iberty], [cplus_demangle], [AC_SUBST([IBERTY_LIBS], [-liberty])],
    [AC_MSG_ERROR([libiberty is missing (Debian: libiberty-dev)])])
AC_PATH_PROG([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is missing (Debian: protobuf-c-compiler)])])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

PSC_FIND_MPI([openmpi], [OPENMPI], [OPEN_MPI])
PSC_FIND_MPI([mpich], [MPICH], [MPICH])
AS_IF([test "$have_openmpi$have_mpich" = nono],
    [AC_MSG_ERROR([no MPI found: name its compiler with --with-openmpi=MPICC or --with-mpich=MPICC])])

PSC_FIND_OMPT
PSC_FIND_ZYDIS

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([
psc $PACKAGE_VERSION
  prefix:     $prefix
  Open MPI:   $have_openmpi $OPENMPI_MPICC
  MPICH:      $have_mpich $MPICH_MPICC
  OMPT:       $have_ompt $OMPT_HEADER
  Zydis:      $have_zydis
  unit tests: $have_cmocka])
