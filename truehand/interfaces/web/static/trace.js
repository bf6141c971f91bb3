// The trace of one run. A report and the dashboard both show it.

import { badge, facts, fill, h, icon, openDialog, prose, section, sign } from "truehand/dom.js";
import { timeline } from "truehand/timeline.js";
import { enlarge } from "truehand/trace-pictures.js";
import { stepDetail } from "truehand/trace-step.js";
import { MEANINGS, clock, counted, dated, duration, isGood, startedBy } from "truehand/words.js";

const ROWS_SHOWN = 300;
const KEYS = [
  ["↓ ↑ or j k", "Next and previous step"],
  ["Home End", "First and last step"],
  ["n p", "Next and previous step that ended badly"],
  ["Enter", "Enlarge the pictures"],
  ["← →", "Flip between enlarged pictures"],
  ["m", "Hide or show the marks"],
  ["?", "These keys"],
];

/**
 * `load` gives a picture's URL by its name, and `linkTo` a run's address if there is one.
 * `opensAt` is a place in the list of steps; `chosen` says which one the person has gone to.
 */
export function traceView(trace, { load, actions, linkTo, opensAt }) {
  const { run } = trace;
  const rows = rowsOf(trace);
  const list = h("ol.steps", { role: "listbox", tabindex: 0, "aria-label": "Steps" });
  const detail = h("article.detail");
  const time = timeline(rows, run.duration_ms, pick, load);
  const turns = new Map(
    run.steps
      .flatMap((step) => (step.action === "goal" && step.details.turns) || [])
      .map((turn) => [turn.step, turn]),
  );
  const view = { chosen: undefined, onKey };
  let [current, from, until] = [0, 0, 0];

  function drawList() {
    from = Math.max(0, Math.min(current - ROWS_SHOWN / 2, rows.length - ROWS_SHOWN));
    until = Math.min(rows.length, from + ROWS_SHOWN);
    const beyond = (count, word, place) =>
      count > 0 &&
      h("li.beyond", { role: "none", onclick: () => pick(place) }, counted(count, `${word} step`));
    fill(
      list,
      beyond(from, "earlier", from - 1),
      rows.slice(from, until).map((row) => stepLine(row, pick)),
      beyond(rows.length - until, "later", until),
    );
  }

  function choose(place) {
    current = Math.max(0, Math.min(rows.length - 1, place));
    if (current < from || current >= until) drawList();
    const row = rows[current];
    list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
    list.querySelector(`#step-${current}`).setAttribute("aria-selected", true);
    list.setAttribute("aria-activedescendant", `step-${current}`);
    time.point(row);
    const openStep = (path) =>
      pick(rows.findIndex((each) => each.place > current && each.step.path === path));
    fill(detail, stepDetail(row, trace, { load, openStep, turn: turns.get(row.step.path) }));
    requestAnimationFrame(reveal);
  }

  /** It scrolls the list alone, so that the page stays where it is. */
  function reveal() {
    const line = list.querySelector("[aria-selected=true]");
    const lowest = line.offsetTop + 2 * line.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), line.offsetTop - line.offsetHeight);
  }

  function pick(place) {
    if (place < 0) return;
    choose(place);
    view.chosen = current;
  }

  function onKey(event) {
    const busy =
      event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, textarea");
    if (busy || !rows.length) return;
    const bad = (row) => !isGood(row.status);
    const always = { m: () => document.body.classList.toggle("unmarked") };
    const moves = {
      ArrowDown: () => pick(current + 1),
      ArrowUp: () => pick(current - 1),
      Home: () => pick(0),
      End: () => pick(rows.length - 1),
      n: () => pick(rows.findIndex((row) => row.place > current && bad(row))),
      p: () => pick(rows.findLastIndex((row) => row.place < current && bad(row))),
      Enter: !event.target.closest("a, button, summary") && (() => enlarge(rows[current].step, load)),
      "?": showKeys,
    };
    const key = { j: "ArrowDown", k: "ArrowUp" }[event.key] ?? event.key;
    const act = always[key] ?? (!document.querySelector("dialog[open]") && moves[key]);
    if (!act) return;
    event.preventDefault();
    act();
  }

  const keys = h("button.plain", { onclick: showKeys, title: "Keys", "aria-label": "Keys" }, icon("keys"));
  const side = h("aside", rows.length > 0 && list, surroundings(trace, linkTo));
  view.element = h(
    ".trace",
    heading(run, [actions, keys], trace.job),
    rows.length > 0 ? [time.element, h(".panes", side, detail)] : h(".stepless", side),
  );
  if (rows.length) choose(opensAt ?? rows.find((row) => row.opens)?.place ?? 0);
  return view;
}

