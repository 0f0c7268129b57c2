#include "image/vips.h"

#include "image/samples.h"

#include <normprod/io/text_file.h>
#include <sys/resource.h>
#include <vips/vips.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace normprod::codecs {
namespace {

template <class Object>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { g_object_unref(object); })>;
using Allocated = std::unique_ptr<char, decltype([](char* bytes) { g_free(bytes); })>;

constexpr std::pair<Kind, const char*> fields[] = {{Kind::profile, VIPS_META_ICC_NAME},
                                                   {Kind::exif, VIPS_META_EXIF_NAME},
                                                   {Kind::xmp, VIPS_META_XMP_NAME},
                                                   {Kind::iptc, VIPS_META_IPTC_NAME}};

void start_vips() {
  // With no home it finds no plug-ins, such as ImageMagick, which take most of its start-up.
  const bool has_home = g_getenv("VIPSHOME") != nullptr;
  g_setenv("VIPSHOME", "/nonexistent", /*overwrite=*/FALSE);
  require<std::runtime_error>(VIPS_INIT("normprod") == 0, "libvips did not start");
  if (!has_home) g_unsetenv("VIPSHOME");  // Our host's child processes must not inherit it.
  vips_block_untrusted_set(TRUE);
  // The codecs are serial, and a cached operation would outlive the bytes that it reads.
  vips_concurrency_set(1);
  vips_cache_set_max(0);
  g_log_set_handler(
      "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
  vips_error_clear();
}

struct Outcome {
  bool succeeded = false;
  /// Perhaps only warnings.
  std::string messages;

  /// Without the name of the part of libvips that gave it.
  std::string_view first_message() const {
    const std::string_view line = std::string_view(messages).substr(0, messages.find('\n'));
    return trimmed(line.substr(line.find(':') + 1));
  }
};

/// libvips has one log of messages for all threads. So work that ends with anything in the log is
/// done again alone, to learn what it has to say itself.
Outcome attempt(const std::function<bool()>& work) {
  static std::once_flag started;
  std::call_once(started, start_vips);
  static std::shared_mutex log;
  {
    const std::shared_lock together(log);
    if (work() && *vips_error_buffer() == '\0') return {true};
  }
  const std::unique_lock alone(log);
  vips_error_clear();
  const bool succeeded = work();
  Outcome outcome{succeeded, Allocated(vips_error_buffer_copy()).get()};
  if (!succeeded && outcome.first_message().starts_with("out of memory")) throw std::bad_alloc();
  return outcome;
}

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// libjpeg only warns where pixels are missing, and makes some up. Its other warnings are harmless.
bool tells_of_lost_pixels(std::string_view messages) {
  constexpr std::array signs{"premature end", "bad Huffman code", "instead of RST",
                             "Inconsistent progression"};
  return std::ranges::any_of(
      signs, [&](const char* sign) { return messages.find(sign) != std::string_view::npos; });
}

Metadata metadata_of(VipsImage* image) {
  Metadata metadata;
  for (const auto& [kind, name] : fields) {
    const void* data = nullptr;
    std::size_t size = 0;
    if (vips_image_get_typeof(image, name) != 0 &&
        vips_image_get_blob(image, name, &data, &size) == 0) {
      metadata.blocks[kind].assign(static_cast<const char*>(data), size);
    }
  }
  // Without a unit, the resolution is one that libvips made up.
  const char* word = nullptr;
  if (vips_image_get_typeof(image, VIPS_META_RESOLUTION_UNIT) != 0 &&
      vips_image_get_string(image, VIPS_META_RESOLUTION_UNIT, &word) == 0) {
    const Unit unit = std::string_view(word) == "cm" ? Unit::centimetre : Unit::inch;
    const double millimetres = 1000 * metres_in(unit);
    metadata.resolution = {image->Xres * millimetres, image->Yres * millimetres, unit};
  }
  return metadata;
}

void attach(const Metadata& metadata, VipsImage* image) {
  for (const auto& [kind, name] : fields) {
    const std::string_view block = metadata[kind];
    if (!block.empty()) vips_image_set_blob_copy(image, name, block.data(), block.size());
  }
  vips_autorot_remove_angle(image);
  vips_image_remove(image, "jpeg-thumbnail-data");  // It shows the old pixels.

  constexpr Metadata::Resolution exif_default{72, 72, Unit::inch};
  Metadata::Resolution resolution = metadata.resolution.value_or(exif_default);
  if (resolution.unit == Unit::none) resolution = exif_default;
  image->Xres = resolution.x / (1000 * metres_in(resolution.unit));
  image->Yres = resolution.y / (1000 * metres_in(resolution.unit));
  vips_image_set_string(image, VIPS_META_RESOLUTION_UNIT,
                        resolution.unit == Unit::inch ? "in" : "cm");
}

/// Asking for regions keeps the work on this thread, and the image in memory only once.
bool read_pixels(VipsImage* image, cv::Mat& pixels) {
  constexpr int strip_rows = 16;
  const int depth = image->BandFmt == VIPS_FORMAT_USHORT ? CV_16U : CV_8U;
  const Owned<VipsRegion> region(vips_region_new(image));
  if (!region) return false;
  pixels.create(image->Ysize, image->Xsize, CV_MAKETYPE(depth, image->Bands));
  for (int y = 0; y < pixels.rows; ++y) {
    const VipsRect strip{0, y, pixels.cols, strip_rows};
    if (y % strip_rows == 0 && vips_region_prepare(region.get(), &strip) != 0) return false;
    const cv::Mat row(1, pixels.cols, pixels.type(), VIPS_REGION_ADDR(region, 0, y));
    swap_red_and_blue(row).copyTo(pixels.row(y));
  }
  return true;
}

}  // namespace

