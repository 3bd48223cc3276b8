// The loop around every method, for any number of columns and ranks. It lifts the fixed values, recomputes the residual
// from x, and has the method correct x until the judges say stop.
#include <algorithm>
#include <atomic>
#include <nonzero/solvers/solver.hpp>

#include "core/column_ranges.hpp"
#include "core/fixed_overlap.hpp"
#include "core/names.hpp"
#include "solvers/solve.hpp"

namespace nonzero::detail {
namespace {

/// The strictest tolerances and the widest limits of any rank, so that all take the same steps. If any has a monitor,
/// all get one.
SolveOptions agreed(const Ranks& ranks, const SolveOptions& own, Index columns) {
  SolveOptions all = own;
  Index fewest = columns, most = columns;
  bool is_watched = own.monitor != nullptr;
  const OptionTable of_call{"solve",
                            {{"fewest", fewest, {}, Holds::smallest}, {"most", most}, {"watched", is_watched}}};
  (of_call + table_of(all)).agree(ranks);
  if (fewest != most)
    throw SharedError(Cause::argument,
                      join("nonzero::solve: b has ", fewest, " columns on one rank, and ", most, " on another"));
  if (is_watched) all.monitor = [&own](const Iteration& iteration) { return !own.monitor || own.monitor(iteration); };
  return all;
}

template <class Scalar, class Exec>
class Driver final : public SolverState<Scalar, Exec> {
  using Map = MapPointer<Scalar, Exec>;
  using System = LinearSystem<Scalar, Exec>;

 public:
  Driver(const Method<Scalar, Exec>& method, const Map& A, const std::optional<Map>& M, const SolveOptions& options)
      : method_(method), A_(A), M_(M && *M && !(*M)->is_identity() ? *M : nullptr), options_(options) {
    if (!A) fail("Solver", "A is default-constructed");
    together((A->ranks() || !M || !*M ? A : *M)->ranks().get(), [&] {
      if (A->rows() != A->cols()) fail("Solver", "A is ", A->rows(), " x ", A->cols(), ", but must be square");
      if (M && !*M) fail("Solver", "the preconditioner is default-constructed");
      if (M && ((*M)->rows() != A->rows() || (*M)->cols() != A->rows()))
        fail("Solver", "the preconditioner is ", (*M)->rows(), " x ", (*M)->cols(), ", but A is ", A->rows(), " x ",
             A->cols());
      check("Solver", options);
    });
    solve_across(A->ranks() || !M ? A->ranks() : (*M)->ranks());
  }

  const SolveOptions& options() const override { return options_; }
  bool is_hermitian() const override { return method_.traits.is_hermitian; }

  std::vector<SolveResult> solve(const Exec& exec, const Columns<const Scalar>& b, const Columns<Scalar>& x,
                                 const FixedValues<Scalar>* g, const SolveOptions& given) override {
    const Region region("Nonzero::solve");
    if (busy_.exchange(true)) fail("solve", "this solver is in the middle of another solve");
    const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> release(&busy_,
                                                                                   [](auto* busy) { *busy = false; });
    together(ranks_.get(), [&] { check_arguments(exec, b, x, g, given); });
    SolveOptions options = ranks_ ? agreed(*ranks_, given, x.count) : given;
    std::vector<SolveResult> results;
    for (Index k = 0; k < x.count; k += method_.traits.most_columns) {
      const Index count = smaller<Index>(method_.traits.most_columns, x.count - k);
      System system{exec,
                    {columns_from(b, k, count), columns_from(x, k, count), g, k},
                    A_.get(),
                    M_ && method_.traits.is_hermitian ? &M_->definite() : M_.get(),
                    {.exec = exec, .ranks = ranks_.get(), .n = b.rows, .spare = of_method_, .own = of_system_}};
      system.prepare();
      const std::optional<Sides> sides = A_->find_diagonal(exec, system.diagonal);
      if (sides) {
        system.rows.diagonal = {system.diagonal, system.callers_row};
        refuse_triangle(*sides);
      } else if (probe_and_listen(system)) {
        options = agreed(*ranks_, given, x.count);
      }
      system.rows.find(system.next);
      const auto found = Solve<Scalar, Exec>(method_, system, options, global_rows_, of_weights_).run();
      results.insert(results.end(), found.begin(), found.end());
    }
    wait_for(exec);
    return results;
  }

