// DistributedMatrix: consecutive rows on each rank, in the order of the ranks.
#pragma once

#include <nonzero/mpi/detail/distributed_state.hpp>

namespace nonzero {

struct DistributedOptions {
  /// The length of x on this rank. -1: as many as it has rows.
  std::int64_t owned_cols = -1;
  /// What MPI gets. `direct`: device memory. `staged`: pinned host memory. `guess`: the first if MPI is GPU-aware.
  DeviceBuffers device_buffers = DeviceBuffers::guess;
};

/// Holds its own copy of the values, unless it is made from two blocks. Every function that takes it is collective, and
/// only one may run at a time. Copies share one state.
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
    start(comm, detail::is_direct(options.device_buffers));
    const auto given = learn<Index>(exec, my_rows, options.owned_cols);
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
    start(routes.ranks->comm(), routes.gpu_aware);
    state_->plan->from_halo(exec, routes, learn<int>(exec, K, -1));
    state_->assemble(exec, K.values().data());
  }
  template <class From, class Ordinal, class Offset>
  DistributedMatrix(const Halo& halo, const CrsMatrix<Scalar, From, Ordinal, Offset>& K)
      : DistributedMatrix(Exec(), halo, K) {}

  /// Shares the values of this rank's two blocks, and so sees new ones; and their columns, if those are `int`. `local`
  /// has the columns that this rank owns, counted from its first. `ghost` has the same rows, or no entries. Its column
  /// k is the global one `ghost_global_columns[k]`, from a View or a container in any order.
  template <class From, class Ordinal, class Offset, class List>
  DistributedMatrix(const Exec& exec, MPI_Comm comm, const CrsMatrix<Scalar, From, Ordinal, Offset>& local,
                    const CrsMatrix<Scalar, From, Ordinal, Offset>& ghost, const List& ghost_global_columns,
                    const DistributedOptions& options = {}) {
    start(comm, detail::is_direct(options.device_buffers));
    detail::CrsPattern<Exec, int, int> own, others;
    std::vector<Index> columns;
    detail::together(&state_->plan->ranks(), [&] {
      if (options.owned_cols != -1 && options.owned_cols != Index(local.cols()))
        detail::fail(name, "owned_cols is ", options.owned_cols, ", but local has ", local.cols(), " columns");
      detail::require_fits<int>(name, "the number of columns on one rank", Index(local.cols()));
      own = checked<int, int>(exec, "local.", local);
      others = checked<int, int>(exec, "ghost.", ghost);
      columns = detail::host_list(ghost_global_columns);
      state_->callers_blocks = std::pair(local, ghost);
    });
    state_->plan->from_blocks(exec, own, others, columns);
    state_->share(exec, detail::shared_or_converted<Scalar, Exec>(exec, name, local.values()),
                  detail::shared_or_converted<Scalar, Exec>(exec, name, ghost.values()));
  }
  template <class From, class Ordinal, class Offset, class List>
  DistributedMatrix(MPI_Comm comm, const CrsMatrix<Scalar, From, Ordinal, Offset>& local,
                    const CrsMatrix<Scalar, From, Ordinal, Offset>& ghost, const List& ghost_global_columns,
                    const DistributedOptions& options = {})
      : DistributedMatrix(Exec(), comm, local, ghost, ghost_global_columns, options) {}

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
    State& s = *state_of(*this, function);
    detail::together(&s.plan->ranks(), [&] {
      if (s.plan->shares_blocks)
        detail::fail(function,
                     "it was made from two blocks: write to those, and update a tuned copy from the original");
      s.plan->given_pattern.learn_or_require(exec, function, detail::pattern_of(A));
    });
    s.assemble(exec, A.values().data());
  }

  /// Takes the values of the matrix that this was tuned from.
  void update_values(const Exec& exec, const DistributedMatrix& D) const {
    constexpr const char* function = "DistributedMatrix::update_values";
    State& s = *state_of(*this, function);
    detail::together(&s.plan->ranks(), [&] {
      if (!D.state_ || D.state_->plan != s.plan) detail::fail(function, "this matrix was not tuned from that one");
    });
    if (D.state_ != state_) s.take_values(exec, *D.state_);
  }

  template <class Matrix>
  void update_values(const Matrix& A) const {
    update_values(Exec(), A);
  }

  /// For backends.
  friend const std::shared_ptr<State>& state_of(const DistributedMatrix& D, const char* function) {
    if (!D.state_) detail::fail(function, "the DistributedMatrix is default-constructed");
    return D.state_;
  }

 private:
  void start(MPI_Comm comm, bool direct) {
    const auto plan = std::make_shared<detail::Distribution<Exec>>();
    plan->columns.ranks = plan->entries.ranks = std::make_shared<detail::Communicator>(name, comm);
    plan->columns.gpu_aware = plan->entries.gpu_aware = direct;
    (state_ = std::make_shared<State>())->plan = plan;
  }

  /// A's pattern in these types. Errors name its arrays with `prefix`.
  template <class Ordinal, class Offset, class Matrix>
  static detail::CrsPattern<Exec, Ordinal, Offset> checked(const Exec& exec, const std::string& prefix,
                                                           const Matrix& A) {
    detail::require_reachable<Exec, Matrix>();
    detail::require_fits<int>(name, "the number of rows on one rank", Index(A.rows()));
    detail::require_fits<int>(name, "the number of entries on one rank", Index(A.nnz()));
    const std::string offsets = prefix + "row_offsets", columns = prefix + "columns";
    detail::check_offsets(exec, name, offsets.c_str(), A.row_offsets(), Index(A.nnz()), columns.c_str());
    detail::check_indices(exec, name, columns.c_str(), A.columns(), Index(A.cols()));
    return {Index(A.rows()), Index(A.cols()),
            detail::shared_or_converted<const Offset, Exec>(exec, "Nonzero::row_offsets", A.row_offsets()),
            detail::shared_or_converted<const Ordinal, Exec>(exec, "Nonzero::columns", A.columns())};
  }

  /// The same on all ranks together, for a matrix that `update_values` has to know again.
  template <class Ordinal, class Matrix>
  detail::CrsPattern<Exec, Ordinal, Index> learn(const Exec& exec, const Matrix& A, Index owned_cols) {
    detail::CrsPattern<Exec, Ordinal, Index> given;
    detail::together(&state_->plan->ranks(), [&] {
      if (owned_cols != -1) detail::require_fits<int>(name, "owned_cols", owned_cols);
      given = checked<Ordinal, Index>(exec, "", A);
      state_->plan->given_pattern.learn_or_require(exec, name, given);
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
template <class Matrix, class List>
DistributedMatrix(MPI_Comm, const Matrix&, const Matrix&, const List&, const DistributedOptions& = {})
    -> DistributedMatrix<typename Matrix::scalar_type, typename Matrix::execution_space>;
template <detail::ExecutionSpace Exec, class Matrix, class List>
DistributedMatrix(const Exec&, MPI_Comm, const Matrix&, const Matrix&, const List&, const DistributedOptions& = {})
    -> DistributedMatrix<typename Matrix::scalar_type, Exec>;
template <detail::ExecutionSpace Exec, class Matrix>
DistributedMatrix(const Exec&, MPI_Comm, const Matrix&, const DistributedOptions& = {})
    -> DistributedMatrix<typename Matrix::scalar_type, Exec>;
template <detail::ExecutionSpace Exec, class Matrix>
DistributedMatrix(const Exec&, const Halo&, const Matrix&) -> DistributedMatrix<typename Matrix::scalar_type, Exec>;

/// A copy whose local blocks are tuned. Each rank chooses for itself.
template <class Scalar, class Space>
DistributedMatrix<Scalar, Space> tune(const typename Space::execution_space& exec,
                                      const DistributedMatrix<Scalar, Space>& D, const TuneOptions& options = {}) {
  return DistributedMatrix<Scalar, Space>(state_of(D, "tune")->tuned_copy(exec, options));
}
template <class Scalar, class Space>
DistributedMatrix<Scalar, Space> tune(const DistributedMatrix<Scalar, Space>& D, const TuneOptions& options = {}) {
  return tune(typename Space::execution_space(), D, options);
}

template <class Value, class Space, class Exec>
struct Multiply<DistributedMatrix<Value, Space>, Exec> {
  template <class Sum, class X, class Y>
  static void apply(const Exec& exec, const Sum& alpha, const DistributedMatrix<Value, Space>& A, const X& x,
                    const Sum& beta, const Y& y, Op op) {
    using namespace detail;
    const auto& state = *state_of(A, "multiply");
    if constexpr (is_compiled_for<DistributedMatrix<Value, Space>, Sum, Exec> && holds_only<Sum, X, Y>) {
      state.template map<Sum>().apply(exec, op, as_columns(x).as_const(), {alpha, beta}, as_columns(y));
    } else {
      const auto with = [&]<class Block>(const Block& block) {
        Multiply<Block, Exec>::apply(exec, alpha, block, x, beta, y, op);
      };
      multiply_split(exec, state.ghost_block(), *state.plan->columns.on(exec), state.scratch, op, alpha,
                     static_cast<const Sum*>(nullptr), as_columns(x).as_const(), as_columns(y),
                     [&] { state.tuned ? with(*state.tuned) : with(state.local); });
    }
  }
};

namespace detail {

template <class Value, class Space>
struct MapTraits<DistributedMatrix<Value, Space>> {
  using Matrix = DistributedMatrix<Value, Space>;
  static constexpr bool has_entries = true;

  template <class Scalar, class Exec>
  static MapPointer<Scalar, Exec> make(const Matrix& A) {
    const auto& state = state_of(A, "Operator");
    if constexpr (is_compiled_for<Matrix, Scalar, Exec>) {
      return {state, &state->template map<Scalar>()};
    } else {
      return std::make_shared<MatrixWithEntries<Scalar, Exec, Matrix>>(A, state->plan->columns.ranks);
    }
  }

  template <class Scalar, class Exec>
  static MapPointer<Scalar, Exec> make_with_entries(const Matrix& A) {
    return make<Scalar, Exec>(A);
  }

  template <class Scalar, class Exec>
  static SplitMatrix<Scalar, Exec> split(const Exec& exec, const Matrix& A) {
    const auto& state = *state_of(A, "Preconditioner");
    SplitMatrix<Scalar, Exec> result;
    together(&state.plan->ranks(), [&] { result = split_of<Scalar>(exec, state); });
    return result;
  }
};

}  // namespace detail
}  // namespace nonzero
