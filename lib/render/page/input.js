// What buttons, keys and pointers do to the viewer.
/* global all, clamp, element */
/* exported listen */

/** The share of a view that one key press pans. */
const PAN_STEP = 0.25;
/** A held key moves the ring across the view in this many repeats. */
const REPEATS_ACROSS = 60;

/** Each handler changes the viewer's state, which is then drawn as a whole.
 * @param {Viewer} viewer */
function listen(viewer) {
  listenToControls(viewer);
  listenToKeys(viewer);
  for (const panel of viewer.panels) listenToPointers(viewer, panel);
  for (const type of ["click", "dblclick", "input", "keydown", "pointerdown", "pointermove"]) {
    viewer.root.addEventListener(type, () => viewer.draw());
  }
  addEventListener("resize", () => viewer.fit());
}

/** @param {Viewer} viewer */
function listenToControls(viewer) {
  for (const button of all(viewer.root, ".choices button")) {
    const { layer, layout } = button.dataset;
    if (layer) button.onclick = () => (viewer.layer = layer);
    if (layout) button.onclick = () => (viewer.layout = layout);
  }
  element("zoom-in").onclick = () => viewer.magnify(2);
  element("zoom-out").onclick = () => viewer.magnify(1 / 2);
  element("zoom-fit").onclick = () => viewer.magnify(0);
  element("swap").onclick = () => viewer.swap();
  viewer.slider.oninput = () => viewer.flipTo(viewer.slider.valueAsNumber);
}

/** Only while the focus is in the viewer, so that the rest of the page keeps its keys.
 * @param {Viewer} viewer */
function listenToKeys(viewer) {
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    arrowleft: () => viewer.flipTo(viewer.current - 1),
    arrowright: () => viewer.flipTo(viewer.current + 1),
    x: () => viewer.swap(),
    escape: () => Object.assign(viewer, { layout: "grid", pixel: null }),
    "+": () => viewer.magnify(2),
    "=": () => viewer.magnify(2),
    "-": () => viewer.magnify(1 / 2),
    0: () => viewer.magnify(0),
    w: () => viewer.zoom.pan(0, PAN_STEP),
    a: () => viewer.zoom.pan(PAN_STEP, 0),
    s: () => viewer.zoom.pan(0, -PAN_STEP),
    d: () => viewer.zoom.pan(-PAN_STEP, 0),
  };
  /** @type {Record<string, number[] | undefined>} */
  const arrows = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

  viewer.root.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target === viewer.other) return;
    const key = event.key.toLowerCase();
    const arrow = event.shiftKey && arrows[key];
    const step = event.repeat ? Math.ceil(viewer.width / viewer.zoom.scale / REPEATS_ACROSS) : 1;
    const action = arrow ? () => viewer.moveRing(step * arrow[0], step * arrow[1]) : keys[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** @param {Viewer} viewer @param {Panel} panel */
function listenToPointers(viewer, panel) {
  const { view } = panel;
  /** @type {Map<number, Place>} Where each pressed pointer is. */
  const pressed = new Map();
  /** @param {MouseEvent} event @returns {Place} */
  const placeOf = (event) => {
    const box = view.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  };

  view.onpointerdown = (event) => {
    if (event.button !== 0) return;
    view.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    viewer.pointAt(placeOf(event), panel);
  };
  // One pointer pans, and two pinch.
  view.onpointermove = (event) => {
    const to = placeOf(event);
    const from = pressed.get(event.pointerId);
    if (!from) return viewer.pointAt(to, panel);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    pressed.set(event.pointerId, to);
    if (!other) return viewer.zoom.pan(to[0] - from[0], to[1] - from[1]);
    const [before, after] = [from, to].map(([x, y]) => Math.hypot(x - other[0], y - other[1]));
    if (before > 0) viewer.zoom.magnify(after / before, other);
  };
  view.onpointerup = view.onpointercancel = (event) => pressed.delete(event.pointerId);
  view.ondblclick = (event) => viewer.zoom.magnify(event.shiftKey ? 1 / 2 : 2, placeOf(event));
  view.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    viewer.zoom.magnify(2 ** (-clamp(event.deltaY, -40, 40) / 80), placeOf(event));
    viewer.draw();
  };
}
