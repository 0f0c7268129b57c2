#include <normprod/core/require.h>
#include <normprod/jobs/config.h>
#include <normprod/jobs/denoise.h>
#include <normprod/jobs/solve.h>
#include <normprod/jobs/stereo.h>

namespace normprod::jobs {

void apply_preset(Settings& settings) {
  const std::optional<std::string> name = settings.text("preset");
  if (!name) return;
  const std::map<std::string, std::string> presets{
      {
          "fast",
#include "fast.ini.inc"
      },
      {
          "accurate",
#include "accurate.ini.inc"
      },
      {
          "plain",
#include "plain.ini.inc"
      },
  };
  const std::array jobs{stereo_vocabulary(), denoise_vocabulary(), solve_vocabulary()};
  const bool applies =
      apply_config(TextFile(*name + ".ini", presets.at(*name)), jobs, settings, Source::preset);
  require<UsageError>(applies, "{} {} has nothing for {}; leave it out", settings.spell("preset"),
                      *name, settings.vocabulary().job);
}

}  // namespace normprod::jobs
