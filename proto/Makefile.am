noinst_LIBRARIES += proto/libproto.a
proto_libproto_a_SOURCES = \
	proto/metrics.c proto/metrics.h \
	proto/stack.h
