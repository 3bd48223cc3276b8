// Users store this file: add members, but never rename or remove one.
#include <nlohmann/json.hpp>

#include "report/report.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

Json if_measured(double value) { return value > 0 ? Json(value) : Json(); }

}  // namespace

std::string valid_utf8(const std::string& text) { return Json::parse(dump(text)); }

bool is_json_of_a_run(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  return json.contains("version") && json.contains("results") && json.contains("machine") &&
         json["machine"].contains("nonzero");
}

std::string to_json(const Run& run) {
  Json results = Json::array(), missing = Json::array();
  for (const ProblemResults& problem : run.problems) {
    for (const Result& r : problem.results) {
      results.push_back({{"problem", problem.name},
                         {"rows", problem.rows},
                         {"cols", problem.cols},
                         {"nnz", problem.entries},
                         {"scalar", problem.scalar},
                         {"values", problem.values},
                         {"kernel", r.kernel},
                         {"note", r.note},
                         {"seconds", r.seconds},
                         {"spread", r.spread},
                         {"setup_seconds", r.setup_seconds},
                         {"update_seconds", if_measured(r.update_seconds)},
                         {"gflops", problem.gflops(r)},
                         {"gbs", r.bytes / r.seconds / 1e9},
                         {"error", r.verdict.error},
                         {"ok", r.verdict.ok},
                         {"norm2_y", r.verdict.norm2_y},
                         {"columns", problem.variant.columns},
                         {"layout", problem.variant.columns > 1 ? Json(name_of(r.layout)) : Json()},
                         {"transpose", problem.variant.transposed},
                         {"mixed", problem.variant.mixed && !is_peer(r.kernel)}});
      if (r.phases) {
        results.back().update({{"local_seconds", r.phases->local},
                               {"packing_seconds", r.phases->packing},
                               {"waiting_seconds", r.phases->waiting},
                               {"reduction_seconds", r.phases->reductions}});
      }
      if (!problem.partition.empty()) results.back()["partition"] = problem.partition;
      if (run.solver.empty()) continue;
      results.back().update({{"solver", run.solver},
                             {"preconditioner", run.preconditioner},
                             {"status", r.outcome.status},
                             {"cause", r.outcome.cause},
                             {"iterations", r.outcome.iterations},
                             {"relative_residual", r.verdict.error},
                             {"one_by_one_seconds", if_measured(r.one_by_one_seconds)},
                             {"peak_bytes", if_measured(r.peak_bytes)},
                             {"matrix_bytes", problem.matrix_bytes},
                             {"notes", r.notes()}});
      if (!r.outcome.eigenvalues.empty()) results.back()["eigenvalues"] = r.outcome.eigenvalues;
    }
    for (const Missing& m : problem.missing) {
      missing.push_back({{"problem", problem.name}, {"kernel", m.kernel}, {"reason", m.reason}});
    }
  }
  const Machine& m = run.machine;
  const Json machine = {{"device", m.device},
                        {"backend", m.backend},
                        {"concurrency", m.concurrency},
                        {"kokkos", m.kokkos_version},
                        {"nonzero", m.nonzero_version},
                        {"read_gbs", m.read_bandwidth / 1e9},
                        {"ranks", m.ranks}};
  return dump({{"version", 1}, {"machine", machine}, {"results", results}, {"missing", missing}}) + "\n";
}

}  // namespace bench
