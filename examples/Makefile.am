# Users compile the examples themselves, with the MPI of their choice.
EXTRA_DIST += examples/README.md examples/example.h examples/example.inc \
	examples/pbs_job.sh examples/slurm_job.sh \
	examples/balanced.c examples/balanced.f90 \
	examples/large_messages.c examples/large_messages.f90 \
	examples/late_process_at_root.c examples/late_process_at_root.f90 \
	examples/late_receiver.c examples/late_receiver.f90 \
	examples/late_root.c examples/late_root.f90 \
	examples/late_sender.c examples/late_sender.f90 \
	examples/mpi_io.c examples/mpi_io.f90 \
	examples/mpi_polling.c examples/mpi_polling.f90 \
	examples/mpi_time.c examples/mpi_time.f90 \
	examples/rma_wait.c examples/rma_wait.f90 \
	examples/small_messages.c examples/small_messages.f90 \
	examples/wait_at_barrier.c examples/wait_at_barrier.f90 \
	examples/wait_at_nxn.c examples/wait_at_nxn.f90 \
	examples/wait_at_scan.c examples/wait_at_scan.f90

EXTRA_DIST += examples/clock.h $(wildcard $(addprefix $(srcdir)/examples/openmp/*.,c f90 h inc))
