// The scalars that both this build and Tpetra's are compiled for.
#pragma once

#include <TpetraCore_config.h>

#include <complex>
#include <nonzero/core/detail/compiled.hpp>

#ifdef HAVE_TPETRA_INST_FLOAT
#define NONZERO_TPETRA_FLOAT(X) NONZERO_IF(NONZERO_HAS_FLOAT, X(float))
#else
#define NONZERO_TPETRA_FLOAT(X)
#endif
#ifdef HAVE_TPETRA_INST_COMPLEX_FLOAT
#define NONZERO_TPETRA_COMPLEX_FLOAT(X) NONZERO_IF(NONZERO_HAS_COMPLEX_FLOAT, X(std::complex<float>))
#else
#define NONZERO_TPETRA_COMPLEX_FLOAT(X)
#endif
#ifdef HAVE_TPETRA_INST_COMPLEX_DOUBLE
#define NONZERO_TPETRA_COMPLEX_DOUBLE(X) NONZERO_IF(NONZERO_HAS_COMPLEX_DOUBLE, X(std::complex<double>))
#else
#define NONZERO_TPETRA_COMPLEX_DOUBLE(X)
#endif

// X(Tpetra's scalar)
#define NONZERO_FOR_TPETRA_SCALARS(X) \
  X(double) NONZERO_TPETRA_FLOAT(X) NONZERO_TPETRA_COMPLEX_FLOAT(X) NONZERO_TPETRA_COMPLEX_DOUBLE(X)
