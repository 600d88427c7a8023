/* MpiIo: each rank writes its results to a file one value at a time.
 * Fixed: it writes them in one piece. */
#include "example.h"

enum {
    LENGTH = 100000
};
static double results[LENGTH];

int main(int argc, char **argv)
{
    int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File file;

    start(argc, argv);
    int piece = fixed ? LENGTH : 1;

    if (MPI_File_open(MPI_COMM_WORLD, "mpi_io.tmp", mode, MPI_INFO_NULL, &file) != MPI_SUCCESS)
        stop("cannot create mpi_io.tmp");
    MPI_File_seek(file, rank * (MPI_Offset)sizeof results, MPI_SEEK_SET);
    work(STEPS * heavy);
    enter();
    for (int i = 0; i < LENGTH; i += piece)
        MPI_File_write(file, &results[i], piece, MPI_DOUBLE, MPI_STATUS_IGNORE); /* culprit */
    leave();
    meet();
    MPI_File_close(&file);
    finish(0, 0);
}
