! Marks phases and user regions for psc, as psc.h does. Compile this file with the program.
! There is nothing to link (but -ldl before glibc 2.34), and without psc a mark does nothing.
module psc
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: psc_phase_begin, psc_phase_end, psc_region_begin, psc_region_end

  interface
    function dlsym(handle, name) bind(c)
      import :: c_ptr, c_funptr, c_char
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
      type(c_funptr) :: dlsym
    end function
  end interface

  abstract interface
    subroutine mark_function(kind, name, length) bind(c)
      import :: c_int, c_char, c_size_t
      integer(c_int), value :: kind
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine
  end interface

  type(c_funptr), volatile, save :: found = c_null_funptr
  logical, volatile, save :: has_looked = .false.

contains

  recursive subroutine mark(kind, name)
    integer(c_int), intent(in) :: kind
    character(*), intent(in) :: name
    procedure(mark_function), pointer :: monitor
    type(c_funptr) :: address

    if (.not. has_looked) then
      found = dlsym(c_null_ptr, 'psc_mark_v1'//c_null_char)
      has_looked = .true.
    end if
    address = found
    if (.not. c_associated(address)) return
    call c_f_procpointer(address, monitor)
    call monitor(kind, name, len_trim(name, c_size_t))
  end subroutine

  recursive subroutine psc_phase_begin(name)
    character(*), intent(in) :: name
    call mark(0_c_int, name)
  end subroutine

  recursive subroutine psc_phase_end(name)
    character(*), intent(in) :: name
    call mark(1_c_int, name)
  end subroutine

  recursive subroutine psc_region_begin(name)
    character(*), intent(in) :: name
    call mark(2_c_int, name)
  end subroutine

  recursive subroutine psc_region_end(name)
    character(*), intent(in) :: name
    call mark(3_c_int, name)
  end subroutine
end module
