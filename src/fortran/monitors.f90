! How a Fortran function watches one solve.
module nonzero_monitors
  use nonzero_bindings
  implicit none
  private
  public :: nz_monitor, watcher

  abstract interface
    ! Returns whether to go on.
    logical function nz_monitor(iteration)
      import
      type(nz_iteration), intent(in) :: iteration
    end function
  end interface

  type :: watcher
    procedure(nz_monitor), pointer, nopass :: monitor => null()
  contains
    procedure :: attach, detach
  end type

contains

  ! `watch` has to be a target until it is detached. Only a bad handle fails, and the solve then says so.
  subroutine attach(watch, solver, monitor)
    class(watcher), intent(inout), target :: watch
    type(c_ptr), intent(in) :: solver
    procedure(nz_monitor), optional :: monitor
    type(watcher), pointer :: context
    if (.not. present(monitor)) return
    context => watch
    if (c_solver_set_monitor(solver, c_funloc(relay), c_loc(context)) == NZ_SUCCESS) watch%monitor => monitor
  end subroutine

  subroutine detach(watch, solver)
    class(watcher), intent(inout) :: watch
    type(c_ptr), intent(in) :: solver
    if (.not. associated(watch%monitor)) return
    if (c_solver_set_monitor(solver, c_null_funptr, c_null_ptr) == NZ_SUCCESS) nullify (watch%monitor)
  end subroutine

  integer(c_int) function relay(iteration, context) bind(c, name='nonzero_fortran_relay')
    type(nz_iteration), intent(in) :: iteration
    type(c_ptr), value :: context
    type(watcher), pointer :: watch
    type(nz_iteration) :: from_one
    call c_f_pointer(context, watch)
    from_one = iteration
    from_one%column = iteration%column + 1
    relay = merge(1, 0, watch%monitor(from_one))
  end function

end module
