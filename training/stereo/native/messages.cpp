// Sum-product along chains with truncated linear smoothness, and its gradient, which the library's
// solver has no need of.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace {

constexpr int truncation = 6;

/// Arrays are [node][label]. An edge has the number of its node that comes first in memory.
struct Chains {
  int count;
  int length;
  int labels;
  /// In nodes. The step along a chain may be negative.
  int first;
  int between;
  int step;

  std::ptrdiff_t node(int chain, int position) const {
    return first + chain * between + position * step;
  }
  std::ptrdiff_t edge_after(std::ptrdiff_t node) const { return std::min(node, node + step); }
};

/// A function of the distance between labels, which is constant from the truncation on.
using Kernel = std::array<float, truncation + 1>;

Kernel factors_of(float weight) {
  Kernel factors{1};
  const float ratio = std::exp(-weight);
  for (int distance = 1; distance <= truncation; ++distance) {
    factors[distance] = factors[distance - 1] * ratio;
  }
  return factors;
}

float dot(const float* a, const float* b, int count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int k = 0; k < count; ++k) sum += a[k] * b[k];
  return sum;
}

/// A number for each label, with zeros past both ends.
class Row {
 public:
  explicit Row(int labels) : labels_(labels), padded_(labels + 2 * truncation) {}

  float* data() { return &padded_[truncation]; }

  /// Becomes a × b over the sum of that, which it returns.
  float set_to_normalised(const float* a, const float* b) {
    const float total = dot(a, b, labels_);
    for (int l = 0; l < labels_; ++l) data()[l] = a[l] * b[l] * (1 / total);
    return total;
  }

  /// As if its numbers added up to 1.
  void convolve(const Kernel& kernel, float* __restrict out) {
    const float* in = data();
    const float far = kernel[truncation];
    for (int l = 0; l < labels_; ++l) {
      float sum = far + (kernel[0] - far) * in[l];
      for (int d = 1; d < truncation; ++d) sum += (kernel[d] - far) * (in[l - d] + in[l + d]);
      out[l] = sum;
    }
  }

 private:
  int labels_;
  std::vector<float> padded_;
};

}  // namespace

extern "C" {

/// Sets the message that arrives at each node.
void pass_messages(const Chains* chains, const float* odds, const float* weights, float* messages) {
  const int labels = chains->labels;
  Row sent(labels);
  for (int chain = 0; chain < chains->count; ++chain) {
    std::fill_n(messages + chains->node(chain, 0) * labels, labels, 1);
    for (int position = 0; position + 1 < chains->length; ++position) {
      const std::ptrdiff_t node = chains->node(chain, position);
      sent.set_to_normalised(messages + node * labels, odds + node * labels);
      sent.convolve(factors_of(weights[chains->edge_after(node)]),
                    messages + (node + chains->step) * labels);
    }
  }
}

/// From a loss's gradient by the messages, adds to its gradients by the odds and by the weights.
void pass_gradients(const Chains* chains, const float* odds, const float* weights,
                    const float* messages, const float* by_messages, float* by_odds,
                    float* by_weights) {
  const int labels = chains->labels;
  Row sent(labels);
  Row by_message(labels);
  std::vector<float> scratch(labels);
  for (int chain = 0; chain < chains->count; ++chain) {
    const float* last = by_messages + chains->node(chain, chains->length - 1) * labels;
    std::copy_n(last, labels, by_message.data());
    for (int position = chains->length - 2; position >= 0; --position) {
      const std::ptrdiff_t node = chains->node(chain, position);
      const std::ptrdiff_t at = node * labels;
      const float total = sent.set_to_normalised(messages + at, odds + at);
      const Kernel factors = factors_of(weights[chains->edge_after(node)]);
      Kernel slopes{};
      for (int d = 1; d <= truncation; ++d) slopes[d] = -d * factors[d];
      sent.convolve(slopes, scratch.data());
      by_weights[chains->edge_after(node)] += dot(scratch.data(), by_message.data(), labels);

      // Normalising takes out any constant, so the sum of these numbers does not matter.
      by_message.convolve(factors, scratch.data());
      const float mean = dot(scratch.data(), sent.data(), labels);
      float* carried = by_message.data();
#pragma omp simd
      for (int l = 0; l < labels; ++l) {
        const float by_product = (scratch[l] - mean) * (1 / total);
        by_odds[at + l] += by_product * messages[at + l];
        carried[l] = by_messages[at + l] + by_product * odds[at + l];
      }
    }
  }
}
}
