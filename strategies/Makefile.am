noinst_LIBRARIES += strategies/libstrategies.a
strategies_libstrategies_a_SOURCES = \
	strategies/journal.c strategies/journal.h \
	strategies/search.c strategies/search.h

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/search
TESTS += tests/unit/search
tests_unit_search_LDADD = strategies/libstrategies.a properties/libproperties.a proto/libproto.a \
	common/libcommon.a $(GLIB_LIBS) $(CMOCKA_LIBS) -lm
endif
