// From elements' dofs to a pattern, once; from element matrices and vectors to global ones, at every step.
#pragma once

#include <nonzero/assembly/detail/plans.hpp>

namespace nonzero {

struct AssemblerOptions {
  /// Build only the first rows, over all columns. -1: all rows.
  std::int64_t owned_rows = -1;
};

struct AssembleOptions {
  /// Adds to what is there, instead of overwriting all of it.
  bool add = false;
  /// Which of the element blocks is given.
  int block = 0;
};

namespace detail {

/// Refuses a result that cannot hold the terms, or that shares memory with them.
template <class Exec, class Terms, class Result>
void check_assembly(const char* function, const Terms& terms, const Result& result) {
  static_assert(is_scalar<value_t<Terms>> && (is_complex<value_t<Result>> || !is_complex<value_t<Terms>>),
                "nonzero: contributions must be scalars, and complex ones need a complex result");
  require_reachable<Exec, Terms, Result>();
  constexpr std::size_t size = sizeof(value_t<Terms>);
  if (terms.span_is_contiguous() &&
      overlap(Footprint{terms.data(), size, terms.size(), size, 1, 0}, footprint(result))) {
    fail(function, "the contributions and the result overlap in memory");
  }
}

}  // namespace detail

/// Holds the pattern and the map from elements to its entries. Copies share them.
template <class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class Assembler {
  using Exec = typename Space::execution_space;
  using Index = detail::Index;
  using Maps = detail::AssemblyPlans<Space, Ordinal, Offset>;

 public:
  Assembler() = default;

  /// A View lists the dofs of one block of elements, element by local dof. A negative dof is skipped.
  /// `blocks` is one such View, or a std::tuple or std::vector of several.
  template <class Blocks>
  Assembler(const Exec& exec, const Blocks& blocks, Index dof_count, const AssemblerOptions& options = {})
      : maps_(std::make_shared<Maps>(
            detail::Planner<Space, Ordinal, Offset, detail::value_t<detail::block_t<Blocks>>>::of_elements(
                exec, detail::as_dof_tables<Exec>(detail::as_list(blocks)), dof_count,
                options.owned_rows == -1 ? dof_count : options.owned_rows))) {}
  template <class Blocks>
  Assembler(const Blocks& blocks, Index dof_count, const AssemblerOptions& options = {})
      : Assembler(Exec(), blocks, dof_count, options) {}

  /// The pattern, sorted, with zero values. All matrices of one assembler share it.
  template <class Scalar>
  CrsMatrix<Scalar, Space, Ordinal, Offset> matrix(const Exec& exec = Exec()) const {
    return maps("Assembler::matrix").matrix.template matrix<Scalar>(exec);
  }

  /// `element_matrices(e, i, j)` goes to the row of e's dof i and the column of its dof j.
  template <detail::AnyView Matrices, class Scalar>
  void assemble(const Exec& exec, const Matrices& element_matrices, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K,
                const AssembleOptions& options = {}) const {
    static_assert(detail::rank_of<Matrices> == 3, "nonzero: element matrices are a View of rank 3");
    const detail::ElementBlock& block = checked_block(element_matrices, "element_matrices", options.block);
    detail::check_assembly<Exec>(function, element_matrices, K.values());
    detail::require_pattern(exec, function, "K", detail::pattern_of(K), maps_->matrix.pattern());
    const detail::ElementMatrixTerm<detail::value_t<Matrices>, Offset> term{
        element_matrices.data(), Offset(block.dofs * block.dofs), Index(element_matrices.stride(0)),
        Index(element_matrices.stride(1)), Index(element_matrices.stride(2))};
    detail::sum_buckets(exec, maps_->matrix.sources, block.first_pair, block.first_pair + block.pairs(), term,
                        K.values().data(), 1, options.add);
  }

  /// `element_vectors(e, i)` goes to e's dof i. `f` has an element for each row of the matrix.
  template <detail::AnyView Vectors, detail::AnyView Vector>
  void assemble(const Exec& exec, const Vectors& element_vectors, const Vector& f,
                const AssembleOptions& options = {}) const {
    static_assert(detail::rank_of<Vectors> == 2 && detail::rank_of<Vector> == 1,
                  "nonzero: element vectors are a View of rank 2, and their sum is one of rank 1");
    const detail::ElementBlock& block = checked_block(element_vectors, "element_vectors", options.block);
    detail::check_assembly<Exec>(function, element_vectors, f);
    detail::require_length(function, "f", detail::length(f), maps_->matrix.rows, "one for each row");
    detail::sum_buckets(exec, maps_->vector, block.first_dof, block.first_dof + block.elements * block.dofs,
                        detail::element_vector_term<Offset>(element_vectors), f.data(), Index(f.stride(0)),
                        options.add);
  }

  template <detail::AnyView Elements, class Result>
  void assemble(const Elements& elements, const Result& result, const AssembleOptions& options = {}) const {
    assemble(Exec(), elements, result, options);
  }

  /// For Accumulator.
  friend const std::shared_ptr<const Maps>& maps_of(const Assembler& assembler) { return assembler.maps_; }

 private:
  static constexpr const char* function = "Assembler::assemble";

  const Maps& maps(const char* caller) const {
    if (!maps_) detail::fail(caller, "the assembler is default-constructed");
    return *maps_;
  }

  template <class View>
  const detail::ElementBlock& checked_block(const View& view, const char* name, int number) const {
    const auto& blocks = maps(function).blocks;
    if (number < 0 || number >= std::ssize(blocks))
      detail::fail(function, "block is ", number, ", but there are ", blocks.size());
    for (int d = 0; d < detail::rank_of<View>; ++d) {
      if (Index(view.extent(d)) == (d == 0 ? blocks[number].elements : blocks[number].dofs)) continue;
      detail::fail(function, name, ".extent(", d, ") is ", view.extent(d), ", but block ", number, " has ",
                   blocks[number].elements, " elements of ", blocks[number].dofs, " dofs");
    }
    return blocks[number];
  }

  std::shared_ptr<const Maps> maps_;
};

template <class Blocks>
Assembler(Blocks, detail::Index, AssemblerOptions = {})
    -> Assembler<detail::space_of_t<detail::block_t<Blocks>>, detail::value_t<detail::block_t<Blocks>>>;
template <detail::ExecutionSpace Exec, class Blocks>
Assembler(Exec, Blocks, detail::Index, AssemblerOptions = {})
    -> Assembler<detail::space_of_t<detail::block_t<Blocks>, Exec>, detail::value_t<detail::block_t<Blocks>>>;

}  // namespace nonzero
