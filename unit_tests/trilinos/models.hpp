// Matrices as lists that every rank has whole, and the ways in which Tpetra can spread them. It is C++17.
#pragma once

#include <Tpetra_BlockCrsMatrix.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <map>
#include <nonzero/interop/tpetra.hpp>

#include "support/expect.hpp"

namespace test {

using Teuchos::RCP;
using Map = Tpetra::Map<>;
using Global = Map::global_ordinal_type;
using Crs = Tpetra::CrsMatrix<double>;
using BlockCrs = Tpetra::BlockCrsMatrix<double>;
using Vectors = Tpetra::MultiVector<double>;

struct Listed {
  int rows, cols;
  std::map<std::pair<int, int>, double> entries = {};
};

/// On a square grid, fixed around it. A `wind` makes it unsymmetric.
inline Listed diffusion(int side, double wind = 0) {
  Listed A{side * side, side * side};
  for (int i = 0; i < A.rows; ++i) {
    A.entries[{i, i}] = 4 + wind;
    if (i % side > 0) A.entries[{i, i - 1}] = -1 - wind, A.entries[{i - 1, i}] = -1;
    if (i >= side) A.entries[{i, i - side}] = A.entries[{i - side, i}] = -1;
  }
  return A;
}

/// A plane cantilever of bars between the neighbours on a grid. Node i is at (i / height, i % height).
inline Listed truss(int length, int height) {
  Listed A{2 * length * height, 2 * length * height};
  for (int i = 0; i < length * height; ++i) {
    for (const auto& bar : {std::array{1, 0}, {0, 1}, {1, 1}, {1, -1}}) {
      const int x = i / height + bar[0], y = i % height + bar[1], j = x * height + y;
      for (int k = 0; k < 4 && x < length && y >= 0 && y < height; ++k) {
        const int a = k / 2, b = k % 2;
        const double stiffness = bar[a] * bar[b];
        A.entries[{2 * i + a, 2 * i + b}] += stiffness, A.entries[{2 * j + a, 2 * j + b}] += stiffness;
        A.entries[{2 * i + a, 2 * j + b}] -= stiffness, A.entries[{2 * j + a, 2 * i + b}] -= stiffness;
      }
    }
  }
  for (int i = 0; i < 2 * height; ++i) A.entries[{i, i}] += 10;
  return A;
}

inline int ranks() { return Tpetra::getDefaultComm()->getSize(); }
inline int rank() { return Tpetra::getDefaultComm()->getRank(); }

enum class Spread {
  in_order,
  interleaved,       // the ranks take turns
  backwards,         // the ranks, and the entries of each
  first_rank_empty,  // if there are others
  overlapping,       // interleaved, and the last rank also has all the others'
  everywhere         // each rank has all, the odd ones first
};
inline constexpr Spread one_to_one[] = {Spread::in_order, Spread::interleaved, Spread::backwards,
                                        Spread::first_rank_empty};

/// The `dofs` of a node stay together.
inline RCP<const Map> map_of(int count, Spread spread, int dofs = 1) {
  const int nodes = count / dofs, last = ranks() - 1;
  std::vector<Global> own;
  for (int k = 0; k < nodes; ++k) {
    int node = k, owner = k * ranks() / nodes;
    if (spread == Spread::interleaved || spread == Spread::overlapping) owner = k % ranks();
    if (spread == Spread::backwards) node = nodes - 1 - k;
    if (spread == Spread::first_rank_empty) owner = last - k * last / nodes;
    if (spread == Spread::overlapping && rank() == last) owner = last;
    if (spread == Spread::everywhere) owner = rank(), node = k < nodes / 2 ? 2 * k + 1 : 2 * (k - nodes / 2);
    for (int dof = 0; dof < dofs && owner == rank(); ++dof) own.push_back(node * dofs + dof);
  }
  return Teuchos::rcp(
      new Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(), own, 0, Tpetra::getDefaultComm()));
}

