include agents/symbols.am

# What the frontend needs too, as the root of the tree.
noinst_LIBRARIES += agents/libagents.a
agents_libagents_a_SOURCES = \
	agents/agent.h agents/events.h \
	agents/net/acceptor.c agents/net/acceptor.h \
	agents/net/contact.c agents/net/contact.h \
	agents/net/dial.c agents/net/dial.h \
	agents/net/listener.c agents/net/listener.h \
	agents/net/tcp.c agents/net/tcp.h \
	agents/net/tls.c agents/net/tls.h \
	agents/tree/arena.h \
	agents/tree/branch.c agents/tree/branch.h \
	agents/tree/brood.c agents/tree/brood.h \
	agents/tree/delay.c agents/tree/delay.h agents/tree/delay_wire.c \
	agents/tree/door.c agents/tree/door.h \
	agents/tree/gathering.c agents/tree/gathering.h \
	agents/tree/reporter.c agents/tree/reporter.h \
	agents/tree/skew.c agents/tree/skew.h \
	agents/tree/summary.c agents/tree/summary.h \
	agents/tree/summary_add.c \
	agents/tree/summary_pack.c \
	agents/tree/summary_wire.h \
	agents/tree/uplink.c agents/tree/uplink.h

noinst_LIBRARIES += agents/libleaf.a
agents_libleaf_a_SOURCES = \
	agents/leaf/accounts.c agents/leaf/accounts.h \
	agents/leaf/charge.h \
	agents/leaf/constructs.c agents/leaf/constructs.h \
	agents/leaf/courier.c agents/leaf/courier.h \
	agents/leaf/course.c agents/leaf/course.h \
	agents/leaf/diagnosis.c agents/leaf/diagnosis.h \
	agents/leaf/findings.c agents/leaf/findings.h \
	agents/leaf/hang.c agents/leaf/hang.h \
	agents/leaf/history.c agents/leaf/history.h \
	agents/leaf/inquest.c agents/leaf/inquest.h \
	agents/leaf/intake.c agents/leaf/intake.h \
	agents/leaf/leaf.c \
	agents/leaf/loop.c agents/leaf/loop.h \
	agents/leaf/marks.c agents/leaf/marks.h \
	agents/leaf/matcher.c agents/leaf/matcher.h \
	agents/leaf/phases.c agents/leaf/phases.h \
	agents/leaf/placement.c agents/leaf/placement.h \
	agents/leaf/places.c agents/leaf/places.h \
	agents/leaf/profile.h \
	agents/leaf/rank.c agents/leaf/rank.h \
	agents/leaf/scope.h \
	agents/leaf/segment.c agents/leaf/segment.h \
	agents/leaf/space.c agents/leaf/space.h \
	agents/leaf/stacks.c agents/leaf/stacks.h \
	agents/leaf/tally.c agents/leaf/tally.h \
	agents/leaf/threads.c agents/leaf/threads.h \
	agents/leaf/ticks.c agents/leaf/ticks.h \
	agents/leaf/totals.c agents/leaf/totals.h \
	agents/leaf/traces.c agents/leaf/traces.h

AGENT_LIBS = agents/libleaf.a agents/libagents.a agents/libsymbols.a strategies/libstrategies.a \
	properties/libproperties.a proto/libproto.a common/libcommon.a
AGENT_SYSTEM_LIBS = $(SYMBOLS_LIBS) $(HWLOC_LIBS) $(GLIB_LIBS) $(EVENT_LIBS) $(PROTOBUF_LIBS) -lm

private_PROGRAMS += lib/psc/psc_agent
lib_psc_psc_agent_SOURCES = agents/host.c agents/main.c agents/relay.c
lib_psc_psc_agent_LDADD = $(AGENT_LIBS) $(AGENT_SYSTEM_LIBS)

if HAVE_CMOCKA
agent_tests = tests/unit/gathering tests/unit/matcher tests/unit/skew
AGENT_TEST_LIBS = $(AGENT_LIBS) $(AGENT_SYSTEM_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += $(agent_tests)
TESTS += $(agent_tests)
tests_unit_gathering_LDADD = $(AGENT_TEST_LIBS)
tests_unit_matcher_LDADD = $(AGENT_TEST_LIBS)
tests_unit_skew_LDADD = $(AGENT_TEST_LIBS)
endif
EXTRA_DIST += tests/unit/unit.h
