// The controls of the pictures: what they show, the shared zoom, and the values under the pointer.
/* global element, readPlane, distanceLayers, paint, valueText, drawLegend */

/** @template T @param {(key: string) => T} compute @returns {(key: string) => T} */
function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

/** @param {ParentNode} parent @param {string} selector @returns {HTMLElement[]} */
function all(parent, selector) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(selector))];
}

/** @param {HTMLElement} parent @param {string} tag @param {string} className */
function append(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/** One picture, with the lines of text below it. */
class Panel {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.figure = figure;
    this.view = all(figure, ".view")[0];
    this.canvas = /** @type {HTMLCanvasElement} */ (append(this.view, "canvas"));
    const readings = append(figure, "div", "readings");
    this.summary = append(readings, "span");
    this.value = append(readings, "output");
    this.legend = figure.dataset.layer ? append(figure, "div", "legend") : null;
    if (this.legend) readings.before(this.legend);
    /** @type {Layer | null} */
    this.layer = null;
  }

  /** @param {Layer} layer */
  show(layer) {
    if (layer === this.layer) return;
    this.layer = layer;
    paint(this.canvas, layer);
    this.summary.textContent = layer.summary ?? "";
    if (this.legend) drawLegend(this.legend, layer);
  }
}

/** The part of the pictures that is in view. Places run from 0 to 1 across a view. */
class Zoom {
  /** @param {HTMLElement} viewer @param {() => number} pixelsAcross Of the picture. */
  constructor(viewer, pixelsAcross) {
    this.viewer = viewer;
    this.pixelsAcross = pixelsAcross;
    this.scale = 1;
    this.x = 0;
    this.y = 0;
  }

  /** Scales about a place, then moves.
   * @param {number} factor @param {number} x @param {number} y @param {number} dx @param {number} dy */
  change(factor, x = 0.5, y = 0.5, dx = 0, dy = 0) {
    const scale = Math.min(Math.max(this.scale * factor, 1), Math.max(this.pixelsAcross() / 8, 1));
    /** @type {(offset: number, about: number, shift: number) => number} */
    const moved = (offset, about, shift) =>
      Math.min(Math.max(about - ((about - offset) * scale) / this.scale + shift, 1 - scale), 0);
    [this.x, this.y, this.scale] = [moved(this.x, x, dx), moved(this.y, y, dy), scale];

    const viewWidth = Math.max(...all(this.viewer, ".view").map((view) => view.clientWidth));
    this.viewer.style.setProperty("--zoom", `translate(${100 * this.x}%, ${100 * this.y}%) scale(${scale})`);
    this.viewer.classList.toggle("zoomed", scale > 1);
    this.viewer.classList.toggle("magnified", scale * viewWidth > 2 * this.pixelsAcross());
    element("zoom-fit").textContent = `${Number(scale.toFixed(1))}×`;
  }

  /** The place in the picture. @param {number} x @param {number} y */
  toPicture(x, y) {
    return [x - this.x, y - this.y].map((place) => Math.min(Math.max(place / this.scale, 0), 1 - 1e-9));
  }
}

class Viewer {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.panels = all(root, ".panel").map((figure) => new Panel(figure));
    this.runs = all(root, "[id^=result-].plane").length;
    this.slider = /** @type {HTMLInputElement} */ (element("flip"));
    this.plane = remembered(readPlane);
    this.layers = remembered((name) => this.readLayers(name));
    this.zoom = new Zoom(root, () => this.plane("result-0").width);
    /** @type {Map<number, number[]>} Where each pressed pointer is, in its view. */
    this.pressed = new Map();

