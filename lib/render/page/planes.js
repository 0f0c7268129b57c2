// Reads the values that the page carries, and turns them into colours.
/* exported element, readPlane, distanceLayers, paint, valueText, drawLegend */
"use strict";

/**
 * Values for each pixel, and how to show them.
 * @typedef {object} Layer
 * @property {string} title For the legend, with the unit.
 * @property {string} unit
 * @property {number} width
 * @property {number} height
 * @property {number} channels
 * @property {Float32Array} values Channels of one pixel stand together. NaN is no value.
 * @property {number} low The value at the start of the palette; for a photo, black.
 * @property {number} high
 * @property {Uint8Array | null} palette RGB triples; null for a photo.
 * @property {boolean} classes The values are names, with no distance between them.
 * @property {number} step The values' precision.
 * @property {boolean} [approximate]
 * @property {Layer} [backdrop] Shown dimly where a value is no more than `low`.
 * @property {string} [summary]
 */

const NO_VALUE_GREY = 128;

/** @param {string} id @returns {HTMLElement} */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function contextOf(canvas, width, height) {
  Object.assign(canvas, { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {HTMLImageElement} image @returns {Uint8ClampedArray} RGBA. */
function pixelsOf(image) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = contextOf(document.createElement("canvas"), width, height);
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height).data;
}

/** @param {string} id @returns {Uint8Array} */
function readPalette(id) {
  const digits = element(id).getAttribute("value")?.match(/../g) ?? [];
  return Uint8Array.from(digits, (pair) => parseInt(pair, 16));
}

/** @param {string} title @param {string} unit */
function withUnit(title, unit) {
  return unit ? `${title} (${unit})` : title;
}

/** Undoes the coding in plane.cpp. @param {string} id @returns {Layer} */
function readPlane(id) {
  const { dataset: data, children } = element(id);
  const images = /** @type {HTMLImageElement[]} */ ([...children]);
  const [coarse, fine] = images.map(pixelsOf);
  const { naturalWidth: width, naturalHeight: height } = images[0];
  const [channels, offset, step, fineBits, missing, low, high] =
    ["channels", "offset", "step", "fineBits", "missing", "low", "high"].map((key) => Number(data[key]));

  const values = new Float32Array(width * height * channels);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let channel = 0; channel < channels; channel++) {
      const at = 4 * pixel + channel;
      const code = (coarse[at] << fineBits) + (fine ? fine[at] : 0);
      values[pixel * channels + channel] = code === missing ? NaN : offset + step * code;
    }
  }
  const unit = data.unit ?? "";
  return {
    title: withUnit(data.title ?? "", unit),
    palette: data.look === "photo" ? null : readPalette(data.palette ?? ""),
    classes: data.look === "classes",
    approximate: data.lossy === "true",
    unit, width, height, channels, values, low, high, step,
  };
}

/** Each pixel's largest distance in any channel. @param {Layer} a @param {Layer} b */
function distances(a, b) {
  const result = new Float32Array(a.width * a.height);
  for (let pixel = 0; pixel < result.length; pixel++) {
    let largest = 0;
    for (let channel = 0; channel < a.channels; channel++) {
      const other = b.values[pixel * b.channels + (channel % b.channels)];
      largest = Math.max(largest, Math.abs(a.values[pixel * a.channels + channel] - other));
    }
    result[pixel] = a.classes ? Math.sign(largest) : largest;
  }
  return result;
}

/** A limit for the colour scale that a few outliers do not stretch.
 * @param {Float32Array[]} planes @param {number} tolerance */
function usualLargest(planes, tolerance) {
  const sample = [];
  for (const values of planes) {
    const stride = Math.ceil(values.length / 20011);
    for (let at = 0; at < values.length; at += stride) {
      if (values[at] > tolerance) sample.push(values[at]);
    }
  }
  sample.sort((a, b) => a - b);
  const usual = sample[Math.floor(0.95 * sample.length)] ?? tolerance + 1;
  return Math.max(usual, 2 * tolerance);
}

/**
 * Where each result lies further than `tolerance` from the reference, all on one scale.
 * @param {Layer[]} results @param {Layer} reference @param {number} tolerance
 * @param {string} title @param {string} verb
 * @returns {Layer[]}
 */
function distanceLayers(results, reference, tolerance, title, verb) {
  const planes = results.map((result) => distances(result, reference));
  const high = usualLargest(planes, tolerance);
  // The darkest colours would be lost in the backdrop.
  const palette = readPalette("heat-colours").subarray(3 * 80);
  return results.map((result, run) => {
    let known = 0;
    let far = 0;
    for (const distance of planes[run]) {
      if (distance >= 0) known++;
      if (distance > tolerance) far++;
    }
    const share = (100 * far) / Math.max(known, 1);
    const margin = result.step < 1 || tolerance >= 1 ? ` by over ${rounded(tolerance)} ${result.unit}` : "";
    return {
      ...result,
      title: withUnit(title, result.unit),
      summary: `${share.toFixed(share < 1 && far > 0 ? 2 : 1)}% ${verb}${margin}`,
      values: planes[run], channels: 1, low: tolerance, high, palette, classes: false, backdrop: result,
    };
  });
}

/** @param {number} value */
function rounded(value) {
  return Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** From 0 to 1 along the layer's scale. @param {Layer} layer @param {number} value */
function shareOf(layer, value) {
  return Math.min(Math.max((value - layer.low) / (layer.high - layer.low || 1), 0), 1);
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
        level = 14 + 44 * shareOf(backdrop, backdrop.values[pixel * backdrop.channels]);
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

/** @param {Layer} layer @param {number} x @param {number} y From 0 to 1 across the picture. */
function valueText(layer, x, y) {
  const pixel = Math.floor(y * layer.height) * layer.width + Math.floor(x * layer.width);
  const values = [...layer.values.subarray(pixel * layer.channels, (pixel + 1) * layer.channels)];
  if (values.some(Number.isNaN)) return "no value";
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(2 * layer.step)), 0), 20);
  const numbers = values.map((value) => value.toFixed(decimals)).join(" ");
  return `${layer.approximate ? "≈ " : ""}${numbers} ${layer.unit}`.trim();
}

/** @param {HTMLElement} legend @param {Layer} layer */
function drawLegend(legend, layer) {
  const { palette, low, high } = layer;
  if (!palette) return legend.replaceChildren();
  const colours = palette.length / 3;
  const bar = document.createElement("canvas");
  const values = Float32Array.from({ length: colours }, (_, k) => low + ((high - low) * k) / (colours - 1 || 1));
  paint(bar, { ...layer, width: colours, height: 1, values, backdrop: undefined });

  const ticks = Object.assign(document.createElement("div"), { className: "ticks" });
  const rough = (high - low) / 6 || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(power * ([1, 2, 5].find((lead) => lead * power >= rough) ?? 10), layer.step);
  for (let k = Math.ceil(low / step); k * step <= high * (1 + 1e-9 * Math.sign(high)); k++) {
    const share = layer.classes ? (k * step + 0.5) / colours : shareOf(layer, k * step);
    const tick = ticks.appendChild(document.createElement("span"));
    tick.textContent = String(Number((k * step).toPrecision(8)));
    tick.style.left = `${100 * share}%`;
    tick.style.translate = share < 0.02 ? "0" : share > 0.98 ? "-100%" : "-50%";
  }
  legend.replaceChildren(layer.title, bar, ticks);
}
