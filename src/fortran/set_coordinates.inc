! The body of set_coordinates, for any type of `coordinates`, which is axis by node.
class(nz_solver), intent(inout) :: solver
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
real(kind(coordinates)), allocatable, target :: packed(:)

allocate (packed(size(coordinates)))
packed(:) = pack(coordinates, .true.)
call check(c_solver_set_coordinates(solver%handle, size(coordinates, 1), describe(packed)), stat, errmsg)
