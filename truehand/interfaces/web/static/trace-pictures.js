// A step's pictures, with what it aimed at and what it found drawn on them.

import { fill, h, openDialog } from "truehand/dom.js";
import { mark, shot } from "truehand/shot.js";
import { sentence } from "truehand/words.js";

const MARK_NAMES = {
  target: "Target",
  point: "Pointer",
  changed: "Changed",
  evidence: "Evidence",
  against: "Evidence against",
  near: "Candidate, with its score",
};

export function picturesOf(step, load) {
  const names = pictureNames(step);
  if (!names.length) return null;
  const kinds = new Set(names.flatMap((name) => marksOn(step, name).map(([kind]) => kind)));
  const figure = (name) =>
    h(
      "figure",
      h("figcaption", caption(step, name)),
      h(
        "button.enlarge",
        { onclick: () => enlarge(step, load, name), title: "Enlarge" },
        drawn(step, name, load),
      ),
    );
  return h(
    ".pictures",
    h(".figures", names.map(figure)),
    h(
      ".legend",
      [...kinds].map((kind) => h("span", h(`i.key.${kind}`), MARK_NAMES[kind])),
    ),
  );
}

/** One picture at a time in the same place, so that flipping between them shows what changed. */
export function enlarge(step, load, first) {
  const names = pictureNames(step);
  if (!names.length) return;
  const stage = h(".stage");
  const tabs = names.map((name) => h("button", { onclick: () => turnTo(name) }, caption(step, name)));
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  const head = h("header", h("strong", step.summary), h(".segments", tabs), close);
  const dialog = openDialog("lightbox", step.summary, head, stage);
  let showing;
  function turnTo(name) {
    showing = names.indexOf(name);
    tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", index === showing));
    tabs[showing].focus();
    fill(stage, drawn(step, name, load));
  }
  dialog.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move) turnTo(names.at((showing + move) % names.length));
  });
  turnTo(first ?? names.at(-1));
}

function pictureNames(step) {
  const rank = (name) => ["approval", "before", "after"].indexOf(name);
  return Object.keys(step.pictures).sort((one, other) => rank(one) - rank(other));
}

function caption(step, name) {
  if (name === "approval") return "Shown for approval";
  return step.input_sent ? sentence(name) : "What it saw";
}

function drawn(step, name, load) {
  const area = step.picture_boxes[name];
  const marks = marksOn(step, name).map(([kind, box, label]) => mark(kind, box, area, label));
  return shot(load(step.pictures[name]), area, `The screen: ${caption(step, name).toLowerCase()}`, marks);
}

function marksOn(step, name) {
  const marks = [];
  if (name === "after") marks.push(...(step.changes?.regions ?? []).map((box) => ["changed", box]));
  if (name !== "after" && step.target) marks.push(["target", step.target.box]);
  if (name !== "after" && step.point) marks.push(["point", [...step.point, 0, 0]]);
  if (name === pictureNames(step).at(-1) && name !== "approval") {
    const kind = step.reason === "fail_if" ? "against" : "evidence";
    marks.push(...step.candidates.map((each) => ["near", each.box, each.confidence.toFixed(2)]));
    marks.push(...step.verification.evidence.map((each) => [kind, each.box]));
  }
  return marks;
}
