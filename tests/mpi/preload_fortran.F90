! Checks the ten collectives on 2 ranks, through the binding that -DMPIF_H, -DUSE_MPI or
! -DUSE_MPI_F08 selects. With an argument it runs only exchange_ranks, which C ranks can join.
program preload_fortran
#if defined USE_MPI_F08
  use mpi_f08
#elif defined USE_MPI
  use mpi
#endif
  implicit none
#if defined MPIF_H
  include 'mpif.h'
#endif
#if defined USE_MPI_F08
#define HANDLE(name) type(name)
#else
#define HANDLE(name) integer
#endif
  integer, parameter :: ones(2) = 1, offsets(2) = [0, 1], byte_offsets(2) = [0, 4]
  integer :: rank, ierror, send(2)
  integer, volatile :: recv(2)

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call exchange_ranks()
  if (command_argument_count() == 0) then
    send = [10 * rank + 1, 10 * rank + 2]
    recv = 0
    call check_dense_collectives()
    call check_neighbor_collectives()
  end if
  call MPI_Finalize(ierror)

contains

  subroutine assert_received(expected, label)
    integer, intent(in) :: expected(2)
    character(*), intent(in) :: label
    if (ierror /= MPI_SUCCESS .or. any(recv /= expected)) error stop 'wrong result of ' // label
    recv = 0
    ierror = -1
  end subroutine

  subroutine exchange_ranks()
    integer :: i
    do i = 1, 10
      recv = rank
      call MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INTEGER, recv, 1, MPI_INTEGER, MPI_COMM_WORLD, ierror)
      call assert_received([0, 1], 'alltoall in place')
    end do
  end subroutine

  subroutine check_dense_collectives()
    HANDLE(MPI_Datatype) :: types(2), absolute_type
    integer(MPI_ADDRESS_KIND) :: addresses(1)
    types = MPI_INTEGER
    call MPI_Alltoallv(send, ones, offsets, MPI_INTEGER, recv, ones, offsets, MPI_INTEGER, &
                       MPI_COMM_WORLD, ierror)
    call assert_received([1, 11] + rank, 'alltoallv')
    call MPI_Alltoallw(send, ones, byte_offsets, types, recv, ones, byte_offsets, types, &
                       MPI_COMM_WORLD, ierror)
    call assert_received([1, 11] + rank, 'alltoallw')
    call MPI_Allgatherv(send, 1, MPI_INTEGER, recv, ones, [1, 0], MPI_INTEGER, MPI_COMM_WORLD, ierror)
    call assert_received([11, 1], 'allgatherv')

    call MPI_Get_address(recv, addresses(1), ierror)
    call MPI_Type_create_hindexed(1, ones, addresses, MPI_INTEGER, absolute_type, ierror)
    call MPI_Type_commit(absolute_type, ierror)
    call MPI_Allgather(send, 1, MPI_INTEGER, MPI_BOTTOM, 1, absolute_type, MPI_COMM_WORLD, ierror)
    call assert_received([1, 11], 'allgather into MPI_BOTTOM')
    call MPI_Type_free(absolute_type, ierror)
  end subroutine

  subroutine check_neighbor_collectives()
    HANDLE(MPI_Comm) :: graph
    HANDLE(MPI_Datatype) :: types(2)
    integer(MPI_ADDRESS_KIND), parameter :: large_offsets(2) = byte_offsets
    integer :: expected(2)
    types = MPI_INTEGER
    expected = [11 - 10 * rank, 0]
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [1 - rank], ones, 1, [1 - rank], ones, &
                                        MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Neighbor_allgather(send, 1, MPI_INTEGER, recv, 1, MPI_INTEGER, graph, ierror)
    call assert_received(expected, 'neighbor_allgather')
    call MPI_Neighbor_allgatherv(send, 1, MPI_INTEGER, recv, ones, offsets, MPI_INTEGER, graph, ierror)
    call assert_received(expected, 'neighbor_allgatherv')
    call MPI_Neighbor_alltoall(send, 1, MPI_INTEGER, recv, 1, MPI_INTEGER, graph, ierror)
    call assert_received(expected, 'neighbor_alltoall')
    call MPI_Neighbor_alltoallv(send, ones, offsets, MPI_INTEGER, recv, ones, offsets, MPI_INTEGER, &
                                graph, ierror)
    call assert_received(expected, 'neighbor_alltoallv')
    call MPI_Neighbor_alltoallw(send, ones, large_offsets, types, recv, ones, large_offsets, types, &
                                graph, ierror)
    call assert_received(expected, 'neighbor_alltoallw')
    call MPI_Comm_free(graph, ierror)
  end subroutine

end program
