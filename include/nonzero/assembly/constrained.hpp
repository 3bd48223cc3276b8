// Constrained: a matrix K, with the constraints u(dofs) = T u + g. It writes neither K nor a right-hand side.
#pragma once

#include <nonzero/assembly/detail/constrained_map.hpp>
#include <nonzero/assembly/fixed_at.hpp>
#include <nonzero/core/detail/host_list.hpp>
#include <nonzero/formats/algebra.hpp>
#include <nonzero/multiply/detail/matrix_map.hpp>

namespace nonzero {

/// Made from a CrsMatrix, whose values it shares.
class Ties {
 public:
  Ties() = default;

  template <class Scalar, class Space, class Ordinal, class Offset>
  Ties(const CrsMatrix<Scalar, Space, Ordinal, Offset>& T)
      : given_(std::make_shared<detail::GivenTies>(detail::GivenTies{
            .rows = detail::Index(T.rows()),
            .cols = detail::Index(T.cols()),
            .offsets = detail::host_list(T.row_offsets()),
            .columns = detail::host_list(T.columns()),
            .values = {T.values().data(), sizeof(detail::real_t<Scalar>) == sizeof(float), detail::is_complex<Scalar>},
            .on_host = detail::can_reach<Kokkos::DefaultHostExecutionSpace, typename Space::memory_space>,
            .on_device = detail::can_reach<Kokkos::DefaultExecutionSpace, typename Space::memory_space>,
            .owner = std::make_shared<CrsMatrix<Scalar, Space, Ordinal, Offset>>(T)})) {}

  /// For backends. Null if there are none.
  friend const detail::GivenTies* given_of(const Ties& ties) { return ties.given_.get(); }

 private:
  std::shared_ptr<const detail::GivenTies> given_;
};

struct ConstrainedOptions {
  /// T has a row for each of the dofs, list after list, and a column for each row of K on all ranks. An empty row is a
  /// fixed dof. The columns of a row are its masters, which may be free or fixed, but not tied.
  Ties ties = {};
};

namespace detail {

template <class Dofs>
void append_lists(const Dofs& dofs, DofLists& lists) {
  if constexpr (!requires { typename Dofs::value_type; }) {
    std::apply([&](const auto&... list) { (append_lists(list, lists), ...); }, dofs);
  } else if constexpr (!AnyView<Dofs> && std::is_class_v<typename Dofs::value_type>) {
    for (const auto& list : dofs) append_lists(list, lists);
  } else {
    using Dof = std::remove_const_t<typename Dofs::value_type>;
    static_assert(std::is_integral_v<Dof> && !std::is_same_v<Dof, bool>, "nonzero: a list of dofs holds integers");
    if constexpr (AnyView<Dofs>) static_assert(rank_of<Dofs> == 1, "nonzero: a View of dofs has rank 1");
    lists.push_back(host_list(dofs));
  }
}

/// With its entries, if it has any.
template <class Scalar, class Exec, class Matrix>
MapPointer<Scalar, Exec> as_full_map(const Matrix& K) {
  if constexpr (StorageFormat<Matrix> || requires { MapTraits<Matrix>::has_entries; }) {
    return MapTraits<Matrix>::template make_with_entries<Scalar, Exec>(K);
  } else {
    return as_map<Scalar, Exec>(K);
  }
}
#define NONZERO_INSTANTIATE(Scalar, Exec) \
  extern template MapPointer<Scalar, Exec> as_full_map<Scalar, Exec>(const CrsMatrix<Scalar, Exec>&);
NONZERO_FOR_SCALARS_AND_SPACES
#undef NONZERO_INSTANTIATE

/// A new View with the rank, the columns and the scalar of `like`. It is not initialized.
template <class Exec, class View>
auto new_vectors(const char* label, const Ranks* ranks, Index rows, const View& like) {
  static_assert(rank_of<View> == 1 || rank_of<View> == 2, "nonzero: Constrained takes vectors of rank 1 or 2");
  using T = value_t<View>;
  Kokkos::View<std::conditional_t<rank_of<View> == 1, T*, T**>, device_t<Exec>> result;
  [[maybe_unused]] const std::size_t columns = as_columns(like).count;
  together(ranks, [&] {
    const auto unset = Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label));
    if constexpr (rank_of<View> == 1) {
      result = decltype(result)(unset, rows);
    } else {
      result = decltype(result)(unset, rows, columns);
    }
  });
  return result;
}

}  // namespace detail

