// Our operator and its preconditioner as the command line asks for them, for solve and modes.
#pragma once

#include <nonzero/assembly/detail/constrained_map.hpp>
#include <nonzero/preconditioners/detail/constraint_rows.hpp>
#include <nonzero/preconditioners/detail/preconditioner_map.hpp>

#include "incidences.hpp"
#include "operands.hpp"
#include "problems/tables.hpp"

namespace bench {

/// A kernel's product, which Chebyshev multiplies with, and the entries of the plain matrix.
template <class Scalar>
class WithEntries final : public nonzero::detail::LinearMap<Scalar, Exec> {
  using Base = nonzero::detail::LinearMap<Scalar, Exec>;

 public:
  WithEntries(const Map<Scalar>& product, const Map<Scalar>& plain)
      : Base(product->rows(), product->cols(), product->ranks()), product_(product), plain_(plain) {}

  nonzero::detail::Index apply(const Exec& exec, nonzero::Op op, nonzero::detail::Columns<const Scalar> x,
                               const nonzero::detail::Finish<Scalar>& finish,
                               nonzero::detail::Columns<Scalar> y) const override {
    return product_->apply(exec, op, x, finish, y);
  }
  const Base& native() const override { return product_->native(); }
  nonzero::detail::Numbering numbering() const override { return product_->numbering(); }
  std::shared_ptr<const nonzero::detail::SplitMatrix<Scalar, Exec>> entries(const Exec& exec) const override {
    return plain_->entries(exec);
  }

 private:
  Map<Scalar> product_, plain_;
};

template <class Scalar>
struct Preconditioned {
  nonzero::Operator<Scalar> A, M;
  Solve solve;  // all but how to run it
};

template <class Scalar>
class Preconditioning {
  using Built = nonzero::detail::PreconditionerMap<Scalar, Exec>;

 public:
  /// Collective. Nothing here is timed: an application has it already.
  explicit Preconditioning(const Operands<Scalar>& operands) : o_(operands), chosen_(o_.options.chosen) {
    const Options& options = o_.options;
    if (!options.uses_multigrid()) return;
    const nonzero::detail::OptionTable table = chosen_.table();
    if (options.takes("gradient")) {
      give_mesh(table);
      return;
    }
    const bool are_listed = !options.file_for("constraints").empty();
    std::vector<int> rows;
    if (options.takes("constraints")) rows = are_listed ? listed_constraints() : found_constraints();
    if (are_listed) *table.member<nonzero::RowList>("constraints") = rows;

    std::vector<int> own = rows;  // by their numbers in the problem as given
    for (int& row : own) row = o_.spread.original(o_.raw.first_row + row);
    const std::vector<int> all = of_all_ranks(own);
    std::vector<int> in_order = all;
    std::sort(in_order.begin(), in_order.end());

    near_null_space_ = o_.spread.own_part(near_null_space_as_made(in_order));
    vectors_ = on_device<nonzero::detail::wide_t<Scalar>>(near_null_space_);
    *table.member<nonzero::NearNullSpace>("near_null_space") = as_left(vectors_, o_.raw.rows, near_null_space_.columns);
    if (int& block_size = *table.member<int>("block_size"); block_size == 0) block_size = options.blocksize;
    if (!options.file_for("prolongation").empty())
      *table.member<nonzero::SharedMatrix>("prolongation") = nonzero::SharedMatrix(own_prolongation());
    if (!options.file_for("nodes").empty()) *table.member<nonzero::RowList>("nodes") = own_nodes();
    if (!options.file_for("penalty").empty())
      *table.member<nonzero::SharedMatrix>("penalty") = nonzero::SharedMatrix(own_gaps());
    if (!options.file_for("schur").empty())
      *table.member<nonzero::SharedMatrix>("schur") =
          nonzero::SharedMatrix(on_ranks(own_schur_rows(own, all, in_order)));
  }

  /// This rank's rows.
  const Table& near_null_space() const { return near_null_space_; }

  /// Empty unless the preconditioner takes it.
  const MeshOfRank& mesh() const { return mesh_; }

  /// For crs and tuned, the preconditioner gets just what it would from an application that passes that matrix.
  /// With a list in `fixed`, the operator is a Constrained.
  Preconditioned<Scalar> set_up(std::string_view kernel, const nonzero::detail::DofLists& fixed = {}) const {
    const Stored<Scalar> stored = o_.store(kernel);
    Map<Scalar> A = kernel == "crs" ? stored.with_entries() : map_of(stored.A);
    if ((kernel != "crs" && kernel != "tuned") || o_.options.variant.mixed)
      A = std::make_shared<const WithEntries<Scalar>>(map_of(stored.A), stored.with_entries());
    if (!fixed.empty()) A = nonzero::detail::ConstrainedMap<Scalar, Exec>::make(Exec(), A, fixed, nullptr);
    const auto M = Built::build(Exec(), A, chosen_);
    const auto update = [M, A, of_matrix = stored.kernel.update] {
      if (of_matrix) of_matrix();
      M->update_values(Exec(), A);
    };
    return {fixed.empty() ? stored.A : nonzero::Operator<Scalar>(A),
            nonzero::Operator<Scalar>(M),
            {.run = {},
             .matrix_bytes = stored.kernel.matrix_bytes,
             .note = stored.kernel.note,
             .report = [M, tuning = stored.kernel.report] { return tuning + M->report(); },
             .update = update}};
  }

