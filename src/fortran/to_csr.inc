! The body of to_csr, for any types of `offsets`, `columns` and `values`.
class(nz_matrix), intent(in) :: A
integer, intent(in), optional :: base, memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_matrix_to_csr(A%handle, describe(offsets, memory), describe(columns, memory), describe(values, memory), &
                           given_or(base, 1)), stat, errmsg)