/// A null map is the one before it; Tpetra makes a null column map.
struct Maps {
  RCP<const Map> rows, range = {}, domain = {}, columns = {};

  RCP<const Map> of_y() const { return range.is_null() ? rows : range; }
  RCP<const Map> of_x() const { return domain.is_null() ? of_y() : domain; }
};

/// A row that several ranks have is shared among them evenly.
inline RCP<Crs> crs_of(const Listed& A, const Maps& maps) {
  constexpr std::size_t longest_row = 20;
  std::vector<int> copies(A.rows);
  for (int i = 0; i < A.rows; ++i) copies[i] = maps.rows->isNodeGlobalElement(i) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, copies.data(), A.rows, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  const auto K = Teuchos::rcp(maps.columns.is_null() ? new Crs(maps.rows, longest_row)
                                                     : new Crs(maps.rows, maps.columns, longest_row));
  for (const auto& [at, whole] : A.entries) {
    const Global column = at.second;
    const double value = whole / copies[at.first];
    if (maps.rows->isNodeGlobalElement(at.first)) K->insertGlobalValues(at.first, 1, &value, &column);
  }
  K->fillComplete(maps.of_x(), maps.of_y());
  return K;
}

/// The maps are those of the nodes.
inline RCP<BlockCrs> blocks_of(const Listed& A, int size, const Maps& maps) {
  Listed nodes{A.rows / size, A.cols / size};
  for (const auto& [at, value] : A.entries) nodes.entries[{at.first / size, at.second / size}] = 1;
  const auto K = Teuchos::rcp(new BlockCrs(*crs_of(nodes, maps)->getCrsGraph(), size));
  K->setAllToScalar(0);
  for (const auto& [at, value] : A.entries) {
    const int row = maps.rows->getLocalElement(at.first / size);
    if (row < 0) continue;
    const int column = K->getColMap()->getLocalElement(at.second / size);
    K->getLocalBlockHostNonConst(row, column)(at.first % size, at.second % size) = value;
  }
  return K;
}

/// Of a global index and a vector's number.
using Values = std::function<double(int, int)>;

inline double wave(int i, int k) { return std::sin(1 + i * (0.7 + k)) + 0.5; }

inline RCP<Vectors> vectors_of(const RCP<const Map>& map, int count, const Values& value) {
  const auto v = Teuchos::rcp(new Vectors(map, count));
  const auto local = v->getLocalViewHost(Tpetra::Access::ReadWrite);
  for (int i = 0; i < local.extent_int(0); ++i) {
    for (int k = 0; k < count; ++k) local(i, k) = value(static_cast<int>(map->getGlobalElement(i)), k);
  }
  return v;
}

/// A times `wave`, by neither Tpetra nor Nonzero.
inline RCP<Vectors> times_wave(const Listed& A, const RCP<const Map>& map, int count = 1, bool transposed = false) {
  std::vector<double> y(std::max(A.rows, A.cols) * count);
  for (const auto& [at, value] : A.entries) {
    const auto [i, j] = transposed ? std::pair(at.second, at.first) : at;
    for (int k = 0; k < count; ++k) y[i * count + k] += value * wave(j, k);
  }
  return vectors_of(map, count, [&](int i, int k) { return y[i * count + k]; });
}

/// The largest difference on this rank. Infinite if there is a NaN.
inline double distance(const Vectors& a, const Vectors& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.getNumVectors(); ++k) {
    const auto x = a.getData(k), y = b.getData(k);
    for (int i = 0; i < x.size(); ++i)
      largest = std::isnan(x[i] - y[i]) ? HUGE_VAL : std::max(largest, std::abs(x[i] - y[i]));
  }
  return largest;
}

inline double distance_from_wave(const Vectors& x) {
  return distance(x, *vectors_of(x.getMap(), static_cast<int>(x.getNumVectors()), wave));
}

}  // namespace test
