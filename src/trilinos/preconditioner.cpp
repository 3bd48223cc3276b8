// A Preconditioner as a Tpetra::Operator. It works in the numbering of A's domain map.
#include <Tpetra_Import.hpp>

#include "trilinos/matrix.hpp"
#include "trilinos/parameters.hpp"
#include "trilinos/scalars.hpp"

namespace nonzero {
namespace detail {
namespace {

constexpr const char* maker_name = "tpetra_preconditioner";
constexpr const char* apply_name = "TpetraPreconditioner::apply";

/// Collective. Map::isCompatible would hang on a copy of the map, where a rank has no entries.
template <class Vectors>
void require_fit(const char* name, const Vectors& v, const TpetraMap& map, const char* which) {
  if (v.getMap().get() == &map) return;
  const RanksOf ranks(apply_name, communicator_of(apply_name, map));
  together(&ranks, [&] {
    if (Index(v.getLocalLength()) != local_size(map))
      fail(apply_name, name, " has ", v.getLocalLength(), " rows on a rank where A's ", which, " map has ",
           local_size(map));
  });
}

/// Itself if a View can hold it, and else a copy.
template <class Vectors>
Vectors with_constant_stride(const Vectors& v) {
  return Vectors(v, v.isConstantStride() ? Teuchos::View : Teuchos::Copy);
}

template <class Scalar>
class OperatorForTpetra final : public TpetraPreconditioner<Scalar> {
  using Value = TpetraValue<Scalar>;
  using Vectors = Tpetra::MultiVector<Scalar>;

 public:
  OperatorForTpetra(const Tpetra::Operator<Scalar>* A, const Teuchos::ParameterList& list, const TpetraModes& modes) {
    const auto [matrix, block_size] = copy_of_tpetra(maker_name, A, RowsBy::domain_map);
    domain_ = A->getDomainMap();
    range_ = A->getRangeMap();
    const RanksOf ranks(maker_name, communicator_of(maker_name, *domain_));
    connect_maps(ranks);

    TpetraParameters<Scalar> given;
    together(&ranks, [&] { given = {maker_name, list}; });
    require_same(&ranks, maker_name, "the preconditioner", given.choice.name());
    require_same(&ranks, maker_name, "the number of Nullspaces", given.modes != nullptr ? 1 : 0);
    require_same(&ranks, maker_name, "the number of Coordinates", given.coordinates != nullptr ? 1 : 0);
    require_same(&ranks, maker_name, "the number of matrices", static_cast<double>(given.matrices.size()));
    const OptionTable options = given.choice.table();
    for (const auto& [name, other] : given.matrices)
      *options.member<SharedMatrix>(name) = copy_of_tpetra(maker_name, other, RowsBy::range_map).matrix;

    auto* const vertices = options.member<Coordinates>("coordinates");
    const bool has_nodes = given.coordinates != nullptr && vertices == nullptr;
    if (given.coordinates != nullptr && vertices != nullptr) *vertices = vertices_of(given);

    const int dofs = has_nodes ? dofs_of_a_node(ranks, *given.coordinates) : block_size;
    if (int* const option = options.member<int>("block_size"); option != nullptr && *option == 0 && dofs > 1)
      *option = dofs;
    if (auto* const option = options.member<NearNullSpace>("near_null_space")) {
      if (given.modes != nullptr) {
        *option = by_domain_map(*given.modes).getLocalViewDevice(Tpetra::Access::ReadOnly);
      } else if (given.coordinates != nullptr && dofs > 1 && dofs == int(given.coordinates->getNumVectors())) {
        together(&ranks, [&] { *option = rigid_body_modes(*given.coordinates); });
      } else if (given.coordinates != nullptr && dofs == 6 && given.coordinates->getNumVectors() == 3) {
        const auto points = with_constant_stride(*given.coordinates);
        together(&ranks, [&] {
          *option = rigid_body_modes(points.getLocalViewDevice(Tpetra::Access::ReadOnly), {.rotations = true});
        });
      } else {
        *option = modes;
      }
    }
    inverse_ = {TpetraExec(), matrix, given.choice};
  }

  Teuchos::RCP<const TpetraMap> getDomainMap() const override { return range_; }
  Teuchos::RCP<const TpetraMap> getRangeMap() const override { return domain_; }
  bool hasTransposeApply() const override { return true; }
  std::string description() const override { return "nonzero::TpetraPreconditioner"; }
  std::string report() const override { return inverse_.report(); }

