/* srun can be told to pass on only some variables. Ours have to be among them. */
#ifndef PSC_FRONTEND_SRUN_EXPORT_H
#define PSC_FRONTEND_SRUN_EXPORT_H

/* Extends the export lists, on the srun commands of `line` by replacing words, and in the
 * environment in the manner of g_environ_setenv. The key is listed by name alone. */
char **psc_srun_export(const char *monitor, char **line, char **environment);

#endif
