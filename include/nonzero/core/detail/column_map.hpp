// The adapter that makes a whole LinearMap of a product with one column. It supplies the loop over columns, packs
// vectors that have gaps, and does in further passes whatever part of the finish the product does not.
#pragma once

#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/core/detail/packets.hpp>
#include <nonzero/core/detail/teams.hpp>

namespace nonzero::detail {

/// The operands as a kernel uses them.
template <class Scalar>
struct Column : ColumnOperands<Scalar> {
  using sum_type = Scalar;

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Scalar term(const Value& a, Index j) const {
    return widen<Scalar>(a) * this->x[j];
  }

  /// Finishes row i, whose terms add up to `sum`, and returns what it stored.
  KOKKOS_FORCEINLINE_FUNCTION Scalar store(Index i, Scalar sum) const { return this->y[i] = finished(*this, i, sum); }

  /// Adds further terms to a finished row.
  KOKKOS_FORCEINLINE_FUNCTION void add(Index i, const Scalar& sum) const { this->y[i] += weighted(*this, i, sum); }

  /// The same operands, for code that takes any number of columns. `rows` and `cols` are the lengths of y and x.
  FinishedColumns<Scalar> as_several(Index rows, Index cols) const {
    return {
        {this->x, cols}, {this->alpha, this->beta, {this->b, rows}, this->d, real_part(this->gamma)}, {this->y, rows}};
  }
};

/// The real part, for a CPU thread. Four sums keep its adders busy.
template <class Vector>
KOKKOS_FUNCTION double dot_of_range(const Vector& x, const Vector& y, Index i, Index end) {
  double sums[4] = {};
  for (; i + 4 <= end; i += 4) {
    for (int u = 0; u < 4; ++u) sums[u] += real_dot(x[i + u], y[i + u]);
  }
  for (; i < end; ++i) sums[0] += real_dot(x[i], y[i]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// The passes over vectors that stand in for a fused finish.
template <class Scalar, class Exec>
struct UnfusedFinish {
  /// Of column k. `product` may be that column of y itself if beta is 0.
  static void store(const Exec& exec, const Scalar* product, const FinishedColumns<Scalar>& to, Index k);

  /// Writes partial sums of x . y, and returns their number.
  static Index dot(const Exec& exec, const Strided<const Scalar>& x, const Strided<const Scalar>& y, double* sums);

  /// The same for each column, if the finish asks for them.
  static Index dots(const Exec& exec, const Columns<const Scalar>& x, const Finish<Scalar>& f,
                    const Columns<Scalar>& y) {
    Index sums = 0;
    for (Index k = 0; k < y.count && f.dots != nullptr; ++k)
      sums = dot(exec, x.column(k), y.as_const().column(k), f.dots + k * most_partial_sums(exec, y.rows));
    return sums;
  }
};

template <class Scalar, class Exec>
void UnfusedFinish<Scalar, Exec>::store(const Exec& exec, const Scalar* product, const FinishedColumns<Scalar>& to,
                                        Index k) {
  for_each(
      "Nonzero::finish", exec, to.y.rows, NONZERO_LAMBDA(Index i) { to.store_element(i, k, product[i]); });
}

template <class Scalar, class Exec>
Index UnfusedFinish<Scalar, Exec>::dot(const Exec& exec, const Strided<const Scalar>& x, const Strided<const Scalar>& y,
                                       double* sums) {
  constexpr int threads = 256, in_flight = 4;
  constexpr Index most_teams = 1024;  // an H100 runs that many at once
  const Index n = y.length;
  const Index parts =
      on_host<Exec> ? DeviceTraits<Exec>::threads(exec) : smaller(most_teams, divide_up(n, threads * in_flight));
  const auto by_thread = NONZERO_LAMBDA(Index part) {
    sums[part] = dot_of_range(x, y, n * part / parts, n * (part + 1) / parts);
  };
  using Launch = Teams<Exec, threads>;
  const auto by_team = NONZERO_LAMBDA(const typename Launch::Team& team) {
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, threads),
        [&](int t, double& own) {
          for (Index i = team.league_rank() * threads * in_flight + t; i < n; i += parts * threads * in_flight) {
            for (int u = 0; u < in_flight; ++u) {
              const Index at = smaller(i + u * threads, n - 1);
              const double term = real_dot(x[at], y[at]);
              own += i + u * threads < n ? term : 0;
            }
          }
        },
        total);
    if (team.team_rank() == 0) sums[team.league_rank()] = total;
  };
  if constexpr (on_host<Exec>) {
    for_each("Nonzero::partial_sums", exec, parts, by_thread);
  } else {
    Launch::launch("Nonzero::partial_sums", exec, parts, by_team);
  }
  return parts;
}

/// How much of a finish `apply_column` does by itself: none, alpha and beta, or all but perhaps the partial sums.
enum class Finishes { nothing, scaling, all };

template <class Scalar, class Exec>
class ColumnMap : public LinearMap<Scalar, Exec> {
 public:
  ColumnMap(Index rows, Index cols, Finishes finishes, std::shared_ptr<const Ranks> ranks = nullptr)
      : LinearMap<Scalar, Exec>(rows, cols, std::move(ranks)), finishes_(finishes) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override;

 protected:
  /// Returns how many partial sums it wrote to `dots`, which may be null; 0 leaves them to the adapter.
  virtual Index apply_column(const Exec& exec, Op op, const Column<Scalar>& column, double* dots) const = 0;

