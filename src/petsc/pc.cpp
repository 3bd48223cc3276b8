// The PC type "nonzero": what PETSc calls, and when a set-up is reused.
#include <petsc/private/pcimpl.h>

#include <nonzero/version.h>

#include <sstream>

#include "petsc/matrix.hpp"
#include "petsc/modes.hpp"
#include "petsc/options.hpp"
#include "petsc/start.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::petsc {
namespace {

/// A preconditioner that is set up, on the host or on the GPU.
class Built {
 public:
  virtual ~Built() = default;
  virtual void update_values(const detail::RanksOf& ranks, const Blocks& blocks) = 0;
  virtual void apply(Op op, Vec x, Vec y) const = 0;
  virtual std::string report() const = 0;
};

struct State {
  detail::PreconditionerChoice choice = AmgOptions();
  Coordinates coordinates;
  std::unique_ptr<Built> built;
  PetscObjectId modes = 0;  // the MatNullSpace that it was built with
  int builds = 0, updates = 0;
};

State& state_of(PC pc) { return *static_cast<State*>(pc->data); }

detail::RanksOf ranks_of(PC pc) { return {pc_name, PetscObjectComm(as_object(pc))}; }

/// A program gives it as it would to hypre. If its PETSc has no hypre, it composes the matrix with the PC.
struct Incidence {
  const char *option, *composed_as, *setter;
};
constexpr std::array<Incidence, 2> incidences = {{{"gradient", "nonzero_gradient", "PCHYPRESetDiscreteGradient_C"},
                                                  {"curl", "nonzero_curl", "PCHYPRESetDiscreteCurl_C"}}};

/// Null if there is none.
Mat composed_matrix(const detail::RanksOf& ranks, PC pc, const char* name) {
  PetscObject object = nullptr;
  check(PetscObjectQuery(as_object(pc), name, &object));
  detail::require_same(&ranks, pc_name, detail::join("whether ", name, " is given"), object != nullptr ? 1.0 : 0.0);
  detail::together(&ranks, [&] {
    if (object == nullptr) return;
    if (object->classid != MAT_CLASSID)
      detail::fail(pc_name, name, " is a ", object->class_name, ", but must be a Mat");
    require_entries(reinterpret_cast<Mat>(object));
  });
  return reinterpret_cast<Mat>(object);
}

/// The user's options, with what the program has told PETSc of its problem.
template <class Exec>
detail::PreconditionerChoice with_problem(const Exec& exec, PC pc, MatNullSpace attached) {
  const State& state = state_of(pc);
  PetscInt rows = 0, block_size = 1;
  check(MatGetLocalSize(pc->pmat, &rows, nullptr));
  check(MatGetBlockSize(pc->pmat, &block_size));

  detail::PreconditionerChoice choice = state.choice;
  const detail::OptionTable table = choice.table();
  if (auto* const modes = table.member<NearNullSpace>("near_null_space"))
    *modes = attached != nullptr ? modes_of(exec, attached, rows) : modes_of(exec, state.coordinates, rows, block_size);
  if (auto* const vertices = table.member<nonzero::Coordinates>("coordinates"))
    *vertices = vertices_of(exec, state.coordinates);
  // 1 is PETSc's default, and so tells nothing. A saddle point's option is for the nodes of K, without the constraints.
  const detail::Field* const block = choice.as<SaddlePointOptions>() != nullptr ? nullptr : table.find("block_size");
  if (block != nullptr && block->number() == 0 && block_size > 1 && block->allows(block_size))
    block->set(pc_name, block_size);
  return choice;
}

template <class Exec>
class BuiltOn final : public Built {
 public:
  BuiltOn(const detail::RanksOf& ranks, PC pc, const Blocks& blocks, MatNullSpace attached) {
    detail::PreconditionerChoice choice;
    detail::together(&ranks, [&] { choice = with_problem(exec_, pc, attached); });
    take_incidences(ranks, pc, choice.table());
    auto A = map_of(ranks, blocks);
    bool keeps_matrix = false;
    detail::together(&ranks, [&] { keeps_matrix = detail::make_chosen_map(*A, choice)->keeps_matrix(); });
    if (keeps_matrix) {
      values_ = Values::copied;
      A = map_of(ranks, blocks);
    }
    map_ = detail::PreconditionerMap<Scalar, Exec>::build(exec_, A, choice);
  }

