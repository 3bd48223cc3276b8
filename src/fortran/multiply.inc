! The body of multiply, for arrays and vectors as `x` and `y`.
class(nz_matrix), intent(in) :: A
class(*), intent(in), optional :: alpha, beta
logical, intent(in), optional :: transpose
integer, intent(in), optional :: memory, y_memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call multiply(A, describe(x, memory), describe(y, given_or(y_memory, given_or(memory, NZ_HOST))), alpha, beta, &
              transpose, stat, errmsg)
