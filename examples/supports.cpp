// The three ways of supports.hpp in one process, with plain and with tuned matrices.
//   supports examples/mesh/bracket.msh.gz [REFINEMENTS]
#include "supports.hpp"

namespace {

/// Stands for a Partition that has one part.
template <bool Tuned>
struct OnePart {
  auto distribute(const supports::Matrix& K) const {
    if constexpr (Tuned) {
      return nonzero::tune(K);
    } else {
      return K;
    }
  }
  auto scatter(const auto& whole) const { return whole; }
  auto gather(const auto& own) const { return own; }
};

bool hold(const mesh::Mesh& part, const std::string& /*output*/) {
  const supports::Problem problem = supports::assemble(part);
  std::puts("plain");
  const bool ok = supports::compare(problem, [](const supports::Matrix&) { return OnePart<false>(); });
  std::puts("tuned");
  return supports::compare(problem, [](const supports::Matrix&) { return OnePart<true>(); }) && ok;
}

}  // namespace

int main(int argc, char** argv) { return mesh::run_example(argc, argv, hold); }
