! MpiIo: each rank writes its results to a file one value at a time.
! Fixed: it writes them in one piece.
include 'example.inc'

program file_output
    use example
    implicit none
    integer, parameter :: length = 100000
    integer, parameter :: mode = MPI_MODE_CREATE + MPI_MODE_EXCL + MPI_MODE_WRONLY + MPI_MODE_DELETE_ON_CLOSE
    real(dp) :: results(length) = 0
    type(MPI_File) :: file
    integer :: piece, error, i

    call start()
    piece = merge(length, 1, fixed)
    call MPI_File_open(MPI_COMM_WORLD, 'mpi_io.tmp', mode, MPI_INFO_NULL, file, error)
    if (error /= MPI_SUCCESS) call give_up('cannot create mpi_io.tmp')
    call MPI_File_seek(file, 8_MPI_OFFSET_KIND * length * rank, MPI_SEEK_SET)
    call work(steps * heavy)
    call enter()
    do i = 1, length, piece
        call MPI_File_write(file, results(i), piece, MPI_REAL8, MPI_STATUS_IGNORE) ! culprit
    end do
    call leave()
    call meet()
    call MPI_File_close(file)
    call finish(0, 0)
end program
