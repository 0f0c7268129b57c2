#pragma once

#include "jobs.h"

#include <nanobind/nanobind.h>

namespace normprod::python {

/// One job, run without the GIL. Ctrl-C stops it, and errors name keywords.
class Call {
 public:
  /// Each option's declared name, and its value as the program would be given it.
  using Words = std::vector<std::pair<std::string, std::string>>;

  /// `listener` is None, or gets the share done. Each pointer may be null.
  Call(const std::string& job, bool compares, const Words& words,
       std::map<std::string, Array> arrays, const FactorGraph* graph, DualState* warm_start,
       StereoSequence* sequence, nb::object listener);

  /// The fields of a `Result`, with the job's arrays; and with `page`, its page.
  nb::dict run(bool page);
  /// Those of a `Comparison`.
  nb::dict compare();

 private:
  void without_gil(const std::function<void(const Progress&)>& work);

  jobs::Settings settings_;
  Arguments arguments_;
  DualState* warm_start_;
  StereoSequence* sequence_;
  nb::object listener_;
};

}  // namespace normprod::python
