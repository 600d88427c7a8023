# One make for the whole tree; each folder adds its part in a fragment.
# The build tree has the installed layout (bin/, lib/psc/), so programs find each other the
# same way in both, and an installed copy can be moved.
privatedir = $(bindir)/../lib/psc

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(builddir) $(GLIB_CFLAGS) $(EVENT_CFLAGS) \
	$(PROTOBUF_CFLAGS) $(XML_CFLAGS) $(JANSSON_CFLAGS) $(DW_CFLAGS) $(HWLOC_CFLAGS) \
	$(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra $(WERROR)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

bin_PROGRAMS =
private_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS =
dist_pkgdata_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE README.md docs
TESTS =

include common/Makefile.am
include proto/Makefile.am
include monitor/Makefile.am
include properties/Makefile.am
include strategies/Makefile.am
include report/Makefile.am
include agents/Makefile.am
include frontend/Makefile.am
include examples/Makefile.am
include bench/Makefile.am
include bench/gain.am
include bench/scale.am
include tests/Makefile.am
include tests/insight.am
include tests/fuzz/Makefile.am