/** In the order in which they began, so that a loop's row comes before its steps. */
function rowsOf({ run, opens_at: opensAt }) {
  const began = Date.parse(run.started_at);
  const rows = run.steps.map((step, index) => ({
    step,
    opens: index === opensAt,
    status:
      run.status === "running" && ["interrupted", "no_expectation"].includes(step.reason)
        ? "running"
        : step.status,
    start: Math.max(0, Date.parse(step.started_at) - began || 0),
    length: step.timings.total ?? 0,
  }));
  const inside = ({ step }, { step: outer }) =>
    step.path.startsWith(`${outer.path}/`) && outer.turn.every((turn, level) => turn === step.turn[level]);
  rows.sort((one, other) => one.start - other.start || inside(one, other) - inside(other, one));
  const open = [];
  rows.forEach((row, place) => {
    while (open.length && !inside(row, open.at(-1))) open.pop();
    if (open.length && !row.step.path.startsWith(`${open.at(-1).step.path}/on_failure`))
      open.at(-1).holds = true;
    Object.assign(row, { place, depth: open.length });
    open.push(row);
  });
  return rows;
}

function stepLine({ step, status, place, depth, length }, pick) {
  const name = "digest" in step.details ? `Row ${step.details.row}` : step.summary || step.action;
  const options = {
    id: `step-${place}`,
    role: "option",
    "aria-selected": "false",
    onclick: () => pick(place),
  };
  return h(
    "li",
    { ...options, style: { paddingLeft: `${10 + 16 * depth}px` } },
    sign(status),
    h(
      "span.name",
      { title: name },
      step.path.includes("on_failure") && h("span.faint", "on failure: "),
      name,
    ),
    h("span.faint", duration(length)),
  );
}

function heading(run, actions, job) {
  const ended = run.status in MEANINGS;
  const about = [dated(run.started_at), ended && duration(run.duration_ms), startedBy(run.trigger)];
  const safe = run.safe_to_retry && !job?.doubtful;
  const again = safe ? "It is safe to run again." : "Running it again could repeat the action.";
  const message = ended
    ? run.message
    : run.status === "queued"
      ? "It waits for its turn."
      : "It is running now.";
  return h(
    "header.verdict",
    { "data-status": run.status },
    h(
      ".title",
      h("h1", run.job),
      h("span", { title: MEANINGS[run.status] }, badge(run.status)),
      run.dry_run ? h("span.chip", "dry run") : null,
      h("span.faint", about.filter(Boolean).join(" · "), " · ", h("code", run.run_id)),
      h(".actions", actions),
    ),
    h("p.message", message),
    run.steps_omitted > 0 &&
      h("p.faint", prose(`${counted(run.steps_omitted, "step")} that went well are left out. \`truehand show\` lists them.`)),
    ended &&
      !isGood(run.status) &&
      h(
        "p.advice",
        h("strong", `${run.input_sent ? "Input was sent." : "No input was sent."} ${again} `),
        prose(run.suggestion),
      ),
  );
}

function surroundings({ run, related }, linkTo) {
  const line = (other) =>
    h(
      linkTo ? "a" : "div",
      { href: linkTo?.(other.run_id), title: other.message },
      sign(other.status),
      h("span.name", other.job, h("span.faint", ` ${other.dry_run ? "dry run" : startedBy(other.trigger)}`)),
      h("span.faint", clock(other.started_at, true)),
    );
  const parent =
    run.parent && h(linkTo ? "a" : "span", { href: linkTo?.(run.parent) }, h("code", run.parent));
  const pairs = (values) => Object.entries(values ?? {}).map(([name, value]) => [name, value || '""']);
  const [given, stored] = [pairs(run.started_with), pairs(run.variables)];
  return [
    related.length > 0 && section("Related runs", h(".related", related.map(line))),
    parent && section("Follows from the run", parent),
    given.length > 0 && section("Started with", facts(given)),
    stored.length > 0 && section("Values read", facts(stored)),
  ];
}

function showKeys() {
  const pairs = KEYS.map(([keys, does]) => [
    keys.split(" ").map((key) => (key === "or" ? " or " : h("kbd", key))),
    does,
  ]);
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  const dialog = openDialog("small", "Keys", h("h2", "Keys"), facts(pairs), h("footer", close));
}
