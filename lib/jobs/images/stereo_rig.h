#pragma once

#include <normprod/jobs/stereo.h>

namespace normprod::jobs {

/// Throws UsageError unless the settings about the rig suit each other.
void check_rig_settings(const Settings& settings, bool has_calibration);

/// Nothing if there is neither a calibration nor a focal length. Throws UsageError where the
/// calibration leaves too much open, and InvalidInput where it does not belong to these views.
std::optional<CheckedRig> rig_of(const StereoInputs& inputs, const Settings& settings);

}  // namespace normprod::jobs
