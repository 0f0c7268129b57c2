// Works a page's controls as a reader would, then replaces the page with a record of what it saw.
addEventListener("load", () => {
  const each = (selector) => [...document.querySelectorAll(selector)];
  const click = (selector) => each(selector)[0].click();
  const shown = () => each(".panel").flatMap((panel, k) => (panel.offsetWidth ? [k] : []));
  const boxes = (selector) => each(selector).map((found) => found.getBoundingClientRect());
  const point = (type, x, y, pointerId = 1) => {
    const [{ left, top }] = boxes(".view");
    const event = new PointerEvent(type, { clientX: left + x, clientY: top + y, pointerId });
    each(".view")[0].dispatchEvent(event);
  };
  const zooms = () => boxes(".view canvas").map((box, k) => Math.round(box.width / boxes(".view")[k].width));
  const seen = { shown_at_first: shown(), summaries: {} };
  seen.overflows = document.documentElement.scrollWidth > innerWidth;

  point("pointermove", 70, 60);
  seen.pixel = each("#place")[0].textContent.match(/\d+/g).map(Number);
  seen.values = each(".panel output").map((output) => output.textContent);

  const pictures = new Set();
  for (const button of each("#layers button")) {
    button.click();
    pictures.add(each(".view canvas")[1].toDataURL());
    seen.summaries[button.dataset.layer] = each(".readings span").map((span) => span.textContent);
  }
  seen.distinct_pictures = pictures.size;

  click("#zoom-in");
  seen.zooms = zooms();
  const before = boxes(".view canvas");
  point("pointerdown", 50, 50);
  point("pointermove", 70, 50);
  seen.pans = boxes(".view canvas").map((box, k) => Math.round(box.left - before[k].left));
  point("pointerdown", 90, 50, 2);
  point("pointermove", 110, 50, 2);
  seen.pinched_zoom = zooms()[0];

  dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  seen.shown_after_key = shown();
  Object.assign(each("#flip")[0], { value: 2 }).dispatchEvent(new Event("input"));
  seen.shown_after_slider = shown();

  document.body.textContent = ["SEEN", JSON.stringify(seen)].join(" ");
});
