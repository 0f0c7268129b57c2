#pragma once

#include <normprod/core/progress.h>
#include <normprod/jobs/settings.h>
#include <normprod/render/comparison.h>
#include <normprod/solver/options.h>

#include <chrono>
#include <optional>
#include <vector>

namespace normprod::jobs {

struct Comparison;

/// One problem, from arrays and settings to arrays and a report. It runs on the caller's TBB arena,
/// and throws UsageError on bad settings, InvalidInput on a bad array, and NotEnoughMemory.
class Job {
 public:
  virtual ~Job() = default;

  /// Call it once. Afterwards the job holds the results. The report lacks only what the front end
  /// knows: the inputs' names, the command line and the total time.
  Report run(const Progress& progress = {});

  /// In place of `run`: prepares once, and solves for each ε and entropy. Unless the settings list
  /// them, it finds ε whose results differ. Where none would, and the user has chosen no model, the
  /// job's settings become those of the textbook model.
  Comparison compare(const Progress& progress = {});

  /// Of the latest solve, if `Settings::wants_pictures` and there is something to draw.
  virtual std::optional<Pictures> pictures() const { return std::nullopt; }

  const Settings& settings() const { return settings_; }

 protected:
  /// Where a comparison looks for its ladder of ε.
  struct Temperatures {
    /// About where the result starts to melt. A few powers of ten off only cost time.
    double typical = 1;
    double coldest = 0;
    /// Enough to see what ε does, if that is far fewer than a run would take.
    std::optional<int> iterations;
    /// The model gives one result at every ε, so that only the textbook model has anything to
    /// compare.
    bool change_nothing = false;
  };

  /// A result, in the form in which a comparison tells two apart.
  struct Outcome {
    Picture picture;
    /// As in `Pictures`.
    double tolerance = 0;
    /// What the picture's pixels stand for.
    std::string parts = "pixels";
  };

  /// Adds the preset that the settings name.
  explicit Job(Settings settings);

  /// Does the work that does not depend on ε or the entropy. A comparison may change the
  /// preset, and call it again.
  virtual void prepare(const Progress& /*progress*/) {}

  /// About how much of a default run's time `prepare` takes.
  virtual double preparation_share() const { return 0; }

  /// The options where the user gives none, apart from perhaps this ε. Asked after `prepare`.
  virtual SolveOptions defaults(std::optional<double> epsilon) const = 0;

  /// Asked after `prepare`.
  virtual Temperatures temperatures() const = 0;

  /// Of the latest solve.
  virtual Outcome outcome() const = 0;

  /// Replaces the results. It reports what only it knows: summary, model, findings, errors,
  /// warnings, and the settings that it chose or found.
  virtual Report solve(const SolveOptions& options, const Progress& progress) = 0;

 private:
  class Comparer;

  SolveOptions solve_options(const Settings& settings) const;
  Report solve_with(const Settings& settings, const Progress& progress);

  Settings settings_;
};

struct Comparison {
  /// Each entropy in turn, with every ε. An interruption leaves out the later ones.
  std::vector<Report> runs;
  /// For each run: those of a job that would repeat it.
  std::vector<Settings> settings;
  /// For each run, or none at all.
  std::vector<Pictures> pictures;
  /// Both are set if the runs are of the textbook model in place of the default one.
  std::optional<DefaultResult> default_result;
  std::optional<Settings> default_settings;
  Report::Seconds seconds;
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace normprod::jobs
