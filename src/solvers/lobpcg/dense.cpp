#include "solvers/lobpcg/dense.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nonzero::detail {
namespace {

using Number = Dense::Number;

Dense identity(int n) {
  Dense result(n, n);
  for (int i = 0; i < n; ++i) result(i, i) = 1;
  return result;
}

/// y^H A y for the column k of Y, from A's upper triangle.
double quadratic_form(const Dense& A, const Dense& Y, int k) {
  double sum = 0;
  for (int j = 0; j < A.cols; ++j) {
    for (int i = 0; i <= j; ++i) sum += (i == j ? 1 : 2) * std::real(std::conj(Y(i, k)) * A(i, j) * Y(j, k));
  }
  return sum;
}

double trace_of_sizes(const Dense& A) {
  double sum = 0;
  for (int i = 0; i < A.rows; ++i) sum += std::abs(A(i, i));
  return sum;
}

/// Appends the part of v that the columns of Q lack, unless that is below `least` of it. Returns v in the columns of Q.
std::vector<Number> extend(Dense& Q, std::vector<Number> v, double least) {
  const auto norm = [&] {
    return std::sqrt(std::accumulate(v.begin(), v.end(), 0.0, [](double sum, Number x) { return sum + std::norm(x); }));
  };
  const double before = norm();
  std::vector<Number> weights(Q.cols);
  for (int step = 0; step < 2 * Q.cols; ++step) {
    const int k = step % Q.cols;
    Number overlap = 0;
    for (int i = 0; i < Q.rows; ++i) overlap += std::conj(Q(i, k)) * v[i];
    for (int i = 0; i < Q.rows; ++i) v[i] -= overlap * Q(i, k);
    weights[k] += overlap;
  }
  if (const double after = norm(); after > least * before && Q.cols < Q.rows) {
    for (const Number& x : v) Q.values.push_back(x / after);
    ++Q.cols;
    weights.emplace_back(after);
  }
  return weights;
}

bool has_negative_value(const Eigenpairs& pairs, double epsilon) {
  return !pairs.values.empty() && pairs.values.front() < -std::sqrt(epsilon) * std::abs(pairs.values.back());
}

/// From all those of M y = mu K y. A search may have to pass through mu = 0, so it keeps those too.
Eigenpairs with_largest_inverses(const Eigenpairs& inverses, int count, double epsilon) {
  const int n = inverses.vectors.rows;
  const double least = epsilon * std::max(-inverses.values.front(), inverses.values.back());
  Eigenpairs pairs{{}, Dense(n, std::min(count, n)), true};
  for (int k = 0; k < pairs.vectors.cols; ++k) {
    const double found = inverses.values[n - 1 - k], mu = found > n * least ? found : std::min(found, -least);
    pairs.values.push_back(1 / mu);
    for (int i = 0; i < n; ++i) pairs.vectors(i, k) = inverses.vectors(i, n - 1 - k) / std::sqrt(std::abs(mu));
  }
  return pairs;
}

}  // namespace

std::vector<int> ascending_order(const std::vector<double>& values) {
  std::vector<int> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return values[a] < values[b]; });
  return order;
}

// The other ranks add zeros, which is exact.
std::optional<Eigenpairs> shared_eigenpairs(const Ranks* ranks, const Dense& A, const Dense& B) {
  if (ranks == nullptr) return hermitian_eigenpairs(A, B);
  const auto own = ranks->rank() == 0 ? hermitian_eigenpairs(A, B) : std::nullopt;
  std::vector<Number> message(1 + A.rows + A.values.size());
  const auto values = message.begin() + 1, vectors = values + A.rows;
  if (own) {
    message[0] = 1;
    std::copy(own->values.begin(), own->values.end(), values);
    std::copy(own->vectors.values.begin(), own->vectors.values.end(), vectors);
  }
  ranks->sum(reinterpret_cast<double*>(message.data()), 2 * static_cast<int>(message.size()));
  if (message[0] == 0.0) return std::nullopt;
  Eigenpairs pairs{std::vector<double>(A.rows), Dense(A.rows, A.rows)};
  std::transform(values, vectors, pairs.values.begin(), [](Number value) { return value.real(); });
  std::copy(vectors, message.end(), pairs.vectors.values.begin());
  return pairs;
}

