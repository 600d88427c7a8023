# PSC_FIND_OMPT: finds omp-tools.h, which comes with LLVM's OpenMP runtime and not with GCC.
AC_DEFUN([PSC_FIND_OMPT], [
AC_ARG_WITH([ompt],
    [AS_HELP_STRING([--with-ompt=FILE],
        [the omp-tools.h with which to measure programs built by clang, flang or icx])],
    [], [with_ompt=check])
AC_MSG_CHECKING([for omp-tools.h])
have_ompt=no
AS_CASE([$with_ompt],
    [no], [set --],
    [yes|check], [set -- "$(clang -print-file-name=include/omp-tools.h 2>/dev/null)" \
        /usr/include/omp-tools.h /usr/lib*/llvm*/lib*/clang/*/include/omp-tools.h],
    [set -- "$with_ompt"])
for header; do
    AS_IF([test $have_ompt = no && test -f "$header"], [have_ompt=yes OMPT_HEADER=$header])
done
AC_MSG_RESULT([${OMPT_HEADER:-no}])
AS_IF([test $have_ompt = no && test "$with_ompt" != no && test "$with_ompt" != check],
    [AC_MSG_ERROR([omp-tools.h is missing (Debian: libomp-dev)])])
AC_SUBST([OMPT_HEADER])
AM_CONDITIONAL([HAVE_OMPT], [test $have_ompt = yes])
])
