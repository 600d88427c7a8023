# `make check` runs the unit tests, then the end-to-end tests one at a time, because they time MPI
# programs. `make check END_TO_END=install` runs tests/install.bats alone among the latter.
END_TO_END = *

AM_TESTS_ENVIRONMENT = export PSC_SOURCE='$(abs_srcdir)' PSC_BUILD='$(abs_builddir)';

check-local: check-TESTS
	$(AM_TESTS_ENVIRONMENT) bats --timing --print-output-on-failure \
		$(patsubst %,$(srcdir)/tests/%.bats,$(END_TO_END))

EXTRA_DIST += $(wildcard $(addprefix $(srcdir)/tests/,*.bats *.bash programs reports))
