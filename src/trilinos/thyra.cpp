// The factory through which Stratimikos makes a TpetraPreconditioner. It is C++17, as Thyra's headers may have to be.
#include <Teuchos_AbstractFactoryStd.hpp>
#include <Teuchos_ParameterListAcceptorDefaultBase.hpp>
#include <Thyra_DefaultPreconditioner.hpp>
#include <Thyra_LinearOpSourceBase.hpp>
#include <Thyra_PreconditionerFactoryBase.hpp>
#include <Thyra_TpetraLinearOp.hpp>
#include <Tpetra_RowMatrix.hpp>
#include <nonzero/interop/tpetra.hpp>

#include "core/names.hpp"

namespace nonzero::detail {
namespace {

using Teuchos::RCP;
using ThyraSource = Thyra::LinearOpSourceBase<double>;
using ThyraOperator = Thyra::TpetraLinearOp<double, int, Tpetra::Map<>::global_ordinal_type, Tpetra::Map<>::node_type>;

constexpr const char* factory_name = "enable_in";

/// What stays from one matrix to the next.
struct ThyraPreconditioner final : Thyra::DefaultPreconditioner<double> {
  /// Returns false if there is nothing to update, or A is refused. A new set-up then meets any fault of A's again.
  bool update(const Tpetra::Operator<double>& A, const Teuchos::ParameterList& wanted) {
    if (inverse.is_null() || !Teuchos::haveSameValues(parameters, wanted)) return false;
    try {
      inverse->update_values(A);
    } catch (const Error&) {
      return false;
    }
    return true;
  }

  RCP<TpetraPreconditioner<double>> inverse;
  Teuchos::ParameterList parameters;  // that it was made with
};

class ThyraFactory final : public Thyra::PreconditionerFactoryBase<double>,
                           public Teuchos::ParameterListAcceptorDefaultBase {
 public:
  bool isCompatible(const ThyraSource& source) const override {
    const auto* const A = dynamic_cast<const ThyraOperator*>(source.getOp().get());
    return A != nullptr && dynamic_cast<const Tpetra::RowMatrix<double>*>(A->getConstTpetraOperator().get()) != nullptr;
  }

  RCP<Thyra::PreconditionerBase<double>> createPrec() const override { return Teuchos::rcp(new ThyraPreconditioner); }

  void initializePrec(const RCP<const ThyraSource>& source, Thyra::PreconditionerBase<double>* preconditioner,
                      Thyra::ESupportSolveUse /*use*/) const override {
    const auto given = source->getOp();
    const auto* const wrapped = dynamic_cast<const ThyraOperator*>(given.get());
    if (wrapped == nullptr)
      fail(factory_name, "A is a ", Teuchos::typeName(*given), ", but must be a Thyra::TpetraLinearOp");
    const Tpetra::Operator<double>& A = *wrapped->getConstTpetraOperator();
    auto& made = dynamic_cast<ThyraPreconditioner&>(*preconditioner);
    made.uninitialize();

    Teuchos::ParameterList parameters;
    if (!read_parameters(parameters) || !made.update(A, parameters)) {
      made.inverse = Teuchos::null;  // frees its memory first
      made.inverse = tpetra_preconditioner(A, parameters);
      made.parameters = parameters;
    }
    const auto inverse = Teuchos::rcp(new ThyraOperator);
    inverse->initialize(given->domain(), given->range(), made.inverse);
    made.initializeUnspecified(RCP<Thyra::LinearOpBase<double>>(inverse));
  }

  void uninitializePrec(Thyra::PreconditionerBase<double>* preconditioner, RCP<const ThyraSource>* source,
                        Thyra::ESupportSolveUse* use) const override {
    dynamic_cast<ThyraPreconditioner&>(*preconditioner).uninitialize();
    if (source != nullptr) *source = Teuchos::null;
    if (use != nullptr) *use = Thyra::SUPPORT_SOLVE_UNSPECIFIED;
  }

  void setParameterList(const RCP<Teuchos::ParameterList>& list) override { setMyParamList(list); }

  /// Which others are valid depends on the type, so the set-up checks them.
  RCP<const Teuchos::ParameterList> getValidParameters() const override {
    const auto list = Teuchos::parameterList("Nonzero");
    list->set("Type", "amg", "The preconditioner. Each of its options is a parameter: see Nonzero's options.md.");
    list->set("Reuse", true, "Whether a matrix with the pattern of the last one only updates the values.");
    list->disableRecursiveValidation();
    return list;
  }

  std::string description() const override { return "Nonzero"; }

 private:
  /// Returns the parameter Reuse, and copies the others.
  bool read_parameters(Teuchos::ParameterList& others) const {
    bool reuse = true;
    const RCP<const Teuchos::ParameterList> list = getMyParamList();
    if (list.is_null()) return reuse;
    for (auto at = list->begin(); at != list->end(); ++at) {
      const Teuchos::any& value = list->entry(at).getAny();  // which marks it as used
      if (!is_same_name(list->name(at), "Reuse")) {
        others.setEntry(list->name(at), list->entry(at));
      } else if (value.type() == typeid(bool)) {
        reuse = Teuchos::any_cast<bool>(value);
      } else {
        fail(factory_name, "the parameter Reuse is of type ", value.typeName(), ", but must be a bool");
      }
    }
    return reuse;
  }
};

}  // namespace

RCP<const Teuchos::AbstractFactory<Thyra::PreconditionerFactoryBase<double>>> thyra_factories() {
  return Teuchos::abstractFactoryStd<Thyra::PreconditionerFactoryBase<double>, ThyraFactory>();
}

}  // namespace nonzero::detail