    this.showLayer("result");
    this.setLayout("grid");
    this.listenToControls();
    for (const { view } of this.panels) this.listenToPointers(view);
  }

  /** @param {string} name @returns {Layer[]} One for each run. */
  readLayers(name) {
    if (name === "result" || name === "uncertainty") {
      return Array.from({ length: this.runs }, (_, run) => this.plane(`${name}-${run}`));
    }
    const results = this.layers("result");
    const tolerance = Number(this.root.dataset.tolerance);
    if (name === "error") return distanceLayers(results, this.plane("truth"), tolerance, "Error", "are off");
    const first = all(this.root, "figcaption b")[0].textContent;
    return distanceLayers(results, results[0], tolerance, `Difference from ${first}`, "differ");
  }

  /** @param {string} group @param {string} key @param {string} value */
  press(group, key, value) {
    for (const button of all(element(group), "button")) {
      button.setAttribute("aria-pressed", String(button.dataset[key] === value));
    }
  }

  /** @param {string} name */
  showLayer(name) {
    for (const panel of this.panels) {
      const { plane, run, layer = name } = panel.figure.dataset;
      panel.show(plane ? this.plane(plane) : this.layers(layer)[Number(run)]);
    }
    if (this.runs > 1) drawLegend(element("legend"), this.layers(name)[0]);
    this.press("layers", "layer", name);
  }

  /** @param {string} layout */
  setLayout(layout) {
    this.root.classList.toggle("flip", layout === "flip");
    this.press("layouts", "layout", layout);
    this.panels.forEach(({ figure }, k) => figure.classList.toggle("current", k === this.slider.valueAsNumber));
    this.fit();
  }

  /** Takes the fewest columns that bring every run onto one screen. */
  fit() {
    const { width, height } = this.plane("result-0");
    const count = this.runs > 1 ? this.runs : this.panels.length;
    const across = this.root.clientWidth;
    const room = Math.min(Math.max(innerHeight - 100, 640), this.runs > 1 ? 900 : 1100);
    /** @param {number} columns */
    const fits = (columns) => Math.ceil(count / columns) * ((across / columns) * (height / width) + 30) <= room;
    let columns = count <= 3 && across / count > 340 ? count : 1;
    while (columns < count && !fits(columns) && across / (columns + 1) > 160) columns++;
    this.root.style.setProperty("--columns", String(columns));
    this.zoom.change(1);
  }

  /** @param {number} by */
  flip(by) {
    const count = this.panels.length;
    this.slider.valueAsNumber = (this.slider.valueAsNumber + by + count) % count;
    this.setLayout("flip");
  }

  /** @param {number[] | null} place In a view. */
  pointAt(place) {
    this.root.classList.toggle("pointing", place !== null);
    const [x, y] = place ? this.zoom.toPicture(place[0], place[1]) : [0, 0];
    for (const { layer, value } of this.panels) value.textContent = place && layer ? valueText(layer, x, y) : "";
    const { width, height } = this.plane("result-0");
    const [column, row] = [x * width, y * height].map((at) => Math.floor(at) * Number(this.root.dataset.stride));
    element("place").textContent = place ? `x ${column}, y ${row}` : "";
    if (!place) return;
    this.root.style.setProperty("--pointer-x", `${100 * place[0]}%`);
    this.root.style.setProperty("--pointer-y", `${100 * place[1]}%`);
  }

  listenToControls() {
    for (const button of all(this.root, ".choices button")) {
      const { layer, layout } = button.dataset;
      if (layer) button.onclick = () => this.showLayer(layer);
      if (layout) button.onclick = () => this.setLayout(layout);
    }
    element("zoom-in").onclick = () => this.zoom.change(2);
    element("zoom-out").onclick = () => this.zoom.change(1 / 2);
    element("zoom-fit").onclick = () => this.zoom.change(0);
    this.slider.oninput = () => this.setLayout("flip");
    addEventListener("resize", () => this.fit());

    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => this.flip(-1),
      ArrowRight: () => this.flip(1),
      Escape: () => this.setLayout("grid"),
      "+": () => this.zoom.change(2),
      "-": () => this.zoom.change(1 / 2),
      0: () => this.zoom.change(0),
    };
    addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key]();
    });
  }

  /** One pointer pans, and two pinch. @param {number} id @param {number[]} place */
  drag(id, [x, y]) {
    const from = this.pressed.get(id);
    if (!from) return;
    const other = [...this.pressed].find(([otherId]) => otherId !== id)?.[1];
    this.pressed.set(id, [x, y]);
    if (!other) return this.zoom.change(1, x, y, x - from[0], y - from[1]);
    const before = Math.hypot(from[0] - other[0], from[1] - other[1]);
    if (before > 0) this.zoom.change(Math.hypot(x - other[0], y - other[1]) / before, other[0], other[1]);
  }

  /** @param {HTMLElement} view */
  listenToPointers(view) {
    /** @param {MouseEvent} event @returns {[number, number]} */
    const placeOf = (event) => {
      const box = view.getBoundingClientRect();
      return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    };
    view.onpointerdown = (event) => {
      this.pressed.set(event.pointerId, placeOf(event));
      this.pointAt(placeOf(event));
    };
    view.onpointermove = (event) => {
      this.drag(event.pointerId, placeOf(event));
      this.pointAt(placeOf(event));
    };
    view.onpointerup = view.onpointercancel = (event) => this.pressed.delete(event.pointerId);
    view.onpointerleave = (event) => {
      this.pressed.delete(event.pointerId);
      // A finger leaves as soon as it lifts, and its values should stay to be read.
      if (event.pointerType === "mouse") this.pointAt(null);
    };
    view.ondblclick = (event) => this.zoom.change(event.shiftKey ? 1 / 2 : 2, ...placeOf(event));
    view.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom.change(2 ** (-Math.min(Math.max(event.deltaY, -40), 40) / 80), ...placeOf(event));
      this.pointAt(placeOf(event));
    };
  }
}

addEventListener("load", () => {
  const root = document.getElementById("viewer");
  if (root) new Viewer(root);
});
