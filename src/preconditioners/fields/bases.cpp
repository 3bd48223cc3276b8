#include "preconditioners/fields/bases.hpp"

#include "preconditioners/fields/field_matrix.hpp"
#include "sparse/import.hpp"
#include "sparse/product.hpp"

namespace nonzero::detail {
namespace {

/// Of its terms: a sum of incidences below this is 0. They may be scaled, and rounded to `float`.
constexpr double zero_incidence = 1e-5;

template <class Wide, class Exec>
Buffer<double> real_parts(Context<Exec>& context, const Buffer<Wide>& values) {
  const auto parts = context.template take<double>(values.size());
  double* const to = parts.data();
  const Wide* const from = values.data();
  for_each(
      "Nonzero::AuxiliarySpace::incidence", context.exec, parts.size(),
      NONZERO_LAMBDA(Index e) { to[e] = real_part(from[e]); });
  return parts;
}

/// Sets `found` if the option has this scalar.
template <class Scalar, class Exec>
void import_incidence(Context<Exec>& context, const char* name, const std::any& option,
                      std::optional<SubspaceBasis<Exec>>& found) {
  const auto* const map = std::any_cast<MapPointer<Scalar, Exec>>(&option);
  if (map == nullptr) return;
  if (!*map) fail(auxiliary_name, name, " is default-constructed");
  const Ranks* const ranks = (*map)->ranks().get();
  if (context.is_alone() != (ranks == nullptr || ranks->size() == 1)) {
    fail(auxiliary_name, context.is_alone() ? join(name, " is distributed, but A is not")
                                            : join("A is distributed, but ", name, " is not"));
  }
  context.ranks_in_step();
  const auto matrix = imported(context, auxiliary_name, *(*map)->entries(context.exec));
  found = SubspaceBasis<Exec>{matrix.graph, real_parts(context, matrix.values)};
}

template <class Exec>
std::optional<SubspaceBasis<Exec>> incidence_from(Context<Exec>& context, const char* name, const SharedMatrix& given) {
  const std::any& option = any_map_of(given);
  if (!context.any(option.has_value())) return std::nullopt;
  if (!option.has_value()) fail(auxiliary_name, name, " is given on another rank, but not on this one");
  std::optional<SubspaceBasis<Exec>> found;
#define NONZERO_IMPORT(Scalar, Space) import_incidence<Scalar, Space>(context, name, option, found);
  NONZERO_FOR_SCALARS(NONZERO_IMPORT, Exec)
#undef NONZERO_IMPORT
  if (!found) fail(auxiliary_name, name, " has another execution space than A");
  return found;
}

/// Refuses a gradient under which a constant has a slope.
template <class Exec>
void require_differences(Context<Exec>& context, const SubspaceBasis<Exec>& gradient) {
  const Blocks<const double> G = gradient.blocks();
  const Index bad = first_where(
      "Nonzero::AuxiliarySpace::differences", context.exec, G.g.rows, NONZERO_LAMBDA(Index i) {
        double sum = 0, size = 0;
        for (int e = G.g.offsets[i]; e < G.g.offsets[i + 1]; ++e) {
          sum += G.values[e];
          size += magnitude(G.values[e]);
        }
        return !is_finite(size) || size == 0 || magnitude(sum) > zero_incidence * size;
      });
  if (bad < G.g.rows) {
    fail(
        auxiliary_name, "row ", gradient.graph.rows.first + bad,
        " of gradient is not a difference: an edge needs -1 at its start and 1 at its end, also where those are fixed");
  }
}

struct Centre {
  double on[3];
};

/// With ghosts, and about their mean, since the area of a face is a difference of products of them.
template <class Exec>
Buffer<double> centred_vertices(Context<Exec>& context, const AnyColumns& given, const NodeSet<Exec>& vertices,
                                int axes) {
  const Index count = vertices.own.count;
  const Index bad = first_where(
      "Nonzero::AuxiliarySpace::vertices", context.exec, count * axes,
      NONZERO_LAMBDA(Index at) { return !is_finite(given.at<double>(at / axes, at % axes)); });
  if (bad < count * axes)
    fail(auxiliary_name, "the coordinates of vertex ", vertices.own.first + bad / axes, " are not finite");
  const double share = 1 / static_cast<double>(larger<Index>(vertices.own.total(), 1));
  const auto centre = sum_over<Centre>(
      "Nonzero::AuxiliarySpace::vertices", context.exec, context.ranks_in_step(), count,
      NONZERO_LAMBDA(Index v, Centre & sum) {
        for (int k = 0; k < axes; ++k) sum.on[k] += share * given.at<double>(v, k);
      });
  const auto points = context.template take<double>(Index(vertices.size()) * axes);
  double* const to = points.data();
  for_each(
      "Nonzero::AuxiliarySpace::vertices", context.exec, count, NONZERO_LAMBDA(Index v) {
        for (int k = 0; k < axes; ++k) to[v * axes + k] = given.at<double>(v, k) - centre.on[k];
      });
  vertices.update(context, to, axes);
  return points;
}

/// A rank without vertices need not give any.
template <class Exec>
int count_axes(Context<Exec>& context, const AnyColumns& given, Index vertices, bool has_faces) {
  const auto axes = static_cast<int>(context.largest(static_cast<double>(given.columns)));
  if (axes == 0) fail(auxiliary_name, "coordinates is not given; it needs those of the vertices");
  if (axes != 3 && (axes != 2 || has_faces))
    fail(auxiliary_name, "coordinates has ", axes, " axes, but needs ", has_faces ? "3 beside a curl" : "2 or 3");
  if (given.rows != vertices)
    fail(auxiliary_name, "coordinates has ", given.rows, " rows, but gradient has ", vertices, " columns");
  if (vertices == 0) return axes;
  if (given.columns != axes)
    fail(auxiliary_name, "coordinates has ", given.columns, " axes, but ", axes, " on another rank");
  if (!(on_host<Exec> ? given.on_host : given.on_device))
    fail(auxiliary_name, "the matrix's space cannot reach coordinates; move it with Kokkos::deep_copy");
  return axes;
}

/// A row for each row of the incidence matrix D, and a column for each of the `width` of x, which has its ghosts.
template <class Exec>
Buffer<double> incidence_times(Context<Exec>& context, const SubspaceBasis<Exec>& incidence, const Buffer<double>& x,
                               int width) {
  const Blocks<const double> D = incidence.blocks();
  const auto product = context.template take<double>(Index(D.g.rows) * width);
  double* const to = product.data();
  const double* const from = x.data();
  for_each(
      "Nonzero::AuxiliarySpace::measures", context.exec, product.size(), NONZERO_LAMBDA(Index at) {
        const Index i = at / width, k = at - i * width;
        to[at] = 0;
        for (int e = D.g.offsets[i]; e < D.g.offsets[i + 1]; ++e)
          to[at] += D.values[e] * from[Index(D.g.columns[e]) * width + k];
      });
  return product;
}

/// The sizes of the entries, as shares of their row's.
template <class Exec>
SubspaceBasis<Exec> averaging(Context<Exec>& context, const SubspaceBasis<Exec>& incidence) {
  const Blocks<const double> D = incidence.blocks();
  const auto shares = context.template take<double>(incidence.values.size());
  double* const to = shares.data();
  for_each(
      "Nonzero::AuxiliarySpace::averaging", context.exec, D.g.rows, NONZERO_LAMBDA(Index i) {
        double size = 0;
        for (int e = D.g.offsets[i]; e < D.g.offsets[i + 1]; ++e) size += magnitude(D.values[e]);
        for (int e = D.g.offsets[i]; e < D.g.offsets[i + 1]; ++e) to[e] = magnitude(D.values[e]) / size;
      });
  return {incidence.graph, shares};
}

/// A dof of a linear vector field is its `mean` over the corners, times the `measures`: an edge's vector, or a face's
/// area along its normal. A component that is only the rounding of the coordinates becomes 0.
template <class Exec>
SubspaceBasis<Exec> vector_fields(Context<Exec>& context, const SubspaceBasis<Exec>& mean,
                                  const Buffer<double>& measures, int axes) {
  const auto values = context.template take<double>(mean.values.size() * axes);
  double* const to = values.data();
  const double *const share = mean.values.data(), *const measure = measures.data();
  for_each_entry(
      "Nonzero::AuxiliarySpace::fields", context.exec, mean.graph.offsets.view(context.exec), mean.graph.edges(),
      NONZERO_LAMBDA(Index i, Index e) {
        const double* const along = measure + i * axes;
        double size = 0;
        for (int k = 0; k < axes; ++k) size += magnitude(along[k]);
        for (int k = 0; k < axes; ++k)
          to[e * axes + k] = magnitude(along[k]) > epsilon<float> * size ? share[e] * along[k] : 0;
      });
  return {mean.graph, values, axes};
}

/// By Stokes' theorem, a face's area is the sum of those that its edges sweep, seen from the origin.
template <class Exec>
Buffer<double> areas_of_faces(Context<Exec>& context, const SubspaceBasis<Exec>& curl, const Buffer<double>& middles,
                              const Buffer<double>& tangents) {
  const auto swept = context.template take<double>(middles.size());
  double* const to = swept.data();
  const double *const m = middles.data(), *const t = tangents.data();
  for_each(
      "Nonzero::AuxiliarySpace::areas", context.exec, swept.size(), NONZERO_LAMBDA(Index at) {
        const Index first = at / 3 * 3, next = first + (at + 1) % 3, last = first + (at + 2) % 3;
        to[at] = (m[next] * t[last] - m[last] * t[next]) / 2;
      });
  return incidence_times(context, curl, curl.graph.columns.with_ghosts(context, swept, 3), 3);
}

/// The mean over each face's corners. It refuses a curl that does not take every gradient to 0.
template <class Exec>
SubspaceBasis<Exec> corners_of_faces(Context<Exec>& context, const SubspaceBasis<Exec>& curl,
                                     const SubspaceBasis<Exec>& gradient) {
  const auto plan = ProductPlan<Exec>::of(context, curl.graph, gradient.graph);
  const auto product = product_values(context, plan, curl.blocks(), gradient.blocks());
  const auto shares =
      product_values(context, plan, averaging(context, curl).blocks(), averaging(context, gradient).blocks());
  const GraphView g = plan.graph.view();
  const double *const sum = product.data(), *const share = shares.data();
  const Blocks<const double> C = curl.blocks();
  const Index bad = first_where(
      "Nonzero::AuxiliarySpace::loops", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
        double size = 0;
        for (int e = C.g.offsets[i]; e < C.g.offsets[i + 1]; ++e) size += magnitude(C.values[e]);
        bool is_closed = is_finite(size) && size > 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e)
          is_closed = is_closed && magnitude(sum[e]) <= zero_incidence * size * share[e];
        return !is_closed;
      });
  if (bad < g.rows) {
    fail(auxiliary_name, "curl does not fit gradient: the edges of face ", curl.graph.rows.first + bad,
         " form no loop. Both need the same numbering and the same directions of the edges");
  }
  return {with_used_ghosts(context, plan.graph), shares};
}

}  // namespace

