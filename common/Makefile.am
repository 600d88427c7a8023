noinst_LIBRARIES += common/libcommon.a
common_libcommon_a_SOURCES = \
	common/error.c common/error.h \
	common/hash.h \
	common/place.c common/place.h \
	common/rankset.c common/rankset.h common/rankset_text.c common/rankset_wire.c \
	common/suggest.c common/suggest.h
