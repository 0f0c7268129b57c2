// Small helpers that the other scripts share.
/* exported element, all, append, contextOf, clamp */
"use strict";

/** @param {string} id @returns {HTMLElement} */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {ParentNode} parent @param {string} selector @returns {HTMLElement[]} */
function all(parent, selector) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(selector))];
}

/** @param {HTMLElement} parent @param {string} tag @param {string} className */
function append(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function contextOf(canvas, width, height) {
  Object.assign(canvas, { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