  void apply(const Vectors& X, Vectors& Y, Teuchos::ETransp mode, Scalar alpha, Scalar beta) const override {
    const bool plain = mode == Teuchos::NO_TRANS;
    require_fit("X", X, plain ? *range_ : *domain_, plain ? "range" : "domain");
    require_fit("Y", Y, plain ? *domain_ : *range_, plain ? "domain" : "range");
    if (X.getNumVectors() != Y.getNumVectors())
      fail(apply_name, "X has ", X.getNumVectors(), " vectors, but Y has ", Y.getNumVectors());

    const bool moves_x = plain && to_domain_, moves_y = !plain && to_domain_;
    const Vectors x = moves_x ? moved_to_domain(X) : with_constant_stride(X);
    Vectors y = moves_y ? moved_to_domain(Y) : with_constant_stride(Y);
    const Op op = plain ? Op::none : mode == Teuchos::TRANS ? Op::transpose : Op::conjugate_transpose;
    multiply(Value(alpha), inverse_, x.getLocalViewDevice(Tpetra::Access::ReadOnly), Value(beta),
             y.getLocalViewDevice(Tpetra::Access::ReadWrite), op);
    if (moves_y) {
      Vectors(Y, range_).doExport(y, *to_domain_, Tpetra::REPLACE);
    } else if (!Y.isConstantStride()) {
      Y.assign(y);
    }
  }

 private:
  void take_values(const Tpetra::Operator<Scalar>* A) override {
    constexpr const char* function = "TpetraPreconditioner::update_values";
    const auto copy = copy_of_tpetra(function, A, RowsBy::domain_map);
    if (!A->getDomainMap()->isSameAs(*domain_) || !A->getRangeMap()->isSameAs(*range_))
      fail(function, "A has another domain or range map than the matrix that this was made from");
    inverse_.update_values(copy.matrix);
  }

  void connect_maps(const RanksOf& ranks) {
    if (range_->isSameAs(*domain_)) return;
    const auto rows = range_->getGlobalNumElements(), cols = domain_->getGlobalNumElements();
    if (rows != cols) fail(maker_name, "A is ", rows, " x ", cols, ", but must be square");
    to_domain_.emplace(range_, domain_);
    together(&ranks, [&] {
      if (!to_domain_->isLocallyComplete())
        fail(maker_name, "A's domain map has global indices that its range map lacks");
    });
  }

  Vectors moved_to_domain(const Vectors& v) const {
    Vectors moved(domain_, v.getNumVectors(), false);
    moved.doImport(Vectors(v, range_), *to_domain_, Tpetra::INSERT);
    return moved;
  }

  /// Modes of another length, such as those of a saddle point's K, are for the preconditioner to judge.
  Vectors by_domain_map(const Vectors& modes) const {
    const TpetraMap& map = *modes.getMap();
    if (modes.getGlobalLength() != domain_->getGlobalNumElements() || map.isSameAs(*domain_))
      return with_constant_stride(modes);
    if (!map.isSameAs(*range_)) fail(maker_name, "the near null space has neither A's domain map nor its range map");
    return moved_to_domain(modes);
  }

  /// In the order of the gradient's columns. They are a copy, so that no View of the caller's stays open.
  static Coordinates vertices_of(const TpetraParameters<Scalar>& given) {
    for (const auto& [name, matrix] : given.matrices) {
      if (name == "gradient" && !given.coordinates->getMap()->isSameAs(*matrix->getDomainMap()))
        fail(maker_name, "the map of Coordinates is not the domain map of gradient");
    }
    return Tpetra::MultiVector<double>(*given.coordinates, Teuchos::Copy).getLocalViewDevice(Tpetra::Access::ReadOnly);
  }

  int dofs_of_a_node(const RanksOf& ranks, const Tpetra::MultiVector<double>& coordinates) const {
    const auto dofs = static_cast<int>(domain_->getGlobalNumElements() / larger(coordinates.getGlobalLength(), 1));
    together(&ranks, [&] {
      if (Index(coordinates.getLocalLength()) * dofs != local_size(*domain_)) {
        fail(maker_name, "Coordinates has ", coordinates.getLocalLength(), " of ", coordinates.getGlobalLength(),
             " nodes on a rank where A has ", local_size(*domain_), " of ", domain_->getGlobalNumElements(),
             " unknowns, but all nodes need the same number");
      }
    });
    return dofs;
  }

  Teuchos::RCP<const TpetraMap> domain_, range_;  // of A
  std::optional<Tpetra::Import<>> to_domain_;     // from the range map, if they differ
  Preconditioner<Value, TpetraExec> inverse_;
};

}  // namespace

template <class Scalar>
Teuchos::RCP<TpetraPreconditioner<Scalar>> preconditioner_of_tpetra(const Tpetra::Operator<Scalar>* A,
                                                                    const Teuchos::ParameterList& parameters,
                                                                    const TpetraModes& modes) {
  return Teuchos::RCP<TpetraPreconditioner<Scalar>>(new OperatorForTpetra<Scalar>(A, parameters, modes));
}

#define NONZERO_INSTANTIATE(Scalar)                                             \
  template Teuchos::RCP<TpetraPreconditioner<Scalar>> preconditioner_of_tpetra( \
      const Tpetra::Operator<Scalar>*, const Teuchos::ParameterList&, const TpetraModes&);
NONZERO_FOR_TPETRA_SCALARS(NONZERO_INSTANTIATE)

}  // namespace detail

Kokkos::View<double**, detail::TpetraDevice> rigid_body_modes(const Tpetra::MultiVector<double>& coordinates) {
  return rigid_body_modes(detail::with_constant_stride(coordinates).getLocalViewDevice(Tpetra::Access::ReadOnly));
}

}  // namespace nonzero