 private:
  void give_mesh(const nonzero::detail::OptionTable& table) {
    mesh_ = mesh_of_rank(o_.problem, o_.options, o_.spread);
    const auto shared = [](const IncidenceRows& D) {
      return nonzero::SharedMatrix(on_ranks(with_scalar<Scalar>(as_matrix(D)), D.own_columns.count));
    };
    *table.member<nonzero::SharedMatrix>("gradient") = shared(mesh_.gradient);
    if (mesh_.curl) *table.member<nonzero::SharedMatrix>("curl") = shared(*mesh_.curl);
    vertices_ = on_device<double>(mesh_.vertices);
    *table.member<nonzero::Coordinates>("coordinates") =
        as_left(vertices_, mesh_.vertices.rows, mesh_.vertices.columns);
  }

  /// Of this rank's rows, those that the file of --constraints lists.
  std::vector<int> listed_constraints() const {
    const std::string file = o_.options.file_for("constraints");
    std::vector<bool> is_listed(o_.spread.global_rows);
    nonzero::detail::together(world().ranks, [&] {
      for (const double row : read_table<double>(file).numbers) {
        if (!(row >= 1 && row <= o_.spread.global_rows) || row != std::floor(row)) {
          throw nonzero::Error(nonzero::detail::join(file, " lists ", row, ", but the rows of ", o_.results.name,
                                                     " are 1 to ", o_.spread.global_rows));
        }
        is_listed[static_cast<int>(row) - 1] = true;
      }
    });
    std::vector<int> rows;
    for (int i = 0; i < o_.raw.rows; ++i) {
      if (is_listed[o_.spread.original(o_.raw.first_row + i)]) rows.push_back(i);
    }
    return rows;
  }

  /// Of this rank's rows, those that SaddlePoint takes for constraints.
  std::vector<int> found_constraints() const {
    std::vector<nonzero::detail::RowSign> signs;
    nonzero::detail::SignCensus census{};
    for (int i = 0; i < o_.raw.rows; ++i) {
      const auto row = o_.spread.A.view().row(i);
      Scalar diagonal = 0;
      bool is_coupled = false;
      for (int k = 0; k < row.size(); ++k) {
        if (row.column(k) == o_.raw.first_row + i) diagonal += row.value(k);
        is_coupled |= row.column(k) != o_.raw.first_row + i && row.value(k) != Scalar(0);
      }
      census.add(signs.emplace_back(nonzero::detail::RowSign::of(diagonal, is_coupled)));
    }
    census.positive = sum_over_ranks(census.positive);
    census.negative = sum_over_ranks(census.negative);
    std::vector<int> rows;
    for (int i = 0; i < o_.raw.rows; ++i) {
      if (census.is_constraint(signs[i])) rows.push_back(i);
    }
    return rows;
  }

  /// A file may leave out the rows of the `constraints`, which are ascending.
  Table near_null_space_as_made(const std::vector<int>& constraints) const {
    using nonzero::detail::join;
    const Options& options = o_.options;
    const std::string vectors = options.file_for("near_null_space");
    const std::string& file = options.coordinates.empty() ? vectors : options.coordinates;
    const int rows = o_.spread.global_rows, free_rows = rows - static_cast<int>(constraints.size());
    Table table;
    nonzero::detail::together(world().ranks, [&] {
      if (!vectors.empty()) {
        if (world().rank == 0) table = read_table<Scalar>(file);
      } else if (o_.spread.body.coordinates.columns > 0) {
        table = as_table(nonzero::rigid_body_modes(view_of(o_.spread.body.coordinates),
                                                   {.rotations = o_.spread.body.has_rotations}));
      }
      if (file.empty() || world().rank > 0 || table.rows == rows) return;
      if (table.rows != free_rows) {
        throw nonzero::Error(join(file, " gives vectors of ", table.rows, " rows, but ", o_.results.name, " has ", rows,
                                  free_rows < rows ? join(", or ", free_rows, " without its constraints") : ""));
      }
      std::vector<int> sources(rows);
      for (int i = 0, next = 0; i < rows; ++i)
        sources[i] = std::binary_search(constraints.begin(), constraints.end(), i) ? no_row : next++;
      table = picked(table, sources);
    });
    return table;
  }

