// The list of eliminations that a matrix's values have undergone: finding one in it, adding one, and keeping it short.
#pragma once

#include <algorithm>
#include <nonzero/assembly/detail/elimination.hpp>

namespace nonzero::detail {

/// Every dof of `parts`, once.
template <class Space, class Exec>
Array<Index, Space> all_dofs_of(const Exec& exec, const std::vector<const FixedDofs<Space>*>& parts, Index cols) {
  const auto offsets = filled<Index, Space>(exec, "Nonzero::Dirichlet::marks", cols + 1);
  for (const FixedDofs<Space>* part : parts) {
    const FixedDofsView o = part->view();
    for_each(
        "Nonzero::Dirichlet::mark", exec, o.count, NONZERO_LAMBDA(Index k) { offsets(o.dofs[k]) = 1; });
  }
  const auto dofs = allocate<Index, Space>("Nonzero::Dirichlet::dofs", counts_to_offsets(exec, offsets));
  for_each(
      "Nonzero::Dirichlet::list", exec, cols, NONZERO_LAMBDA(Index j) {
        if (offsets(j) < offsets(j + 1)) dofs(offsets(j)) = j;
      });
  return dofs;
}

/// Makes one of the eliminations whose Dirichlet has gone, once they are more than a few. A program that makes a
/// Dirichlet for every dof, face or step would else pile them up. All in `history` must hold.
template <class Scalar, class Space, class Exec, class Matrix>
void merge_abandoned(const Exec& exec, const Matrix& K,
                     std::vector<std::shared_ptr<Elimination<Scalar, Space>>>& history) {
  constexpr std::size_t most_abandoned = 4;
  const auto is_abandoned = [](const auto& done) { return done.use_count() == 1 && done->fixed.use_count() == 1; };
  std::vector<const FixedDofs<Space>*> parts;
  for (const auto& done : history) {
    if (is_abandoned(done)) parts.push_back(done->fixed.get());
  }
  if (parts.size() <= most_abandoned) return;
  std::sort(parts.begin(), parts.end(), [](auto* a, auto* b) { return a->imprints.time() < b->imprints.time(); });

  const auto fixed = std::make_shared<FixedDofs<Space>>();
  fixed->analyse(exec, K, all_dofs_of(exec, parts, K.cols()));
  fixed->imprints.merge(exec, fixed->view(), parts);
  const auto merged = std::make_shared<Elimination<Scalar, Space>>(Elimination<Scalar, Space>{fixed});
  merged->save(exec, K, history);
  merged->take_out(exec, K);  // for its diagonal
  wait_for(exec);
  std::erase_if(history, is_abandoned);
  history.push_back(merged);
}

/// The elimination of `fixed` that K has undergone, or a new one that is ready for `take_out`. It changes no value
/// of K, and leaves only those in `history` that still hold.
template <class Scalar, class Space, class Exec, class Matrix>
std::shared_ptr<Elimination<Scalar, Space>> find_elimination(
    const Exec& exec, const Matrix& K, const std::shared_ptr<FixedDofs<Space>>& fixed,
    std::vector<std::shared_ptr<Elimination<Scalar, Space>>>& history) {
  using Fate = typename Elimination<Scalar, Space>::Fate;
  for (std::size_t k = history.size(); k-- > 0;) {
    Index row = 0;
    const Fate fate = history[k]->fate_in(exec, K, &row);
    if (fate == Fate::altered && history[k]->fixed == fixed) {
      fail("Dirichlet::update_values", "row ", row,
           " of K has changed, but its fixed columns are still eliminated; assemble K anew first");
    }
    if (fate != Fate::holds) history.erase(history.begin() + k);
  }
  for (const auto& done : history) {
    if (done->fixed == fixed) return done;
  }
  merge_abandoned(exec, K, history);
  const auto next = std::make_shared<Elimination<Scalar, Space>>(Elimination<Scalar, Space>{fixed});
  next->save(exec, K, history);
  return next;
}

/// Carries out what `find_elimination` gave, unless that has been done.
template <class Scalar, class Space, class Exec, class Matrix>
void eliminate(const Exec& exec, const Matrix& K, const std::shared_ptr<Elimination<Scalar, Space>>& next,
               std::vector<std::shared_ptr<Elimination<Scalar, Space>>>& history) {
  if (std::count(history.begin(), history.end(), next) > 0) return;
  history.push_back(next);
  next->take_out(exec, K);
  wait_for(exec);
}

}  // namespace nonzero::detail
