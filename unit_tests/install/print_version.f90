program print_version
  use nonzero
  implicit none
  print '(a, " is ", i0, ".", i0, ".", i0)', &
    NONZERO_VERSION, NONZERO_VERSION_MAJOR, NONZERO_VERSION_MINOR, NONZERO_VERSION_PATCH
end program
