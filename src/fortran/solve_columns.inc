! The body of solve, for any type of `b` and `x` of rank 2.
class(nz_solver), intent(in) :: solver
type(nz_result), intent(inout) :: result(:)
integer, intent(in), optional :: memory, x_memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
procedure(nz_monitor), optional :: monitor
type(watcher), target :: watch
integer :: of_x

of_x = given_or(x_memory, given_or(memory, NZ_HOST))
call watch%attach(solver%handle, monitor)
if (present(fixed_at)) then
  call check(c_solve_fixed_at(solver%handle, describe(b, memory), describe(x, of_x), describe(fixed_at, memory), &
                              result, size(result, kind=c_int64_t)), stat, errmsg)
else
  call check(c_solve_columns(solver%handle, describe(b, memory), describe(x, of_x), result, &
                             size(result, kind=c_int64_t)), stat, errmsg)
end if
call watch%detach(solver%handle)
