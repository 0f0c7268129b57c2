// The state of the pictures (layer, layout, zoom and the pixel being read), and how it is drawn.
/* global all, append, clamp, distanceLayers, drawLegend, element, listen, paint, readPlane, valueText, Zoom */

/** @template T @param {(key: string) => T} compute @returns {(key: string) => T} */
function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

/** One picture, with the lines of text below it. */
class Panel {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.figure = figure;
    this.title = all(figure, "b")[0].textContent ?? "";
    this.view = all(figure, ".view")[0];
    this.canvas = /** @type {HTMLCanvasElement} */ (append(this.view, "canvas"));
    const below = append(figure, "div");
    this.legend = append(below, "div", "legend");
    const readings = append(below, "div", "readings");
    this.summary = append(readings, "span");
    this.value = append(readings, "b");
    /** @type {Layer | null} */
    this.layer = null;
    this.hasGrey = false;
  }

  /** @param {Layer} layer */
  show(layer) {
    if (layer === this.layer) return;
    this.layer = layer;
    this.hasGrey = layer.values.includes(NaN);
    paint(this.canvas, layer);
  }
}

class Viewer {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.panels = all(root, ".panel").map((figure) => new Panel(figure));
    this.runs = all(root, "[id^=result-].plane").length;
    this.slider = /** @type {HTMLInputElement} */ (element("flip"));
    this.other = /** @type {HTMLSelectElement} */ (element("other"));
    this.other.append(...this.panels.map(({ title }) => new Option(title)));
    this.other.selectedIndex = Math.min(Math.max(this.runs - 1, 1), this.panels.length - 1);
    this.plane = remembered(readPlane);
    this.layers = remembered((name) => this.readLayers(name));
    this.width = this.plane("result-0").width;
    this.height = this.plane("result-0").height;