 private:
  void check_arguments(const Exec& exec, const Columns<const Scalar>& b, const Columns<Scalar>& x,
                       const FixedValues<Scalar>* g, const SolveOptions& given) const {
    const Index n = A_->rows();
    check("solve", given);
    if (b.rows != n) fail("solve", "b has length ", b.rows, ", but A has ", n, " rows");
    if (x.rows != n) fail("solve", "x has length ", x.rows, ", but A has ", n, " columns");
    if (b.count != x.count) fail("solve", "b has ", b.count, " columns, but x has ", x.count);
    if (overlap(footprint_of(b), footprint_of(x))) fail("solve", "b and x overlap in memory");
    const Constraints<Scalar, Exec>* const constraints = A_->constraints();
    if (constraints != nullptr && g == nullptr)
      fail("solve", "A is constrained, so give the values of its dofs: solve(f, u, fixed_at(g))");
    if (constraints == nullptr && g != nullptr) fail("solve", "fixed_at is given, but A is not a Constrained");
    if (g == nullptr) return;
    constraints->check(exec, "solve", *g, b.count);
    if (overlap(*g, x)) fail("solve", "fixed_at and x overlap in memory");
  }

  /// A Hermitian method with a strong preconditioner would solve half of a symmetric matrix as it stands.
  void refuse_triangle(Sides sides) const {
    if (!method_.traits.is_hermitian) return;
    Reduced<Sides> all{sides};
    if (ranks_) ranks_->sum(all.parts(), all.count);
    if ((all.sums.below > 0) == (all.sums.above > 0)) return;
    throw SharedError(Cause::argument,
                      join("nonzero::solve: A has values only ", all.sums.below > 0 ? "below" : "above",
                           " its diagonal, but the method needs a symmetric matrix; if A is one half of that, give it "
                           "from_triangle(A), and otherwise use Gmres"));
  }

  /// Makes the first product with an operator that hides its entries. It comes before any sum, because it shows whether
  /// an operator or a preconditioner that names no ranks exchanges ghosts all the same. The sums then have to span
  /// those ranks, or they would stop at different times. Returns whether it has found such.
  bool probe_and_listen(System& system) {
    const RanksListener listener;
    system.rows.probe(-1, 0, system.r, system.next);
    if (!ranks_ && !listener.heard() && system.M != nullptr && !std::exchange(has_listened_to_m_, true))
      (*system.M)(system.exec, system.r, system.x);
    if (ranks_ || !listener.heard()) return false;
    solve_across(listener.heard());
    system.rows.ranks = ranks_.get();
    return true;
  }

  void solve_across(const std::shared_ptr<const Ranks>& ranks) {
    ranks_ = ranks;
    global_rows_ = static_cast<double>(A_->rows());
    if (ranks_) ranks_->sum(&global_rows_, 1);
  }

  Method<Scalar, Exec> method_;
  Map A_, M_;
  std::shared_ptr<const Ranks> ranks_;
  SolveOptions options_;
  Workspace<Exec> of_system_, of_method_, of_weights_;
  double global_rows_ = 0;
  bool has_listened_to_m_ = false;

  std::atomic<bool> busy_ = false;
};

}  // namespace

template <class Scalar, class Exec>
std::shared_ptr<SolverState<Scalar, Exec>> make_driver(const Method<Scalar, Exec>& method,
                                                       const MapPointer<Scalar, Exec>& A,
                                                       const std::optional<MapPointer<Scalar, Exec>>& M,
                                                       const SolveOptions& options) {
  return std::make_shared<Driver<Scalar, Exec>>(method, A, M, options);
}

std::vector<std::string_view> method_names() {
  std::vector<std::string_view> names;
  for_each_method([&](std::string_view name, const auto& /*fill_in*/) { names.push_back(name); });
  return names;
}

std::string_view choose_method(std::string_view text, const OptionTable& table) {
  const NameAndOptions given(text);
  const std::vector<std::string_view> names = method_names();
  const std::string_view name = names[place_of_name("Solver", "method", given.name, names)];
  table.set(given.options);
  return name;
}

template <class Scalar, class Exec>
std::shared_ptr<SolverState<Scalar, Exec>> SolverState<Scalar, Exec>::make(
    std::string_view text, const MapPointer<Scalar, Exec>& A, const std::optional<MapPointer<Scalar, Exec>>& M,
    SolveOptions options) {
  const Ranks* const ranks = A ? A->ranks().get() : nullptr;
  std::string_view chosen;
  together(ranks, [&] { chosen = choose_method(text, table_of(options)); });
  require_same(ranks, "Solver", "the method", chosen);
  Method<Scalar, Exec> method{};
  for_each_method([&](std::string_view name, const auto& fill_in) {
    if (name == chosen) fill_in(method);
  });
  return make_driver(method, A, M, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec)                                                                           \
  template class SolverState<Scalar, Exec>;                                                                         \
  template std::shared_ptr<SolverState<Scalar, Exec>> make_driver(                                                  \
      const Method<Scalar, Exec>&, const MapPointer<Scalar, Exec>&, const std::optional<MapPointer<Scalar, Exec>>&, \
      const SolveOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
