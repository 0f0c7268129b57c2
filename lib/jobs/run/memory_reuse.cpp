#include <normprod/jobs/memory.h>

#include <normprod/core/buffer.h>
#include <normprod/core/page_heap.h>

#include <opencv2/core/mat.hpp>

namespace normprod::jobs {
namespace {

constexpr std::size_t kept_bytes = std::size_t{512} << 20;
/// What is kept may lie idle beside a job's larger arrays, which no budget counts.
constexpr std::size_t least_room = 8 * kept_bytes;
#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;  // It cannot see past a block's end within our heap.
#else
constexpr bool is_sanitized = false;
#endif

/// Gives images the memory of `Buffer`s.
class ImageAllocator final : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, std::size_t* steps,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    if (data != nullptr || steps == nullptr) {
      return cv::Mat::getStdAllocator()->allocate(dims, sizes, type, data, steps, access, usage);
    }
    auto image = std::make_unique<cv::UMatData>(this);
    image->size = CV_ELEM_SIZE(type);
    for (int axis = dims - 1; axis >= 0; --axis) {
      steps[axis] = image->size;
      image->size *= sizes[axis];
    }
    image->data = image->origdata = PageAllocator<uchar>().allocate(image->size);
    return image.release();
  }

  bool allocate(cv::UMatData* image, cv::AccessFlag /*access*/,
                cv::UMatUsageFlags /*usage*/) const override {
    return image != nullptr;
  }

  void deallocate(cv::UMatData* image) const override {
    if (image != nullptr) PageAllocator<uchar>().deallocate(image->origdata, image->size);
    delete image;
  }
};

}  // namespace

void reuse_freed_memory(const Settings& settings) {
  if (is_sanitized || reservation_limit() || memory_allowed(settings) < least_room) return;
  static std::once_flag begun;
  std::call_once(begun, [] {
    keep_freed_buffers(kept_bytes);
    cv::Mat::setDefaultAllocator(new ImageAllocator);  // Images may outlive any other object.
  });
}

}  // namespace normprod::jobs
