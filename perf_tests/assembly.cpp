// assembly-bench: the time and memory of P1 Poisson assembly. Its arguments are pairs: MESH REFINEMENTS.
#include <algorithm>
#include <cstdio>
#include <nonzero/assembly/assembler.hpp>

#include "mesh/p1.hpp"

namespace {

double live_bytes = 0, peak_bytes = 0;

void count_memory() {
  namespace tools = Kokkos::Tools::Experimental;
  live_bytes = peak_bytes = 0;
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t size) {
    peak_bytes = std::max(peak_bytes, live_bytes += static_cast<double>(size));
  });
  tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t size) {
    live_bytes -= static_cast<double>(size);
  });
}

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
  count_memory();
  const auto assembler = build();
  Kokkos::Tools::Experimental::set_callbacks({});
  const auto K = assembler.matrix<double>();
  const auto matrices = mesh::laplace_matrices(mesh);
  const double map_seconds = median_seconds(3, build);
  const double assembly_seconds = median_seconds(11, [&] { assembler.assemble(matrices, K); });
  std::printf("%11zu %11d %12.1f %14.2f %8.0f %8.0f  %s %s\n", mesh.tetrahedra.extent(0), K.nnz(), 1e3 * map_seconds,
              1e3 * assembly_seconds, live_bytes / 1e6, peak_bytes / 1e6, source, refinements);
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
