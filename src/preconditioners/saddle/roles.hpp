// What each row of a saddle-point matrix is to the preconditioner. No choice here depends on units: each looks only at
// signs, at which entries are zero, and at ratios within a row of K.
#pragma once

#include <algorithm>

#include "preconditioners/saddle/matrix.hpp"

namespace nonzero::detail {

/// The i below `count` for which `holds(i)`, ascending.
template <class Exec, class Predicate>
Buffer<int> list_where(Context<Exec>& context, Index count, const Predicate& holds) {
  const Index total = sum_of(
      "Nonzero::SaddlePoint::count", context.exec, count, NONZERO_LAMBDA(Index i) { return holds(i) ? 1 : 0; });
  const auto list = context.template take<int>(total, Life::kept);
  int* const found = list.data();
  scan(
      "Nonzero::SaddlePoint::list", context.exec, 0, count, NONZERO_LAMBDA(Index i, Index & before, bool final) {
        if (!holds(i)) return;
        if (final) found[before] = static_cast<int>(i);
        ++before;
      });
  return list;
}

enum class Role : int {
  free,    ///< a row of K
  plain,   ///< a constraint that only the Schur complement takes care of, such as a pressure
  spring,  ///< a constraint that is also added to K, as a spring as stiff as the unknowns that it ties
  border   ///< eliminated exactly: it is one of few, or long, or it holds other constraints
};

/// Each list has rows of the matrix, ascending.
struct SaddleRoles {
  Buffer<Role> of_row = {};
  Buffer<int> free = {}, tied = {}, springs = {}, border = {};  // `tied` has the plain ones and the springs
  bool is_like_mass = false;                                    // the rows of K do not add up to nearly 0
  Index too_long = 0;                                           // constraints that the border had no room for
};

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Wide, class Exec>
struct RoleFinder {
  /// A row of the border costs a cycle in the set-up, and a vector of memory. So many are always afforded.
  static constexpr int usual_border = 128;
  /// A small matrix affords more: as many as fit `border_elements`, up to those of 100 free bodies.
  static constexpr Index widest_border = 600, border_elements = Index(1) << 26;
  /// So few constraints cost less in the border than the iterations that they would add.
  static constexpr int few_constraints = 16;
  /// A constraint on no more unknowns than this holds a point, along any direction, or ties two.
  static constexpr int longest_pin = 3;
  /// Up to this, it may tie a point to a face of quadratic elements.
  static constexpr int longest_tie = 32;

  /// Of a row: its entries that are not zero, beside the diagonal.
  struct Reach {
    int free, constraints;
  };

  /// `schur_rows` are those of a given Schur complement, on all ranks. It leaves to the border only what it lacks.
  SaddleRoles find(const std::optional<std::vector<Index>>& listed, std::optional<Index> schur_rows) {
    mark_constraints(listed, schur_rows);
    measure_reach();
    roles.free = rows_between(Role::free, Role::free);
    const Index free = context.sum(roles.free.size()), constraints = A.graph.rows.total() - free;
    if (free == 0 && constraints > 0) fail(saddle_name, "every row is a constraint, so there is no K");
    roles.is_like_mass = is_like_mass();
    if (schur_rows != constraints) choose_border(free, constraints, schur_rows.has_value());
    if (!schur_rows && !roles.is_like_mass) choose_springs();
    roles.tied = rows_between(Role::plain, Role::spring);
    roles.springs = rows_between(Role::spring, Role::spring);
    roles.border = rows_between(Role::border, Role::border);
    return roles;
  }

  Buffer<int> rows_between(Role first, Role last) const {
    const Role* const role = roles.of_row.data();
    return list_where(
        context, A.graph.rows.count, NONZERO_LAMBDA(Index i) { return role[i] >= first && role[i] <= last; });
  }

