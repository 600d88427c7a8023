/* A test program's own account of its MPI calls, to hold against the tool's report.
 * ledger.c has main: it initialises MPI and runs the modes that the command line names. */
#ifndef PSC_TESTS_GUEST_LEDGER_H
#define PSC_TESTS_GUEST_LEDGER_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct mode {
    const char *name;
    void (*run)(void);
};

/* Each program defines its modes; a null name ends them. */
extern const struct mode modes[];

/* In MPI_COMM_WORLD; next and previous are the neighbours on a ring. */
extern int rank, ranks, next, previous;

/* The number that the calling thread's entries carry. */
extern __thread int ledger_thread;

#define INTS(count) ((long)(count) * (long)sizeof(int))
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
/* Bytes of which any figure is accepted. */
#define UNSTATED (-1)

/* ENTERED makes a call, enters it in the ledger and gives its result. The others also check that
 * it succeeded. TRANSFER is for calls that have a large-count form, which -DLARGE selects. */
#define ENTERED(bytes, call, ...) ledger_enter(call(__VA_ARGS__), #call, __FILE__, __LINE__, bytes)
#define COUNTED(bytes, call, ...) CHECK(ENTERED(bytes, call, __VA_ARGS__) == MPI_SUCCESS)
#define CALL(call, ...) COUNTED(0, call, __VA_ARGS__)
#ifdef LARGE
#define TRANSFER(bytes, call, ...) COUNTED(bytes, call##_c, __VA_ARGS__)
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#else
#define TRANSFER(bytes, call, ...) COUNTED(bytes, call, __VA_ARGS__)
typedef int count_type;
typedef int offset_type;
#endif

/* Ends the program with status 1 unless the condition holds. */
#define CHECK(condition) ledger_check(condition, __FILE__, __LINE__)

int ledger_enter(int result, const char *call, const char *file, int line, long bytes);
void ledger_check(bool holds, const char *file, int line);

/* Moves the calling thread's entries to the file ledger.PID, as JSON. */
void ledger_save(void);

/* Prints one line in one piece, so that the lines of several ranks do not mix. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Data that tells which rank made it, and where in the buffer it stood. */
int datum(int owner, int index);
void fill(int *buffer, int count);
bool came_from(int owner, int first_index, const int *buffer, int count);

#ifdef __cplusplus
}
#endif

#endif
