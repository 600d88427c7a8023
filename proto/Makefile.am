noinst_LIBRARIES += proto/libproto.a
proto_libproto_a_SOURCES = \
	proto/channel.c proto/channel.h \
	proto/join.c proto/join.h \
	proto/local.c proto/local.h \
	proto/metrics.c proto/metrics.h \
	proto/openmp.h \
	proto/segment.h \
	proto/stack.h
nodist_proto_libproto_a_SOURCES = proto/messages.pb-c.c proto/messages.pb-c.h

proto/messages.pb-c.h: proto/messages.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/proto/messages.proto
proto/messages.pb-c.c: proto/messages.pb-c.h

BUILT_SOURCES += proto/messages.pb-c.h
CLEANFILES += proto/messages.pb-c.c proto/messages.pb-c.h
EXTRA_DIST += proto/messages.proto