Page load_with_vips(const VipsLoader& loader, std::string_view bytes) {
  Page page{.planes = {cv::Mat()}};
  int orientation = 1;
  const Outcome outcome = attempt([&] {
    VipsImage* image = nullptr;
    VipsBlob* const blob = vips_blob_new(nullptr, bytes.data(), bytes.size());
    const int status = vips_call(loader.name, blob, &image, "access", VIPS_ACCESS_SEQUENTIAL,
                                 "fail_on", VIPS_FAIL_ON_ERROR, nullptr);
    vips_area_unref(VIPS_AREA(blob));
    if (status != 0) return false;
    const Owned<VipsImage> owner(image);
    check_claimed_size(image->Xsize, image->Ysize, loader.least_bytes_per_pixel, bytes.size());
    require<FormatError>(image->Type != VIPS_INTERPRETATION_CMYK && image->Bands <= 4,
                         "the {} is neither grey nor RGB; convert it from CMYK first",
                         loader.format);
    require<FormatError>(vips_image_get_n_pages(image) == 1,
                         "the {} is an animation; split it into its frames", loader.format);
    // Setting EXIF data applies their resolution, which the WebP loader has overwritten.
    const Metadata found = metadata_of(image);
    if (const auto exif = loader.exif.empty() ? found[Kind::exif] : loader.exif; !exif.empty()) {
      vips_image_set_blob_copy(image, VIPS_META_EXIF_NAME, exif.data(), exif.size());
    }
    page.metadata = metadata_of(image);
    orientation = vips_image_get_orientation(image);
    return read_pixels(image, page.planes[0]);
  });
  require<FormatError>(outcome.succeeded && !tells_of_lost_pixels(outcome.messages),
                       "the {} is truncated or damaged{}{}", loader.format,
                       outcome.messages.empty() ? "" : ": ", outcome.first_message());
  turn_upright(page, orientation);
  return page;
}

std::string save_with_vips(const std::string& saver, const cv::Mat& image,
                           const Metadata& metadata) {
  cv::Mat pixels = swap_red_and_blue(image);
  if (!pixels.isContinuous()) pixels = pixels.clone();
  const bool is_deep = pixels.depth() == CV_16U;
  const VipsInterpretation grey = is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  const VipsInterpretation colour = is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  const int is_bare = metadata.blocks.empty() && !metadata.resolution ? TRUE : FALSE;

  // Each saving starts three threads, whose stacks count against such a limit.
  static std::mutex turn;
  std::unique_lock one_at_a_time(turn, std::defer_lock);
  if (is_limited(RLIMIT_DATA) || is_limited(RLIMIT_AS)) one_at_a_time.lock();

  std::string bytes;
  const Outcome outcome = attempt([&] {
    const Owned<VipsImage> source(vips_image_new_from_memory(
        pixels.data, pixels.total() * pixels.elemSize(), pixels.cols, pixels.rows,
        pixels.channels(), is_deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR));
    if (!source) return false;
    source->Type = pixels.channels() < 3 ? grey : colour;
    attach(metadata, source.get());
    void* buffer = nullptr;
    std::size_t size = 0;
    if (vips_image_write_to_buffer(source.get(), saver.c_str(), &buffer, &size, "strip", is_bare,
                                   nullptr) != 0) {
      return false;
    }
    bytes.assign(Allocated(static_cast<char*>(buffer)).get(), size);
    return true;
  });
  require<FormatError>(outcome.succeeded, "cannot encode it: {}", outcome.first_message());
  return bytes;
}

}  // namespace normprod::codecs