  /// It is asked first, and may do all columns with all of the finish but the partial sums. Returns whether it did.
  virtual bool apply_at_once(const Exec& /*exec*/, Op /*op*/, const FinishedColumns<Scalar>& /*to*/) const {
    return false;
  }

 private:
  bool can_finish(const Finish<Scalar>& f) const {
    if (finishes_ == Finishes::all) return f.b.row_step == 1;
    if (!f.only_scales()) return false;
    return finishes_ == Finishes::scaling || (f.alpha == Scalar(1) && f.beta == Scalar(0));
  }

  Finishes finishes_;
  ScratchVector<Scalar, Exec> packed_x_, product_;
};

template <class Scalar, class Exec>
Index ColumnMap<Scalar, Exec>::apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& f,
                                     Columns<Scalar> y) const {
  using Unfused = UnfusedFinish<Scalar, Exec>;
  if (apply_at_once(exec, op, {x, f, y})) return Unfused::dots(exec, x, f, y);
  const bool fused = y.row_step == 1 && can_finish(f);
  const bool in_place = y.row_step == 1 && f.beta == Scalar(0);
  Index sums = 0;
  for (Index k = 0; k < y.count; ++k) {
    double* const dots = f.dots == nullptr ? nullptr : f.dots + k * most_partial_sums(exec, y.rows);
    const auto packed = packed_x_.lease(exec, x.row_step == 1 ? 0 : x.rows);
    if (packed.data != nullptr) copy_vector(exec, x.column(k), Strided<Scalar>{packed.data, x.rows});
    const Scalar* const from = packed.data != nullptr ? packed.data : x.column(k).data;
    if (fused) {
      sums =
          apply_column(exec, op, {{from, y.column(k).data, f.alpha, f.beta, f.gamma, f.b.column(k).data, f.d}}, dots);
    } else {
      const auto spare = product_.lease(exec, in_place ? 0 : y.rows);
      Scalar* const product = in_place ? y.column(k).data : spare.data;
      sums = apply_column(exec, op, {{from, product}}, nullptr);
      Unfused::store(exec, product, {x, f, y}, k);
    }
    if (dots != nullptr && sums == 0) sums = Unfused::dot(exec, x.column(k), y.as_const().column(k), dots);
  }
  return sums;
}

/// `to` may be `from`.
template <class Scalar, class Exec>
void copy_conjugated(const Exec& exec, Index n, const Scalar* from, Scalar* to) {
  for_each(
      "Nonzero::conjugate", exec, n, NONZERO_LAMBDA(Index i) { to[i] = conjugate(from[i]); });
}

/// A square map that can only do y = A x, and perhaps y = A^T x, as a preconditioner or a callable. This class adds the
/// conjugate transpose, and lets x be y itself.
template <class Scalar, class Exec>
class AssigningMap : public ColumnMap<Scalar, Exec> {
 public:
  explicit AssigningMap(Index rows, std::shared_ptr<const Ranks> ranks = nullptr)
      : ColumnMap<Scalar, Exec>(rows, rows, Finishes::nothing, std::move(ranks)) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override;

  /// In both, x and y are apart.
  virtual void assign(const Exec& exec, const Scalar* x, Scalar* y) const = 0;
  virtual void assign_transposed(const Exec& /*exec*/, const Scalar* /*x*/, Scalar* /*y*/) const {
    require_untransposed(Op::transpose);
  }

 private:
  Index apply_column(const Exec& exec, Op op, const Column<Scalar>& column, double* dots) const final;

  ScratchVector<Scalar, Exec> former_y_, conjugated_x_;
};

template <class Scalar, class Exec>
Index AssigningMap<Scalar, Exec>::apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
                                        Columns<Scalar> y) const {
  if (x.data != y.data) return ColumnMap<Scalar, Exec>::apply(exec, op, x, finish, y);
  const auto room = former_y_.lease(exec, x.rows * x.count);
  const Columns<Scalar> copy{room.data, x.rows, x.count, 1, x.rows};
  for (Index k = 0; k < x.count; ++k) copy_vector(exec, x.column(k), copy.column(k));
  return ColumnMap<Scalar, Exec>::apply(exec, op, copy.as_const(), finish, y);
}

template <class Scalar, class Exec>
Index AssigningMap<Scalar, Exec>::apply_column(const Exec& exec, Op op, const Column<Scalar>& column,
                                               double* /*dots*/) const {
  if (op == Op::none) {
    assign(exec, column.x, column.y);
  } else if (op == Op::transpose || !is_complex<Scalar>) {
    assign_transposed(exec, column.x, column.y);
  } else if constexpr (is_complex<Scalar>) {
    const auto room = conjugated_x_.lease(exec, this->rows());
    copy_conjugated(exec, this->rows(), column.x, room.data);
    assign_transposed(exec, room.data, column.y);
    copy_conjugated<Scalar>(exec, this->rows(), column.y, column.y);
  }
  return 0;
}

#define NONZERO_INSTANTIATE(Scalar, Exec)             \
  extern template struct UnfusedFinish<Scalar, Exec>; \
  extern template class ColumnMap<Scalar, Exec>;      \
  extern template class AssigningMap<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES
#undef NONZERO_INSTANTIATE

}  // namespace nonzero::detail
