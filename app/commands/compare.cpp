#include "commands/compare.h"

#include "commands/run.h"

#include <fmt/core.h>
#include <normprod/io/image.h>
#include <normprod/render/page.h>
#include <normprod/render/sheet.h>

namespace normprod::app {
namespace {

/// For the commands that repeat a run: a file that holds its result in full.
std::string result_name(const Request& request) {
  return is_graph(request)               ? "result.txt"
         : request.settings.has("edges") ? "result.npy"
                                         : "result.tif";
}

void check_outputs(const Request& request) {
  const Command& command = *request.command;
  const auto output = request.path("output");
  if (output && extension_of(*output) != ".html" && extension_of(*output) != ".png") {
    throw UsageError("the output of compare must be an .html page or a .png sheet");
  }
  if (output && extension_of(*output) == ".png" && !result_name(request).ends_with(".tif")) {
    throw UsageError("only an image or a volume has a picture for a sheet; write an .html page");
  }
  for (const Option& option : command.options) {
    if (!option.is<takes::Output>() || !request.settings.has(option.name)) continue;
    throw UsageError(
        fmt::format("compare writes no --{}; run {} alone for it", option.name, command.name));
  }
  check_files(request);
}

void write_page_or_sheet(const Comparison& comparison, const Request& request, OutputFiles& files) {
  std::vector<Path> pages = reports_named(request.settings, ".html");
  if (const auto output = request.path("output"); output && extension_of(*output) == ".html") {
    pages.push_back(*output);
  } else if (output) {
    write_image(files, *output,
                contact_sheet(comparison.runs, comparison.pictures, comparison.default_result));
  }
  for (const Path& path : pages)
    files.add(path, valid_utf8(html_page(comparison.runs, comparison.pictures,
                                         comparison.default_result)));
}

}  // namespace

const Command& compare_description() {
  static const Command description{
      .name = "compare",
      .operands = {"COMMAND", "INPUT..."},
      .summary = "One model at several temperatures, side by side",
      .description =
          "Builds the model of stereo, denoise or solve once, and solves it for each setting. It "
          "takes that command's options too, apart from its further output files.",
      .options = {{"output", takes::Output{}, "FILE",
                   "An .html page that works offline, or a .png contact sheet."},
                  {"epsilon", takes::Text{}, "LIST",
                   "Temperatures, such as 0,0.1,1,10. By default, a ladder is found from the "
                   "model: the textbook one, where ε hardly changes the default one."},
                  {"entropy", takes::Text{}, "LIST", "Entropies, such as trw,bethe."}},
      .examples = {{"See what the temperature does to a disparity map",
                    "compare stereo left.png right.png -o page.html"},
                   {"A sheet for a paper", "compare denoise noisy.png -o sheet.png"}}};
  return description;
}

Comparison compare(const Request& request, const Progress& progress) {
  const Stopwatch total;
  check_outputs(request);
  Request own = request;
  own.settings.wants_pictures =
      request.settings.has("output") || !reports_named(request.settings, ".html").empty();
  for (const char* name : {"output", "report", "quiet"}) own.settings.erase(name);
  Comparison comparison;
  naming_files(request, [&] { comparison = request.command->open(own).job->compare(progress); });
  const auto sign_as_single_run = [&](Report& report, const Settings& settings) {
    own.settings = settings;
    own.settings.set("output", {result_name(request)});
    sign(report, own);
  };
  for (std::size_t k = 0; k < comparison.runs.size(); ++k) {
    sign_as_single_run(comparison.runs[k], comparison.settings[k]);
  }
  if (comparison.default_result && comparison.default_settings) {
    sign_as_single_run(comparison.default_result->report, *comparison.default_settings);
  }

  OutputFiles files;
  write_page_or_sheet(comparison, request, files);
  comparison.seconds.total = total.seconds();
  for (const Path& path : reports_named(request.settings, ".json")) {
    files.add(path,
              json_comparison(comparison.runs, comparison.seconds, comparison.default_result));
  }
  files.commit();
  return comparison;
}

}  // namespace normprod::app
