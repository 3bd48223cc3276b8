! The body of impose, for any type and rank of `u` and `fixed_at`.
class(nz_matrix), intent(in) :: A
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_impose(A%handle, as_columns(describe(u, memory)), as_columns(describe(fixed_at, memory))), stat, errmsg)
