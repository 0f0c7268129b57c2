#pragma once

#include <normprod/jobs/settings.h>

namespace normprod::jobs {

/// Throws UsageError if the user gave one of `options`, which are for `models` alone.
void refuse_options(const Settings& settings, const Options& options, std::string_view models);

}  // namespace normprod::jobs