  /// A given Schur complement that fits the rows without a diagonal entry says that there are no others.
  void mark_constraints(const std::optional<std::vector<Index>>& listed, std::optional<Index> schur_rows) {
    const Index rows = A.graph.rows.count;
    const auto signs = A.signs();
    const bool* const was_constraint = were_constraints.data();
    const auto kind = NONZERO_LAMBDA(Index i) {
      const RowSign row = signs(i);
      return !row.is_coupled && was_constraint[i] ? RowSign::of(0.0, false) : row;
    };
    roles.of_row = context.filled(signs.g.cols, Role::free, Life::kept);
    Role* const role = roles.of_row.data();
    const auto list = context.upload(listed.value_or(std::vector<Index>()));
    const Index* const given = list.data();
    check_indices(context.exec, saddle_name, "constraints", list.view(context.exec), rows);
    for_each(
        "Nonzero::SaddlePoint::find", context.exec, list.size(),
        NONZERO_LAMBDA(Index k) { role[given[k]] = Role::plain; });
    const auto census = sum_over<SignCensus>(
        "Nonzero::SaddlePoint::signs", context.exec, context.ranks_in_step(), rows,
        NONZERO_LAMBDA(Index i, SignCensus & sums) {
          if (role[i] == Role::free) sums.add(kind(i));
        });
    const bool only_zeros = schur_rows == static_cast<Index>(census.without_diagonal);
    for_each(
        "Nonzero::SaddlePoint::find", context.exec, listed ? 0 : rows, NONZERO_LAMBDA(Index i) {
          if (only_zeros ? !kind(i).has_diagonal : census.is_constraint(kind(i))) role[i] = Role::plain;
        });
    A.graph.columns.update(context, role);
  }

  void measure_reach() {
    const GraphView g = A.graph.view();
    reaches = context.template take<Reach>(g.cols);
    Reach* const reach = reaches.data();
    const Role* const role = roles.of_row.data();
    const Wide* const values = A.values.data();
    for_each_row(
        "Nonzero::SaddlePoint::reach", context.exec, A.graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          int free = 0, constraints = 0;
          for (int e = g.offsets[i] + lanes.own(); e < g.offsets[i + 1]; e += lanes.count()) {
            if (g.columns[e] != i && values[e] != Wide(0)) ++(role[g.columns[e]] == Role::free ? free : constraints);
          }
          const Reach all{lanes.sum(free), lanes.sum(constraints)};
          if (lanes.own() == 0) reach[i] = all;
        });
    A.graph.columns.update(context, reach);
  }

  /// It takes the constraints that hold only other constraints, and those above the shortest length for which it has
  /// room. Where constraints are many, their usual length is that of a pressure, and only much longer ones count.
  /// One that is coupled to other constraints stays with them, unless it is a hub.
  void choose_border(Index free, Index constraints, bool schur_is_given) {
    const Index rows = A.graph.rows.count;
    const Reach* const reach = reaches.data();
    const Wide* const diagonal = A.diagonal.data();
    Role* const role = roles.of_row.data();
    const Index entries = context.sum(sum_of(
        "Nonzero::SaddlePoint::border", context.exec, rows,
        NONZERO_LAMBDA(Index i) { return role[i] == Role::free ? 0 : reach[i].free; }));
    const Index room =
        std::clamp<Index>(border_elements / larger<Index>(A.graph.rows.total(), 1), usual_border, widest_border);
    const Index hub = longest_ordinary_row(A.graph.rows.total(), context.sum(A.graph.edges()));
    Index usual = larger<Index>(longest_tie, smaller(hub, 8 * entries / larger<Index>(constraints, 1)));
    if (!schur_is_given && few_constraints * constraints <= free && (constraints <= usual_border || hardly_overlap()))
      usual = longest_tie;
    if (!schur_is_given && constraints <= few_constraints) usual = roles.is_like_mass ? longest_pin : 0;

    for (const Index longest : {usual, hub, Index(largest_index<int>)}) {
      const auto belongs = NONZERO_LAMBDA(Index i) {
        const bool is_nested = reach[i].free == 0 && reach[i].constraints > 0 && diagonal[i] == Wide(0);
        const bool is_long = reach[i].free > (reach[i].constraints == 0 ? longest : larger(longest, hub));
        return role[i] != Role::free && (is_nested || is_long);
      };
      const Buffer<int> list = list_where(context, rows, belongs);
      const Index count = context.sum(list.size());
      if (longest == hub) roles.too_long = count;
      if (count > room) continue;
      roles.too_long = larger<Index>(roles.too_long - count, 0);
      const int* const row = list.data();
      for_each(
          "Nonzero::SaddlePoint::border", context.exec, list.size(),
          NONZERO_LAMBDA(Index k) { role[row[k]] = Role::border; });
      break;
    }
    A.graph.columns.update(context, role);
  }