  /// The numbers in the problem as given, of this rank's rows.
  std::vector<int> own_originals() const {
    std::vector<int> rows(o_.raw.rows);
    for (int i = 0; i < o_.raw.rows; ++i) rows[i] = o_.spread.original(o_.raw.first_row + i);
    return rows;
  }

  std::vector<std::int64_t> own_nodes() const {
    const std::string file = o_.options.file_for("nodes");
    std::vector<std::int64_t> nodes;
    nonzero::detail::together(world().ranks, [&] {
      const std::vector<double> all = read_table<double>(file).numbers;
      const auto is_whole = [](double node) { return node == std::floor(node) && std::abs(node) < 0x1p53; };
      if (std::ssize(all) != o_.spread.global_rows || !std::ranges::all_of(all, is_whole)) {
        throw nonzero::Error(nonzero::detail::join(file, " must have a whole number for each of the ",
                                                   o_.spread.global_rows, " rows of ", o_.results.name));
      }
      for (const int row : own_originals()) nodes.push_back(static_cast<std::int64_t>(all[row]));
    });
    return nodes;
  }

  /// The ranks share the rows of --penalty equally.
  Map<Scalar> own_gaps() const {
    const std::string file = o_.options.file_for("penalty");
    const std::vector<int> places = places_in(of_all_ranks(own_originals()));
    HostMatrix<Scalar> part;
    nonzero::detail::together(world().ranks, [&] {
      const auto whole = nonzero::read_matrix_market<Scalar, Host>(file);
      if (whole.cols() != o_.spread.global_rows) {
        throw nonzero::Error(nonzero::detail::join(file, " has ", whole.cols(), " columns, but ", o_.results.name,
                                                   " has ", o_.spread.global_rows));
      }
      std::vector<int> own;
      for (int gap = world().rank; gap < whole.rows(); gap += world().size) own.push_back(gap);
      part = picked(whole, own, whole.cols(), [&](int column) { return places[column]; });
    });
    return on_ranks(part, o_.raw.rows);
  }

  /// The file has a row for each row of the problem, or for each of its nodes. The ranks share its columns equally.
  Map<Scalar> own_prolongation() const {
    const std::string file = o_.options.file_for("prolongation");
    HostMatrix<Scalar> part;
    int own_cols = 0;
    nonzero::detail::together(world().ranks, [&] {
      const auto whole = nonzero::read_matrix_market<Scalar, Host>(file);
      const int rows = o_.spread.global_rows, dofs = rows / std::max(whole.rows(), 1);
      if (dofs * whole.rows() != rows || dofs == 0 || o_.raw.rows % dofs != 0) {
        throw nonzero::Error(nonzero::detail::join(file, " has ", whole.rows(),
                                                   " rows, but must have one for each of the ", rows, " rows of ",
                                                   o_.results.name, ", or for each of their nodes"));
      }
      std::vector<int> own(o_.raw.rows / dofs);
      for (int i = 0; i < std::ssize(own); ++i) own[i] = o_.spread.original(o_.raw.first_row + i * dofs) / dofs;
      part = picked(whole, own, whole.cols(), unchanged);
      const int block = std::max(o_.options.blocksize / dofs, 1), each = whole.cols() / block / world().size * block;
      own_cols = world().rank > 0 ? each : whole.cols() - each * (world().size - 1);
    });
    return on_ranks(part, own_cols);
  }

  /// The lists are of the constraints: this rank's, those of all ranks in turn, and the same ascending, as the file
  /// has them.
  HostMatrix<Scalar> own_schur_rows(std::vector<int> own, std::vector<int> all,
                                    const std::vector<int>& in_order) const {
    for (std::vector<int>* rows : {&own, &all}) {
      for (int& row : *rows)
        row = static_cast<int>(std::lower_bound(in_order.begin(), in_order.end(), row) - in_order.begin());
    }
    const std::vector<int> places = places_in(all);
    const std::string file = o_.options.file_for("schur");
    HostMatrix<Scalar> part;
    nonzero::detail::together(world().ranks, [&] {
      const auto whole = nonzero::read_matrix_market<Scalar, Host>(file);
      if (whole.rows() != std::ssize(all) || whole.cols() != whole.rows()) {
        throw nonzero::Error(nonzero::detail::join(
            file, " is ", whole.rows(), " x ", whole.cols(), ", but ", o_.results.name, " has ", all.size(),
            " constraints: the rows of --constraints, or else those whose diagonal is zero or of the other sign"));
      }
      part = picked(whole, own, whole.cols(), [&](int column) { return places[column]; });
    });
    return part;
  }

  const Operands<Scalar>& o_;
  nonzero::detail::PreconditionerChoice chosen_;
  Table near_null_space_;
  Kokkos::View<nonzero::detail::wide_t<Scalar>*> vectors_;  // the same on the device
  MeshOfRank mesh_;
  Kokkos::View<double*> vertices_;  // its own, on the device
};

}  // namespace bench
