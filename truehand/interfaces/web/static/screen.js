// The live screen, with what is recognised on it and what still moves.

import { ask } from "truehand/api.js";
import { unknownPopups } from "truehand/attention.js";
import { fill, h, icon } from "truehand/dom.js";
import { live, pause } from "truehand/live.js";
import { pickedElement, pickedRegion } from "truehand/picking.js";
import { mark, placed } from "truehand/shot.js";
import { card, empty, redraw, segments } from "truehand/widgets.js";
import { counted } from "truehand/words.js";

const FRAME_GAP_MS = 250;
const DELAY_SECONDS = 5;
const STALE_MS = 4000;
const LEAST_DRAG = 6;
const ELEMENTS_LISTED = 300;
const OWN_WINDOW = `This dashboard. To see behind it, press “Pause in ${DELAY_SECONDS} s” and switch windows.`;

function isControl({ role }) {
  return role && !["label", "heading"].includes(role);
}

export function screenPage(_, signal) {
  const image = h("img", { alt: "The live screen", draggable: "false" });
  const [boxes, moving, selection] = [h(".boxes"), h("div"), h("div")];
  const frame = h(".shot.live", { hidden: true, onpointerdown: press }, image, boxes, moving, selection);
  const [notice, state, controls, picked] = [
    h("div", empty("Looking…")),
    h("span"),
    h(".actions"),
    h(".picked"),
  ];
  const [list, tally] = [h(".recognised"), h("span.faint")];
  const search = h("input", {
    type: "search",
    placeholder: "Find on the screen",
    "aria-label": "Find on the screen",
    oninput: drawList,
  });
  let [glance, paused, countdown] = [null, false, 0];
  let askedAt = null;
  const area = () => [0, 0, ...glance.size];

  async function look() {
    // The first picture comes unread, because reading a whole screen takes a moment.
    askedAt = performance.now();
    const asking = ask("screen", { known: glance?.id ?? "", read: glance !== null }, signal);
    const seen = await asking.finally(() => (askedAt = null));
    if (paused) return;
    glance = seen.png ? seen : { ...glance, ...seen };
    if (seen.png) drawGlance();
    redraw(moving, glance.moving, () => glance.moving.map((box) => mark("moving", box, area(), "moving")));
  }

  async function keepLooking() {
    while (!signal.aborted) {
      try {
        if (!paused && (!document.hidden || countdown)) await look();
      } catch (error) {
        if (signal.aborted || paused) continue;
        [glance, frame.hidden] = [null, true];
        fill(notice, empty(error.message, error.suggestion));
        drawList();
        await pause(2000);
      }
      drawState();
      await pause(FRAME_GAP_MS);
    }
  }

  function drawGlance() {
    image.src = `data:image/png;base64,${glance.png}`;
    frame.hidden = false;
    frame.style.setProperty("--ratio", glance.size[0] / glance.size[1]);
    frame.style.setProperty("--natural", `${glance.size[0]}px`);
    const box = (each) =>
      h(`span.box.${each.confidence < 0.9 ? "doubtful" : isControl(each) ? "control" : "text"}`, {
        style: placed(each.box, area()),
        title: each.text || each.role,
        "data-number": each.number,
      });
    const veil = (each) =>
      h("span.veil", { style: placed(each.box, area()) }, each.dashboard ? OWN_WINDOW : "A sensitive window");
    const largestFirst = glance.elements.toSorted(
      (one, other) => other.box[2] * other.box[3] - one.box[2] * one.box[3],
    );
    fill(boxes, glance.hidden.map(veil), largestFirst.map(box));
    fill(notice);
    drawList();
  }

  function drawList() {
    const wanted = search.value.trim().toLowerCase();
    const found = (glance?.elements ?? []).filter((each) =>
      `${each.text} ${each.role ?? ""}`.toLowerCase().includes(wanted),
    );
    const line = (each) =>
      h(
        "button",
        { onclick: () => pick(each.number) },
        h("bdi", each.text || "(no label)"),
        h("span.faint", each.role ?? each.confidence.toFixed(2)),
      );
    fill(tally, glance && counted(glance.elements.length, "element"));
    redraw(list, found, () => found.slice(0, ELEMENTS_LISTED).map(line));
  }

  function drawState() {
    const busy = glance?.driving ? "A job is at work" : glance && !glance.read ? "Reading…" : "Live";
    const late = askedAt !== null && performance.now() - askedAt > STALE_MS;
    const showing = late || live.now.silence ? ["unverified", "Out of date: waiting for a picture"] : ["verified", busy];
    const [status, words] = paused ? ["cancelled", "Paused"] : glance ? showing : ["failed", "No picture"];
    redraw(state, words, () => h("span.fate", { "data-status": status }, words));
    redraw(controls, [paused, countdown, !glance], () =>
      paused
        ? h("button.primary", { onclick: () => hold(false) }, icon("play"), "Go live")
        : [
            h(
              "button",
              {
                onclick: holdLater,
                disabled: countdown > 0 || !glance,
                title: "Time to bring another window to the front",
              },
              `Pause in ${countdown || DELAY_SECONDS} s`,
            ),
            h("button", { onclick: () => hold(true), disabled: !glance }, icon("pause"), "Pause"),
          ],
    );
  }

  function hold(wanted) {
    [paused, countdown] = [wanted, 0];
    if (!paused) {
      fill(selection);
      fill(
        picked,
        h("p.faint", "Click an element for a target to paste, or drag a box to cut out a template."),
      );
    }
    drawState();
  }

  async function holdLater() {
    for (countdown = DELAY_SECONDS; countdown > 0; countdown -= 1) {
      drawState();
      await pause(1000);
    }
    hold(glance !== null);
  }

  function pick(number) {
    const element = glance.elements.find((each) => each.number === number);
    hold(true);
    fill(selection, mark("target", element.box, area()));
    fill(picked, pickedElement(glance, element));
  }

  function press(down) {
    if (down.button !== 0) return;
    const [start, number, wasPaused] = [pixelAt(down), down.target.dataset.number, paused];
    const dragging = new AbortController();
    let region = null;
    const drag = (move) => {
      if (!region && Math.hypot(move.x - down.x, move.y - down.y) < LEAST_DRAG) return;
      const end = pixelAt(move);
      region = [0, 1].map((axis) => Math.min(start[axis], end[axis]));
      region.push(...[0, 1].map((axis) => Math.abs(end[axis] - start[axis])));
      fill(selection, h("span.region", { style: placed(region, area()) }));
    };
    const release = (up) => {
      dragging.abort();
      if (region) fill(picked, pickedRegion(glance, region));
      else if (number && up.type === "pointerup") pick(Number(number));
      else hold(wasPaused);
    };
    hold(true);
    addEventListener("pointermove", drag, { signal: dragging.signal });
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, release, { signal: dragging.signal });
  }

  function pixelAt(event) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    const shares = [(event.x - left) / width, (event.y - top) / height];
    return shares.map((share, axis) => Math.round(Math.max(0, Math.min(1, share)) * glance.size[axis]));
  }

  live.watching = true;
  const ticking = setInterval(drawState, 1000);
  signal.addEventListener("abort", () => {
    live.watching = false;
    clearInterval(ticking);
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && hold(false), { signal });
  hold(false);
  keepLooking();
  const keys = [
    ["text", "Text"],
    ["control", "Control"],
    ["doubtful", "Read doubtfully"],
    ["moving", "Still moving"],
  ];
  const legend = h(
    ".legend",
    keys.map(([kind, name]) => h("span", h(`i.key.${kind}`), name)),
  );
  const viewport = h(".viewport", frame);
  const zoom = segments(
    "Size",
    [
      [false, "Fit"],
      [true, "Actual size"],
    ],
    false,
    (actual) => viewport.classList.toggle("actual", actual),
  );
  return [
    h("header.heading", h(".actions", h("h1", "Screen"), state), h(".actions", zoom, controls)),
    h(
      ".columns",
      h(".stack", h("section.card.viewer", notice, viewport, legend), unknownPopups(signal)),
      h(".stack", card("Pick", null, picked), card("Recognised", tally, h(".finder", search), list)),
    ),
  ];
}
