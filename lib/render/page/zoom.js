// The part of the pictures that is in view, which all panels share.
/* global clamp */
/* exported Zoom */

/**
 * From 0 to 1 across and down, in a view or in the picture.
 * @typedef {[number, number]} Place
 */

class Zoom {
  /** @param {number} most The largest scale. */
  constructor(most) {
    this.most = most;
    this.scale = 1;
    /** @type {Place} Of the picture's corner, in the view. */
    this.corner = [0, 0];
  }

  /** @param {number} factor @param {Place} about The place in the view that stays put. */
  magnify(factor, about) {
    const [x, y] = this.toPicture(about);
    this.scale = clamp(this.scale * factor, 1, this.most);
    this.moveTo(about[0] - x * this.scale, about[1] - y * this.scale);
  }

  /** Moves the picture. @param {number} dx @param {number} dy In views. */
  pan(dx, dy) {
    this.moveTo(this.corner[0] + dx, this.corner[1] + dy);
  }

  /** Pans no more than it takes to show this place. @param {Place} place In the picture. */
  reveal(place) {
    const margin = 0.05;
    const [dx, dy] = this.toView(place).map((at) => clamp(at, margin, 1 - margin) - at);
    this.pan(dx, dy);
  }

  /** @param {number} x @param {number} y */
  moveTo(x, y) {
    this.corner = [clamp(x, 1 - this.scale, 0), clamp(y, 1 - this.scale, 0)];
  }

  /** @param {Place} place @returns {Place} */
  toPicture([x, y]) {
    return [(x - this.corner[0]) / this.scale, (y - this.corner[1]) / this.scale];
  }

  /** @param {Place} place @returns {Place} */
  toView([x, y]) {
    return [this.corner[0] + x * this.scale, this.corner[1] + y * this.scale];
  }

  /** For CSS. */
  get transform() {
    return `translate(${100 * this.corner[0]}%, ${100 * this.corner[1]}%) scale(${this.scale})`;
  }
}
