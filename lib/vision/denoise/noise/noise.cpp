#include <fmt/core.h>
#include <normprod/vision/denoise.h>

#include <array>

namespace normprod {

std::string_view name(NoiseKind kind) {
  constexpr std::array names{"gaussian", "poisson", "impulse", "mixed"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string describe(const Noise& noise) {
  std::string text;
  if (noise.sigma > 0) {
    const char* kind = noise.kind == NoiseKind::poisson ? "Poisson"
                       : noise.correlated               ? "spatially correlated, as from a camera"
                       : noise.depends_on_level         ? "Gaussian, varying with the level"
                                                        : "Gaussian";
    text = fmt::format("{}, σ = {:.{}g}{}", kind, noise.sigma, noise.sigma < 999 ? 3 : 5,
                       noise.depends_on_level ? " on average" : "");
  }
  const auto add = [&](double share, const char* what) {
    if (share == 0) return;
    text += fmt::format("{}{:.2g}% {}", text.empty() ? "" : ", with ", 100 * share, what);
  };
  add(noise.salt_and_pepper, "salt and pepper");
  add(noise.random_impulses, "random impulses");
  return text.empty() ? "none" : text;
}

}  // namespace normprod
