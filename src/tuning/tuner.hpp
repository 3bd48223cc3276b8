// The decision: shortlist the candidates by their bytes, time those, and keep the fastest.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "sparse/symmetry.hpp"
#include "tuning/storage.hpp"

namespace nonzero::detail {

// What the steps cost, in CRS products. These are estimates: only whole tunings have been timed, at 66 to 306.
inline constexpr double analysis_cost = 60, candidate_cost = 30, reordering_cost = 400;
/// No layout saves more than this share of a product.
inline constexpr double most_saved = 0.7;
/// Candidates that cost this much more than the cheapest are not timed, unless the matrix is so small that
/// caches and launches decide. Bytes predict less on a CPU, where slices beat half-rows that cost 22% less.
template <class Exec>
inline constexpr double shortlist_reach = on_host<Exec> ? 1.5 : 1.25;
inline constexpr Index small_entries = 2000000;

/// Whether saving that share of each product makes up for `cost`.
inline bool pays_back(const TuneOptions& options, double cost, double saved) {
  return options.expected_products == 0 || static_cast<double>(options.expected_products) * saved > cost;
}

/// Null if the matrix can have another layout than CRS.
template <class Scalar, class Exec>
const char* why_only_plain(const Pattern<Exec>& pattern) {
  if (is_complex<Scalar>) return "the other layouts are for real values";
  if (pattern.entries() == 0 || pattern.entries() > largest_index<int>)
    return "the other layouts need 1 to 2^31 - 1 entries";
  return nullptr;
}

/// The best of three batches, each long enough for the clock.
template <class Scalar, class Exec>
double seconds_per_product(const Exec& exec, const LinearMap<Scalar, Exec>& map, const Scalar* x, Scalar* y) {
  const auto time = [&](int products) {
    wait_for(exec);
    const Kokkos::Timer timer;
    for (int i = 0; i < products; ++i) map(exec, x, y);
    wait_for(exec);
    return timer.seconds() / products;
  };
  time(1);
  const int products = static_cast<int>(std::clamp(6e-4 / time(1), 1.0, 50.0));
  return std::min({time(products), time(products), time(products)});
}

template <class Scalar, class Exec>
class Tuner {
  using Store = Storage<Scalar, Exec>;

 public:
  Tuner(const Exec& exec, const Pattern<Exec>& pattern, const Scalar* values, const TuneOptions& options)
      : exec_(exec), pattern_(pattern), values_(const_cast<Scalar*>(values), pattern.entries()), options_(options) {}

  Store run() {
    report_ =
        join(pattern_.rows, " x ", pattern_.cols, " with ", pattern_.entries(), " entries on ", Exec::name(), "\n");
    if (!options_.choice.empty()) return keep(replay(Choice::parse(options_.choice)), "it was asked for");
    propose();
    const std::vector<Candidate<Exec>*> shortlist = make_shortlist();
    if (shortlist.size() == 1) return keep(*shortlist.back(), "it is the only candidate left");
    if (options_.reproducible) return keep(*shortlist.back(), "it moves the fewest bytes");
    return keep(fastest(shortlist), "it measured fastest");
  }

 private:
  static constexpr bool default_repeats = on_host<Exec>;

  bool is_symmetric() const { return !source_->has_repeats() && detail::is_symmetric(exec_, pattern_, values_.data()); }

  /// With the pattern and the slots, which update_values needs.
  Index all_bytes(const Candidate<Exec>& c) const {
    return c.held + c.workspace + 8 * (pattern_.rows + 1) + (c.layout ? 8 * pattern_.entries() : 0);
  }
  bool within_cap(const Candidate<Exec>& c) const {
    return options_.max_bytes == 0 || all_bytes(c) <= options_.max_bytes;
  }

  Candidate<Exec>& replay(const Choice& choice) {
    if (options_.reproducible && !choice.repeats(on_host<Exec>))
      refuse(choice, "its products need not repeat, and reproducible is set");
    if (choice.is_plain()) {
      candidates_.push_back(plain_candidate(choice.kind, pattern_, sizeof(Scalar)));
    } else {
      if (const char* const cause = why_only_plain<Scalar>(pattern_))
        refuse(choice, join("it is not CRS, and ", cause));
      source_.emplace(exec_, pattern_);
      if (choice.is_half() && !is_symmetric()) {
        refuse(choice, "it needs exactly symmetric values and no repeated columns");
      }
      candidates_.push_back(Analysis<Exec>{exec_, *source_, sizeof(Scalar)}.build(choice));
    }
    if (!within_cap(candidates_[0]))
      refuse(choice, join("it holds ", all_bytes(candidates_[0]), " bytes, and max_bytes is ", options_.max_bytes));
    return candidates_[0];
  }

