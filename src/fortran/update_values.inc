! The body of update_values, for any type of `values`.
class(nz_matrix), intent(inout) :: A
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_matrix_update_values(A%handle, describe(values, memory)), stat, errmsg)
