# These need clang and its sanitizers; tests/fuzz/run builds them.
EXTRA_PROGRAMS += tests/fuzz/frames tests/fuzz/report tests/fuzz/segment
EXTRA_LIBRARIES = tests/fuzz/libstage.a
EXTRA_DIST += tests/fuzz/report.dict tests/fuzz/run

tests_fuzz_libstage_a_SOURCES = \
	tests/fuzz/input.c tests/fuzz/input.h \
	tests/fuzz/message.c tests/fuzz/message.h \
	tests/fuzz/sampler.c tests/fuzz/sampler.h \
	tests/fuzz/stage.c tests/fuzz/stage.h

fuzz_flags = -fsanitize=fuzzer -Wl,--wrap=psc_brood_start_relay,--wrap=fsync
fuzz_libs = tests/fuzz/libstage.a frontend/libfrontend.a report/libreport.a $(AGENT_LIBS) \
	$(AGENT_SYSTEM_LIBS) $(XML_LIBS) $(JANSSON_LIBS)

tests_fuzz_frames_SOURCES = tests/fuzz/frames.c agents/relay.c
tests_fuzz_frames_LDFLAGS = $(fuzz_flags) -Wl,--wrap=psc_local_listen,--wrap=psc_local_connect
tests_fuzz_frames_LDADD = $(fuzz_libs)
tests_fuzz_report_LDFLAGS = $(fuzz_flags)
tests_fuzz_report_LDADD = $(fuzz_libs)
tests_fuzz_segment_LDFLAGS = $(fuzz_flags)
tests_fuzz_segment_LDADD = $(fuzz_libs)
