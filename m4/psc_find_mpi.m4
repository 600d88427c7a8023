# PSC_FIND_MPI(name, PREFIX, MACRO)
# Finds the compiler wrapper whose mpi.h defines MACRO. Only the header is used: the monitor
# links no MPI. Sets have_name, PREFIX_MPICC, PREFIX_CPPFLAGS and the conditional HAVE_PREFIX.
AC_DEFUN([PSC_FIND_MPI], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1@<:@=MPICC@:>@],
    [support programs built with $1 @<:@default: if found@:>@])], [], [with_$1=auto])
AC_MSG_CHECKING([for $1])
AS_CASE([$with_$1], [no], [psc_wrappers=], [yes|auto], [psc_wrappers="mpicc.$1 mpicc"],
    [psc_wrappers=$with_$1])
have_$1=no
for psc_wrapper in $psc_wrappers; do
    printf '@%:@include <mpi.h>\n@%:@ifndef $3\n@%:@error\n@%:@endif\n' >conftest.c
    if "$psc_wrapper" -E conftest.c >conftest.i 2>&AS_MESSAGE_LOG_FD; then
        psc_folder=`sed -n 's|^@%:@ 1 "\(.*\)/mpi\.h".*|\1|p' conftest.i | sed 1q`
        $2_CPPFLAGS="-isystem '$psc_folder'"
        $2_MPICC=$psc_wrapper
        have_$1=yes
        break
    fi
done
rm -f conftest.c conftest.i
AC_MSG_RESULT([$have_$1])
AS_IF([test "$have_$1" = no && test "$with_$1" != no && test "$with_$1" != auto],
    [AC_MSG_ERROR([--with-$1 was given, but no such mpi.h is reachable through: $psc_wrappers])])
AC_SUBST([$2_CPPFLAGS])
AC_SUBST([$2_MPICC])
AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
])
