! The body of reactions, for any type and rank of `f`, `u` and `forces`.
class(nz_matrix), intent(in) :: A
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_reactions(A%handle, as_columns(describe(f, memory)), as_columns(describe(u, memory)), &
                       as_columns(describe(forces, memory))), stat, errmsg)
