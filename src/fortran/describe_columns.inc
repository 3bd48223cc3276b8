! The body of describe, for any type of an `a` of rank 2.
integer, intent(in), optional :: memory
type(nz_array) :: first_row

columns = nz_columns(nz_array(c_null_ptr, size(a, 1, c_int64_t), 1, type, NZ_HOST), size(a, 2, c_int64_t), 0)
if (size(a, 2) > 0) columns%first = describe(a(:, 1), memory)
if (size(a, 1) > 0) then
  first_row = describe(a(1, :))
  columns%step = first_row%stride
end if
