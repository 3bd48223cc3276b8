// Dirichlet for a DistributedMatrix: the serial elimination on the local block, and the same on the ghost block.
#pragma once

#include <nonzero/assembly/dirichlet.hpp>
#include <nonzero/mpi/distributed_matrix.hpp>

namespace nonzero {
namespace detail {

struct AcrossRanks {};

template <class Scalar, class Exec>
struct DistributedElimination {
  DistributedState<Scalar, Exec>* matrix;
  Elimination<Scalar, Exec, int, int> local = {};
  Array<int, Exec> ghost_is_fixed = {};
  Array<Scalar, Exec> coupling = {};  // the ghost block's entries in free rows and fixed columns, and else 0
  PlanCache scratch = {};

  /// Calls `use(ghosts)` with `value(k)` in the ghost of each `dofs(k)`, and 0 in the others.
  template <class T, class Values, class Use>
  void spread(const Exec& exec, const Values& value, const Use& use) {
    const Index cols = local.pattern.cols, ghost_count = matrix->ghost.cols();
    with_scratch_vectors<T>(exec, scratch, cols, 0, [&](T* owned, T*) {
      tabulate(exec, owned, value);
      matrix->template with_ghosts<T>(exec, [&](auto& channel, T* ghosts) {
        channel.begin_update(exec, {owned, cols});
        channel.end_update(exec, {ghosts, ghost_count});
        use(ghosts);
      });
    });
  }

  template <class T, class Values>
  void tabulate(const Exec& exec, T* owned, const Values& value) const {
    const Index count = length(local.dofs), *const at = local.position.data();
    for_each(
        "Nonzero::Dirichlet::spread", exec, local.pattern.cols,
        NONZERO_LAMBDA(Index i) { owned[i] = at[i] < count ? T(value(at[i])) : T(0); });
  }

  void find_fixed_ghosts(const Exec& exec) {
    const auto one = filled<int, Exec>(exec, "Nonzero::Dirichlet::ones", length(local.dofs), 1);
    spread<int>(exec, one, [&](int* fixed) {
      Kokkos::deep_copy(exec, ghost_is_fixed, Array<int, Exec>(fixed, length(ghost_is_fixed)));
    });
    exec.fence();
  }

  void eliminate(const Exec& exec) {
    local.eliminate(exec, matrix->local);
    const auto g = matrix->ghost.view();
    const Index count = length(local.dofs), *const at = local.position.data();
    const int *const rows = matrix->plan->ghost_rows.data(), *const fixed = ghost_is_fixed.data();
    Scalar* const saved = coupling.data();
    for_each(
        "Nonzero::Dirichlet::ghosts", exec, g.rows, NONZERO_LAMBDA(Index r) {
          const bool free = at[rows[r]] == count;
          for (int e = g.row_offsets[r]; e < g.row_offsets[r + 1]; ++e) {
            saved[e] = free && fixed[g.columns[e]] != 0 ? g.values[e] : Scalar(0);
            if (!free || fixed[g.columns[e]] != 0) g.values[e] = Scalar(0);
          }
        });
    matrix->eliminated_by.push_back(this);
  }
};

}  // namespace detail

/// Dirichlet(D, dofs) gives this. Every call is collective, and fails on all ranks or on none.
template <class Scalar, class Space>
class Dirichlet<Scalar, Space, detail::AcrossRanks, detail::AcrossRanks> {
  using Exec = typename Space::execution_space;
  using Matrix = DistributedMatrix<Scalar, Space>;
  using State = detail::DistributedElimination<Scalar, Exec>;

 public:
  Dirichlet() = default;

