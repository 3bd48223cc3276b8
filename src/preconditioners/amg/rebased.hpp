// Multigrid on another form of the caller's matrix: in the basis of a penalty's gaps (gaps.hpp), with its nodes padded
// to one size (padding.hpp), or both in turn.
#pragma once

#include "preconditioners/amg/amg.hpp"
#include "preconditioners/amg/gaps.hpp"
#include "preconditioners/amg/padding.hpp"
#include "sparse/import.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
class Rebased {
  using Wide = wide_t<Scalar>;

 public:
  /// `rows` is the plan of A in blocks of 1 x 1. The `options` are those of the inner multigrid, but for its modes.
  Rebased(Context<Exec>& context, const LinearMap<Scalar, Exec>& like, Import<Wide, Exec> rows,
          std::optional<Padding<Exec>> padding, MapPointer<Scalar, Exec> penalty, const AmgOptions& options);

  /// `modes` has the caller's rows.
  void set_values(Context<Exec>& context, const AnyRows<Wide, Exec>& A, const GivenModes<Wide, Exec>& modes);

  const LinearMap<Scalar, Exec>& map() const { return *map_; }
  AmgSummary summary() const;

  /// What its two maps share.
  struct Parts {
    std::optional<GapBasis<Wide, Exec>> gaps;
    std::optional<Padding<Exec>> padding;
    std::shared_ptr<Multigrid<Scalar, Exec>> inner;
    ScratchVector<Scalar, Exec> vectors;

    /// Of a vector with the caller's rows, and its ghosts under T or its adjoint.
    Index room_for_ghosts() const {
      return gaps ? aligned_length(larger(gaps->T.graph.columns.size(), gaps->adjoint.graph.columns.size())) : 0;
    }
    Index room_for(Index columns) const { return 2 * aligned_length(inner->rows() * columns) + 2 * room_for_ghosts(); }
  };

 private:
  NodeMatrix<Wide, Exec> gaps_as_given(Context<Exec>& context);

  Import<Wide, Exec> rows_;
  MapPointer<Scalar, Exec> penalty_;
  std::optional<Import<Wide, Exec>> of_penalty_;
  Fingerprint penalty_pattern_;
  Index entries_;  // of A on all ranks
  Parts parts_;
  MapPointer<Scalar, Exec> map_;
};

}  // namespace nonzero::detail
