#include <chrono>
#include <cmath>

#include "solving.hpp"

namespace bench {
namespace {

Outcome conjugate_gradients(const RawSystem& s, const Kernel& product, const Blas& blas) {
  void *const p = const_cast<void*>(s.product.x), *const q = s.product.y;
  void* const z = s.inverse_diagonal != nullptr ? s.z : s.r;
  const double norm_of_b = std::sqrt(blas.dot(s.b, s.b));
  const double tolerance = std::max(s.options.solve.rtol * norm_of_b, s.options.solve.atol);
  Outcome outcome;
  blas.copy(s.b, s.r);
  for (double rho = 0;; ++outcome.iterations) {
    const double rr = blas.dot(s.r, s.r);
    outcome.history.push_back(std::sqrt(rr) / norm_of_b);
    if (!std::isfinite(rr) || std::sqrt(rr) <= tolerance || outcome.iterations == s.options.solve.max_iterations) {
      outcome.status = !std::isfinite(rr) ? "not finite" : std::sqrt(rr) <= tolerance ? "converged" : "iteration limit";
      return outcome;
    }
    if (z != s.r) blas.multiply(s.inverse_diagonal, s.r, z);
    const double rz = z != s.r ? blas.dot(s.r, z) : rr;
    outcome.iterations == 0 ? blas.copy(z, p) : blas.scale_and_add(z, rz / rho, p);
    rho = rz;
    product.run();
    const double alpha = rho / blas.dot(p, q);
    blas.add_to(alpha, p, s.x);
    blas.add_to(-alpha, q, s.r);
  }
}

std::function<Kernel()> fastest_product(const RawSystem& s, const Setups& products, const Blas& blas) {
  using Clock = std::chrono::steady_clock;
  std::function<Kernel()> best;
  auto least = Clock::duration::max();
  for (const auto& setup : products) {
    Kernel product;
    try {
      product = setup();
    } catch (const Unsuited&) {
      if (!best && &setup == &products.back()) throw;
      continue;
    }
    for (int batch = 0; batch < 3; ++batch) {
      const auto start = Clock::now();
      for (int i = 0; i < 5; ++i) product.run();
      blas.dot(s.b, s.b);  // waits for the device
      if (const auto time = Clock::now() - start; time < least) std::tie(least, best) = std::pair(time, setup);
    }
  }
  return best;
}

}  // namespace

SolveSetups textbook_cg(const RawSystem& s, const Setups& products, Blas (*make_blas)(const RawProduct&)) {
  if (products.empty()) return {};
  const Options& o = s.options;
  if (s.product.complex || o.solver != "cg" || (o.preconditioner != "none" && o.preconditioner != "jacobi")) {
    throw Unsuited("it is real CG, with Jacobi or no preconditioner");
  }
  const Blas blas = make_blas(s.product);
  return {[s, blas, setup = fastest_product(s, products, blas)] {
    const Kernel product = setup();
    const auto solve_column = [=](int k) { return conjugate_gradients(s.column(k), product, blas); };
    return Solve{[=](bool) { return of_columns(s.columns, solve_column); }, product.matrix_bytes, product.note};
  }};
}

}  // namespace bench
