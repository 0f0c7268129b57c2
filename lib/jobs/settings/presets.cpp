#include "settings/presets.h"

#include <normprod/core/require.h>
#include <normprod/jobs/config.h>
#include <normprod/jobs/denoise.h>
#include <normprod/jobs/solve.h>
#include <normprod/jobs/stereo.h>

namespace normprod::jobs {

bool add_preset(const std::string& name, Settings& settings) {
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
  return apply_config(TextFile(name + ".ini", presets.at(name)), jobs, settings, Source::preset);
}

void apply_preset(Settings& settings) {
  const std::optional<std::string> name = settings.text("preset");
  if (!name) return;
  require<UsageError>(add_preset(*name, settings), "{} {} has nothing for {}; leave it out",
                      settings.spell("preset"), *name, settings.vocabulary().job);
}

}  // namespace normprod::jobs