  void update_values(const detail::RanksOf& ranks, const Blocks& blocks) override {
    map_->update_values(exec_, map_of(ranks, blocks));
  }

  void apply(Op op, Vec x, Vec y) const override {
    const Index rows = map_->rows();
    const Entries<const Scalar, Exec> in(x);
    const Entries<Scalar, Exec> out(y);
    if constexpr (!detail::on_host<Exec>) detail::wait_for_all();  // for PETSc's stream
    const auto from = within_reach(exec_, in.data(), rows, in.memory());
    const auto to = within_reach(exec_, out.data(), rows, out.memory());
    map_->apply(exec_, op, {from.data(), rows}, {}, {to.data(), rows});
    if (to.data() != out.data()) detail::copy_view(exec_, detail::Array<Scalar, Host>(out.data(), rows), to);
    detail::wait_for(exec_);
  }

  std::string report() const override {
    return detail::join("runs on Kokkos' ", Exec::name(), ", with ", detail::DeviceTraits<Exec>::threads(exec_),
                        " thread(s) a rank\n", map_->report());
  }

 private:
  void take_incidences(const detail::RanksOf& ranks, PC pc, const detail::OptionTable& table) const {
    for (const Incidence& incidence : incidences) {
      auto* const option = table.member<SharedMatrix>(incidence.option);
      const Mat given = option != nullptr ? composed_matrix(ranks, pc, incidence.composed_as) : nullptr;
      if (given != nullptr) *option = matrix_for_set_up(ranks, blocks_of(given));
    }
  }

  /// A preconditioner on the GPU may get a matrix that PETSc has on the host.
  SharedMatrix matrix_for_set_up(const detail::RanksOf& ranks, const Blocks& blocks) const {
    CrsMatrix<Scalar, Exec> local, ghost;
    detail::together(&ranks, [&] {
      local = copy_to<Exec>(crs_of(Host(), blocks.local.get(), Values::copied));
      if (blocks.ghost) ghost = copy_to<Exec>(crs_of(Host(), blocks.ghost.get(), Values::copied));
    });
    return DistributedMatrix<Scalar, Exec>(exec_, ranks.comm(), local, ghost, blocks.ghost_columns);
  }

  detail::MapPointer<Scalar, Exec> map_of(const detail::RanksOf& ranks, const Blocks& blocks) const {
    return detail::as_map<Scalar, Exec>(distributed(exec_, ranks, blocks, values_));
  }

  Exec exec_;
  Values values_ = Values::shared;
  detail::PreconditionerPointer<Scalar, Exec> map_;
};

/// The next solve builds anew, also if the matrix stays as it is.
void discard(PC pc) {
  state_of(pc).built.reset();
  pc->setupcalled = PETSC_FALSE;
}

PetscErrorCode set_up(PC pc) {
  const PetscErrorCode code = guarded("PCSetUp_Nonzero", pc, [&] {
    State& state = state_of(pc);
    const detail::RanksOf ranks = ranks_of(pc);
    detail::together(&ranks, [&] {
      require_entries(pc->pmat);
      require_kokkos();
    });
    const Blocks blocks = blocks_of(pc->pmat);
    const MatNullSpace attached = attached_modes(pc, pc->pmat);
    PetscObjectId modes = 0;
    if (attached != nullptr) check(PetscObjectGetId(as_object(attached), &modes));

    if (state.built && pc->flag == SAME_NONZERO_PATTERN && modes == state.modes) {
      state.built->update_values(ranks, blocks);
      ++state.updates;
      return;
    }
    state.built.reset();  // so that two are never in memory
    if (is_on_gpu(blocks)) {
      state.built = std::make_unique<BuiltOn<Kokkos::DefaultExecutionSpace>>(ranks, pc, blocks, attached);
    } else {
      state.built = std::make_unique<BuiltOn<Host>>(ranks, pc, blocks, attached);
    }
    state.modes = modes;
    ++state.builds;
  });
  if (code != 0) discard(pc);  // PETSc would take the failed set-up as done
  return code;
}

template <Op op>
PetscErrorCode apply(PC pc, Vec x, Vec y) {
  return guarded("PCApply_Nonzero", pc, [&] { state_of(pc).built->apply(op, x, y); });
}

template <class Items>
PetscErrorCode set_from_options(PC pc, Items PetscOptionsObject) {
  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "Nonzero options");
  PetscCall(guarded("PCSetFromOptions_Nonzero", pc, [&] {
    State& state = state_of(pc);
    const detail::RanksOf ranks = ranks_of(pc);
    detail::PreconditionerChoice choice;
    detail::together(&ranks, [&] { choice = with_options(PetscOptionsObject, state.choice); });
    double changed = as_text(choice) != as_text(state.choice) ? 1 : 0;
    ranks.largest(&changed, 1);
    if (changed != 0) discard(pc);
    state.choice = choice;
  }));
  PetscOptionsHeadEnd();
  PetscFunctionReturn(0);
}

