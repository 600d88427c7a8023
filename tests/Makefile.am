# `make check` runs the unit tests, then the end-to-end tests one at a time, because they time MPI
# programs. END_TO_END=install chooses tests/install.bats among those, and END_TO_END= none.
END_TO_END = *

AM_TESTS_ENVIRONMENT = export PSC_SOURCE='$(abs_srcdir)' PSC_BUILD='$(abs_builddir)';

# Those that compare times with a program's own log come last: see measure in truth.bash.
BATS_FILES = $(END_TO_END:%=$(srcdir)/tests/%.bats)
check-local: check-TESTS
	$(if $(END_TO_END),$(AM_TESTS_ENVIRONMENT) bats --timing --print-output-on-failure \
		$$(grep -L '^load truth' $(BATS_FILES)) $$(grep -l '^load truth' $(BATS_FILES)))

EXTRA_DIST += bootstrap $(wildcard $(addprefix $(srcdir)/tests/,*.bats *.bash programs reports testbeds))
