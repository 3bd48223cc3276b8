! The body of from_coo, for any type of `values`.
class(nz_matrix), intent(inout) :: A
integer, intent(in) :: rows, cols
integer(c_int32_t), intent(in), target :: row_indices(:), columns(:)
integer, intent(in), optional :: base, memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
type(c_ptr) :: created

created = c_null_ptr
call check(c_matrix_from_coo(created, int(rows, c_int64_t), int(cols, c_int64_t), describe(row_indices, memory), &
                             describe(columns, memory), describe(values, memory), given_or(base, 1)), stat, errmsg)
call replace(A%handle, created, c_matrix_destroy)
