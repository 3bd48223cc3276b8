// What all preconditioners share: checking their options and their matrix on all ranks.
#include "core/set_up.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class Identity final : public PreconditionerMap<Scalar, Exec> {
 public:
  using PreconditionerMap<Scalar, Exec>::PreconditionerMap;

  void update(const Exec& /*exec*/, const MapPointer<Scalar, Exec>& /*A*/) override {}
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    copy_vector(exec, Strided<const Scalar>{x, this->rows()}, Strided<Scalar>{y, this->rows()});
  }
  void assign_transposed(const Exec& exec, const Scalar* x, Scalar* y) const override { assign(exec, x, y); }
  bool is_identity() const override { return true; }
  std::string report() const override { return "none\n"; }
};

template <class Scalar, class Exec>
class ApplicationsMap final : public PreconditionerMap<Scalar, Exec> {
 public:
  ApplicationsMap(const MapPointer<Scalar, Exec>& M, std::function<void()> refresh)
      : PreconditionerMap<Scalar, Exec>(*M), map_(M), refresh_(std::move(refresh)) {}

  void update(const Exec& /*exec*/, const MapPointer<Scalar, Exec>& /*A*/) override {
    if (refresh_) refresh_();
  }
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override { (*map_)(exec, x, y); }
  void assign_transposed(const Exec& exec, const Scalar* x, Scalar* y) const override {
    map_->apply(exec, Op::transpose, {x, this->rows()}, {}, {y, this->rows()});
  }
  std::string report() const override { return "the application's own operator\n"; }

 private:
  MapPointer<Scalar, Exec> map_;
  std::function<void()> refresh_;
};

template <class Map>
void require_shape(const char* function, const Map& A, Index rows) {
  if (!A) fail(function, "A is default-constructed");
  if (A->rows() != rows || A->cols() != rows)
    fail(function, "A is ", A->rows(), " x ", A->cols(), ", but must be ", rows, " x ", rows);
}

void agree_on(const Ranks& ranks, PreconditionerChoice& choice) {
  require_same(&ranks, "Preconditioner", "the preconditioner", choice.name());
  for_each_preconditioner([&](const auto& kind) {
    if (kind.name == choice.name() && kind.span == Span::all_ranks) choice.table().agree(ranks);
  });
}

}  // namespace

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const IdentityOptions& /*options*/) {
  return std::make_shared<Identity<Scalar, Exec>>(A);
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> PreconditionerMap<Scalar, Exec>::build(const Exec& exec, const Map& A,
                                                                           PreconditionerChoice choice) {
  const Ranks* const ranks = A ? A->ranks().get() : nullptr;
  together(ranks, [&] {
    require_shape("Preconditioner", A, A ? A->rows() : 0);
    choice.table().check();
  });
  if (ranks != nullptr) agree_on(*ranks, choice);
  PreconditionerPointer<Scalar, Exec> map;
  set_up_together("Preconditioner", ranks, [&] { map = make_chosen_map(*A, choice); });
  map->update_values(exec, A);
  return map;
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> PreconditionerMap<Scalar, Exec>::build(const Exec& exec, const Map& A,
                                                                           std::string_view text) {
  PreconditionerChoice choice;
  together(A ? A->ranks().get() : nullptr, [&] { choice = PreconditionerChoice::named(text); });
  return build(exec, A, std::move(choice));
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> PreconditionerMap<Scalar, Exec>::of_application(const Map& M,
                                                                                    std::function<void()> refresh) {
  if (!M) fail("Preconditioner", "M is default-constructed");
  if (M->rows() != M->cols()) fail("Preconditioner", "M is ", M->rows(), " x ", M->cols(), ", but must be square");
  return std::make_shared<ApplicationsMap<Scalar, Exec>>(M, std::move(refresh));
}

template <class Scalar, class Exec>
void PreconditionerMap<Scalar, Exec>::update_values(const Exec& exec, const Map& A) {
  const Region region("Nonzero::Preconditioner::update_values");
  const Ranks* const ranks = (A && A->ranks() ? A->ranks() : this->ranks()).get();
  together(ranks, [&] { require_shape("Preconditioner::update_values", A, this->rows()); });
  set_up_together("Preconditioner", ranks, [&] { update(exec, A); });
  wait_for(exec);
}

#define NONZERO_INSTANTIATE(Scalar, Exec)         \
  template class PreconditionerMap<Scalar, Exec>; \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const IdentityOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
