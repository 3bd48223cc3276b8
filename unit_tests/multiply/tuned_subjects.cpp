#include <nonzero/tuning/tuned_matrix.hpp>

#include "multiply/make_subject.hpp"

namespace test {
namespace {

template <class Scalar, class Vector = Scalar, class Space = Device, class Ordinal = int>
void add(std::vector<Subject>& subjects, const std::string& name, const std::string& choice) {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    subjects.push_back(make_subject<Vector>(name, [choice](const Model& model) {
      return nonzero::tune(to_matrix<Scalar, Space, Ordinal>(model), {.choice = model.entries.empty() ? "" : choice});
    }));
  }
}

}  // namespace

std::vector<Subject> tuned_subjects() {
  std::vector<Subject> subjects;
  add<double>(subjects, "TunedDouble", "");
  add<double>(subjects, "TunedCrs", "v1:crs");
  add<double>(subjects, "TunedSlices", "v1:slices");
  add<float>(subjects, "TunedSlicesFloat", "v1:slices");
  add<float, double, Device, std::int64_t>(subjects, "TunedSlicesFloatWithDoubleVectors64", "v1:slices");
  add<double>(subjects, "TunedCrsPortable", "v1:crs-portable");
  add<double>(subjects, "TunedDiagonals", "v1:diagonals");
  add<Kokkos::complex<double>>(subjects, "TunedComplex", "");
  return subjects;
}

}  // namespace test
