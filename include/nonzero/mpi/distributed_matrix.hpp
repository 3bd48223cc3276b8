// DistributedMatrix: consecutive rows on each rank, in the order of the ranks.
#pragma once

#include <nonzero/mpi/detail/distributed_state.hpp>
#include <nonzero/preconditioners/detail/source.hpp>

namespace nonzero {

struct DistributedOptions {
  /// The length of x on this rank. -1: as many as it has rows.
  std::int64_t owned_cols = -1;
  DeviceBuffers device_buffers = DeviceBuffers::guess;
};

/// Holds its own copy of the values. Every function that takes it is collective, and only one may run at a time.
/// Copies share one state.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class DistributedMatrix {
  using Exec = typename Space::execution_space;
  using State = detail::DistributedState<Scalar, Exec>;
  using Index = detail::Index;
  static constexpr const char* name = "DistributedMatrix";

 public:
  using scalar_type = Scalar;
  using execution_space = Exec;
  using memory_space = typename Exec::memory_space;

  DistributedMatrix() = default;

  /// From this rank's rows, with global columns.
  template <class From, class Ordinal, class Offset>
  DistributedMatrix(const Exec& exec, MPI_Comm comm, const CrsMatrix<Scalar, From, Ordinal, Offset>& my_rows,
                    const DistributedOptions& options = {}) {
    const auto given = start(exec, comm, detail::is_direct(options.device_buffers), my_rows, options.owned_cols);
    state_->plan->from_rows(exec, given, options.owned_cols == -1 ? given.rows : options.owned_cols);
    state_->assemble(exec, my_rows.values().data());
  }
  template <class From, class Ordinal, class Offset>
  DistributedMatrix(MPI_Comm comm, const CrsMatrix<Scalar, From, Ordinal, Offset>& my_rows,
                    const DistributedOptions& options = {})
      : DistributedMatrix(Exec(), comm, my_rows, options) {}

  /// K's columns are the halo's owned entries, then its ghosts. It has the owned rows, and may have the ghosts'
  /// too, which are then summed to their owners.
  template <class From, class Ordinal, class Offset>
  DistributedMatrix(const Exec& exec, const Halo& halo, const CrsMatrix<Scalar, From, Ordinal, Offset>& K) {
    const Halo::State& routes = state_of(halo, name);
    const auto given = start(exec, routes.ranks->comm(), routes.gpu_aware, K, -1);
    state_->plan->from_halo(exec, routes, given);
    state_->assemble(exec, K.values().data());
  }
  template <class From, class Ordinal, class Offset>
  DistributedMatrix(const Halo& halo, const CrsMatrix<Scalar, From, Ordinal, Offset>& K)
      : DistributedMatrix(Exec(), halo, K) {}

  /// For tune.
  explicit DistributedMatrix(std::shared_ptr<State> state) : state_(std::move(state)) {}

  /// The lengths of y and x on this rank.
  int rows() const { return state_ ? static_cast<int>(state_->plan->local.rows) : 0; }
  int cols() const { return state_ ? static_cast<int>(state_->plan->local.cols) : 0; }
  /// On this rank.
  Index nnz() const { return state_ ? detail::length(state_->plan->local.columns) + state_->ghost.nnz() : 0; }
  Index first_row() const { return state_ ? state_->plan->first_row : 0; }
  Index first_col() const { return state_ ? state_->plan->first_col : 0; }
  Index global_rows() const { return state_ ? state_->plan->global_rows : 0; }
  Index global_cols() const { return state_ ? state_->plan->global_cols : 0; }

  /// Of this rank's local block, if it is tuned.
  std::string choice() const { return state_ && state_->tuned ? state_->tuned->choice() : std::string(); }
  std::string report() const { return state_ && state_->tuned ? state_->tuned->report() : std::string(); }

  /// Takes the values of a matrix with the pattern of the one that this was made from.
  template <class From, class Ordinal, class Offset>
  void update_values(const Exec& exec, const CrsMatrix<Scalar, From, Ordinal, Offset>& A) const {
    constexpr const char* function = "DistributedMatrix::update_values";
    detail::require_reachable<Exec, From>();
    State& s = state_of(*this, function);
    detail::together(&s.plan->ranks(),
                     [&] { s.plan->given_pattern.learn_or_require(exec, function, detail::pattern_of(A)); });
    s.assemble(exec, A.values().data());
  }

  /// Takes the values of the matrix that this was tuned from.
  void update_values(const Exec& exec, const DistributedMatrix& D) const {
    constexpr const char* function = "DistributedMatrix::update_values";
    State& s = state_of(*this, function);
    typename State::Block local;
    detail::together(&s.plan->ranks(), [&] {
      if (!D.state_ || D.state_->plan != s.plan) detail::fail(function, "this matrix was not tuned from that one");
      if (D.state_ != state_) local = D.state_->untuned(exec);
    });
    if (D.state_ == state_) return;
    Kokkos::deep_copy(exec, s.ghost.values(), D.state_->ghost.values());
    s.eliminated_by = D.state_->eliminated_by;
    s.take_local(exec, local);
  }

  template <class Matrix>
  void update_values(const Matrix& A) const {
    update_values(Exec(), A);
  }

  /// For backends.
  friend State& state_of(const DistributedMatrix& D, const char* function) {
    if (!D.state_) detail::fail(function, "the DistributedMatrix is default-constructed");
    return *D.state_;
  }

