// Amg as a part of another preconditioner.
#pragma once

#include <nonzero/preconditioners/detail/preconditioner_map.hpp>

#include "preconditioners/amg/summary.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// It also takes a matrix that the algebra has made, as it is.
template <class Scalar, class Exec>
class Multigrid : public PreconditionerMap<Scalar, Exec> {
 public:
  /// It is ready for its first values. The options are in range, and the same on all ranks.
  static std::shared_ptr<Multigrid> make(Index rows, std::shared_ptr<const Ranks> ranks, const AmgOptions& options);

  using PreconditionerMap<Scalar, Exec>::PreconditionerMap;

  /// A is connected, and has the same graph each time. Blocks larger than 1 x 1 are the nodes, whatever the options
  /// say.
  virtual void set_values(Context<Exec>& context, const NodeMatrix<wide_t<Scalar>, Exec>& A) = 0;

  virtual AmgSummary summary() const = 0;
  std::string report() const final { return summary().text(); }
};

}  // namespace nonzero::detail
