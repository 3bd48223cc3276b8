! The body of solve, for arrays and vectors as `b` and `x`.
class(nz_solver), intent(in) :: solver
type(nz_result), intent(inout) :: result
integer, intent(in), optional :: memory, x_memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
procedure(nz_monitor), optional :: monitor
type(watcher), target :: watch

call watch%attach(solver%handle, monitor)
call check(c_solve(solver%handle, describe(b, memory), describe(x, given_or(x_memory, given_or(memory, NZ_HOST))), &
                   result), stat, errmsg)
call watch%detach(solver%handle)
