! The body of set_near_null_space, for any type of `vectors`, which is row by vector.
class(nz_solver), intent(inout) :: solver
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_solver_set_near_null_space(solver%handle, describe(vectors, memory)), stat, errmsg)
