! The body of eliminate, for any type and rank of `f`, `fixed_at` and `fe`.
class(nz_matrix), intent(in) :: A
type(nz_matrix), intent(inout) :: Ke
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
type(c_ptr) :: created

created = c_null_ptr
call check(c_eliminate(A%handle, as_columns(describe(f, memory)), as_columns(describe(fixed_at, memory)), created, &
                       as_columns(describe(fe, memory))), stat, errmsg)
call replace(Ke%handle, created, c_matrix_destroy)
