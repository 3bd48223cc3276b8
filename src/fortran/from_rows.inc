! The body of from_rows, for any types of `offsets` and `values`.
class(nz_matrix), intent(inout) :: A
integer, intent(in) :: comm, rows, cols
integer(c_int64_t), intent(in), target :: columns(:)
integer, intent(in), optional :: base, memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
type(c_ptr) :: created

created = c_null_ptr
call check(c_matrix_from_rows(created, comm, int(rows, c_int64_t), int(cols, c_int64_t), describe(offsets, memory), &
                              describe(columns, memory), describe(values, memory), given_or(base, 1)), stat, errmsg)
call replace(A%handle, created, c_matrix_destroy)
