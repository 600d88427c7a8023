# The preloaded library is linked as a program: libtool would add nothing, and fails on a prefix
# with spaces.
private_PROGRAMS += lib/psc/libpsc_monitor.so
# Vectorised copies of fields that were just stored one by one stall the wrappers.
MONITOR_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden -fasynchronous-unwind-tables \
	-fno-tree-vectorize
lib_psc_libpsc_monitor_so_CFLAGS = $(MONITOR_CFLAGS)
lib_psc_libpsc_monitor_so_CPPFLAGS = $(AM_CPPFLAGS)
lib_psc_libpsc_monitor_so_LDFLAGS = $(AM_LDFLAGS) -shared -pthread -Wl,-z,defs -Wl,-z,now \
	-Wl,--version-script=$(srcdir)/monitor/exports.map
lib_psc_libpsc_monitor_so_LDADD =
lib_psc_libpsc_monitor_so_SHORTNAME = monitor
lib_psc_libpsc_monitor_so_SOURCES = \
	monitor/api/marks.c \
	monitor/core/call.c monitor/core/call.h \
	monitor/core/detach.c monitor/core/detach.h \
	monitor/core/dynamic.c monitor/core/dynamic.h \
	monitor/core/guest.c monitor/core/guest.h \
	monitor/core/knock.c monitor/core/knock.h \
	monitor/core/loaded.c monitor/core/loaded.h \
	monitor/core/map.c monitor/core/map.h \
	monitor/core/memory.c monitor/core/memory.h \
	monitor/core/modules.c monitor/core/modules.h \
	monitor/core/next.c monitor/core/next.h \
	monitor/core/process.c monitor/core/process.h \
	monitor/core/ring.c monitor/core/ring.h \
	monitor/core/snapshot.c monitor/core/snapshot.h \
	monitor/core/spin.c monitor/core/spin.h \
	monitor/core/thread.c monitor/core/thread.h \
	monitor/core/weak.c monitor/core/weak.h \
	monitor/mpi/abi.h monitor/mpi/args.h \
	monitor/mpi/collectives.c monitor/mpi/collectives.h \
	monitor/mpi/comms.c monitor/mpi/comms.h \
	monitor/mpi/completion.c monitor/mpi/completion.h \
	monitor/mpi/epochs.c monitor/mpi/epochs.h \
	monitor/mpi/launcher.c monitor/mpi/launcher.h \
	monitor/mpi/library.c monitor/mpi/library.h \
	monitor/mpi/lifecycle.c monitor/mpi/lifecycle.h \
	monitor/mpi/messages.c monitor/mpi/messages.h \
	monitor/mpi/order.c monitor/mpi/order.h \
	monitor/mpi/p2p.c monitor/mpi/p2p.h \
	monitor/mpi/pace.h \
	monitor/mpi/payload.c monitor/mpi/payload.h \
	monitor/mpi/request.c monitor/mpi/request.h \
	monitor/mpi/rosters.c monitor/mpi/rosters.h \
	monitor/mpi/transfers.h \
	monitor/mpi/types.c monitor/mpi/types.h \
	monitor/mpi/wrapper.h \
	monitor/openmp/constructs.c monitor/openmp/constructs.h \
	monitor/openmp/gomp.h monitor/openmp/gomp_locks.c monitor/openmp/gomp_regions.c \
	monitor/openmp/gomp_tasks.c monitor/openmp/gomp_workshares.c \
	monitor/openmp/member.c monitor/openmp/member.h \
	monitor/openmp/reckoning.c monitor/openmp/reckoning.h \
	monitor/openmp/team.c monitor/openmp/team.h \
	proto/join.c proto/local.c
nodist_lib_psc_libpsc_monitor_so_SOURCES = monitor/mpi/calls-wrappers.c monitor/mpi/calls-fortran.c

include_HEADERS = monitor/api/psc.h monitor/api/psc.f90

if HAVE_OMPT
lib_psc_libpsc_monitor_so_SOURCES += monitor/openmp/ompt.c
lib_psc_libpsc_monitor_so_CPPFLAGS += -DPSC_OMPT_HEADER='<$(OMPT_HEADER)>'
endif

# One back end for each binary interface, from the same source.
if HAVE_OPENMPI
noinst_LIBRARIES += monitor/libopenmpi.a
monitor_libopenmpi_a_SOURCES = monitor/mpi/abi.c
monitor_libopenmpi_a_CPPFLAGS = $(AM_CPPFLAGS) $(OPENMPI_CPPFLAGS)
monitor_libopenmpi_a_CFLAGS = $(MONITOR_CFLAGS)
lib_psc_libpsc_monitor_so_CPPFLAGS += -DPSC_WITH_OPENMPI
lib_psc_libpsc_monitor_so_LDADD += monitor/libopenmpi.a
endif
if HAVE_MPICH
noinst_LIBRARIES += monitor/libmpich.a
monitor_libmpich_a_SOURCES = monitor/mpi/abi.c
monitor_libmpich_a_CPPFLAGS = $(AM_CPPFLAGS) $(MPICH_CPPFLAGS)
monitor_libmpich_a_CFLAGS = $(MONITOR_CFLAGS)
lib_psc_libpsc_monitor_so_CPPFLAGS += -DPSC_WITH_MPICH
lib_psc_libpsc_monitor_so_LDADD += monitor/libmpich.a
endif

MPI_TABLE = $(srcdir)/monitor/mpi/wrappers.awk $(srcdir)/monitor/mpi/calls.txt
FROM_MPI_TABLE = $(MKDIR_P) monitor/mpi && \
	$(AWK) -v part=$(patsubst calls-%,%,$(basename $(@F))) -f $(MPI_TABLE) >$@.new && mv $@.new $@
monitor/mpi/calls-wrappers.c monitor/mpi/calls-fortran.c monitor/mpi/calls-check.h: $(MPI_TABLE)
	$(AM_V_GEN)$(FROM_MPI_TABLE)

BUILT_SOURCES += monitor/mpi/calls-check.h
CLEANFILES += monitor/mpi/calls-wrappers.c monitor/mpi/calls-fortran.c monitor/mpi/calls-check.h
EXTRA_DIST += monitor/exports.map monitor/mpi/wrappers.awk monitor/mpi/calls.txt

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/map
TESTS += tests/unit/map
tests_unit_map_SOURCES = tests/unit/map.c monitor/core/guest.c monitor/core/map.c
tests_unit_map_LDADD = $(GLIB_LIBS) $(CMOCKA_LIBS)
endif
