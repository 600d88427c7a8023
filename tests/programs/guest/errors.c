/* Calls that fail, and errno, on two ranks. */
#include "tests/programs/guest/ledger.h"

#include <errno.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define SELF MPI_COMM_SELF
#define NO_TYPE MPI_DATATYPE_NULL
enum {
    ROOM = 4
};

static int out[ROOM], in[ROOM];
static int errors_raised;

/* Too long for standard output, which a launcher passes on in pieces that cut lines. */
static FILE *transcript;

/* A call that was refused moved nothing. */
#define REFUSED(call, ...) show_error(ENTERED(0, call, __VA_ARGS__), __LINE__)

static void show_error(int error, int line)
{
    int error_class;

    CHECK(error != MPI_SUCCESS);
    MPI_Error_class(error, &error_class);
    fprintf(transcript, "line %d: class %d, %d errors raised\n", line, error_class, errors_raised);
}

static void bad_messages(void)
{
    MPI_Request request;

    REFUSED(MPI_Send, out, 1, MPI_INT, ranks, 0, WORLD);
    REFUSED(MPI_Send, out, 1, MPI_INT, 1 << 30, 0, WORLD);
    REFUSED(MPI_Send, out, 1, MPI_INT, -77, 0, WORLD);
    REFUSED(MPI_Send, out, 1, MPI_INT, next, -77, WORLD);
    REFUSED(MPI_Send, out, -1, MPI_INT, next, 0, WORLD);
    REFUSED(MPI_Send, out, 1, NO_TYPE, next, 0, WORLD);
    REFUSED(MPI_Send, out, 1, (MPI_Datatype)0, next, 0, WORLD);
    REFUSED(MPI_Send, out, 1, MPI_INT, next, 0, MPI_COMM_NULL);
    REFUSED(MPI_Send, out, 1, MPI_INT, next, 0, (MPI_Comm)0);
    REFUSED(MPI_Send, NULL, 1, MPI_INT, next, 0, WORLD);
    REFUSED(MPI_Recv, in, 1, MPI_INT, ranks, 0, WORLD, MPI_STATUS_IGNORE);
    REFUSED(MPI_Recv, in, 1, NO_TYPE, previous, 0, WORLD, MPI_STATUS_IGNORE);
    REFUSED(MPI_Isend, out, 1, MPI_INT, next, 0, WORLD, NULL);
    REFUSED(MPI_Irecv, in, 1, MPI_INT, previous, 0, WORLD, NULL);
    REFUSED(MPI_Irecv, in, 1, MPI_INT, previous, 0, MPI_COMM_NULL, &request);
    REFUSED(MPI_Send_init, out, 1, NO_TYPE, next, 0, WORLD, &request);
    REFUSED(MPI_Sendrecv, out, 1, MPI_INT, next, 0, in, 1, NO_TYPE, previous, 0, WORLD,
            MPI_STATUS_IGNORE);
    REFUSED(MPI_Probe, ranks, 0, WORLD, MPI_STATUS_IGNORE);
}

static void bad_requests(void)
{
    MPI_Request none = MPI_REQUEST_NULL;
    int done;

    REFUSED(MPI_Wait, NULL, MPI_STATUS_IGNORE);
    REFUSED(MPI_Test, NULL, &done, MPI_STATUS_IGNORE);
    REFUSED(MPI_Test, &none, NULL, MPI_STATUS_IGNORE);
    REFUSED(MPI_Waitall, 2, NULL, MPI_STATUSES_IGNORE);
    REFUSED(MPI_Waitall, -1, &none, MPI_STATUSES_IGNORE);
    REFUSED(MPI_Waitany, 1, &none, NULL, MPI_STATUS_IGNORE);
    REFUSED(MPI_Testsome, 1, &none, NULL, NULL, MPI_STATUSES_IGNORE);
    REFUSED(MPI_Start, &none);
    REFUSED(MPI_Startall, 1, NULL);
    REFUSED(MPI_Cancel, &none);
    REFUSED(MPI_Request_free, &none);
    REFUSED(MPI_Request_free, NULL);
}

