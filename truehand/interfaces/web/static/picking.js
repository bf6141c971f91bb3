// What a picked element or region gives: a target to paste, or a template.

import { ask, order } from "truehand/api.js";
import { facts, fill, h, icon } from "truehand/dom.js";
import { placed, shot } from "truehand/shot.js";
import { doing, explained, toast } from "truehand/widgets.js";

const SOURCES = {
  ocr: "the pixels",
  accessibility: "the accessibility tree",
  both: "the pixels and the tree",
};
const MARGIN = 3;

export function pickedElement(glance, element) {
  const result = h(".snippets", h("p.faint", "Finding a target…"));
  const isField = element.source === "accessibility" && element.states.includes("editable");
  ask("pick", { glance: glance.id, number: element.number }).then(
    ({ target, in_window: inWindow }) =>
      fill(
        result,
        target ? snippets(target, inWindow, isField) : h("p", "No words single this out. Save it as a template."),
      ),
    (error) => fill(result, h("p.mistake", explained(error))),
  );
  const [x, y, width, height] = element.box;
  const [left, top] = [Math.max(0, x - MARGIN), Math.max(0, y - MARGIN)];
  const box = [
    left,
    top,
    Math.min(glance.size[0], x + width + MARGIN) - left,
    Math.min(glance.size[1], y + height + MARGIN) - top,
  ];
  return [
    result,
    facts([
      ["Role", [element.role, ...element.states].filter(Boolean).join(", ")],
      ["Program", element.app],
      ["Read from", `${SOURCES[element.source] ?? element.source}, ${element.confidence.toFixed(2)}`],
    ]),
    template(glance, box, element.text),
  ];
}

export function pickedRegion(glance, box) {
  return template(glance, box, "");
}

function snippets(target, inWindow, isField) {
  return [
    snippet("Target", target),
    snippet("Step", isField ? `- type: TEXT\n  into: ${target}` : `- click: ${target}`),
    inWindow && snippet("In its window only", inWindow),
  ];
}

function snippet(name, text) {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    toast("verified", "Copied.");
  };
  return h(
    ".snippet",
    h("h3", name),
    h("pre.code", h("div", text), doing("plain", icon("copy"), copy, `Copy the ${name.toLowerCase()}`)),
  );
}

function template(glance, box, text) {
  if (!box[2] || !box[3]) return h("p.faint", "Drag a box that has a width and a height.");
  const cutOut = shot(`data:image/png;base64,${glance.png}`, box, "The template");
  Object.assign(cutOut.firstChild.style, { position: "absolute" }, placed([0, 0, ...glance.size], box));
  const suggested = text
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.slice(0, 4)
    .join("-");
  const name = h("input", { value: suggested ?? "picture", "aria-label": "The template's name" });
  const save = async (anyway) => {
    const { target, doubt } = await order("template", { glance: glance.id, box, name: name.value, anyway });
    if (doubt) {
      const advice = `${doubt} Drag a larger box, or narrow the target in your job.`;
      fill(doubts, h("p.mistake", advice), doing("", "Save it anyway", () => save(true)));
    } else fill(form, h("p.faint", "Saved beside the configuration."), snippet("Target", target));
  };
  const doubts = h("div");
  const form = h(".snippets", h(".naming", name, doing("", "Save template", () => save(false))), doubts);
  return h(".template", h("h3", `Template, ${box[2]} × ${box[3]}`), cutOut, form);
}
