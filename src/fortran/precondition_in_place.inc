! The body of precondition for `z` alone. Fortran allows no variable to be two arguments if one of them changes.
class(nz_solver), intent(in) :: solver
logical, intent(in), optional :: transpose
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call precondition(solver, describe(z, memory), describe(z, memory), transpose, stat, errmsg)
