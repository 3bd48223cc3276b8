! The body of solve, for arrays and vectors as `b` and `x`.
class(nz_solver), intent(in) :: solver
type(nz_result), intent(inout) :: result
integer, intent(in), optional :: memory, x_memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
procedure(nz_monitor), optional :: monitor
type(watcher), target :: watch
type(nz_result) :: results(1)
integer :: of_x

of_x = given_or(x_memory, given_or(memory, NZ_HOST))
call watch%attach(solver%handle, monitor)
if (present(fixed_at)) then
  results(1) = result
  call check(c_solve_fixed_at(solver%handle, as_columns(describe(b, memory)), as_columns(describe(x, of_x)), &
                              as_columns(describe(fixed_at, memory)), results, 1_c_int64_t), stat, errmsg)
  result = results(1)
else
  call check(c_solve(solver%handle, describe(b, memory), describe(x, of_x), result), stat, errmsg)
end if
call watch%detach(solver%handle)
