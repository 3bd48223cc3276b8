// The kinds of preconditioner.
#pragma once

#include <nonzero/preconditioners/detail/preconditioner_map.hpp>

namespace nonzero::detail {

struct IdentityOptions {
  friend OptionTable table_of(IdentityOptions& /*o*/) { return {"Preconditioner", {}}; }
};

/// What one acts on. Ranks agree on the options of a preconditioner that spans them.
enum class Span { all_ranks, own_rows };

template <class ItsOptions>
struct PreconditionerKind {
  using Options = ItsOptions;

  std::string_view name;
  Span span;
};

/// Calls `visit` with each kind.
template <class Visit>
void for_each_preconditioner(const Visit& visit) {
  visit(PreconditionerKind<IdentityOptions>{"none", Span::own_rows});
  visit(PreconditionerKind<JacobiOptions>{"jacobi", Span::own_rows});
  visit(PreconditionerKind<BlockJacobiOptions>{"block-jacobi", Span::own_rows});
  visit(PreconditionerKind<ChebyshevOptions>{"chebyshev", Span::all_ranks});
  visit(PreconditionerKind<IluOptions>{"ilu", Span::own_rows});
  visit(PreconditionerKind<GaussSeidelOptions>{"gauss-seidel", Span::own_rows});
  visit(PreconditionerKind<DirectOptions>{"direct", Span::all_ranks});
  visit(PreconditionerKind<AmgOptions>{"amg", Span::all_ranks});
  visit(PreconditionerKind<SaddlePointOptions>{"saddle-point", Span::all_ranks});
  visit(PreconditionerKind<AuxiliarySpaceOptions>{"auxiliary-space", Span::all_ranks});
}

template <class Scalar, class Exec>
using PreconditionerPointer = std::shared_ptr<PreconditionerMap<Scalar, Exec>>;

// Some kinds can refuse their options before they see a matrix. Their `make_map` does so too.
template <class Scalar, class Exec>
void require_possible(const GaussSeidelOptions& options);
template <class Scalar, class Exec>
void require_possible(const DirectOptions& options);
template <class Scalar, class Exec>
void require_possible(const AmgOptions& options);

/// The same for any kind.
template <class Scalar, class Exec>
void require_possible_choice(const PreconditionerChoice& choice) {
  for_each_preconditioner([&]<class Kind>(Kind) {
    [[maybe_unused]] const auto* const options = choice.as<typename Kind::Options>();
    if constexpr (requires { require_possible<Scalar, Exec>(*options); }) {
      if (options != nullptr) require_possible<Scalar, Exec>(*options);
    }
  });
}

// Each gives one that has A's shape and ranks, and is ready for its first update. The options are in range.
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const IdentityOptions& options);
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
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const DirectOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const AmgOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const SaddlePointOptions& options);
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const AuxiliarySpaceOptions& options);

/// The same for any kind.
template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_chosen_map(const LinearMap<Scalar, Exec>& A,
                                                    const PreconditionerChoice& choice) {
  PreconditionerPointer<Scalar, Exec> map;
  for_each_preconditioner([&]<class Kind>(Kind) {
    if (const auto* const options = choice.as<typename Kind::Options>()) map = make_map(A, *options);
  });
  if (!map) fail("Preconditioner", "the options are those of no preconditioner");
  return map;
}

}  // namespace nonzero::detail
