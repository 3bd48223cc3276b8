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
    if (to.data() != out.data()) Kokkos::deep_copy(exec_, detail::Array<Scalar, Host>(out.data(), rows), to);
    detail::wait_for(exec_);
  }

  std::string report() const override {
    return detail::join("runs on Kokkos' ", Exec::name(), ", with ", detail::DeviceTraits<Exec>::threads(exec_),
                        " thread(s) a rank\n", map_->report());
  }

 private:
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
  });
}

}  // namespace nonzero::petsc