/// It shares K and the values of T, and so sees their new values. Solvers and preconditioners take it in the place of
/// K. Across ranks every call is collective. Copies share one state.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Constrained {
  using Exec = typename Space::execution_space;
  using Index = detail::Index;
  template <class T>
  using Map = detail::ConstrainedMap<T, Exec>;
  using Wide = detail::wide_t<Scalar>;
  static_assert(detail::require_compiled<Scalar, Exec>());
  /// As a matrix in single precision does, it also serves vectors in double precision.
  static constexpr bool serves_wide = !std::is_same_v<Scalar, Wide> && detail::is_compiled<Wide>;

 public:
  using scalar_type = Scalar;
  using execution_space = Exec;
  using memory_space = typename Exec::memory_space;

  Constrained() = default;

  /// K is any square matrix or Operator. `dofs` is a list of its rows, as a View or a standard container, or a tuple or
  /// vector of such lists; on a shared dof the later one wins. Across ranks, each lists its own rows, counted from its
  /// first. Waits for `exec`.
  template <detail::AnyMatrix Matrix, class Dofs = std::vector<Index>>
  Constrained(const Exec& exec, const Matrix& K, const Dofs& dofs, const ConstrainedOptions& options = {}) {
    detail::DofLists lists;
    detail::append_lists(dofs, lists);
    own_ = Map<Scalar>::make(exec, detail::as_full_map<Scalar, Exec>(K), lists, given_of(options.ties));
    if constexpr (serves_wide && !detail::AnyOperator<Matrix>)
      wide_ = Map<Wide>::make(exec, detail::as_full_map<Wide, Exec>(K), lists, given_of(options.ties));
  }
  template <detail::AnyMatrix Matrix, class Dofs = std::vector<Index>>
  Constrained(const Matrix& K, const Dofs& dofs, const ConstrainedOptions& options = {})
      : Constrained(Exec(), K, dofs, options) {}

  /// Between a Space and its Kokkos::Device.
  template <class Other, class = std::enable_if_t<std::is_same_v<typename Other::execution_space, Exec>>>
  Constrained(const Constrained<Scalar, Other>& other) : own_(other.own_), wide_(other.wide_) {}

  std::int64_t rows() const { return own_ ? own_->rows() : 0; }
  std::int64_t cols() const { return rows(); }

  /// The force K u - f that holds each of the dofs, list after list. A dof that is listed again has it in its last
  /// place and 0 in the others, so that they add up. A fixed master also bears the forces of its ties. Waits for
  /// `exec`.
  template <detail::AnyView F, detail::AnyView U>
  auto reactions(const Exec& exec, const F& f, const U& u) const {
    static_assert(detail::rank_of<F> == detail::rank_of<U> && detail::holds_only<detail::value_t<F>, U>,
                  "nonzero: f and u must have the same rank and scalar");
    detail::require_reachable<Exec, F, U>();
    const auto map = map_for<detail::value_t<F>>("Constrained::reactions");
    const auto forces = detail::new_vectors<Exec>("Nonzero::reactions", map->ranks().get(), map->dof_count(), f);
    map->reactions(exec, detail::as_columns(f).as_const(), detail::as_columns(u).as_const(),
                   detail::as_columns(forces));
    return forces;
  }
  template <detail::AnyView F, detail::AnyView U>
  auto reactions(const F& f, const U& u) const {
    return reactions(Exec(), f, u);
  }

  /// The Euclidean norm of a residual over the free dofs, to which the tied ones have passed their forces. A View of
  /// rank 2 gives a std::vector. Waits for `exec`.
  template <detail::AnyView R>
  auto free_norm(const Exec& exec, const R& r) const {
    detail::require_reachable<Exec, R>();
    auto norms =
        map_for<detail::value_t<R>>("Constrained::free_norm")->free_norms(exec, detail::as_columns(r).as_const());
    if constexpr (detail::rank_of<R> == 2) {
      return norms;
    } else {
      return norms[0];
    }
  }
  template <detail::AnyView R>
  auto free_norm(const R& r) const {
    return free_norm(Exec(), r);
  }

  /// u(dofs) = T u + g, as for the start of Newton's method. Waits for `exec`.
  template <detail::AnyView U, class... G>
  void impose(const Exec& exec, const U& u, const FixedAt<G...>& g) const {
    using T = typename U::value_type;
    detail::require_reachable<Exec, U>();
    map_for<T>("Constrained::impose")->impose(exec, detail::as_columns(u), detail::fixed_values<T, Exec>(g));
  }
  template <detail::AnyView U, class... G>
  void impose(const U& u, const FixedAt<G...>& g) const {
    impose(Exec(), u, g);
  }

  /// For backends: the map for vectors of T.
  template <class T>
  std::shared_ptr<const Map<T>> map_for(const char* function) const {
    static_assert(std::is_same_v<T, Scalar> || (serves_wide && std::is_same_v<T, Wide>),
                  "nonzero: a Constrained takes vectors of its own scalar, or of the same in double precision");
    if (!own_) detail::fail(function, "the Constrained is default-constructed");
    if constexpr (std::is_same_v<T, Scalar>) {
      return own_;
    } else {
      if (!wide_) detail::fail(function, "K is an Operator in single precision, but the vectors are in double");
      return wide_;
    }
  }

 private:
  template <class, class>
  friend class Constrained;

  std::shared_ptr<const Map<Scalar>> own_;
  std::shared_ptr<const Map<Wide>> wide_;
};

