// The cycle over levels that are ready, for vectors of one precision.
#pragma once

#include "preconditioners/amg/last_level.hpp"
#include "preconditioners/smoother.hpp"

namespace nonzero::detail {

template <class Vector, class Exec>
class Cycle {
 public:
  /// It has an `inverse`, or else a matrix. Only the last has no transfer.
  struct Level {
    Index rows;
    const LastLevel<wide_t<Vector>, Exec>* inverse = nullptr;
    const LinearMap<Vector, Exec>*A = nullptr, *P = nullptr, *R = nullptr;
    Smoother<Vector, Exec> smoother = {};
    FactoredSmoother<Vector, Exec> factored = {};  // in its place, if it has a G
    bool is_visited_twice = false;                 // for each visit of the level before, as in a W-cycle
  };

  void set_levels(std::vector<Level> levels) { levels_ = std::move(levels); }

  /// For each column. The first level has a spare vector, and each other has its b and x too. A factored
  /// smoother needs one more.
  Index room_needed() const {
    Index elements = 0;
    for (const Level& level : levels_)
      elements +=
          ((&level == &levels_[0] ? 1 : 3) + (level.factored.G != nullptr ? 1 : 0)) * aligned_length(level.rows);
    return elements;
  }

  /// Each row has `count` columns side by side. With Op::transpose, there is one.
  void run(const Exec& exec, Op op, const Vector* b, Vector* x, int count, Vector* room) const {
    run_from(exec, op, 0, b, x, count, room);
  }

 private:
  /// The same smoother before and after makes it symmetric. The two have an odd number of products together, so an
  /// iterate that starts in the spare vector ends in `result`. So the transposed cycle is the same on the transposes,
  /// where P and R trade places.
  void run_from(const Exec& exec, Op op, std::size_t l, const Vector* b, Vector* result, int count,
                Vector* room) const {
    const Level& level = levels_[l];
    const bool plain = op == Op::none;
    if (level.inverse != nullptr)
      return plain ? level.inverse->solve(exec, b, result, count) : level.inverse->solve_transposed(exec, b, result);
    const auto take = [&](Index rows) { return std::exchange(room, room + aligned_length(rows) * count); };
    const auto multiply = [&](const LinearMap<Vector, Exec>& M, const Vector* from, Vector* to,
                              const Finish<Vector>& finish) {
      M.apply(exec, op, side_by_side(from, plain ? M.cols() : M.rows(), count), finish,
              side_by_side(to, plain ? M.rows() : M.cols(), count));
    };
    Vector *x = take(level.rows), *other = result;
    Vector* const between = level.factored.G != nullptr ? take(level.rows) : nullptr;
    if (level.factored.G != nullptr) std::swap(x, other);
    const auto smooth = [&](bool from_zero) {
      if (level.factored.G != nullptr)
        return level.factored.smooth(exec, *level.A, b, x, other, between, from_zero, count, op);
      level.smoother.smooth(exec, *level.A, b, x, other, from_zero, count, op);
    };

    smooth(true);
    if (level.P != nullptr) {
      Vector* const coarse_b = take(levels_[l + 1].rows);
      Vector* const coarse_x = take(levels_[l + 1].rows);
      multiply(*level.A, x, other, {.alpha = -1, .b = side_by_side(b, level.rows, count)});
      multiply(plain ? *level.R : *level.P, other, coarse_b, {});
      run_from(exec, op, l + 1, coarse_b, coarse_x, count, room);
      if (const Level& next = levels_[l + 1]; next.is_visited_twice) {
        multiply(plain ? *level.P : *level.R, coarse_x, x, {.beta = 1});
        multiply(*next.A, coarse_x, coarse_b, {.alpha = -1, .beta = 1});
        run_from(exec, op, l + 1, coarse_b, coarse_x, count, room);
      }
      multiply(plain ? *level.P : *level.R, coarse_x, x, {.beta = 1});
    }
    smooth(false);
  }

  std::vector<Level> levels_;
};

}  // namespace nonzero::detail
