// Parts that the dashboard's pages share.

import { Refused } from "truehand/api.js";
import { fill, h, prose } from "truehand/dom.js";
import { follow, live, pause, refresh } from "truehand/live.js";
import { dated, relative, zone } from "truehand/words.js";

const SETTLING_MS = 500;
const drawnFor = new WeakMap();
let settling;
const shifts = new ResizeObserver((entries) => {
  for (const { target } of entries) if (!target.isConnected) shifts.unobserve(target);
  noteShift();
});

export function noteShift() {
  document.body.dataset.shifted = "yes";
  clearTimeout(settling);
  settling = setTimeout(() => delete document.body.dataset.shifted, SETTLING_MS);
}

export function runLink(runId) {
  return `#/runs/${encodeURIComponent(runId)}`;
}

export function historyLink(filters) {
  return `#/runs?${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`;
}

/** Draw again only if `facts` changed, and keep the focus where it was. */
export function redraw(element, facts, build) {
  const stamp = JSON.stringify(facts);
  if (drawnFor.get(element) === stamp) return;
  drawnFor.set(element, stamp);
  const name = (control) =>
    control.getAttribute("aria-label") ?? control.getAttribute("href") ?? control.textContent;
  const focused = element.contains(document.activeElement) ? name(document.activeElement) : null;
  fill(element, build());
  if (focused === null) return;
  [...element.querySelectorAll("a, button, [tabindex]")]
    .find((each) => name(each) === focused)
    ?.focus({ preventScroll: true });
}

/** A time that stays right as the clock goes on. */
export function when(time) {
  return h("time", { datetime: time, title: dated(time) }, relative(time));
}

/** The browser's zone, in which the pages give times, need not be the one that schedules are written in. */
export function zoneNote() {
  return h("span.faint", `Times in ${zone(Date.now())}`);
}

export function updateTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const text = relative(time.dateTime);
    if (time.textContent !== text) time.textContent = text;
  }
}

/** Every goal runs under the one name `do`, so its own words must tell it from the others. */
export function goalChip({ goal }) {
  return goal && [h("bdi.chip", goal), " "];
}

export function card(title, extra, ...content) {
  return h("section.card", h("header", h("h2", title), extra), content);
}

export function empty(title, advice) {
  return h(".empty", h("strong", title), advice && h("p", prose(advice)));
}

export function toast(status, ...content) {
  const note = h(".toast", { "data-status": status }, content);
  document.querySelector(".toasts").append(note);
  setTimeout(() => note.remove(), 7000);
}

export function explained(error) {
  return prose(`${error.message} ${error.suggestion ?? ""}`);
}

/** Do it, tell of a failure, and show what came of it. */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    toast("failed", explained(error));
  }
  refresh();
}

/** A button that cannot be pressed again while its work goes on. */
export function doing(kind, content, work, label = undefined) {
  const onclick = async (event) => {
    if (event.detail > 1 || button.ariaBusy) return; // The second half of a double click.
    button.ariaBusy = "true";
    await attempt(work);
    button.ariaBusy = null;
  };
  const button = h(
    `button.${kind}`,
    { onclick, "aria-label": label, title: kind === "plain" && label },
    content,
  );
  return button;
}

/** Watch something whose growth moves the buttons below it. */
export function shifting(element) {
  shifts.observe(element);
  return element;
}

/** Like `doing`, but a click that was meant for whatever stood here a moment ago does nothing. */
export function weighty(kind, content, work, label = undefined) {
  const guarded = () => {
    if (document.body.dataset.shifted) throw new Error("The page has just moved. Look again, then press.");
    return work();
  };
  return doing(kind, content, guarded, label);
}

export function segments(label, choices, chosen, choose) {
  const buttons = choices.map(([value, text]) => {
    const onclick = (event) => {
      for (const button of buttons) button.setAttribute("aria-pressed", button === event.currentTarget);
      choose(value);
    };
    return h("button", { "aria-pressed": String(value === chosen), onclick }, text);
  });
  return h(".segments", { role: "group", "aria-label": label }, buttons);
}

/** Call `load` whenever `facts()` change, one call at a time, with a rest after each. */
export function keepLoaded(facts, load, signal) {
  let [loaded, busy, complaint] = [null, false, null];
  async function check() {
    const stamp = JSON.stringify(facts());
    if (busy || stamp === loaded || signal.aborted || live.trouble) return;
    busy = true;
    const began = performance.now();
    try {
      await load();
      loaded = stamp;
    } catch (error) {
      if (error.code && error.message !== complaint && !signal.aborted) toast("failed", prose(error.message));
      complaint = error.message;
      if (!(error instanceof Refused || signal.aborted)) reportError(error);
    }
    await pause(loaded === stamp ? Math.max(300, 2 * (performance.now() - began)) : 3000);
    busy = false;
    check();
  }
  follow(check, signal);
  return check;
}