  /// Whether no unknown is in more constraints than those on a body's mean motion. Pressures overlap more.
  bool hardly_overlap() const {
    constexpr int rigid_motions = 6;
    const Index rows = A.graph.rows.count;
    const Reach* const reach = reaches.data();
    const Role* const role = roles.of_row.data();
    const auto is_crowded = NONZERO_LAMBDA(Index i) {
      return role[i] == Role::free && reach[i].constraints > rigid_motions;
    };
    return !context.any(first_where("Nonzero::SaddlePoint::overlap", context.exec, rows, is_crowded) < rows);
  }

  /// A stiffness matrix's rows add up to 0 but at its boundary, and a mass matrix's to their diagonal entry or more.
  bool is_like_mass() const {
    constexpr double least_mean_share = 0.25;
    const GraphView g = A.graph.view();
    const Wide *const values = A.values.data(), *const diagonal = A.diagonal.data();
    const Role* const role = roles.of_row.data();
    const Reach* const reach = reaches.data();
    const auto balance = sum_over<double>(
        "Nonzero::SaddlePoint::row_sums", context.exec, context.ranks_in_step(), g.rows,
        NONZERO_LAMBDA(Index i, double& sum) {
          if (role[i] != Role::free || reach[i].free == 0 || diagonal[i] == Wide(0)) return;
          Wide total = 0;
          for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e)
            total += role[g.columns[e]] == Role::free ? values[e] : Wide(0);
          sum += smaller(1.0, larger(-1.0, real_part(total / diagonal[i]))) - least_mean_share;
        });
    return balance >= 0;
  }

  struct SpringCost {
    double rows, touched, entries, fill;
  };

  /// Pins always become springs. Longer constraints do unless they are a field, such as a pressure: that touches nearly
  /// all of K, and would fill it.
  void choose_springs() {
    constexpr double most_touched = 0.75, most_fill = 4;  // of K's rows, and of its entries
    const GraphView g = A.graph.view();
    const Index longest = longest_ordinary_row(A.graph.rows.total(), context.sum(A.graph.edges()));
    const Wide* const values = A.values.data();
    const Reach* const reach = reaches.data();
    Role* const role = roles.of_row.data();
    const auto cost = sum_over<SpringCost>(
        "Nonzero::SaddlePoint::springs", context.exec, context.ranks_in_step(), g.rows,
        NONZERO_LAMBDA(Index i, SpringCost & sums) {
          if (role[i] == Role::plain && g.degree(i) <= longest) sums.fill += 1.0 * g.degree(i) * g.degree(i);
          if (role[i] != Role::free || reach[i].free == 0) return;
          bool touched = false;
          for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
            const int j = g.columns[e];
            touched = touched || (role[j] == Role::plain && reach[j].free > longest_pin && values[e] != Wide(0));
          }
          sums.rows += 1;
          sums.touched += touched ? 1 : 0;
          sums.entries += g.degree(i);
        });
    const bool is_field = cost.touched > most_touched * cost.rows || cost.fill > most_fill * cost.entries;
    const auto is_spring = NONZERO_LAMBDA(Index i) {
      return role[i] == Role::plain && reach[i].free > 0 && reach[i].constraints == 0 && g.degree(i) <= longest &&
             (!is_field || reach[i].free <= longest_pin);
    };
    for_each(
        "Nonzero::SaddlePoint::springs", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
          if (is_spring(i)) role[i] = Role::spring;
        });
  }

  Context<Exec>& context;
  const SaddleMatrix<Wide, Exec>& A;
  Buffer<bool> were_constraints;  // from `constraints_before_fixing`
  SaddleRoles roles = {};
  Buffer<Reach> reaches = {};  // with ghosts, as are the roles
};

}  // namespace nonzero::detail
