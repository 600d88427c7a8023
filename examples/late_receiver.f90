! LateReceiver: each even rank sends a block that is too large for MPI to buffer, and cannot
! start its work until the next rank has finished its own and receives.
! Fixed: it sends with MPI_Isend and works before it waits.
include 'example.inc'

program late_receiver
    use example
    implicit none
    integer, parameter :: length = 32768
    real(dp), parameter :: task = 0.25_dp
    real(dp), asynchronous :: block(length) = 0
    type(MPI_Request) :: request
    integer :: partner

    call start()
    partner = merge(ieor(rank, 1), MPI_PROC_NULL, ieor(rank, 1) < ranks)
    if (mod(rank, 2) == 1) then
        call work(task)
        call enter()
        call MPI_Recv(block, length, MPI_REAL8, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call leave()
    else if (fixed) then
        call MPI_Isend(block, length, MPI_REAL8, partner, 0, MPI_COMM_WORLD, request)
        call work(task)
        call enter()
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call leave()
    else
        call enter()
        call MPI_Send(block, length, MPI_REAL8, partner, 0, MPI_COMM_WORLD) ! culprit
        call leave()
        call work(task)
    end if
    call finish(partner, merge(0, 1, partner == MPI_PROC_NULL))
end program
