noinst_LIBRARIES += frontend/libfrontend.a
frontend_libfrontend_a_SOURCES = \
	frontend/allocation.c frontend/allocation.h \
	frontend/alarm.c frontend/alarm.h \
	frontend/apprun.c frontend/apprun.h \
	frontend/causes.c frontend/causes.h \
	frontend/checkpoint.c frontend/checkpoint.h \
	frontend/command.c frontend/command.h \
	frontend/destination.c frontend/destination.h \
	frontend/fork_agent.c frontend/fork_agent.h \
	frontend/inheritance.c frontend/inheritance.h \
	frontend/keeper.c frontend/keeper.h \
	frontend/launch.c frontend/launch.h \
	frontend/launcher.c frontend/launcher.h \
	frontend/linkage.c frontend/linkage.h \
	frontend/options.c frontend/options.h \
	frontend/origins.c frontend/origins.h \
	frontend/outcome.c frontend/outcome.h \
	frontend/passage.c frontend/passage.h \
	frontend/preload.c frontend/preload.h \
	frontend/processes.c frontend/processes.h \
	frontend/progress.c frontend/progress.h \
	frontend/directory.c frontend/directory.h \
	frontend/explain.c frontend/explain.h \
	frontend/gains.c frontend/gains.h \
	frontend/gaps.c frontend/gaps.h \
	frontend/job.c frontend/job.h \
	frontend/phases.c frontend/phases.h \
	frontend/plan.c frontend/plan.h \
	frontend/reach.c frontend/reach.h \
	frontend/registry.c frontend/registry.h \
	frontend/results.c frontend/results.h \
	frontend/root.c frontend/root.h \
	frontend/say.c frontend/say.h \
	frontend/srun_export.c frontend/srun_export.h \
	frontend/status.h \
	frontend/statusline.c frontend/statusline.h \
	frontend/unsupported.c frontend/unsupported.h \
	frontend/values.c frontend/values.h

bin_PROGRAMS += bin/psc_frontend
bin_psc_frontend_SOURCES = frontend/main.c
bin_psc_frontend_LDADD = frontend/libfrontend.a agents/libagents.a strategies/libstrategies.a \
	report/libreport.a properties/libproperties.a proto/libproto.a common/libcommon.a \
	$(GLIB_LIBS) $(EVENT_LIBS) $(PROTOBUF_LIBS) $(XML_LIBS) $(DW_LIBS) -lm

slurmdir = $(privatedir)/slurm
slurm_PROGRAMS = lib/psc/slurm/srun
lib_psc_slurm_srun_SOURCES = frontend/srun.c
lib_psc_slurm_srun_LDADD = frontend/libfrontend.a report/libreport.a common/libcommon.a $(GLIB_LIBS) -lm

dist_man_MANS += frontend/psc_frontend.1

if HAVE_CMOCKA
frontend_tests = tests/unit/command tests/unit/options tests/unit/outcome tests/unit/preload \
	tests/unit/reach tests/unit/srun_export
frontend_tests += tests/unit/plan tests/unit/summary
frontend_test_libs = frontend/libfrontend.a report/libreport.a properties/libproperties.a \
	proto/libproto.a common/libcommon.a $(GLIB_LIBS) $(DW_LIBS) $(CMOCKA_LIBS) -lm
check_PROGRAMS += $(frontend_tests)
TESTS += $(frontend_tests)
tests_unit_command_LDADD = $(frontend_test_libs)
tests_unit_options_LDADD = $(frontend_test_libs)
tests_unit_outcome_LDADD = $(frontend_test_libs)
tests_unit_plan_LDADD = $(frontend_test_libs)
tests_unit_preload_LDADD = $(frontend_test_libs)
tests_unit_reach_LDADD = $(frontend_test_libs)
tests_unit_srun_export_LDADD = $(frontend_test_libs)
tests_unit_summary_LDADD = frontend/libfrontend.a report/libreport.a $(AGENT_TEST_LIBS) \
	$(JANSSON_LIBS)
endif
