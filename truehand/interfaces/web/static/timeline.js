// The run from left to right: its steps, and under them whatever held them up.

import { h, percent } from "truehand/dom.js";
import { duration, isGood } from "truehand/words.js";

const INTERRUPTIONS = {
  popup_rule: "Popup rule",
  person: "Person at the desk",
  approval: "Approval",
  paused: "Paused",
};
const THINNEST = 1 / 600;
const FRAMES = 16;

export function delayName(delay) {
  return INTERRUPTIONS[delay.reason] ?? `Waiting: ${delay.reason.replaceAll("_", " ")}`;
}

export function delayKind(delay) {
  return delay.reason in INTERRUPTIONS ? delay.reason : "unready";
}

/** `rows` are the steps with their `start` and `length` in the run. */
export function timeline(rows, runLength, choose, load) {
  const whole = rows.reduce((end, row) => Math.max(end, row.start + row.length), runLength || 1);
  const span = (start, length) => ({ left: percent(start / whole), width: percent(length / whole) });
  const leaves = rows.filter((row) => !row.holds);
  const bars = thinned(leaves, whole, (row) => !isGood(row.status)).map((row) => {
    const { prepare = 0 } = row.step.timings;
    const sent =
      row.step.input_sent &&
      h("i.sent", { style: { left: percent(prepare / (row.length || 1)) }, title: "The first input" });
    const title = `${row.step.summary} · ${row.status} · ${duration(row.length)}`;
    const options = { style: span(row.start, row.length), "data-status": row.status, title };
    return h(".bar", { ...options, onclick: () => choose(row.place) }, h("span", row.step.summary), sent);
  });
  const delays = rows.flatMap((row) =>
    (row.step.delays ?? []).map((delay) => ({ row, delay, start: row.start + delay.start_ms })),
  );
  const holdUps = thinned(delays, whole, (each) => each.delay.reason === "approval").map(
    ({ row, delay, start }) => {
      const title = `${delay.message} ${duration(delay.duration_ms)}`;
      const options = { style: span(start, delay.duration_ms), "data-delay": delayKind(delay), title };
      return h(".bar", { ...options, onclick: () => choose(row.place) }, h("span", delayName(delay)));
    },
  );
  const cursor = h(".cursor");
  const element = h(
    ".timeline",
    { "aria-hidden": "true" },
    h(
      ".ticks",
      ticks(whole).map((at) => h("span", { style: { left: percent(at / whole) } }, at ? duration(at) : "0")),
    ),
    film(leaves, whole, choose, load),
    h(".lane", bars),
    holdUps.length > 0 && h(".lane.delays", holdUps),
    cursor,
  );
  return { element, point: (row) => Object.assign(cursor.style, span(row.start, row.length)) };
}

/** Equal frames, each with the latest picture that had been taken by its end. */
function film(rows, whole, choose, load) {
  const taken = rows.flatMap((row) => {
    const { before, after } = row.step.pictures;
    return [
      { row, name: before, at: row.start },
      { row, name: after, at: row.start + row.length },
    ];
  });
  const pictures = taken.filter((each) => each.name);
  const frame = (_, index) => {
    const { row, name } =
      pictures.findLast((each) => each.at <= (whole * (index + 1)) / FRAMES) ?? pictures[0];
    const image = h("img", { alt: "", onclick: () => choose(row.place) });
    load(name).then(
      (url) => (image.src = url),
      () => {},
    );
    return image;
  };
  return pictures.length > 2 && h(".film", Array.from({ length: FRAMES }, frame));
}

/** A long run has more steps than the timeline has pixels. */
function thinned(items, whole, matters) {
  let last = -Infinity;
  return items.filter((item) => {
    if (items.length > 600 && !matters(item) && item.start - last < whole * THINNEST) return false;
    last = item.start;
    return true;
  });
}

function ticks(whole) {
  const round = [
    1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5,
  ];
  const gap = round.find((each) => whole / each <= 8) ?? Math.ceil(whole / 8 / 36e5) * 36e5;
  return Array.from({ length: Math.ceil((whole * 0.94) / gap) }, (_, index) => index * gap);
}
