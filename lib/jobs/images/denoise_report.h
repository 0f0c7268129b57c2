#pragma once

#include <normprod/render/report.h>
#include <normprod/vision/denoise.h>

namespace normprod::jobs {

/// Opens a line about one of several planes: "Plane 2 of 6: ". Empty for an ordinary image.
std::string about_plane(std::size_t plane, std::size_t planes);

/// The noise and the model of one plane.
Report plane_report(const Denoiser& denoiser, const DenoiseResult& result);

/// Joins the reports of the planes at `places`, in a stack of so many `planes`. It keeps the
/// settings and figures on which they agree, and leaves the summary to the caller.
Report stack_report(std::span<const Report> reports, std::span<const std::size_t> places,
                    std::size_t planes);

}  // namespace normprod::jobs
