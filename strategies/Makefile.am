noinst_LIBRARIES += strategies/libstrategies.a
strategies_libstrategies_a_SOURCES = \
	strategies/journal.c strategies/journal.h \
	strategies/search.c strategies/search.h
