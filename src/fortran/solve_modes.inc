! The body of solve_modes, for any type of `x` and `eigenvalues`. `memory` is that of `x` alone.
class(nz_solver), intent(in) :: solver
type(nz_result), intent(inout) :: result
type(nz_matrix), intent(in), optional :: M
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_solve_modes(solver%handle, handle_if_present(M), describe(x, memory), describe(eigenvalues), result), &
           stat, errmsg)