  void propose() {
    const bool worth_trying = pays_back(options_, analysis_cost + candidate_cost, most_saved);
    if (default_repeats || !options_.reproducible)
      candidates_.push_back(plain_candidate(Choice::crs, pattern_, sizeof(Scalar)));
    if (!default_repeats && (worth_trying || options_.reproducible)) {
      candidates_.push_back(plain_candidate(Choice::crs_portable, pattern_, sizeof(Scalar)));
    }
    if (!within_cap(candidates_[0])) {
      fail("tune", "max_bytes is ", options_.max_bytes, ", but even a plain copy of A holds ",
           all_bytes(candidates_[0]));
    }
    if (const char* const cause = why_only_plain<Scalar>(pattern_)) {
      report_ += join("CRS only: ", cause, "\n");
    } else if (!worth_trying) {
      report_ += join("CRS only: an analysis could not pay back in ", options_.expected_products, " products\n");
    } else {
      source_.emplace(exec_, pattern_);
      const Wishes wishes{.symmetric = is_symmetric(),
                          .may_reorder = pays_back(options_, reordering_cost, most_saved),
                          .repeating = options_.reproducible,
                          .only_one = options_.reproducible && options_.max_bytes == 0};
      Analysis<Exec>{exec_, *source_, sizeof(Scalar)}.propose(wishes, candidates_, report_);
    }
  }

  /// The costliest first.
  std::vector<Candidate<Exec>*> make_shortlist() {
    const Candidate<Exec>& plain = candidates_[0];
    Index least = plain.cost;
    for (Candidate<Exec>& c : candidates_) {
      if (!c.layout || !c.ruled_out.empty()) continue;
      if (c.held > plain.held) {
        c.ruled_out = "it would hold more than CRS";
      } else if (!within_cap(c)) {
        c.ruled_out = "it would hold more than max_bytes";
      } else if (!pays_back(options_, candidate_cost,
                            1 - static_cast<double>(c.cost) / static_cast<double>(plain.cost))) {
        c.ruled_out = "it could not pay back";
      } else {
        least = smaller(least, c.cost);
      }
    }
    std::vector<Candidate<Exec>*> shortlist;
    for (Candidate<Exec>& c : candidates_) {
      const bool far = static_cast<double>(c.cost) > shortlist_reach<Exec> * static_cast<double>(least);
      if (c.layout && c.ruled_out.empty() && far && pattern_.entries() > small_entries)
        c.ruled_out = "it moves too many bytes";
      if (c.ruled_out.empty()) shortlist.push_back(&c);
    }
    std::stable_sort(shortlist.begin(), shortlist.end(),
                     [](const auto* a, const auto* b) { return a->cost > b->cost; });
    return shortlist;
  }

  /// Holds one candidate's values at a time. The likeliest winner is timed last, so it is seldom stored twice.
  Candidate<Exec>& fastest(const std::vector<Candidate<Exec>*>& shortlist) {
    const auto x = filled<Scalar, Exec>(exec_, "Nonzero::tune::x", pattern_.cols, Scalar(1));
    const auto y = allocate<Scalar, Exec>("Nonzero::tune::y", pattern_.rows);
    for (Candidate<Exec>* c : shortlist) {
      store(*c);
      c->seconds = seconds_per_product(exec_, *storage_.own.plain, x.data(), y.data());
    }
    return **std::min_element(shortlist.begin(), shortlist.end(),
                              [](const auto* a, const auto* b) { return a->seconds < b->seconds; });
  }

  /// A plain layout borrows the caller's values.
  void store(const Candidate<Exec>& c) {
    storage_ = {};
    storage_ =
        c.layout ? Store::in_layout(exec_, *source_, values_.data(), c) : Store::plain(exec_, pattern_, values_, c);
    storage_.choice = c.choice;
    storage_.bytes_held = all_bytes(c);
    storage_.bytes_moved = c.moved;
  }

  Store keep(const Candidate<Exec>& winner, const char* reason) {
    if (!winner.layout) {
      storage_ = {};
      values_ = converted<Scalar, Exec>(exec_, "Nonzero::tuned::values", values_);
    }
    if (!storage_.own.plain || storage_.choice != winner.choice) store(winner);
    for (const Candidate<Exec>& c : candidates_) {
      const double bytes = static_cast<double>(c.moved) / static_cast<double>(larger(pattern_.entries(), 1));
      std::string line = join("  ", c.choice.text());
      line.resize(larger<std::size_t>(line.size(), 38), ' ');
      report_ += join(line, std::round(100 * bytes) / 100, " bytes an entry",
                      c.seconds > 0 ? join(", ", std::round(c.seconds * 1e7) / 10, " us") : "",
                      c.ruled_out.empty() ? "" : "; not tried: ", c.ruled_out, "\n");
    }
    storage_.report = join(report_, "kept ", winner.choice.text(), ", because ", reason, "; it holds ",
                           all_bytes(winner), " bytes\n");
    wait_for(exec_);
    return storage_;
  }

  const Exec& exec_;
  const Pattern<Exec>& pattern_;
  Array<Scalar, Exec> values_;
  const TuneOptions& options_;
  std::optional<SortedPattern<Exec>> source_;
  std::vector<Candidate<Exec>> candidates_;
  Store storage_;
  std::string report_;
};

}  // namespace nonzero::detail
