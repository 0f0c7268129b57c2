#include "commands/run.h"

#include "cli/command_line.h"

#include <fmt/format.h>
#include <normprod/io/text_file.h>
#include <normprod/jobs/memory.h>
#include <normprod/model/factor_graph.h>
#include <normprod/render/page.h>

#include <algorithm>
#include <opencv2/core.hpp>

namespace normprod::app {
namespace {

template <class Kind>
std::vector<Path> files_named(const Request& request) {
  std::vector<Path> paths;
  for (const Option& option : request.options()) {
    if (!option.is<Kind>()) continue;
    for (const std::string& word : request.settings.all(option.name)) paths.emplace_back(word);
  }
  return paths;
}

}  // namespace

std::vector<Path> outputs_of(const Request& request) { return files_named<takes::Output>(request); }

void check_files(const Request& request) {
  const std::vector<std::string> wanted = request.operand_names();
  if (const std::size_t count = request.operands.size(); count != wanted.size()) {
    throw UsageError(fmt::format("{} takes {}, but got {} file{}{}", request.command->name,
                                 fmt::join(wanted, " and "), count, count == 1 ? "" : "s",
                                 request.layout_hint()));
  }
  for (const std::string& report : request.settings.all("report")) {
    if (extension_of(report) == ".json" || extension_of(report) == ".html") continue;
    throw UsageError(
        fmt::format("--report is {}, but must end in .json or .html", in_quotes(report)));
  }
  std::vector<Path> inputs = files_named<takes::Input>(request);
  inputs.insert(inputs.end(), request.operands.begin(), request.operands.end());
  const std::vector<Path> outputs = outputs_of(request);
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto is_same = [&](const Path& other) { return same_file(*output, other); };
    const auto refuse = [&](std::string_view cause) {
      throw UsageError(fmt::format("{}: {}; choose another name", output->string(), cause));
    };
    if (std::ranges::any_of(inputs, is_same)) refuse("this output is also an input");
    if (std::any_of(outputs.begin(), output, is_same)) refuse("two outputs would go there");
    check_writable(*output);
  }
}

std::vector<Path> reports_named(const Settings& settings, std::string_view extension) {
  std::vector<Path> paths;
  for (const std::string& report : settings.all("report")) {
    if (extension_of(report) == extension) paths.emplace_back(report);
  }
  return paths;
}

void naming_files(const Request& request, const std::function<void()>& work) {
  const Path& first = request.operands.front();
  try {
    work();
  } catch (const InvalidInput& error) {
    const Path operand = error.input() == "right" ? request.operands.back() : first;
    throw FileError(request.path(std::string(error.input())).value_or(operand), error.what());
  } catch (const NotEnoughMemory& error) {
    throw FileError(first, explain(error, request.settings));
  } catch (const InfeasibleModel& error) {
    const auto evidence = request.settings.text("evidence");
    throw FileError(first,
                    evidence ? fmt::format("with {}, {}", *evidence, error.what()) : error.what());
  }
}

void sign(Report& report, const Request& request) {
  report.inputs.assign(request.operands.begin(), request.operands.end());
  report.command_line = command_line_of(request);
}

Report run_job(const Request& request, const Progress& progress) {
  const Stopwatch total;
  check_files(request);
  const std::vector<Path> pages = reports_named(request.settings, ".html");
  Request own = request;
  own.settings.wants_pictures = !pages.empty();
  OpenJob open;
  Report report;
  naming_files(request, [&] {
    open = request.command->open(own);
    report = open.job->run(progress);
  });
  sign(report, request);

  OutputFiles files;
  open.write(files);
  std::vector<Pictures> pictures;
  if (const std::optional<Pictures> drawn = open.job->pictures()) pictures.push_back(*drawn);
  for (const Path& path : pages) files.add(path, valid_utf8(html_page({&report, 1}, pictures)));
  report.seconds.total = total.seconds();
  for (const Path& path : reports_named(request.settings, ".json"))
    files.add(path, json_report(report));
  files.commit();
  return report;
}

const char* cause_of(const std::exception& error) {
  const auto* from_opencv = dynamic_cast<const cv::Exception*>(&error);
  const bool no_memory = from_opencv != nullptr
                             ? from_opencv->code == cv::Error::StsNoMem
                             : dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return no_memory ? "out of memory; try a smaller input, or a lower --max-memory" : error.what();
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    fmt::print(stderr, "normprod: warning: {}\n", warning);
}

}  // namespace normprod::app
