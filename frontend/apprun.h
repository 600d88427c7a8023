/* Turns --apprun and --mpinumprocs into a launch line. */
#ifndef PSC_FRONTEND_APPRUN_H
#define PSC_FRONTEND_APPRUN_H

#include "frontend/options.h"

/* Sets options->line to "LAUNCHER -n RANKS WORDS...", with the launcher of the MPI that the program
 * is linked to. The text is split as by a shell, with nothing expanded. In a Slurm job that is srun
 * where it can be, and the job gives the counts that options lacks. With a count of threads, each
 * rank gets a core for each. One rank of a program without MPI gets no launcher. */
bool psc_apprun_resolve(struct psc_options *options, GError **error);

#endif
