! The body of describe, for any type of `a`.
integer, intent(in), optional :: memory
integer(c_intptr_t) :: bytes

array = nz_array(c_null_ptr, size(a, kind=c_int64_t), 1, type, given_or(memory, NZ_HOST))
if (array%memory == NZ_HANDLE) array%memory = -NZ_HANDLE
if (array%length > 0) array%data = c_loc(a(1))
if (array%length > 1) then
  bytes = transfer(c_loc(a(2)), bytes) - transfer(array%data, bytes)
  array%stride = merge(bytes / (storage_size(a) / 8), 0_c_intptr_t, mod(bytes, int(storage_size(a) / 8, c_intptr_t)) == 0)
end if