PetscErrorCode set_coordinates(PC pc, PetscInt axes, PetscInt count, PetscReal* points) {
  return guarded("PCSetCoordinates_Nonzero", pc, [&] {
    const detail::RanksOf ranks = ranks_of(pc);
    detail::together(&ranks, [&] {
      if (axes < 1 || count < 0 || (count > 0 && points == nullptr))
        detail::fail(pc_name, "PCSetCoordinates got ", count, " points of ", axes, " axes",
                     points ? "" : ", and no array");
    });
    state_of(pc).coordinates = {axes, {points, points + Index(count) * axes}};
    discard(pc);
  });
}

template <int Which>
PetscErrorCode set_incidence(PC pc, Mat matrix) {
  discard(pc);
  return PetscObjectCompose(as_object(pc), incidences[Which].composed_as, as_object(matrix));
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  return guarded("PCView_Nonzero", pc, [&] {
    PetscBool is_text = PETSC_FALSE;
    check(PetscObjectTypeCompare(as_object(viewer), PETSCVIEWERASCII, &is_text));
    if (!is_text) return;
    const State& state = state_of(pc);
    std::string text = detail::join("Nonzero ", NONZERO_VERSION, ": ", as_text(state.choice), "\n");
    if (state.built) {
      text += detail::join("set-ups: ", state.builds, " anew, ", state.updates, " for new values only\n",
                           state.built->report());
    }
    std::istringstream lines(text);  // PETSc indents one at a time
    for (std::string line; std::getline(lines, line);) check(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
  });
}

PetscErrorCode reset(PC pc) {
  state_of(pc).built.reset();
  state_of(pc).coordinates = {};
  return PetscErrorCode{};
}

PetscErrorCode destroy(PC pc) {
  delete &state_of(pc);
  pc->data = nullptr;
  for (const Incidence& incidence : incidences) {
    if (const PetscErrorCode code = PetscObjectComposeFunction(as_object(pc), incidence.setter, nullptr)) return code;
  }
  return PetscObjectComposeFunction(as_object(pc), "PCSetCoordinates_C", nullptr);
}

}  // namespace

extern "C" PetscErrorCode PCCreate_Nonzero(PC pc) {
  return guarded("PCCreate_Nonzero", pc, [&] {
    pc->data = new State;
    pc->ops->setup = set_up;
    pc->ops->apply = apply<Op::none>;
    pc->ops->applytranspose = apply<Op::transpose>;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    check(PetscObjectComposeFunction(as_object(pc), "PCSetCoordinates_C", set_coordinates));
    check(PetscObjectComposeFunction(as_object(pc), incidences[0].setter, set_incidence<0>));
    check(PetscObjectComposeFunction(as_object(pc), incidences[1].setter, set_incidence<1>));
  });
}

}  // namespace nonzero::petsc
