# A quick run: make bench BENCH='--cases pingpong --languages c --rounds 3'. BENCH=--help lists all.
.PHONY: bench
bench: all
	$(srcdir)/bench/overhead.py --bin bin $(BENCH)

EXTRA_DIST += bench/overhead.py bench/cases.py bench/runs.py bench/table.py \
	bench/openmp.c bench/patterns.c bench/patterns.f90
