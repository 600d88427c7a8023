# PSC_FIND_ZYDIS: finds the x86 decoder, which has no pkg-config file.
AC_DEFUN([PSC_FIND_ZYDIS], [
AC_ARG_WITH([zydis],
    [AS_HELP_STRING([--without-zydis], [do not decode sampled instructions])],
    [], [with_zydis=check])
have_zydis=no
AS_IF([test "$with_zydis" != no],
    [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [have_zydis=yes ZYDIS_LIBS=-lZydis])])
AS_IF([test "$with_zydis$have_zydis" = yesno],
    [AC_MSG_ERROR([Zydis 4 is missing (Debian: libzydis-dev)])])
AC_SUBST([ZYDIS_LIBS])
AM_CONDITIONAL([HAVE_ZYDIS], [test $have_zydis = yes])
])
