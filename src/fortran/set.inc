! The body of a vector's set, for any type of `values`.
class(nz_vector), intent(inout) :: v
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_copy(describe(values, memory), describe(v)), stat, errmsg)
