! The body of a vector's get, for any type of `values`.
class(nz_vector), intent(in) :: v
integer, intent(in), optional :: memory
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

call check(c_copy(describe(v), describe(values, memory)), stat, errmsg)
