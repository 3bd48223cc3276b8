#include "problems/spread.hpp"

#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/formats/detail/split_matrix.hpp>
#ifdef BENCH_HAS_MPI
#include <nonzero/mpi/partition.hpp>
#endif

#include "graph/structure.hpp"
#include "problems/tables.hpp"

namespace bench {

using namespace nonzero::detail;

namespace {

bool is_made_whole(const Problem& problem, const Options& options) {
  if (options.shuffle && !problem.square)
    throw nonzero::Error("--shuffle needs a square matrix, unlike " + problem.name);
  if (world().size == 1 || options.shuffle || !options.input_files().empty()) return true;
  if (problem.is_shell() && options.command == Command::modes) return true;  // as its mass is
  if (problem.family.empty() || !problem.mesh.empty()) return problem.square;
  return !options.partition_by_rows && !problem.is_grid();
}

}  // namespace

template <class Scalar>
Spread<Scalar>::Spread(const Problem& problem, const Options& options) {
  body.wants_mass = options.command == Command::modes && options.mass.empty();
  block = options.blocksize > 0 ? options.blocksize : problem.block;
  bool whole = false;
  together(world().ranks, [&] {
    if (options.command != Command::spmv && !problem.square) throw nonzero::Error(problem.name + " must be square");
    whole = is_made_whole(problem, options);
  });
  if (whole) {
    spread_from_first(make_whole(problem, options), options);
  } else {
    make_own_rows(problem, options);
  }
  if (options.shuffle) report = report.empty() ? "numbered at random" : "numbered at random; " + report;
}

template <class Scalar>
void Spread<Scalar>::make_own_rows(const Problem& problem, const Options& options) {
  Share share;
  together(world().ranks, [&] {
    if (problem.family.empty()) {
      const auto whole = nonzero::read_matrix_market<Scalar, Host>(problem.name);
      share.own = span_of(whole.rows(), 1);
      A = picked(whole, consecutive(share.own.first, share.own.count), whole.cols(), unchanged);
    } else {
      share = options.partition_by_rows ? Share{span_of(problem.nodes(), 1)}
                                        : box_of(problem.grid(), world().rank, world().size);
      A = with_scalar<Scalar>(generate(problem, options.values, &body, share));
    }
  });
  global_rows = static_cast<int>(sum_over_ranks(A.rows()));
  first_row = share.own.first * problem.block;
  columns = problem.square ? Span{first_row, A.rows()} : span_of(A.cols(), 1);
  original = of_rows(share.original, problem.block);
  report = join(global_rows, " rows on ", world().size, " ranks, by ", share.how);
}

template <class Scalar>
HostMatrix<Scalar> Spread<Scalar>::make_whole(const Problem& problem, const Options& options) {
  HostMatrix<Scalar> whole;
  together(world().ranks, [&] {
    if (world().rank > 0) return;
    if (!problem.family.empty() && problem.mesh.empty())
      require_room(problem.name, 1.0 * problem.nodes() * problem.block, problem.entries, 1);
    whole = problem.family.empty() ? nonzero::read_matrix_market<Scalar, Host>(problem.name)
                                   : with_scalar<Scalar>(generate(problem, options.values, &body));
    if (!options.coordinates.empty() && !options.takes("gradient")) {
      body.coordinates = read_table<double>(options.coordinates);
      if (const int axes = body.coordinates.columns; axes != 2 && axes != 3)
        throw nonzero::Error(join(options.coordinates, " has ", axes, " columns, but coordinates need 2 or 3"));
      const int with_rotations = body.coordinates.columns == 3 ? 6 : 3;
      body.has_rotations =
          whole.rows() == std::int64_t{with_rotations} * body.coordinates.rows && !options.takes("constraints");
      if (options.blocksize == 0) block = body.has_rotations ? with_rotations : body.coordinates.columns;
    } else if (options.blocksize == 0 && problem.family.empty() && problem.square) {
      block = Structure<Host>::block_size(Host(), pattern_of(compiled_entries<Scalar>(Host(), whole)));
    }
  });
  block = static_cast<int>(largest_over_ranks(block));
  global_rows = static_cast<int>(sum_over_ranks(whole.rows()));
  return whole;
}

template <class Scalar>
void Spread<Scalar>::spread_from_first(const HostMatrix<Scalar>& whole, const Options& options) {
  if (world().size == 1 && !options.shuffle) {
    A = whole;
    columns = {0, A.cols()};
    return;
  }
  filling_ = world().size == 1 ? 0 : (block - global_rows % block) % block;
  if (world().rank == 0 && (options.shuffle || filling_ > 0)) {
    arrangement_ = options.shuffle ? shuffled_rows(global_rows, block) : consecutive(0, global_rows);
    arrangement_.resize(global_rows + filling_, no_row);
  }
#ifdef BENCH_HAS_MPI
  if (world().size > 1) {
    const auto method = options.partition_by_rows ? nonzero::PartitionMethod::rows : nonzero::PartitionMethod::metis;
    partition_ = std::make_shared<const nonzero::Partition>(MPI_COMM_WORLD, arranged(whole),
                                                            nonzero::PartitionOptions{block, method});
    report = partition_->report().substr(0, partition_->report().find('\n'));
    if (filling_ > 0) report += join("; that counts ", filling_, " empty ones, which fill the last node");
  }
#endif
  // Each rank learns which rows it got. They are counted from 1, since those that fill the last node arrive as 0.
  const std::vector<int> counted = consecutive(1, whole.rows());
  std::vector<int> own;
  const Table arrived = scattered({whole.rows(), 1, 1, {counted.begin(), counted.end()}});
  for (const double number : arrived.numbers) {
    if (number > 0) own.push_back(static_cast<int>(number) - 1);
  }
  first_row = world().launched ? static_cast<int>(world().ranks->starts(std::ssize(own))[world().rank]) : 0;
  columns = {first_row, static_cast<int>(own.size())};
  filling_at_ = static_cast<int>(sum_over_ranks(columns.count < arrived.rows ? first_row + columns.count : 0));
  original = [all = std::make_shared<const std::vector<int>>(of_all_ranks(own))](int row) { return (*all)[row]; };
  A = own_rows(whole);
}

template <class Scalar>
HostMatrix<Scalar> Spread<Scalar>::arranged(const HostMatrix<Scalar>& whole) const {
  if (arrangement_.empty()) return whole;
  const std::vector<int> places = places_in(arrangement_);
  return picked(whole, arrangement_, global_rows + filling_, [&](int column) { return places[column]; });
}

template <class Scalar>
HostMatrix<Scalar> Spread<Scalar>::own_rows(const HostMatrix<Scalar>& made) const {
#ifdef BENCH_HAS_MPI
  if (partition_) {
    const auto wide = partition_->my_rows(arranged(made));
    const HostMatrix<Scalar> own(nonzero::unchecked, wide.rows(), wide.cols(),
                                 converted<int, Host>(Host(), "bench::row_offsets", wide.row_offsets()),
                                 converted<int, Host>(Host(), "bench::columns", wide.columns()), wide.values());
    if (filling_ == 0) return own;
    return picked(own, consecutive(0, columns.count), global_rows,
                  [&](int column) { return column < filling_at_ ? column : column - filling_; });
  }
#endif
  return arranged(made);
}

template <class Scalar>
Table Spread<Scalar>::scattered(const Table& whole) const {
  Table table = arrangement_.empty() ? whole : picked(whole, arrangement_);
#ifdef BENCH_HAS_MPI
  if (partition_) {
    const auto own = partition_->scatter(view_of(table));
    table.rows = own.extent_int(0);
    table.numbers.assign(own.data(), own.data() + own.size());
  }
#endif
  return table;
}

template <class Scalar>
Table Spread<Scalar>::own_part(const Table& made) const {
  const auto count = static_cast<int>(largest_over_ranks(made.columns));
  if (count == 0) return {};
  Table own = scattered(made);
  own.rows = A.rows();
  own.columns = count;
  own.parts = static_cast<int>(largest_over_ranks(made.parts));
  own.numbers.resize(own.rows * own.width());
  return own;
}

#define NONZERO_INSTANTIATE(Scalar, unused) template class Spread<Scalar>;
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )
#undef NONZERO_INSTANTIATE

}  // namespace bench