    this.layer = "result";
    this.drawnLayer = "";
    this.layout = "grid";
    /** The panel that Flip shows, and whose value the status line gives. */
    this.current = 0;
    this.zoom = new Zoom(Math.max(Math.max(this.width, this.height) / 8, 1));
    /** @type {number[] | null} The column and row under the ring. */
    this.pixel = null;
  }

  /** @param {string} name @returns {Layer[]} One for each run. */
  readLayers(name) {
    if (name === "result" || name === "uncertainty") {
      return Array.from({ length: this.runs }, (_, run) => this.plane(`${name}-${run}`));
    }
    const results = this.layers("result");
    const tolerance = Number(this.root.dataset.tolerance);
    return name === "error"
      ? distanceLayers(results, this.plane("truth"), "Error", tolerance, true)
      : distanceLayers(results, results[0], `Difference from ${this.panels[0].title}`, tolerance, false);
  }

  /** @param {number} index Wraps around. */
  flipTo(index) {
    this.layout = "flip";
    this.current = (index + this.panels.length) % this.panels.length;
  }

  swap() {
    const shown = this.current;
    this.flipTo(this.other.selectedIndex);
    this.other.selectedIndex = shown;
  }

  /** @param {Place} place In a view. @param {Panel} panel */
  pointAt(place, panel) {
    const [x, y] = this.zoom.toPicture(place);
    this.putRing(x * this.width, y * this.height);
    this.current = this.panels.indexOf(panel);
  }

  /** @param {number} column @param {number} row */
  putRing(column, row) {
    this.pixel = [clamp(Math.floor(column), 0, this.width - 1), clamp(Math.floor(row), 0, this.height - 1)];
  }

  /** In the picture: the ring if it is in view, and otherwise the view's middle. @returns {Place} */
  get focus() {
    const ring = this.ring;
    const inView = ring && this.zoom.toView(ring).every((at) => at >= 0 && at <= 1);
    return inView ? ring : this.zoom.toPicture([0.5, 0.5]);
  }

  /** In the picture. @returns {Place | null} */
  get ring() {
    return this.pixel && [(this.pixel[0] + 0.5) / this.width, (this.pixel[1] + 0.5) / this.height];
  }

  /** The view follows it. @param {number} dx @param {number} dy In pixels. */
  moveRing(dx, dy) {
    const [x, y] = this.focus;
    this.putRing(x * this.width + dx, y * this.height + dy);
    this.zoom.reveal(this.ring ?? [x, y]);
  }

  /** @param {number} factor */
  magnify(factor) {
    this.zoom.magnify(factor, this.zoom.toView(this.focus));
  }

  /** Takes the fewest columns that bring every run onto one screen. */
  fit() {
    const count = this.runs > 1 ? this.runs : this.panels.length;
    const across = this.root.clientWidth;
    const room = clamp(innerHeight - 100, 640, this.runs > 1 ? 900 : 1100);
    /** @param {number} columns */
    const fits = (columns) =>
      Math.ceil(count / columns) * ((across / columns) * (this.height / this.width) + 30) <= room;
    let columns = count <= 3 && across / count > 340 ? count : 1;
    while (columns < count && !fits(columns) && across / (columns + 1) > 160) columns++;
    this.root.style.setProperty("--columns", String(columns));
    this.draw();
  }

  draw() {
    if (this.layer !== this.drawnLayer) this.drawLayer();
    this.drawLayout();
    this.drawZoom();
    this.drawReading();
  }

  drawLayer() {
    this.drawnLayer = this.layer;
    const compares = this.runs > 1;
    for (const panel of this.panels) {
      const data = panel.figure.dataset;
      const name = data.layer ?? this.layer;
      panel.show(data.plane ? this.plane(data.plane) : this.layers(name)[Number(data.run)]);
      panel.summary.textContent = data[name] ?? "";
      const sharesLegend = compares && (!data.plane || name === "result");
      drawLegend(panel.legend, sharesLegend ? null : panel.layer);
    }
    // The runs share a scale, but a flat picture has too few digits for its ticks.
    const finest = this.layers(this.layer).reduce((a, b) => (b.step < a.step ? b : a));
    drawLegend(element("legend"), compares ? finest : null);
    for (const meaning of all(element("meanings"), "[data-layer]")) {
      meaning.hidden = compares && meaning.dataset.layer !== this.layer;
    }
    element("grey").hidden = !this.panels.some((panel) => panel.hasGrey);
  }

  drawLayout() {
    for (const button of all(this.root, "button[data-layer], button[data-layout]")) {
      const { layer, layout } = button.dataset;
      button.setAttribute("aria-pressed", String(layer === this.layer || layout === this.layout));
    }
    this.root.classList.toggle("flip", this.layout === "flip");
    this.panels.forEach(({ figure }, k) => figure.classList.toggle("current", k === this.current));
    this.slider.valueAsNumber = this.current;
    this.slider.setAttribute("aria-valuetext", this.panels[this.current].title);
  }

  drawZoom() {
    const { scale, transform } = this.zoom;
    this.root.style.setProperty("--zoom", transform);
    this.root.classList.toggle("zoomed", scale > 1);
    this.root.classList.toggle("magnified", scale * this.panels[this.current].view.clientWidth > 2 * this.width);
    element("zoom-fit").textContent = `${Number(scale.toFixed(1))}×`;
  }

  drawReading() {
    const { pixel, ring } = this;
    for (const { layer, value } of this.panels) value.textContent = pixel && layer ? valueText(layer, pixel) : "";
    this.root.classList.toggle("pointing", pixel !== null);
    if (!pixel || !ring) return element("place").replaceChildren();
    const [column, row] = pixel.map((at) => at * Number(this.root.dataset.stride));
    const { title, value } = this.panels[this.current];
    element("place").textContent = `x ${column}, y ${row} · ${title}: ${value.textContent}`;
    const [x, y] = this.zoom.toView(ring);
    this.root.style.setProperty("--ring-x", `${100 * x}%`);
    this.root.style.setProperty("--ring-y", `${100 * y}%`);
  }
}

addEventListener("load", () => {
  const root = document.getElementById("viewer");
  if (!root) return;
  const viewer = new Viewer(root);
  viewer.fit();
  listen(viewer);
});
