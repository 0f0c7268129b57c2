#pragma once

#include "arrays.h"

#include <normprod/vision/stereo_sequence.h>

#include <functional>
#include <optional>

namespace normprod::python {

/// What a job is made from, beside its settings.
struct Arguments {
  Inputs arrays;
  std::optional<FactorGraph> graph;
  /// What the last call left for this one, and afterwards what this one leaves.
  std::optional<DualState> warm_start;
  std::optional<StereoSequence> sequence;
};

struct OpenJob {
  std::shared_ptr<jobs::Job> job;
  /// Once the job has run: its result, and the further ones that the settings ask for.
  std::function<Outputs()> outputs;
};

/// Of "stereo", "denoise" or "solve". It spells options as keywords.
const jobs::Vocabulary& vocabulary_of(const std::string& job);

/// `arguments` must outlive the result.
OpenJob open_job(Arguments& arguments, const jobs::Settings& settings);

}  // namespace normprod::python
