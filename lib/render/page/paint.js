// Turns a layer's values into colours, and draws the legend that says how.
/* global append, clamp, contextOf */
/* exported paint, drawLegend */

const NO_VALUE_GREY = 128;
/** The backdrop runs between these greys, which are lighter than any colour drawn on it. */
const PALE = [205, 252];

/** From 0 to 1 along the layer's scale. @param {Layer} layer @param {number} value */
function shareOf({ low, high, logarithmic }, value) {
  return clamp(logarithmic ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low || 1), 0, 1);
}

/** @param {HTMLCanvasElement} canvas @param {Layer} layer */
function paint(canvas, layer) {
  const { width, height, channels, values, palette, backdrop } = layer;
  const image = new ImageData(width, height);
  const rgba = image.data.fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let channel = 0; channel < 3; channel++) {
      const value = values[pixel * channels + (channel % channels)];
      let level;
      if (Number.isNaN(value)) {
        level = NO_VALUE_GREY;
      } else if (backdrop && value <= layer.low) {
        level = PALE[0] + (PALE[1] - PALE[0]) * shareOf(backdrop, backdrop.values[pixel * backdrop.channels]);
      } else if (palette) {
        level = palette[3 * Math.round(shareOf(layer, value) * (palette.length / 3 - 1)) + channel];
      } else {
        level = 255 * shareOf(layer, value);
      }
      rgba[4 * pixel + channel] = level;
    }
  }
  contextOf(canvas, width, height).putImageData(image, 0, 0);
}

/** Round values along the scale. @param {Layer} layer @returns {number[]} */
function ticksOf({ low, high, step: precision, logarithmic }) {
  if (logarithmic) return [0, 1, 2, 3, 4].map((k) => Number((low * (high / low) ** (k / 4)).toPrecision(2)));
  const ticks = [];
  const rough = (high - low) / 6 || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(power * ([1, 2, 5].find((lead) => lead * power >= rough) ?? 10), precision);
  for (let k = Math.ceil(low / step); k * step <= high * (1 + 1e-9 * Math.sign(high)); k++) {
    ticks.push(Number((k * step).toPrecision(8)));
  }
  return ticks;
}

/** A photo, or no layer, has none. @param {HTMLElement} legend @param {Layer | null} layer */
function drawLegend(legend, layer) {
  if (!layer?.palette) return legend.replaceChildren();
  legend.replaceChildren(layer.title);
  const colours = layer.palette.length / 3;
  paint(/** @type {HTMLCanvasElement} */ (append(legend, "canvas")), {
    ...layer,
    width: colours, height: 1, values: Float32Array.from({ length: colours }, (_, k) => k),
    low: 0, high: colours - 1, logarithmic: false, backdrop: undefined,
  });

  const ticks = append(legend, "div", "ticks");
  for (const value of ticksOf(layer)) {
    const share = layer.classes ? (value + 0.5) / colours : shareOf(layer, value);
    const tick = append(ticks, "span");
    tick.textContent = String(value);
    tick.style.left = `${100 * share}%`;
    tick.style.translate = share < 0.02 ? "0" : share > 0.98 ? "-100%" : "-50%";
  }
}
