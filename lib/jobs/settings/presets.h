#pragma once

#include <normprod/jobs/settings.h>

namespace normprod::jobs {

/// Returns whether the preset has anything for the settings' job.
bool add_preset(const std::string& name, Settings& settings);

}  // namespace normprod::jobs
