#include "call.h"

#include "process.h"

#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <normprod/io/image.h>
#include <normprod/jobs/memory.h>
#include <normprod/render/page.h>
#include <normprod/render/sheet.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <opencv2/core.hpp>
#include <thread>

namespace normprod::python {
namespace {

using namespace jobs;

/// Taking the GIL may mean waiting 5 ms for another thread, so it is done no more often.
constexpr double seconds_between_polls = 0.1;

/// True and False also stand for on and off.
std::string word_for(const Option& option, const std::string& word) {
  if (!objection(option, word) || objection(option, "on")) return word;
  return word == "true" ? "on" : word == "false" ? "off" : word;
}

/// The call that repeats a run, with its arrays by name.
std::string call_of(const Settings& settings) {
  const std::string& job = settings.vocabulary().job;
  std::string call = fmt::format("normprod.{}({}", job,
                                 job == "denoise"         ? "image"
                                 : job == "solve"         ? "model"
                                 : settings.has("layout") ? "frame"
                                                          : "left, right");
  for (const Option& option : settings.vocabulary().options) {
    if (!settings.from_user(option.name)) continue;
    const std::string keyword = settings.spell(option.name);
    std::string value = settings.text(option.name).value_or("");
    if (option.is<takes::Input>()) {
      value = keyword;
    } else if (option.is<takes::Output>() || option.is<takes::Nothing>()) {
      value[0] = static_cast<char>(std::toupper(value[0]));
    } else if (!std::isfinite(parse_number(value).value_or(NAN))) {
      value = fmt::format("{:?}", value);
    }
    call += fmt::format(", {}={}", keyword, value);
  }
  return call + ")";
}

nb::dict fields_of(Report report) {
  nb::dict fields;
  fields["energy"] = report.summary.energy;
  fields["lower_bound"] = report.summary.lower_bound;
  fields["relative_gap"] = report.summary.relative_gap();
  fields["iterations"] = report.summary.iterations;
  fields["stop_reason"] = name(report.summary.stop_reason);
  fields["warnings"] = report.warnings;
  fields["_report"] = nb::cast(std::move(report));
  return fields;
}

}  // namespace

Call::Call(const std::string& job, bool compares, const Words& words,
           std::map<std::string, Array> arrays, const FactorGraph* graph, DualState* warm_start,
           StereoSequence* sequence, nb::object listener)
    : settings_(vocabulary_of(job), compares),
      arguments_{Inputs(std::move(arrays))},
      warm_start_(warm_start),
      sequence_(sequence),
      listener_(std::move(listener)) {
  for (const auto& [name, word] : words) {
    const Option* option = nullptr;
    try {
      option = &settings_.option(name);
    } catch (const UsageError& unknown) {
      throw nb::type_error(unknown.what());
    }
    settings_.give(name, word_for(*option, word));
  }
  // These are copied while the GIL still keeps other threads from changing them.
  if (graph != nullptr) arguments_.graph = *graph;
  if (warm_start != nullptr) arguments_.warm_start = *warm_start;
  if (sequence != nullptr) arguments_.sequence = *sequence;
}

void Call::without_gil(const std::function<void(const Progress&)>& work) {
  std::exception_ptr raised;
  const Stopwatch running;
  double last_poll = 0;
  const Progress progress([&, caller = std::this_thread::get_id()](double share) {
    if (!raised && std::this_thread::get_id() == caller &&
        running.seconds() > last_poll + seconds_between_polls) {
      const nb::gil_scoped_acquire gil;
      try {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        check_for_exit();
        if (!listener_.is_none()) listener_(share);
      } catch (const nb::python_error&) {
        raised = std::current_exception();
      }
      last_poll = running.seconds();
    }
    return !raised;
  });

  try {
    const RunningJob counted;
    const nb::gil_scoped_release no_gil;
    reuse_freed_memory(settings_);
    if (const std::optional<int> threads = settings_.integer("threads")) {
      tbb::task_arena(std::min(*threads, tbb::info::default_concurrency())).execute([&] {
        work(progress);
      });
    } else {
      work(progress);
    }
  } catch (const InvalidInput& error) {
    throw std::invalid_argument(
        fmt::format("{}: {}", settings_.spell(error.input()), error.what()));
  } catch (const NotEnoughMemory& error) {
    PyErr_SetString(PyExc_MemoryError, explain(error, settings_).c_str());
    throw nb::python_error();
  } catch (const cv::Exception& error) {
    if (error.code == cv::Error::StsNoMem) throw std::bad_alloc();
    throw;
  } catch (const std::exception&) {
    if (!raised) throw;  // Otherwise it only says that the job was cut short.
  }
  if (raised) std::rethrow_exception(raised);
}

nb::dict Call::run(bool page) {
  settings_.wants_pictures = page;
  Report report;
  Outputs outputs;
  std::string html;
  without_gil([&](const Progress& progress) {
    const OpenJob open = open_job(arguments_, settings_);
    report = open.job->run(progress);
    if (progress.stopped()) return;
    report.command_line = call_of(settings_);
    outputs = open.outputs();
    if (!page) return;
    std::vector<Pictures> pictures;
    if (const std::optional<Pictures> drawn = open.job->pictures()) pictures.push_back(*drawn);
    html = valid_utf8(html_page({&report, 1}, pictures));
  });
  if (arguments_.warm_start) *warm_start_ = std::move(*arguments_.warm_start);
  if (arguments_.sequence) *sequence_ = std::move(*arguments_.sequence);

  nb::dict fields = fields_of(std::move(report));
  for (const auto& [name, output] : outputs) fields[name.c_str()] = output.to_numpy();
  if (page) fields["page"] = html;
  return fields;
}

nb::dict Call::compare() {
  settings_.wants_pictures = true;
  Comparison done;
  std::string html;
  std::optional<Output> sheet;
  without_gil([&](const Progress& progress) {
    done = open_job(arguments_, settings_).job->compare(progress);
    if (progress.stopped()) return;
    for (std::size_t k = 0; k < done.runs.size(); ++k)
      done.runs[k].command_line = call_of(done.settings[k]);
    if (done.default_result && done.default_settings) {
      done.default_result->report.command_line = call_of(*done.default_settings);
    }
    html = valid_utf8(html_page(done.runs, done.pictures, done.default_result));
    if (!done.pictures.empty())
      sheet = swap_red_and_blue(contact_sheet(done.runs, done.pictures, done.default_result));
  });

  nb::dict fields;
  fields["html"] = html;
  fields["sheet"] = sheet ? sheet->to_numpy() : nb::none();
  fields["table"] = text_table(done.runs, done.default_result);
  fields["warnings"] = warnings_of(done.runs);
  fields["_json"] = json_comparison(done.runs, done.seconds, done.default_result);
  nb::list runs;
  for (Report& run : done.runs) runs.append(fields_of(std::move(run)));
  fields["runs"] = runs;
  return fields;
}

}  // namespace normprod::python