template <detail::AnyMatrix Matrix, class Dofs = std::vector<detail::Index>>
Constrained(const Matrix&, const Dofs&, const ConstrainedOptions& = {})
    -> Constrained<typename Matrix::scalar_type, typename Matrix::execution_space>;
template <detail::ExecutionSpace Exec, detail::AnyMatrix Matrix, class Dofs = std::vector<detail::Index>>
Constrained(const Exec&, const Matrix&, const Dofs&, const ConstrainedOptions& = {})
    -> Constrained<typename Matrix::scalar_type, Exec>;

/// A new matrix and right-hand side whose solution is the constrained one, for another library's solver. The matrix is
/// as symmetric and as definite as K. Across ranks it has this rank's rows, with global columns. Waits for `exec`.
template <class Ordinal = int, class Offset = Ordinal, class Scalar, class Space, detail::AnyView F, class... G>
auto eliminate(const typename Space::execution_space& exec, const Constrained<Scalar, Space>& A, const F& f,
               const FixedAt<G...>& g) {
  using Exec = typename Space::execution_space;
  using T = detail::value_t<F>;
  detail::require_reachable<Exec, F>();
  const auto map = A.template map_for<T>("eliminate");
  const auto fe = detail::new_vectors<Exec>("Nonzero::eliminate", map->ranks().get(), detail::length(f), f);
  const auto own =
      map->eliminate(exec, detail::as_columns(f).as_const(), detail::fixed_values<T, Exec>(g), detail::as_columns(fe));
  CrsMatrix<T, Exec, Ordinal, Offset> Ke;
  detail::together(map->ranks().get(),
                   [&] { Ke = detail::with_indices_of<decltype(Ke)>(exec, "eliminate", own.rows); });
  return std::pair(Ke, fe);
}
template <class Ordinal = int, class Offset = Ordinal, class Scalar, class Space, detail::AnyView F, class... G>
auto eliminate(const Constrained<Scalar, Space>& A, const F& f, const FixedAt<G...>& g) {
  return eliminate<Ordinal, Offset>(typename Space::execution_space(), A, f, g);
}

namespace detail {

template <class Value, class Space>
struct MapTraits<Constrained<Value, Space>> {
  template <class Scalar, class Exec>
  static MapPointer<Scalar, Exec> make(const Constrained<Value, Space>& A) {
    return A.template map_for<Scalar>("Operator");
  }
  template <class Scalar, class Exec>
  static MapPointer<Scalar, Exec> make_with_entries(const Constrained<Value, Space>& A) {
    return A.template map_for<Scalar>("Preconditioner");
  }
};

}  // namespace detail

/// The product of the free dofs: it takes x(dofs) as T x, and gives 0 in those rows.
template <class Value, class Space, class Exec>
struct Multiply<Constrained<Value, Space>, Exec> {
  template <class Sum, class X, class Y>
  static void apply(const Exec& exec, const Sum& alpha, const Constrained<Value, Space>& A, const X& x, const Sum& beta,
                    const Y& y, Op op) {
    A.template map_for<Sum>("multiply")
        ->apply(exec, op, detail::as_columns(x).as_const(), {alpha, beta}, detail::as_columns(y));
  }
};

}  // namespace nonzero