template <class Exec>
FieldBases<Exec> FieldBases<Exec>::of(Context<Exec>& context, const AuxiliarySpaceOptions& options, Index rows) {
  const auto gradient = incidence_from(context, "gradient", options.gradient);
  if (!gradient) fail(auxiliary_name, "gradient is not given; it needs the mesh's discrete gradient, edge by vertex");
  const auto curl = incidence_from(context, "curl", options.curl);
  const Index edges = gradient->graph.rows.count;
  if (!curl && edges != rows)
    fail(auxiliary_name, "gradient has ", edges, " rows, but A has ", rows, "; for face elements, give curl too");
  if (curl && (curl->graph.rows.count != rows || curl->graph.columns.own.count != edges)) {
    fail(auxiliary_name, "curl is ", curl->graph.rows.count, " x ", curl->graph.columns.own.count, ", but A has ", rows,
         " rows, and gradient has ", edges);
  }
  require_differences(context, *gradient);

  const NodeSet<Exec>& vertices = gradient->graph.columns;
  const AnyColumns& given = axes_of(options.coordinates);
  const int axes = count_axes(context, given, vertices.own.count, curl.has_value());
  const Buffer<double> points = centred_vertices(context, given, vertices, axes);
  const Buffer<double> tangents = incidence_times(context, *gradient, points, axes);
  const SubspaceBasis<Exec> ends = averaging(context, *gradient);
  FieldBases bases{*gradient, vector_fields(context, ends, tangents, axes), curl};
  if (!curl) return bases;

  const SubspaceBasis<Exec> corners = corners_of_faces(context, *curl, *gradient);
  const Buffer<double> areas = areas_of_faces(context, *curl, incidence_times(context, ends, points, axes), tangents);
  bases.fields_on_faces = vector_fields(context, corners, areas, axes);
  return bases;
}

#if NONZERO_HAS_REAL
#define NONZERO_INSTANTIATE(Exec) template struct FieldBases<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)
#endif

}  // namespace nonzero::detail
