// Preconditioners that are made of others. Each shares its parts, and so sees their new values. After its first use it
// neither allocates nor waits, unless a part does. Across ranks the parts do all the communication.
#pragma once

#include <functional>
#include <nonzero/core/detail/column_map.hpp>
#include <vector>

namespace nonzero::detail {

template <class Scalar, class Exec>
class Compose {
 public:
  using Map = MapPointer<Scalar, Exec>;
  using Maps = std::vector<Map>;  // at least one

  /// The sum of the parts' corrections.
  static Map at_once(const Maps& parts) {
    return make(*parts.at(0), Finishes::scaling, 0, [parts](const Exec& exec, const Column<Scalar>& c, Scalar*) {
      for (std::size_t k = 0; k < parts.size(); ++k)
        (*parts[k])(exec, c.x, c.y, {.alpha = c.alpha, .beta = k == 0 ? c.beta : Scalar(1)});
    });
  }

  /// Each part corrects the residual of A that those before it leave. It is Hermitian if A and the parts are, and the
  /// list reads the same backwards.
  static Map in_turn(const Map& A, const Maps& parts) {
    return make(*A, Finishes::nothing, A->rows(), [A, parts](const Exec& exec, const Column<Scalar>& c, Scalar* rest) {
      (*parts.at(0))(exec, c.x, c.y);
      for (std::size_t k = 1; k < parts.size(); ++k) {
        (*A)(exec, c.y, rest, {.alpha = -1, .b = {c.x, A->rows()}});
        (*parts[k])(exec, rest, c.y, {.beta = 1});
      }
    });
  }

  /// P M R. The product with P also adds it to other corrections.
  static Map through(const Map& P, const Map& M, const Map& R) {
    const Index n = aligned_length(M->rows());
    return make(*P, Finishes::scaling, 2 * n, [P, M, R, n](const Exec& exec, const Column<Scalar>& c, Scalar* room) {
      (*R)(exec, c.x, room);
      (*M)(exec, room, room + n);
      (*P)(exec, room + n, c.y, {.alpha = c.alpha, .beta = c.beta});
    });
  }

 private:
  using Steps = std::function<void(const Exec&, const Column<Scalar>&, Scalar* room)>;

  class ComposedMap final : public ColumnMap<Scalar, Exec> {
   public:
    /// It is square, with the rows and the ranks of `like`. The steps get `room` elements.
    ComposedMap(const LinearMap<Scalar, Exec>& like, Finishes finishes, Index room, Steps steps)
        : ColumnMap<Scalar, Exec>(like.rows(), like.rows(), finishes, like.ranks()),
          room_(room),
          steps_(std::move(steps)) {}

   private:
    Index apply_column(const Exec& exec, Op op, const Column<Scalar>& column, double* /*dots*/) const override {
      require_untransposed(op);
      steps_(exec, column, scratch_.lease(exec, room_).data);
      return 0;
    }

    Index room_;
    Steps steps_;
    ScratchVector<Scalar, Exec> scratch_;
  };

  static Map make(const LinearMap<Scalar, Exec>& like, Finishes finishes, Index room, const Steps& steps) {
    return std::make_shared<ComposedMap>(like, finishes, room, steps);
  }
};

}  // namespace nonzero::detail
