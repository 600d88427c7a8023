/* A scratch folder in which tests compile the programs of tests/programs/symbols. */
#ifndef PSC_TESTS_UNIT_WORKSHOP_H
#define PSC_TESTS_UNIT_WORKSHOP_H

extern char *sources;
extern char *folder;
extern char *program; /* the file "program" in the folder */

/* A group's setup and teardown. */
int make_folder(void **state);
int remove_folder(void **state);

/* Runs shell commands in the folder, with $S naming the sources. Returns their output. */
const char *shell(const char *commands);

/* Skips the test without that tool. */
void need(const char *tool);

#endif
