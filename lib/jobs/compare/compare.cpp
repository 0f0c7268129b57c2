#include "compare/ladder.h"
#include "run/interrupted.h"
#include "settings/presets.h"

#include <fmt/core.h>
#include <normprod/jobs/config.h>
#include <normprod/jobs/job.h>

#include <algorithm>
#include <utility>

namespace normprod::jobs {
namespace {

/// A default limit suits the default ε. This one lets any ε settle.
constexpr int fair_iterations = 20;
/// About how many runs a comparison has, for sharing out the progress before that is known.
constexpr double usual_runs = 4;

/// A model is too sure of itself if this many times its typical ε changes less than this percentage
/// of its result. So hot a model hardly needs its messages.
constexpr double scorching = 1000;
constexpr double too_sure = 10;
constexpr int scorching_iterations = 1;
/// The textbook model takes its place if that changes so many times more.
constexpr double plainer = 2;

/// The options by which the textbook model differs from others. None if the job has no such model.
std::vector<std::string> model_choices(const Vocabulary& vocabulary) {
  Settings plain(vocabulary);
  if (!add_preset("plain", plain)) return {};
  const Options on_solving = common_options();
  std::vector<std::string> names{"preset"};
  for (const Option& option : vocabulary.options) {
    if (plain.has(option.name) && !find_option(on_solving, option.name))
      names.push_back(option.name);
  }
  return names;
}

bool model_is_open(const Settings& settings) {
  const std::vector<std::string> choices = model_choices(settings.vocabulary());
  return !choices.empty() && std::ranges::none_of(choices, [&](const std::string& name) {
    return settings.from_user(name);
  });
}

Settings textbook_settings(Settings settings) {
  for (const std::string& name : model_choices(settings.vocabulary())) settings.erase(name);
  apply_preset(settings.give("preset", "plain"));
  return settings;
}

Settings with(Settings settings, const std::string& name, const std::string& word) {
  if (!word.empty()) settings.set(name, {word});
  return settings;
}

std::string word_for(double epsilon) { return fmt::format("{:g}", epsilon); }

}  // namespace

/// Decides which runs a comparison has, and does them.
class Job::Comparer {
 public:
  Comparer(Job& job, Progress progress)
      : job_(job), progress_(std::move(progress)), entropies_(job.settings_.all("entropy")) {
    if (entropies_.empty()) entropies_.emplace_back();
  }

  Comparison compare() && {
    prepare();
    try {
      if (job_.temperatures().change_nothing) {
        solve_own_model();
        change_model(textbook_settings(job_.settings_));
      }
      if (job_.settings_.from_user("epsilon")) {
        run_each(job_.settings_.all("epsilon"), entropies_);
      } else {
        choose_model_and_climb();
        run_each(epsilons_so_far(), std::span(entropies_).subspan(1));
      }
    } catch (const Interrupted&) {
      if (runs_.empty() && !own_) throw;
      if (runs_.empty()) runs_.push_back(*std::exchange(own_, std::nullopt));
      runs_.back().report.warnings.emplace_back(
          "The comparison was interrupted, so its later runs are missing.");
    }
    warn_of_unlike_models();
    return collected();
  }

 private:
  struct Run {
    Report report;
    Settings settings;
    std::optional<Pictures> pictures;
  };

  /// Takes this share of the progress that remains.
  Progress next_part(double share) {
    const double from = std::exchange(done_, done_ + (1 - done_) * share);
    return progress_.part(from, done_);
  }

  void prepare() { job_.prepare(next_part(job_.preparation_share() / usual_runs)); }

  void change_model(Settings settings) {
    job_.settings_ = std::move(settings);
    prepare();
  }

  Run solve(const Settings& settings, double runs_left) {
    if ((own_ || !runs_.empty()) && progress_.stopped()) throw Interrupted("interrupted");
    const Stopwatch compute;
    Report report = job_.solve_with(settings, next_part(1 / runs_left));
    report.seconds = {compute.seconds(), compute.seconds()};
    return {std::move(report), settings, job_.pictures()};
  }

  /// Of the latest solve.
  Report::Change change_from(const Outcome& before) const {
    return {
        percent_apart(job_.outcome().picture.values, before.picture.values, before.tolerance),
        fmt::format("of the {} change{}", before.parts, by_over(before.tolerance, before.picture))};
  }

  /// Returns the percentage by which it differs from the first run.
  double add_run(const std::string& epsilon, const std::string& entropy, double runs_left) {
    Run run =
        solve(with(with(shared_settings(), "epsilon", epsilon), "entropy", entropy), runs_left);
    if (runs_.empty()) first_ = job_.outcome();
    const Report::Change change = change_from(first_);
    run.report.change = change;
    runs_.push_back(std::move(run));
    return change.percent;
  }

