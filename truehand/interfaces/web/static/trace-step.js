// Everything that is known of one step.

import { badge, chips, facts, h, meter, percent, section } from "truehand/dom.js";
import { delayKind, delayName } from "truehand/timeline.js";
import { filesOf } from "truehand/trace-files.js";
import { goalOf, turnOf } from "truehand/trace-goal.js";
import { picturesOf } from "truehand/trace-pictures.js";
import { duration, isGood } from "truehand/words.js";

const METHODS = {
  ocr: "reading the pixels",
  accessibility: "the accessibility tree",
  both: "the pixels and the accessibility tree",
  selection: "copying the text",
  image: "a picture",
  window: "the window list",
  process: "the process list",
  file: "the file system",
  hash: "content hashes",
  command: "a command",
  later_step: "a later step",
  position: "position",
  model: "a model",
  person: "a person",
  steps: "its steps",
};
const PHASES = { prepare: "Prepare", send: "Send", verify: "Read back" };
const SOURCE_REACH = 7;

export function stepDetail(row, trace, { load, openStep, turn }) {
  const { step } = row;
  const last = row.opens && !isGood(row.status);
  const screenText = last && trace.run.screen_text?.length > 0;
  const isGoal = step.action === "goal" && "goal" in step.details;
  const where = [
    step.line && `line ${step.line}`,
    step.turn.length > 0 && `row ${step.turn.map((number) => number + 1).join(".")}`,
    step.attempts > 1 && `attempt ${step.attempts}`,
    step.already && "already so",
    step.reason,
  ];
  return [
    h(
      "header",
      h("h2", step.summary || step.action),
      badge(row.status),
      h("span.faint", where.filter(Boolean).join(" · ")),
    ),
    !trace.run.message?.endsWith(step.message) && h("p.told", step.message),
    comparison(step, row.status),
    isGoal && goalOf(step.details, openStep),
    picturesOf(step, load),
    turn && section("Why this step", turnOf(turn)),
    filesOf(step.details, trace.words, trace.run.dry_run),
    h(
      ".parts",
      candidates(step),
      sourceOf(step.line, trace.source),
      findings(step, isGoal),
      timings(step),
      step.log.length > 0 &&
        section(
          "What was tried",
          h(
            "ol.log",
            step.log.map((line) => h("li", line)),
          ),
        ),
      screenText && section("On the screen at the end", h(".chips", chips(trace.run.screen_text))),
    ),
  ];
}

function by(method) {
  return method
    .split("+")
    .map((each) => METHODS[each] ?? each)
    .join(" and ");
}

function comparison({ verification, changes }, status) {
  const { expected, seen, method, confidence } = verification;
  if (!expected && !seen) return null;
  const how =
    method && `by ${by(method)}${verification.confirmed && confidence ? `, ${confidence.toFixed(2)}` : ""}`;
  const instead = !isGood(status) && !verification.evidence.length && changes?.appeared.length > 0;
  return h(
    ".comparison",
    h("div", h("h3", "Expected"), h("p", expected || "No error")),
    h(
      "div",
      { "data-status": status },
      h("h3", "Seen ", h("span.faint", how)),
      h("p", seen ?? (verification.confirmed ? "it came true" : "nothing")),
      instead && h(".chips", h("span.faint", "Instead:"), chips(changes.appeared)),
    ),
  );
}

function candidates(step) {
  const line = (each) =>
    h(
      "li",
      h("span", h("bdi.chip", each.text), h("span.faint", ` at ${middle(each.box)}`)),
      h(".score", meter(each.confidence), each.confidence.toFixed(2)),
    );
  const title = step.reason === "ambiguous" ? "Matches" : "Near misses";
  return step.candidates.length > 0 && section(title, h("ul.scores", step.candidates.map(line)));
}

function middle([x, y, width, height]) {
  return `${x + (width >> 1)}, ${y + (height >> 1)}`;
}

function sourceOf(line, source) {
  if (!(line in source)) return null;
  const indent = (number) => source[number].search(/\S/);
  let end = line;
  while (end + 1 in source && (indent(end + 1) > indent(line) || indent(end + 1) < 0)) end += 1;
  const near = (number) =>
    number >= line - SOURCE_REACH && number <= Math.min(end, line + 12) + SOURCE_REACH / 2;
  const shown = Object.keys(source).map(Number).filter(near);
  const margin = Math.min(...shown.map(indent).filter((depth) => depth >= 0));
  const written = (number) => {
    const [, lead = "", key = "", rest] = source[number]
      .slice(margin)
      .match(/^(?:(\s*(?:- )?)([\w-]+:)(?= |$))?(.*)$/s);
    const own = number >= line && number <= end;
    return h(own ? "div.own" : "div", h("span.number", number), h("span", lead, h("b", key), rest));
  };
  return section("The job, as it was then", h("pre.code.source", shown.map(written)));
}

function findings({ target, point, changes, details, verification, input_sent: sent }, isGoal) {
  const listed = (texts) => texts?.length > 0 && h(".chips", chips(texts));
  const own = isGoal || "files" in details ? [] : Object.entries(details);
  const share =
    changes &&
    (changes.share >= 0.001 ? `${(changes.share * 100).toFixed(1)}% of the screen` : "a few pixels");
  const list = facts([
    [
      "Target",
      target && [
        target.text && h("bdi.chip", target.text),
        ` by ${by(target.source)}, ${target.confidence.toFixed(2)}`,
      ],
    ],
    ["Window", target?.window],
    [
      "Input",
      !("files" in details) && (sent ? `sent${point ? ` at ${point.join(", ")}` : ""}` : "none was sent"),
    ],
    ["Proved by", verification.confirmed && verification.method && by(verification.method)],
    ["Changed", changes && (changes.regions.length ? share : "nothing")],
    ["Appeared", listed(changes?.appeared)],
    ["Went", listed(changes?.disappeared)],
    ["Opened", listed(changes?.opened)],
    ["Closed", listed(changes?.closed)],
    ...own
      .filter(([name, value]) => !["pid", "digest", "stored", "loaded", "mark", "series"].includes(name) && value !== null)
      .map(([name, value]) => [
        name.replaceAll("_", " "),
        typeof value === "string" ? value : JSON.stringify(value),
      ]),
  ]);
  return list && section("What happened", list);
}

function timings({ timings: { total, ...spans }, delays = [], input_sent: sent }) {
  if (!total) return null;
  const line = (name, start, length, options) =>
    h(
      "li",
      h("span", name),
      h(
        "span.track",
        h("span", { ...options, style: { left: percent(start / total), width: percent(length / total) } }),
      ),
      h("span.faint", duration(length)),
    );
  const starts = { prepare: 0, send: spans.prepare, verify: spans.prepare + spans.send };
  return section(
    `Took ${duration(total)}`,
    h(
      "ul.spans",
      sent
        ? Object.keys(PHASES).map((name) => line(PHASES[name], starts[name], spans[name]))
        : line("Whole step", 0, total),
      delays.map((delay) => [
        line(delayName(delay), delay.start_ms, delay.duration_ms, {
          "data-delay": delayKind(delay),
          title: delay.message,
        }),
        delay.reason === "approval" && h("li.remark", delay.message),
      ]),
    ),
  );
}
