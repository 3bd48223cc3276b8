! The body of free_norm, for arrays and vectors as `r`.
class(nz_matrix), intent(in) :: A
real(c_double), intent(inout) :: norm
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_free_norm(A%handle, describe(r, memory), norm), stat, errmsg)
