! The body of precondition, for arrays and vectors as `r` and `z`.
class(nz_solver), intent(in) :: solver
logical, intent(in), optional :: transpose
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call precondition(solver, describe(r, memory), describe(z, memory), transpose, stat, errmsg)
