// What a goal planned, which actions it weighed, and what the verifier said of each.

import { facts, h, meter, section, sign } from "truehand/dom.js";
import { counted } from "truehand/words.js";

const WAYS = { rules: "Built-in rules", replay: "A saved job, replayed", model: "A model" };
const MILESTONES = { reached: "verified", missed: "failed" };

/** `openStep` takes a step's path. */
export function goalOf(details, openStep) {
  const { plan = [], turns = [], extracted = [], repair } = details;
  const usage =
    details.model_calls > 0 &&
    `${counted(details.model_calls, "call")}, ${counted(details.tokens ?? 0, "token")}`;
  const milestone = (part) =>
    h(
      "li",
      sign(MILESTONES[part.state] ?? "queued"),
      h("div", part.intent, part.milestone && h(".faint", `Milestone: ${part.milestone}`)),
    );
  return [
    section(
      "Plan",
      plan?.length > 0 && h("ol.plan", plan.map(milestone)),
      facts([
        ["Final check", details.final_check],
        ["Planned by", [WAYS[details.way], details.model, usage].filter(Boolean).join(" · ")],
        ["Saved as", details.saved],
        ...(extracted ?? []).map((each) => [
          each.label,
          [each.value, h("span.faint", ` from “${each.quote}”`)],
        ]),
      ]),
    ),
    turns?.length > 0 &&
      section(
        "Candidates and the verifier",
        turns.map((turn) => turnOf(turn, openStep)),
      ),
    repair && section("Proposed repair", diffOf(repair.diff ?? ""), facts([["In", repair.proposed]])),
  ];
}

export function turnOf(turn, openStep) {
  const ran =
    openStep && turn.step && h("button.link", { onclick: () => openStep(turn.step) }, "See the step");
  return h(
    ".turn",
    h("header", h("strong", turn.sub_goal), ran),
    (turn.candidates ?? []).map((candidate, index) => candidateOf(candidate, index === turn.chosen)),
    turn.note && h("p.faint", turn.note),
  );
}

function candidateOf({ summary, why, rating, person }, chosen) {
  const doubts = ["feasible", "reasonable", "safe"].filter((name) => rating?.[name] === false);
  const label = (status, text) => h("span.fate", { "data-status": status }, text);
  return h(
    chosen ? ".candidate.chosen" : ".candidate",
    h(
      "div",
      h("span.what", summary),
      chosen && label("running", "chosen"),
      doubts.map((name) => label("failed", `not ${name}`)),
      person && label(person === "approved" ? "verified" : "failed", `${person} by a person`),
      facts([
        ["Model", why],
        [
          rating?.by ? `Verifier (${rating.by})` : "Verifier",
          [rating?.reason, rating?.caution].filter(Boolean).join(" "),
        ],
      ]),
    ),
    rating && h(".score", meter(rating.confidence), Number(rating.confidence).toFixed(2)),
  );
}

function diffOf(diff) {
  const kind = (line) => ({ "+": "div.added", "-": "div.removed" })[line[0]] ?? "div";
  return h(
    "pre.code",
    diff.split("\n").map((line) => h(kind(line), line || " ")),
  );
}
