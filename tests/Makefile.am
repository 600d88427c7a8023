# `make check` runs the unit tests, then the end-to-end tests one at a time, because they time MPI
# programs. END_TO_END=install chooses tests/install.bats among those, and END_TO_END= none.
END_TO_END = *

AM_TESTS_ENVIRONMENT = export PSC_SOURCE='$(abs_srcdir)' PSC_BUILD='$(abs_builddir)';

check-local: check-TESTS
	$(if $(END_TO_END),$(AM_TESTS_ENVIRONMENT) bats --timing --print-output-on-failure \
		$(END_TO_END:%=$(srcdir)/tests/%.bats))

EXTRA_DIST += bootstrap $(wildcard $(addprefix $(srcdir)/tests/,*.bats *.bash programs reports testbeds))
