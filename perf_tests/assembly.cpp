// assembly-bench: the time and memory of P1 Poisson assembly. Its arguments are pairs: MESH REFINEMENTS.
#include <algorithm>
#include <cstdio>
#include <nonzero/assembly/assembler.hpp>

#include "mesh/p1.hpp"
#include "peak_memory.hpp"

namespace {

template <class Work>
double median_seconds(int count, const Work& work) {
  std::vector<double> times;
  for (int i = 0; i < count; ++i) {
    Kokkos::fence();
    const Kokkos::Timer timer;
    work();
    Kokkos::fence();
    times.push_back(timer.seconds());
  }
  std::sort(times.begin(), times.end());
  return times[count / 2];
}

void measure(const char* source, const char* refinements) {
  const mesh::DeviceMesh mesh(mesh::make_mesh(source, mesh::parse_count(refinements, "REFINEMENTS")));
  const auto build = [&] { return nonzero::Assembler(mesh.tetrahedra, mesh.node_count()); };
  double held_bytes = 0, peak_bytes = 0;
  const auto assembler = [&] {
    const bench::MemoryCount memory;
    auto built = build();
    held_bytes = memory.held_bytes;
    peak_bytes = memory.peak_bytes;
    return built;
  }();
  const auto K = assembler.matrix<double>();
  const auto matrices = mesh::laplace_matrices(mesh);
  const double map_seconds = median_seconds(3, build);
  const double assembly_seconds = median_seconds(11, [&] { assembler.assemble(matrices, K); });
  std::printf("%11zu %11d %12.1f %14.2f %8.0f %8.0f  %s %s\n", mesh.tetrahedra.extent(0), K.nnz(), 1e3 * map_seconds,
              1e3 * assembly_seconds, held_bytes / 1e6, peak_bytes / 1e6, source, refinements);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    if (argc < 3 || argc % 2 == 0) throw nonzero::Error("usage: assembly-bench (FILE.msh | box:N) REFINEMENTS ...");
    std::printf(" tetrahedra     entries  pattern, ms   assembly, ms  held MB  peak MB  mesh\n");
    for (int i = 1; i < argc; i += 2) measure(argv[i], argv[i + 1]);
  } catch (const nonzero::Error& error) {
    std::fprintf(stderr, "assembly-bench: %s\n", error.what());
    return 2;
  }
}
