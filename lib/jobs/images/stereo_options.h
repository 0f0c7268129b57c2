#pragma once

#include <normprod/jobs/stereo.h>

namespace normprod::jobs {

/// Throws UsageError.
StereoOptions stereo_options_of(const Settings& settings);

/// The way back, for the report.
void record_options(Report& report, const StereoOptions& options);

/// The length of the unit that the settings give for a calibration.
std::optional<double> metres_per_unit(const Settings& settings);

}  // namespace normprod::jobs