 private:
  template <class Matrix>
  typename detail::Distribution<Exec>::Given start(const Exec& exec, MPI_Comm comm, bool direct, const Matrix& A,
                                                   Index owned_cols) {
    detail::require_reachable<Exec, Matrix>();
    const auto plan = std::make_shared<detail::Distribution<Exec>>();
    plan->columns.ranks = plan->entries.ranks = std::make_shared<detail::Communicator>(name, comm);
    plan->columns.gpu_aware = plan->entries.gpu_aware = direct;
    typename detail::Distribution<Exec>::Given given;
    detail::together(&plan->ranks(), [&] {
      detail::require_fits<int>(name, "the number of rows on one rank", Index(A.rows()));
      detail::require_fits<int>(name, "the number of entries on one rank", Index(A.nnz()));
      if (owned_cols != -1) detail::require_fits<int>(name, "owned_cols", owned_cols);
      given = {Index(A.rows()), Index(A.cols()),
               detail::converted<Index, Exec>(exec, "Nonzero::offsets", A.row_offsets()),
               detail::shared_or_converted<const Index, Exec>(exec, "Nonzero::columns", A.columns())};
      detail::check_offsets(exec, name, "row_offsets", given.offsets, given.entries(), "columns");
      plan->given_pattern.learn_or_require(exec, name, given);
      (state_ = std::make_shared<State>())->plan = plan;
    });
    return given;
  }

  std::shared_ptr<State> state_;
};

template <class Scalar, class Space, class Ordinal, class Offset>
DistributedMatrix(MPI_Comm, const CrsMatrix<Scalar, Space, Ordinal, Offset>&, const DistributedOptions& = {})
    -> DistributedMatrix<Scalar, typename Space::execution_space>;
template <class Scalar, class Space, class Ordinal, class Offset>
DistributedMatrix(const Halo&, const CrsMatrix<Scalar, Space, Ordinal, Offset>&)
    -> DistributedMatrix<Scalar, typename Space::execution_space>;
template <detail::ExecutionSpace Exec, class Matrix>
DistributedMatrix(const Exec&, MPI_Comm, const Matrix&, const DistributedOptions& = {})
    -> DistributedMatrix<typename Matrix::scalar_type, Exec>;
template <detail::ExecutionSpace Exec, class Matrix>
DistributedMatrix(const Exec&, const Halo&, const Matrix&) -> DistributedMatrix<typename Matrix::scalar_type, Exec>;

/// A copy whose local blocks are tuned. Each rank chooses for itself.
template <class Scalar, class Space>
DistributedMatrix<Scalar, Space> tune(const typename Space::execution_space& exec,
                                      const DistributedMatrix<Scalar, Space>& D, const TuneOptions& options = {}) {
  const auto& from = state_of(D, "tune");
  const auto to = std::make_shared<detail::DistributedState<Scalar, typename Space::execution_space>>();
  detail::together(&from.plan->ranks(), [&] {
    to->plan = from.plan;
    to->has_values = true;
    to->eliminated_by = from.eliminated_by;
    to->ghost = from.plan->ghost.template matrix<Scalar>(exec);
    Kokkos::deep_copy(exec, to->ghost.values(), from.ghost.values());
    const auto local = from.untuned(exec);
    to->tuned = tune(exec, local, local.nnz() == 0 ? TuneOptions() : options);
  });
  return DistributedMatrix<Scalar, Space>(to);
}
template <class Scalar, class Space>
DistributedMatrix<Scalar, Space> tune(const DistributedMatrix<Scalar, Space>& D, const TuneOptions& options = {}) {
  return tune(typename Space::execution_space(), D, options);
}

template <class Scalar, class Space, class Exec>
struct Multiply<DistributedMatrix<Scalar, Space>, Exec> {
  template <class Sum, class X, class Y>
  static void apply(const Exec& exec, const Sum& alpha, const DistributedMatrix<Scalar, Space>& A, const X& x,
                    const Sum& beta, const Y& y, Op op) {
    for (std::size_t k = 0; k < detail::footprint(y).columns; ++k)
      state_of(A, "multiply").multiply(exec, alpha, detail::column_of(x, k), beta, detail::column_of(y, k), op);
  }
};

namespace detail {

template <class Own, class Space>
struct Erase<DistributedMatrix<Own, Space>> {
  template <class Scalar, class Exec>
  static Erased<Scalar, Exec> as(const DistributedMatrix<Own, Space>& A) {
    return {A.rows(), A.cols(), std::make_shared<MatrixMap<Scalar, Exec, DistributedMatrix<Own, Space>>>(A),
            state_of(A, "Operator").plan->columns.ranks};
  }
};

template <class Own, class Space>
struct SourceOf<DistributedMatrix<Own, Space>> {
  template <class Scalar, class Exec>
  static Source<Scalar, Exec> as(const Exec& exec, const char* function, const DistributedMatrix<Own, Space>& A) {
    Source<Scalar, Exec> source{erase<Scalar, Exec>(A), {}, A.first_row()};
    together(source.whole.ranks.get(),
             [&] { source.local = entries_of<Scalar>(exec, function, state_of(A, function).untuned(exec)); });
    return source;
  }
};

}  // namespace detail
}  // namespace nonzero