  /// Each rank lists the fixed dofs that it owns, counted from its first row.
  template <detail::AnyView Dofs>
  Dirichlet(const Exec& exec, const Matrix& D, const Dofs& dofs) : matrix_(D), state_(std::make_shared<State>()) {
    auto& matrix = *(state_->matrix = &state_of(D, "Dirichlet"));
    detail::together(&matrix.plan->ranks(), [&] {
      if (matrix.tuned) detail::fail("Dirichlet", "the matrix is tuned; fix the one that it takes its values from");
      if (D.rows() != D.cols())
        detail::fail("Dirichlet", "this rank has ", D.rows(), " rows, but ", D.cols(), " columns");
      state_->local.analyse(exec, detail::pattern_of(matrix.local), dofs);
      state_->ghost_is_fixed = detail::allocate<int, Exec>("Nonzero::Dirichlet::ghosts", matrix.ghost.cols());
      state_->coupling = detail::allocate<Scalar, Exec>("Nonzero::Dirichlet::coupling", matrix.ghost.nnz());
    });
    state_->find_fixed_ghosts(exec);
    state_->eliminate(exec);
    exec.fence();
  }
  template <detail::AnyView Dofs>
  Dirichlet(const Matrix& D, const Dofs& dofs) : Dirichlet(Exec(), D, dofs) {}

  /// Eliminates again, after D's own `update_values`. Without that it does nothing.
  void update_values(const Exec& exec, const Matrix& D) const {
    constexpr const char* function = "Dirichlet::update_values";
    const auto& matrix = state_of(matrix_, function);
    detail::together(&matrix.plan->ranks(), [&] {
      if (&state_of(D, function) != &matrix) detail::fail(function, "D is not the matrix that this was made for");
    });
    if (std::count(matrix.eliminated_by.begin(), matrix.eliminated_by.end(), state_.get()) == 0)
      state_->eliminate(exec);
  }
  void update_values(const Matrix& D) const { update_values(Exec(), D); }

  /// As in one process, on the owned part of f.
  template <detail::AnyView Vector, detail::AnyView Values>
  void apply(const Exec& exec, const Vector& f, const Values& dof_values) const {
    using Sum = detail::widest_t<Scalar, detail::value_t<Vector>, detail::value_t<Values>>;
    const auto& matrix = state_of(matrix_, "Dirichlet::apply");
    detail::together(&matrix.plan->ranks(), [&] { state_->local.check(exec, f, dof_values); });
    const std::size_t columns = detail::footprint(f).columns;
    std::array range = {-static_cast<double>(columns), static_cast<double>(columns)};
    matrix.plan->ranks().largest(range.data(), 2);
    if (-range[0] != range[1])
      detail::fail("Dirichlet::apply", "f has from ", -range[0], " to ", range[1], " columns on the ranks");
    for (std::size_t k = 0; k < columns; ++k) {
      const auto column = detail::column_of(f, k);
      state_->local.lift(exec, column, detail::column_of(dof_values, k));
      state_->template spread<Sum>(exec, detail::column_of(dof_values, k), [&](const Sum* ghosts) {
        matrix.add_ghost_product(exec, state_->coupling.data(), Sum(-1), ghosts, detail::as_vector<Exec>(column));
      });
    }
  }
  template <detail::AnyView Vector, detail::AnyView Values>
  void apply(const Vector& f, const Values& dof_values) const {
    apply(Exec(), f, dof_values);
  }

 private:
  Matrix matrix_;
  std::shared_ptr<State> state_;
};

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
using DistributedDirichlet = Dirichlet<Scalar, Space, detail::AcrossRanks, detail::AcrossRanks>;

template <class Scalar, class Space, class Dofs>
Dirichlet(const DistributedMatrix<Scalar, Space>&, const Dofs&)
    -> Dirichlet<Scalar, Space, detail::AcrossRanks, detail::AcrossRanks>;
template <class Exec, class Scalar, class Space, class Dofs>
Dirichlet(const Exec&, const DistributedMatrix<Scalar, Space>&, const Dofs&)
    -> Dirichlet<Scalar, Space, detail::AcrossRanks, detail::AcrossRanks>;

}  // namespace nonzero
