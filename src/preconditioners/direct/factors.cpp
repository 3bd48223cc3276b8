#include "preconditioners/direct/factors.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <complex>
#include <cstring>
#include <random>
#include <utility>

#include "core/set_up.hpp"

namespace nonzero::detail {
namespace {

/// With fewer rows, the parallel MUMPS spends more on its messages than it gains. The GPU takes the same bound.
constexpr std::int64_t fewest_rows_to_share = 10000;

/// Its first word is the count.
template <class U>
Message as_message(int rank, const U* elements, std::size_t count) {
  Message message{rank, std::vector<std::int64_t>(1 + (count * sizeof(U) + 7) / 8)};
  message.words[0] = static_cast<std::int64_t>(count);
  if (count > 0) std::memcpy(&message.words[1], elements, count * sizeof(U));
  return message;
}

template <class U>
void append_messages(const std::vector<Message>& messages, std::vector<U>& list) {
  for (const Message& message : messages) {
    const std::size_t before = list.size(), count = message.words[0];
    list.resize(before + count);
    std::memcpy(static_cast<void*>(&list[before]), &message.words[1], count * sizeof(U));
  }
}

/// The first rank gets the lists of all, one after the other.
template <class U>
std::vector<U> gathered(const Ranks* ranks, std::vector<U> own) {
  if (ranks == nullptr) return own;
  std::vector<Message> outgoing;
  if (ranks->rank() > 0 && !own.empty()) {
    outgoing.push_back(as_message(0, own.data(), own.size()));
    own = {};
  }
  append_messages(ranks->exchange(outgoing), own);
  return own;
}

/// The reverse, for rows of `width` elements.
template <class U>
std::vector<U> scattered(const Ranks* ranks, std::vector<U> all, const std::vector<std::int64_t>& starts, int width) {
  if (ranks == nullptr) return all;
  std::vector<Message> outgoing;
  for (int r = 1; ranks->rank() == 0 && r < ranks->size(); ++r) {
    if (starts[r + 1] > starts[r])
      outgoing.push_back(as_message(r, &all[starts[r] * width], (starts[r + 1] - starts[r]) * width));
  }
  all.resize(ranks->rank() == 0 ? starts[1] * width : 0);
  append_messages(ranks->exchange(outgoing), all);
  return all;
}

[[noreturn]] void refuse_singular(int row) {
  fail("Direct", "the matrix is singular to within rounding",
       row != unknown_row ? join(": nothing holds the dof of row ", row) : "",
       ". Look for a missing support, a mechanism, or constraints that repeat each other");
}

double conjugated(double value) { return value; }
std::complex<double> conjugated(std::complex<double> value) { return std::conj(value); }

template <class T>
int place_of_largest(const std::vector<T>& x) {
  const auto is_smaller = [](const T& a, const T& b) { return std::abs(a) < std::abs(b); };
  return static_cast<int>(std::max_element(x.begin(), x.end(), is_smaller) - x.begin());
}

}  // namespace

template <class T>
Factors<T>::Factors(std::shared_ptr<const Ranks> ranks, std::vector<int> lengths, std::vector<int> columns, Home home)
    : ranks_(std::move(ranks)) {
  set_up_together("Direct", ranks_.get(), [&] {
    keep_in_step();
    starts_ = ranks_ ? ranks_->starts(std::ssize(lengths)) : std::vector<std::int64_t>{0, std::ssize(lengths)};
    if (starts_.back() >= INT_MAX)
      fail("Direct", "A has ", starts_.back(), " rows, but must have fewer than ", INT_MAX);
    choose_build();
    if (std::is_same_v<T, double> && home == Home::gpu && is_first() && !communicators_ &&
        (starts_.back() >= fewest_rows_to_share || !MumpsLibrary::of(MumpsBuild::sequential, false).obstacle().empty()))
      cholesky_ = GpuCholesky::create();
    for (const int length : gathered(ranks_.get(), std::move(lengths)))
      pattern_.offsets.push_back(pattern_.offsets.back() + length);
    pattern_.columns = gathered(ranks_.get(), std::move(columns));
  });
}

template <class T>
void Factors<T>::keep_in_step() const {
  if (ranks_) ranks_->share(std::nullopt);
}

template <class T>
void Factors<T>::choose_build() {
  const auto works_on_all_ranks = [&](MumpsBuild build) {
    double obstacles = MumpsLibrary::of(build, !std::is_same_v<T, double>).obstacle().empty() ? 0 : 1;
    keep_in_step();
    ranks_->sum(&obstacles, 1);
    return obstacles == 0;
  };
  if (!ranks_) return;
  const bool is_worth_sharing = ranks_->size() > 1 && starts_.back() >= fewest_rows_to_share;
  if ((is_worth_sharing || !works_on_all_ranks(MumpsBuild::sequential)) && works_on_all_ranks(MumpsBuild::parallel))
    communicators_ = ranks_->communicators();
}

template <class T>
void Factors<T>::set_values(std::vector<T> values, const Singularity& singularity) {
  if (starts_.back() == 0) return;
  ScaledMatrix<T> next;
  set_up_together("Direct", ranks_.get(), [&] {
    const std::vector<T> all = gathered(ranks_.get(), std::move(values));
    if (is_first()) next = ScaledMatrix<T>::of(pattern_, all, is_symmetric_);
  });
  double symmetric = next.is_symmetric ? 1 : 0;
  if (ranks_) ranks_->largest(&symmetric, 1);

  const bool was_whole = std::exchange(is_whole_, false), was_symmetric = is_symmetric_;
  try {
    for (int springs = 0;; ++springs) {
      factor(next, symmetric != 0);
      const std::optional<int> row = find_null_vector(next, singularity.least_quotient);
      if (!row) break;
      together(ranks_.get(), [&] {
        if (*row == unknown_row || springs == singularity.most_springs) refuse_singular(*row);
      });
      if (is_first()) next.add_spring(*row);
    }
  } catch (const std::exception&) {
    if (was_whole) factor(matrix_, was_symmetric);
    is_whole_ = was_whole;
    throw;
  }
  matrix_ = std::move(next);
  is_whole_ = true;
}

template <class T>
void Factors<T>::factor(const ScaledMatrix<T>& A, bool symmetric) {
  if (symmetric != std::exchange(is_symmetric_, symmetric)) mumps_.reset();
  ++factorizations_;
  pivoting_ = {};
  set_up_together("Direct", ranks_.get(), [&] {
    if (!takes_part() || mumps_ || try_gpu(A)) return;
    mumps_.emplace(symmetric, communicators_);
    cholesky_ = nullptr;
    ++analyses_;
  });
  set_up_together("Direct", ranks_.get(), [&] {
    if (mumps_) pivoting_ = mumps_->factor(A);
  });
  std::array counts = {double(pivoting_.entries), double(pivoting_.megabytes), double(pivoting_.negative),
                       double(analyses_), cholesky_ ? 1.0 : 0.0};
  if (ranks_) ranks_->largest(counts.data(), counts.size());
  pivoting_ = {std::llround(counts[0]), std::llround(counts[1]), std::llround(counts[2]), pivoting_.zero_row};
  analyses_ = static_cast<int>(counts[3]);
  is_on_gpu_ = counts[4] > 0;
}

template <class T>
bool Factors<T>::try_gpu([[maybe_unused]] const ScaledMatrix<T>& A) {
  if constexpr (std::is_same_v<T, double>) {
    if (!cholesky_) return false;
    if (const auto found = is_symmetric_ ? cholesky_->factor(A) : std::nullopt) {
      pivoting_ = *found;
      analyses_ = 1;
      return true;
    }
    MumpsLibrary::require_any("Direct: the matrix is not positive definite, or its factors do not fit the GPU", false);
  }
  return false;
}

// Rounding leaves a singular matrix a pivot of any size, so as a rule the pivots do not tell. Two steps of inverse
// iteration find the vectors y and x for which y' A x is smallest.
template <class T>
std::optional<int> Factors<T>::find_null_vector(const ScaledMatrix<T>& A, double least_quotient) {
  std::optional<int> row = pivoting_.zero_row;
  set_up_together("Direct", ranks_.get(), [&] {
    if (row) return;
    std::minstd_rand random;  // so every run gives the same verdict
    std::vector<T> x, y(A.left.size());
    for (T& element : y) element = static_cast<double>(random()) / std::minstd_rand::max() - 0.5;
    solve_scaled(y, 1, true);
    const double largest = y.empty() ? 0 : std::abs(y[place_of_largest(y)]);
    double product = 0;
    for (T& element : y) {
      element /= largest;
      product += std::norm(element);
      x.push_back(conjugated(element));
    }
    solve_scaled(x, 1, false);
    if (is_first() && !(product > least_quotient * A.sum_of_sizes(y, x))) row = place_of_largest(x);
  });
  double of_any_rank = row.value_or(unknown_row - 1);
  if (ranks_) ranks_->largest(&of_any_rank, 1);
  return of_any_rank >= unknown_row ? std::optional(static_cast<int>(of_any_rank)) : std::nullopt;
}

template <class T>
void Factors<T>::solve_scaled(std::vector<T>& x, int count, bool transposed) {
  if (communicators_) keep_in_step();
  if (mumps_) mumps_->solve(x.data(), count, transposed);
  if constexpr (std::is_same_v<T, double>) {
    if (cholesky_) cholesky_->solve(x.data(), count);
  }
}

template <class T>
std::vector<T> Factors<T>::solve(std::vector<T> b, int count, bool transposed) {
  if (starts_.back() == 0 || count == 0) return b;
  if (!is_whole_) fail("Direct", "an update has failed, and left no factors. Call update_values again");
  set_up_together("Direct", ranks_.get(), [&] {
    std::vector<T> all = gathered(ranks_.get(), std::move(b)), columns(all.size());
    const std::vector<double>&before = transposed ? matrix_.right : matrix_.left,
          &after = transposed ? matrix_.left : matrix_.right;
    const std::size_t n = before.size();
    for (std::size_t i = 0; i < n; ++i) {
      for (int k = 0; k < count; ++k) columns[k * n + i] = before[i] * all[i * count + k];
    }
    solve_scaled(columns, count, transposed);
    for (std::size_t i = 0; i < n; ++i) {
      for (int k = 0; k < count; ++k) all[i * count + k] = after[i] * columns[k * n + i];
    }
    b = scattered(ranks_.get(), std::move(all), starts_, count);
  });
  return b;
}

template <class T>
std::string Factors<T>::report() const {
  const int ranks = ranks_ ? ranks_->size() : 1;
  const char* const kind = is_on_gpu_ ? "L L'" : is_symmetric_ ? "L D L'" : "L U";
  std::string text = join(kind, " factors of ", starts_.back(), " rows: ", pivoting_.entries, " entries, in ",
                          pivoting_.megabytes, " MB on the ", is_on_gpu_ ? "GPU\n" : "host\n");
  if (mumps_ || cholesky_) text += join("by ", mumps_ ? mumps_->describe() : cholesky_->describe(), "\n");
  if (ranks > 1) text += join(communicators_ ? "shared by " : "on the first of ", ranks, " ranks\n");
  if (const auto negative = negative_eigenvalues()) text += join("negative eigenvalues: ", *negative, "\n");
  return join(text, "analyses: ", analyses_, ", factorizations: ", factorizations_, "\n");
}

template <class T>
std::optional<std::int64_t> Factors<T>::negative_eigenvalues() const {
  return is_symmetric_ && std::is_same_v<T, double> ? std::optional(pivoting_.negative) : std::nullopt;
}

template class Factors<double>;
template class Factors<std::complex<double>>;

}  // namespace nonzero::detail
