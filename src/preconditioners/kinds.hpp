// The kinds of preconditioner. Each function gives one that has A's shape and ranks, and is ready for its first update.
#pragma once

#include <nonzero/preconditioners/detail/preconditioner_map.hpp>

namespace nonzero::detail {

template <class Scalar, class Exec>
using PreconditionerPointer = std::shared_ptr<PreconditionerMap<Scalar, Exec>>;

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const JacobiOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const BlockJacobiOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const ChebyshevOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const IluOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const GaussSeidelOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const AmgOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const SaddlePointOptions& options);

}  // namespace nonzero::detail
