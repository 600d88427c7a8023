# Builds the planted programs in the working folder, for tests/causes.bats and bench/gain.py.
MPI = openmpi
HERE := $(dir $(MAKEFILE_LIST))
VPATH = $(HERE)
FLAGS = -O2 -g -I$(HERE)../../..

all: ranks threads mesh_cpp mesh_fortran

ranks: ranks.c planted.o liblibrary.so | libplugin.so
	mpicc.$(MPI) $(FLAGS) -fopenmp $^ -ldl -Wl,-rpath,'$$ORIGIN' -o $@
threads: threads.c planted.o
	gcc $(FLAGS) -fopenmp $^ -o $@
mesh_cpp: mesh.cpp planted.o
	mpicxx.$(MPI) $(FLAGS) -DOMPI_SKIP_MPICXX $^ -o $@
mesh_fortran: mesh.f90 planted.o
	mpif90.$(MPI) $(FLAGS) $^ -o $@
planted.o: planted.c
	gcc $(FLAGS) -c $< -o $@
lib%.so: library.c
	gcc $(FLAGS) -shared -fPIC -DREFINE=refine_in_$* $< -o $@
