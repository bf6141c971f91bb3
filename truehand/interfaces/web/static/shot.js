// A picture of the screen with marks drawn on it.

import { h } from "truehand/dom.js";

/** Where `box` lies in a picture that shows `area`. Both are [x, y, width, height]. */
export function placed([x, y, width, height], [left, top, across, down]) {
  const share = (part, whole) => `${(100 * part) / whole}%`;
  return {
    left: share(x - left, across),
    top: share(y - top, down),
    width: share(width, across),
    height: share(height, down),
  };
}

export function mark(kind, box, area, label) {
  const low = box[1] - area[1] < area[3] / 8;
  const late = box[0] - area[0] > area[2] * 0.7;
  const classes = ["span.mark", kind, low ? "low" : "", late ? "late" : ""].join(".");
  return h(classes, { style: placed(box, area) }, label && h("span.tag", label));
}

/** `source` is a URL or a promise of one. It fails with the reason why there is no picture. */
export function shot(source, area, label, marks = []) {
  const image = h("img", { alt: label, draggable: "false" });
  const frame = h(".shot", image, marks);
  frame.style.setProperty("--ratio", area[2] / area[3]);
  frame.style.setProperty("--natural", `${area[2]}px`);
  Promise.resolve(source).then(
    (url) => (image.src = url),
    (error) => frame.replaceWith(h(".shot-missing", error.message)),
  );
  return frame;
}