Dense orthonormalizer(const Ranks* ranks, Dense G, double least, bool normalize) {
  const int n = G.rows;
  std::vector<double> scale(n, 1);
  for (int i = 0; i < n && normalize; ++i) scale[i] = G(i, i).real() > 1e-300 ? 1 / std::sqrt(G(i, i).real()) : 0;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) G(i, j) = G(i, j) * scale[i] * scale[j];
  }
  Dense C(n, 0);
  const auto pairs = shared_eigenpairs(ranks, G, identity(n));
  for (int k = n - 1; pairs && k >= 0 && pairs->values[k] > least; --k, ++C.cols) {
    for (int i = 0; i < n; ++i) C.values.push_back(scale[i] * pairs->vectors(i, k) / std::sqrt(pairs->values[k]));
  }
  return C;
}

// They are the largest pairs of M y = mu (K + shift M) y, which neither a singular K nor a singular M disturbs.
std::optional<Eigenpairs> smallest_pairs(const Ranks* ranks, const Dense& K, const Dense& M, int count, double size,
                                         double epsilon) {
  const int n = K.rows;
  const double mean = trace_of_sizes(K) > 0 && trace_of_sizes(M) > 0 ? trace_of_sizes(K) / trace_of_sizes(M) : 1;
  double shift = 2 * (size > 0 ? size : mean);
  std::optional<Eigenpairs> found;
  for (int tried = 0; !found && tried < 40; ++tried, shift *= 8) {
    Dense shifted = K;
    for (std::size_t k = 0; k < K.values.size(); ++k) shifted.values[k] += shift * M.values[k];
    found = shared_eigenpairs(ranks, M, shifted);
    if (tried > 0 || (found && !has_negative_value(*found, epsilon))) continue;
    if (const auto inverses = shared_eigenpairs(ranks, M, K); inverses && has_negative_value(*inverses, epsilon))
      return with_largest_inverses(*inverses, count, epsilon);
  }
  if (!found) return std::nullopt;

  std::vector<std::pair<double, int>> finite;
  for (int k = n - 1;
       k >= 0 && std::ssize(finite) < count && found->values[k] > n * epsilon * std::abs(found->values.back()); --k)
    finite.emplace_back(quadratic_form(K, found->vectors, k) / found->values[k], k);
  std::sort(finite.begin(), finite.end());
  Eigenpairs pairs{{}, Dense(n, 0)};
  for (const auto& [value, k] : finite) {
    pairs.values.push_back(value);
    for (int i = 0; i < n; ++i) pairs.vectors.values.push_back(found->vectors(i, k) / std::sqrt(found->values[k]));
    ++pairs.vectors.cols;
  }
  return pairs;
}

NextBasis next_basis(const Dense& Y, int old_count, const std::vector<int>& moved) {
  NextBasis next{Dense(Y.rows, 0), Dense(Y.cols, Y.cols)};
  const auto column = [&](int k) { return std::vector<Number>(&Y(0, k), &Y(0, k) + Y.rows); };
  for (int k = 0; k < Y.cols; ++k) {
    const std::vector<Number> weights = extend(next.rotation, column(k), 0);
    std::copy(weights.begin(), weights.end(), &next.vectors(0, k));
  }
  for (const int k : moved) {
    if (k >= Y.cols) continue;
    std::vector<Number> step = column(k);
    std::fill_n(step.begin(), old_count, 0);
    extend(next.rotation, step, 1e-10);
  }
  return next;
}

}  // namespace nonzero::detail