  /// Every run gets one iteration limit, which is left alone if the user has set or lifted it.
  Settings shared_settings() const {
    Settings shared = job_.settings_;
    const bool finds_ladder = !shared.from_user("epsilon");
    shared.erase("epsilon");
    shared.erase("entropy");
    const std::optional<int> own = job_.solve_options(shared).max_iterations;
    if (!own || shared.from_user("max-iterations")) return shared;
    const std::optional<int> brief = finds_ladder ? job_.temperatures().iterations : std::nullopt;
    const int limit = brief.value_or(std::max(*own, fair_iterations));
    return limit == *own ? shared : with(shared, "max-iterations", std::to_string(limit));
  }

  void run_each(const std::vector<std::string>& epsilons, std::span<const std::string> entropies) {
    auto runs_left = static_cast<double>(epsilons.size() * entropies.size());
    for (const std::string& entropy : entropies) {
      for (const std::string& epsilon : epsilons) add_run(epsilon, entropy, runs_left--);
    }
  }

  /// Finds a ladder under the first entropy. The tries become its runs, so that none is solved
  /// twice. Returns the largest change.
  double climb() {
    const Temperatures scale = job_.temperatures();
    const double usual = job_.defaults(std::nullopt).epsilon;
    Ladder ladder(scale.coldest, usual > 0 ? usual : scale.typical, usual > 0);
    runs_.clear();
    double largest = add_run(word_for(scale.coldest), entropies_.front(), usual_runs + 1);
    while (const std::optional<double> epsilon = ladder.next()) {
      const double change = add_run(word_for(*epsilon), entropies_.front(), usual_runs);
      ladder.record(*epsilon, change);
      largest = std::max(largest, change);
    }
    std::vector<Run> tries = std::exchange(runs_, {runs_.front()});
    for (const double rung : ladder.rungs()) {
      runs_.push_back(*std::ranges::find(tries, word_for(rung), epsilon_of));
    }
    return largest;
  }

  void choose_model_and_climb() {
    if (model_is_open(job_.settings_)) {
      const Settings given = job_.settings_;
      const double most = most_change_of_own_model();
      if (most < too_sure) {
        change_model(textbook_settings(given));
        if (climb() > plainer * most) return;
        change_model(given);
      }
      own_.reset();
    }
    climb();
  }

  /// Keeps the default result, and returns its settings.
  Settings solve_own_model() {
    Settings own = with(job_.settings_, "entropy", entropies_.front());
    own.erase("epsilon");
    own_ = solve(own, 2 * usual_runs);
    return own;
  }

  double most_change_of_own_model() {
    const Settings own = solve_own_model();
    const Outcome usual = job_.outcome();
    solve(with(with(own, "epsilon", word_for(scorching * job_.temperatures().typical)),
               "max-iterations", std::to_string(scorching_iterations)),
          2 * usual_runs);
    return change_from(usual).percent;
  }

  /// Beliefs take more memory than labels, so a job may have split its model further for them.
  void warn_of_unlike_models() {
    for (Run& run : runs_) {
      if (run.report.model == runs_.front().report.model || progress_.stopped()) continue;
      run.report.warnings.push_back(fmt::format(
          "To fit the memory, the runs were split into different parts, so one's energy and bound "
          "say nothing of another's. With a larger {} they would.",
          run.settings.spell("max-memory")));
    }
  }

  static std::string epsilon_of(const Run& run) {
    return run.settings.text("epsilon").value_or("");
  }

  std::vector<std::string> epsilons_so_far() const {
    std::vector<std::string> epsilons(runs_.size());
    std::ranges::transform(runs_, epsilons.begin(), epsilon_of);
    return epsilons;
  }

  Comparison collected() {
    Comparison comparison;
    for (Run& run : runs_) {
      comparison.runs.push_back(std::move(run.report));
      comparison.settings.push_back(std::move(run.settings));
      if (run.pictures) comparison.pictures.push_back(std::move(*run.pictures));
    }
    if (own_) {
      comparison.default_result = {std::move(own_->report), std::move(own_->pictures)};
      comparison.default_settings = std::move(own_->settings);
    }
    comparison.seconds = {total_.seconds(), total_.seconds()};
    return comparison;
  }

  Job& job_;
  const Stopwatch total_;
  const Progress progress_;
  /// The share of the progress that has been handed out.
  double done_ = 0;
  /// An empty one stands for the job's own.
  std::vector<std::string> entropies_;
  std::vector<Run> runs_;
  Outcome first_;
  /// The default result, while the runs are of the textbook model.
  std::optional<Run> own_;
};

Comparison Job::compare(const Progress& progress) { return Comparer(*this, progress).compare(); }

}  // namespace normprod::jobs
