#include <normprod/render/comparison.h>

#include <nlohmann/json.hpp>

namespace normprod {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

void add_values(Json& object, const std::map<std::string, Value>& values) {
  for (const auto& entry : values) {
    std::visit([&](const auto& value) { object[entry.first] = value; }, entry.second);
  }
}

void add_if_known(Json& object, const char* key, std::optional<double> figure) {
  if (figure) object[key] = *figure;
}

Json trace_json(const std::vector<TracePoint>& trace) {
  Json points = Json::array();
  for (const TracePoint& point : trace) {
    points.push_back({{"iteration", point.iteration},
                      {"seconds", point.seconds},
                      {"energy", point.energy},
                      {"lower_bound", point.lower_bound},
                      {"epsilon", point.epsilon}});
    add_if_known(points.back(), "residual", point.residual);
  }
  return points;
}

Json seconds_json(Report::Seconds seconds, double solve) {
  return {{"total", seconds.total}, {"compute", seconds.compute}, {"solve", solve}};
}

Json heading_json(const std::string& command, const std::vector<std::string>& inputs) {
  return {{"format_version", format_version},
          {"program_version", NORMPROD_VERSION},
          {"command", command},
          {"inputs", inputs}};
}

Json run_json(const Report& report) {
  const Summary& summary = report.summary;
  Json json = heading_json(report.command, report.inputs);
  json["command_line"] = report.command_line;
  json["model"] = report.model;
  json["energy"] = summary.energy;
  json["lower_bound"] = summary.lower_bound;
  json["relative_gap"] = summary.relative_gap();
  json["iterations"] = summary.iterations;
  json["epsilon"] = summary.epsilon;
  json["entropy"] = name(report.entropy);
  json["stop_reason"] = name(summary.stop_reason);
  add_if_known(json, "expected_energy", summary.expected_energy);
  add_if_known(json, "residual", summary.residual);
  add_if_known(json, "free_energy", summary.free_energy);
  add_if_known(json, "free_energy_bound", summary.free_energy_bound);
  add_if_known(json, "free_energy_gap", summary.free_energy_gap());
  add_if_known(json, "epsilon_bound", summary.epsilon_bound);
  add_if_known(json, "lp_upper_bound", summary.lp_upper_bound);
  if (report.change) json["percent_changed"] = report.change->percent;
  add_values(json, report.figures);
  if (!report.camera.empty()) add_values(json["camera"], report.camera);
  for (const ErrorFigure& error : report.errors) json["errors"][error.key] = error.value;
  json["findings"] = report.findings;
  json["warnings"] = report.warnings;
  json["seconds"] = seconds_json(report.seconds, summary.seconds);
  add_values(json["settings"] = Json::object(), report.settings);
  json["trace"] = trace_json(summary.trace);
  return json;
}

/// File names need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string valid_utf8(const std::string& text) { return Json::parse(dump(text)); }

std::string json_report(const Report& report) { return dump(run_json(report)); }

std::string json_comparison(std::span<const Report> runs, Report::Seconds seconds,
                            const std::optional<DefaultResult>& beside) {
  double solve_seconds = 0;
  for (const Report& run : runs) solve_seconds += run.summary.seconds;
  Json json = heading_json("compare " + runs.front().command, runs.front().inputs);
  json["warnings"] = warnings_of(runs);
  json["seconds"] = seconds_json(seconds, solve_seconds);
  for (const Report& run : runs) json["runs"].push_back(run_json(run));
  if (beside) json["default_result"] = run_json(beside->report);
  return dump(json);
}

}  // namespace normprod
