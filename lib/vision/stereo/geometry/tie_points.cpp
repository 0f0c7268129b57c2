#include <normprod/vision/stereo_geometry.h>

#include "stereo/prepare/tracking.h"

#include <tbb/parallel_invoke.h>
#include <opencv2/features2d.hpp>

namespace normprod {
namespace {

/// Corners are sought in views of at most this many pixels, and with at least this on a side.
constexpr int most_pixels = 400'000;
constexpr int least_side = 64;
constexpr int corner_count = 700;
constexpr int least_contrast = 8;
/// Lowe's test: a match counts if its distance is under this share of the next best's.
constexpr float distinct_share = 0.75F;

struct Corners {
  std::vector<cv::KeyPoint> places;
  cv::Mat descriptors;
};

/// The cameras of a rig are about upright and equally far away, so ORB needs no angles or scales.
Corners corners_of(const stereo::View& view) {
  const cv::Mat1b& green = view.colour[1];
  const cv::Ptr<cv::ORB> orb = cv::ORB::create(corner_count);
  orb->setNLevels(1);
  orb->setFastThreshold(least_contrast);
  Corners corners;
  orb->detect(green, corners.places);
  // ORB keeps all that tie for the last place, which in a regular pattern has no bound.
  corners.places.resize(std::min<std::size_t>(corners.places.size(), 2 * corner_count));
  for (cv::KeyPoint& place : corners.places) place.angle = 0;
  orb->compute(green, corners.places, corners.descriptors);
  return corners;
}

}  // namespace

TiePoints find_tie_points(const cv::Mat& first, const cv::Mat& second) {
  int scale = 1;
  while (stereo::strided(first.size(), scale).area() > most_pixels) scale *= 2;
  if (std::min(first.cols, first.rows) < least_side * scale) return {};
  std::array<stereo::Pyramid, 2> views;
  std::array<Corners, 2> corners;
  const auto describe = [&](int view, const cv::Mat& image) {
    views[view] = stereo::pyramid_of(image);
    corners[view] = corners_of(views[view].at(scale));
  };
  tbb::parallel_invoke([&] { describe(0, first); }, [&] { describe(1, second); });
  if (corners[0].places.empty() || corners[1].places.size() < 2) return {};

  std::vector<std::vector<cv::DMatch>> nearest;
  cv::BFMatcher(cv::NORM_HAMMING)
      .knnMatch(corners[0].descriptors, corners[1].descriptors, nearest, 2);
  TiePoints points;
  for (const std::vector<cv::DMatch>& two : nearest) {
    if (two[0].distance >= distinct_share * two[1].distance) continue;
    const cv::Point2f place = corners[0].places[two[0].queryIdx].pt * scale;
    const cv::Point2f shift = corners[1].places[two[0].trainIdx].pt * scale - place;
    const stereo::Track track = stereo::follow(views[0], views[1], scale, place, shift);
    if (!(track.weight > 0)) continue;
    points[0].push_back(place);
    points[1].push_back(track.place + cv::Point2f(0, track.offset));
  }
  return points;
}

}  // namespace normprod
