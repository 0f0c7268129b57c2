// Reads the values that the page carries, and measures the distances between them.
/* global clamp, contextOf, element */
/* exported readPlane, distanceLayers, valueText */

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
 * @property {boolean} [logarithmic]
 * @property {Layer} [backdrop] Shown palely where a value is no more than `low`.
 */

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

/** Each pixel's largest distance in any channel; infinite where only the reference has a value.
 * @param {Layer} layer @param {Layer} reference */
function distances({ width, height, channels, values, classes }, reference) {
  const result = new Float32Array(width * height);
  for (let pixel = 0; pixel < result.length; pixel++) {
    let largest = 0;
    for (let at = pixel * channels; at < (pixel + 1) * channels; at++) {
      const own = Number.isNaN(values[at]) ? Infinity : values[at];
      largest = Math.max(largest, Math.abs(own - reference.values[at]));
    }
    result[pixel] = classes ? Math.sign(largest) : largest;
  }
  return result;
}

/** A sample of the finite values, in order. @param {Float32Array[]} planes */
function sortedSample(planes) {
  const sample = [];
  for (const values of planes) {
    const stride = Math.ceil(values.length / 20011);
    for (let at = 0; at < values.length; at += stride) sample.push(values[at]);
  }
  return Float32Array.from(sample).filter(Number.isFinite).sort();
}

/** From orange to deep purple, all of which stand out on a pale backdrop. */
function distancePalette() {
  const heat = readPalette("heat-colours");
  const [lightest, darkest] = [210, 30];
  return Uint8Array.from({ length: 3 * (lightest - darkest) }, (_, k) => heat[3 * (lightest - Math.floor(k / 3)) + (k % 3)]);
}

/**
 * How far each result lies from the reference, all on one logarithmic scale. It starts at
 * `tolerance`, or unless `strict` as much lower as it takes for a tenth of the pixels to show.
 * @param {Layer[]} results @param {Layer} reference @param {string} title
 * @param {number} tolerance @param {boolean} strict
 * @returns {Layer[]}
 */
function distanceLayers(results, reference, title, tolerance, strict) {
  const planes = results.map((result) => distances(result, reference));
  const sample = sortedSample(planes.filter((_, run) => results[run] !== reference));
  /** @type {(values: Float32Array, share: number) => number} */
  const quantile = (values, share) => values[Math.floor(share * values.length)] ?? 0;
  // Whole numbers are exact, but the coding of others may put them a step apart.
  const least = reference.step === 1 ? 0.5 : 2 * reference.step;
  const wanted = strict ? tolerance : Math.min(tolerance, Number(quantile(sample, 0.9).toPrecision(1)));
  const low = Math.max(wanted, least);
  const high = Math.max(quantile(sample.filter((distance) => distance > low), 0.98), 2 * low);
  const palette = distancePalette();
  return results.map((result, run) => ({
    ...result,
    title: withUnit(title, result.unit),
    values: planes[run], channels: 1, low, high, palette, logarithmic: true, classes: false, backdrop: result,
  }));
}

/** @param {Layer} layer @param {number[]} pixel Its column and row. */
function valueText(layer, [column, row]) {
  const first = (row * layer.width + column) * layer.channels;
  const values = [...layer.values.subarray(first, first + layer.channels)];
  if (!values.every(Number.isFinite)) return "no value";
  const decimals = clamp(Math.ceil(-Math.log10(2 * layer.step)), 0, 20);
  const numbers = values.map((value) => value.toFixed(decimals)).join(" ");
  return `${layer.approximate ? "≈ " : ""}${numbers} ${layer.unit}`.trim();
}
