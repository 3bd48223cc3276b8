! The body of set_coordinates, for any type of `coordinates`, which is axis by node.
class(nz_solver), intent(inout) :: solver
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
logical, intent(in), optional :: rotations
real(kind(coordinates)), allocatable, target :: packed(:)
logical :: of_shell

allocate (packed(size(coordinates)))
packed(:) = pack(coordinates, .true.)
of_shell = .false.
if (present(rotations)) of_shell = rotations
if (of_shell) then
  call check(c_solver_set_shell_coordinates(solver%handle, size(coordinates, 1), describe(packed)), stat, errmsg)
else
  call check(c_solver_set_coordinates(solver%handle, size(coordinates, 1), describe(packed)), stat, errmsg)
end if