static void bad_collectives(void)
{
    MPI_Datatype no_type = NO_TYPE;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_File file;

    REFUSED(MPI_Barrier, MPI_COMM_NULL);
    REFUSED(MPI_Bcast, in, 1, MPI_INT, ranks, WORLD);
    REFUSED(MPI_Bcast, in, 1, NO_TYPE, 0, WORLD);
    REFUSED(MPI_Allreduce, out, in, 1, MPI_INT, MPI_OP_NULL, WORLD);
    REFUSED(MPI_Alltoall, out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_NULL);
#ifdef OPEN_MPI /* MPICH reads these arrays unchecked. */
    REFUSED(MPI_Alltoallv, out, NULL, NULL, MPI_INT, in, NULL, NULL, MPI_INT, WORLD);
    REFUSED(MPI_Reduce_scatter, out, in, NULL, MPI_INT, MPI_SUM, WORLD);
#endif
    REFUSED(MPI_Comm_dup, MPI_COMM_NULL, &comm);
    REFUSED(MPI_Comm_dup, WORLD, NULL);
    REFUSED(MPI_Comm_free, &comm);
    REFUSED(MPI_Type_free, &no_type);
    REFUSED(MPI_Put, out, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_WIN_NULL);
    REFUSED(MPI_File_open, SELF, "missing/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    REFUSED(MPI_File_write, MPI_FILE_NULL, out, 1, MPI_INT, MPI_STATUS_IGNORE);
}

static void truncation(void)
{
    MPI_Request request;
    MPI_Status status;

    for (int i = 0; i < 3; i++)
        COUNTED(INTS(ROOM), MPI_Send, out, ROOM, MPI_INT, next, 0, WORLD);
    show_error(ENTERED(UNSTATED, MPI_Recv, in, 1, MPI_INT, previous, 0, WORLD, &status), __LINE__);
    COUNTED(UNSTATED, MPI_Irecv, in, 1, MPI_INT, previous, 0, WORLD, &request);
    REFUSED(MPI_Waitall, 1, &request, &status);
    show_error(status.MPI_ERROR, __LINE__);
    COUNTED(UNSTATED, MPI_Irecv, in, 1, MPI_INT, previous, 0, WORLD, &request);
    REFUSED(MPI_Waitall, 1, &request, MPI_STATUSES_IGNORE);
}

static void fail_under(MPI_Errhandler handler)
{
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(SELF, handler);
    fill(out, ROOM);
    bad_messages();
    bad_requests();
    bad_collectives();
    truncation();
    COUNTED(INTS(2 * ROOM), MPI_Sendrecv, out, ROOM, MPI_INT, next, 1, in, ROOM, MPI_INT, previous,
            1, WORLD, MPI_STATUS_IGNORE);
    CHECK(came_from(previous, 0, in, ROOM));
}

static void count_error(MPI_Comm *comm, int *error, ...)
{
    (void)comm;
    (void)error;
    errors_raised++;
}

/* The counting handler would also see an error that the tool's own queries raise. */
static void errors(void)
{
    MPI_Errhandler counting;

    transcript = fopen(rank == 0 ? "errors.0" : "errors.1", "w");
    CHECK(transcript != NULL);
    fail_under(MPI_ERRORS_RETURN);
    MPI_Comm_create_errhandler(count_error, &counting);
    fail_under(counting);
    CHECK(errors_raised > 0 && fclose(transcript) == 0);
}

static int set_errno(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm;
    (void)key;
    (void)value;
    (void)state;
    errno = ERANGE;
    return MPI_SUCCESS;
}

/* These calls make no system call of their own. Each is the first from its line, when the tool
 * has most to do. */
static void kept_errno(void)
{
    MPI_Request request;
    MPI_Comm copy;
    int key;

    errno = EDOM;
    CALL(MPI_Send, out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    CALL(MPI_Irecv, in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    COUNTED(INTS(1), MPI_Allreduce, out, in, 1, MPI_INT, MPI_SUM, SELF);
    CHECK(errno == EDOM);
    /* Nor does the tool undo what was set inside a call. */
    CALL(MPI_Comm_dup, SELF, &copy);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, set_errno, &key, NULL);
    MPI_Comm_set_attr(copy, key, NULL);
    CALL(MPI_Comm_free, &copy);
    CHECK(errno == ERANGE);
}

const struct mode modes[] = {{"errors", errors}, {"errno", kept_errno}, {NULL, NULL}};
