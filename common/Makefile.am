noinst_LIBRARIES += common/libcommon.a
common_libcommon_a_SOURCES = \
	common/clock.h \
	common/error.c common/error.h \
	common/hash.h \
	common/place.c common/place.h \
	common/rankset.c common/rankset.h common/rankset_text.c common/rankset_wire.c \
	common/suggest.c common/suggest.h

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/rankset tests/unit/suggest
TESTS += tests/unit/rankset tests/unit/suggest
tests_unit_rankset_LDADD = common/libcommon.a $(GLIB_LIBS) $(CMOCKA_LIBS)
tests_unit_suggest_LDADD = common/libcommon.a $(GLIB_LIBS) $(CMOCKA_LIBS)
endif
