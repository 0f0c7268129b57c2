#include "jobs.h"

#include <normprod/core/require.h>
#include <normprod/io/image.h>
#include <normprod/jobs/stereo.h>

#include <algorithm>
#include <opencv2/core.hpp>

namespace normprod::python {
namespace {

using namespace jobs;

Vocabulary with_keywords(Vocabulary vocabulary) {
  vocabulary.spell = [](std::string_view name) {
    std::string keyword(name);
    std::ranges::replace(keyword, '-', '_');
    return keyword;
  };
  return vocabulary;
}

OpenJob open_stereo(Arguments& arguments, const Settings& settings) {
  const Inputs& arrays = arguments.arrays;
  StereoInputs inputs{arrays.image("left"), arrays.image("right"), arrays.image("mask"),
                      arrays.image("truth")};
  inputs.calibration = calibration_named(settings, inputs.left);
  inputs.sequence = arguments.sequence ? &*arguments.sequence : nullptr;
  const auto job = std::make_shared<StereoJob>(std::move(inputs), settings);
  return {job, [job] {
            const Settings& wanted = job->settings();
            Outputs outputs{{"disparity", job->disparity().values}};
            if (wanted.has("confidence")) outputs.emplace("confidence", job->confidence().values);
            if (wanted.has("depth")) outputs.emplace("depth", job->depth().values);
            if (wanted.has("cloud")) outputs.emplace("points", job->points());
            if (wanted.has("left-view"))
              outputs.emplace("left_view", swap_red_and_blue(job->left_view()));
            return outputs;
          }};
}

/// One below the other.
cv::Mat joined(const std::vector<cv::Mat>& planes) {
  if (planes.size() == 1) return planes[0];
  cv::Mat all;
  cv::vconcat(planes, all);
  return all;
}

OpenJob open_denoise(const Inputs& arrays, const Settings& settings) {
  const auto job = std::make_shared<DenoiseJob>(
      DenoiseInputs{arrays.stack("image"), arrays.stack("mask"), arrays.stack("truth")}, settings);
  return {job, [job] {
            Stack planes = job->planes();
            Outputs outputs{{"image", swap_red_and_blue(joined(planes))}};
            if (!job->settings().has("confidence")) return outputs;
            for (std::size_t k = 0; k < planes.size(); ++k) planes[k] = job->uncertainty(k).values;
            outputs.emplace("confidence", joined(planes));
            return outputs;
          }};
}

OpenJob open_pairwise(Arguments& arguments, const Settings& settings) {
  Inputs& arrays = arguments.arrays;
  const PairwiseInputs inputs{arrays.numbers("costs"), arrays.numbers("edge-weights"),
                              arrays.numbers("edges"), arrays.numbers("label-costs"),
                              arrays.numbers("truth")};
  const auto job = std::make_shared<PairwiseJob>(
      inputs, settings, arguments.warm_start ? &*arguments.warm_start : nullptr);
  return {job, [job, shape = inputs.costs.shape] {
            const PairwiseSolution& solution = job->solution();
            Outputs outputs{
                {"labels", {job, solution.labeling.data(), {shape.begin(), shape.end() - 1}}}};
            if (!solution.beliefs.empty())
              outputs.emplace("beliefs", Output(job, solution.beliefs.data(), shape));
            return outputs;
          }};
}

OpenJob open_graph(FactorGraph model, Inputs& arrays, const Settings& settings) {
  const jobs::ArrayView pairs = arrays.numbers("evidence");
  Settings files = settings;
  if (!pairs.shape.empty()) files.erase("evidence");
  GraphInputs inputs = with_files_named(std::move(model), files);
  const NumbersView& observed = pairs.numbers;
  for (std::size_t k = 0; k < count_of(observed); k += 2) {
    inputs.evidence.evidence.push_back(
        {static_cast<int>(number_at(observed, k)), static_cast<int>(number_at(observed, k + 1))});
  }
  const auto job = std::make_shared<GraphJob>(std::move(inputs), settings);
  return {job, [job] {
            Outputs outputs{{"labels", job->labeling()}};
            if (const auto* marginals = std::get_if<Marginals>(&job->answer())) {
              outputs.emplace("marginals", all_probabilities(*marginals));
            }
            return outputs;
          }};
}

}  // namespace

const Vocabulary& vocabulary_of(const std::string& job) {
  static const std::array all{with_keywords(stereo_vocabulary()),
                              with_keywords(denoise_vocabulary()),
                              with_keywords(solve_vocabulary())};
  const auto* const found = std::ranges::find(all, job, &Vocabulary::job);
  require(found != all.end(), "job is {}, but must be stereo, denoise or solve", in_quotes(job));
  return *found;
}

OpenJob open_job(Arguments& arguments, const Settings& settings) {
  const std::string& job = settings.vocabulary().job;
  if (job == "stereo") return open_stereo(arguments, settings);
  if (job == "denoise") return open_denoise(arguments.arrays, settings);
  if (!arguments.graph) return open_pairwise(arguments, settings);
  require(!arguments.warm_start, "warm_start is for grids, not for a factor graph");
  return open_graph(std::move(*arguments.graph), arguments.arrays, settings);
}

}  // namespace normprod::python
