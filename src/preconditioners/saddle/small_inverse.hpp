// The inverse of the border's Schur complement, which is small and dense, and whose eigenvalues may lie far apart.
#pragma once

#include <nonzero/core/detail/scalar.hpp>
#include <vector>

namespace nonzero::detail {

/// The inverse is `right left`, each row after row. Multiplied out, it would spread the rounding of a huge vector over
/// all directions; the factors keep that where it does no harm.
template <class Wide>
struct SmallInverse {
  /// By Gaussian elimination. Each pivot is the diagonal entry that has shrunk least, whatever its units. One that is
  /// `noise` belongs to a redundant constraint, which is left out.
  SmallInverse(std::vector<Wide> a, Index size, double noise) : n(size), left(n * n), right(n * n) {
    std::vector<double> scales(n);
    std::vector<Index> open;
    for (Index i = 0; i < n; ++i) {
      left[i * n + i] = right[i * n + i] = 1;
      open.push_back(i);
    }
    const auto share = [&](Index i) { return scales[i] > 0 ? magnitude(a[i * n + i]) / scales[i] : 0; };
    while (!open.empty()) {
      Index k = open[0];
      for (const Index i : open) {
        // A row that holds only others of the border gets its diagonal entry once one of those is eliminated.
        if (scales[i] == 0) scales[i] = magnitude(a[i * n + i]);
        if (share(i) > share(k)) k = i;
      }
      if (share(k) <= noise) break;
      std::erase(open, k);
      const Wide pivot = a[k * n + k];
      for (const Index i : open) {
        const Wide below = a[i * n + k] / pivot, beside = a[k * n + i] / pivot;
        for (Index j = 0; j < n; ++j) {
          a[i * n + j] -= below * a[k * n + j];
          left[i * n + j] -= below * left[k * n + j];
          right[j * n + i] -= beside * right[j * n + k];
        }
      }
      for (Index j = 0; j < n; ++j) right[j * n + k] /= pivot;
    }
    for (const Index i : open) {
      for (Index j = 0; j < n; ++j) right[j * n + i] = 0;
    }
  }

  Wide operator()(Index i, Index j) const {
    Wide sum = 0;
    for (Index k = 0; k < n; ++k) sum += right[i * n + k] * left[k * n + j];
    return sum;
  }

  Index n;
  std::vector<Wide> left, right;
};

}  // namespace nonzero::detail
