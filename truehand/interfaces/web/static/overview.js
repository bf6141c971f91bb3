// The first page: what ran, what failed and why, and the jobs.

import { ask, order } from "truehand/api.js";
import { unknownPopups } from "truehand/attention.js";
import { badge, h, icon, percent, sign } from "truehand/dom.js";
import { eventsCard } from "truehand/events.js";
import { follow, live } from "truehand/live.js";
import { cancelButton, runButtons } from "truehand/orders.js";
import {
  card,
  empty,
  goalChip,
  historyLink,
  keepLoaded,
  redraw,
  runLink,
  segments,
  shifting,
  weighty,
  when,
  zoneNote,
} from "truehand/widgets.js";
import { MEANINGS, TROUBLE, clock, counted, dated, day, grouped, startedBy } from "truehand/words.js";

const PERIODS = [
  [24, "24 hours"],
  [168, "7 days"],
  [720, "30 days"],
];
const WEEK = ["Sundays", "Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays"];
const PROBLEMS_SHOWN = 5;
let hours = 24;

export function overviewPage(_, signal) {
  const [headline, summary, problems, running, jobs] = [h("h1"), h("div"), h("div"), h("div"), h(".stack")];
  let overview;
  const draw = () => {
    if (!overview) return;
    const { runs, daemon } = live.now;
    const counts = totals(overview.slots);
    redraw(headline, [counts, overview.hours, overview.cut_off], () => inAWord(counts, overview));
    redraw(summary, [overview.slots, overview.hours], () => summaryCard(counts, overview));
    redraw(problems, overview.problems, () => problemsCard(overview.problems));
    redraw(running, runs, () => runningCard(runs));
    redraw(jobs, [overview.jobs, overview.rules, daemon?.next_runs, daemon?.held, runs], () => [
      jobsCard(overview.jobs, daemon, runs),
      rulesCard(overview.rules),
    ]);
  };
  const load = async () => {
    overview = await ask("overview", { hours }, signal);
    draw();
  };
  const reload = keepLoaded(() => [live.now.edition, hours, Math.floor(Date.now() / 3e5)], load, signal);
  const period = segments("Period", PERIODS, hours, (chosen) => {
    hours = chosen;
    reload();
  });
  follow(draw, signal);
  return [
    h("header.heading", headline, h(".actions", zoneNote(), period)),
    shifting(unknownPopups(signal)),
    h(
      ".columns",
      shifting(h(".stack", summary, problems, jobs)),
      h(".stack", running, eventsCard(14, signal)),
    ),
  ];
}

function totals(slots) {
  const sum = (status) => slots.reduce((count, slot) => count + (slot[status] ?? 0), 0);
  return Object.fromEntries(Object.keys(MEANINGS).map((status) => [status, sum(status)]));
}

function added(counts, statuses = Object.keys(counts)) {
  return statuses.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

function inAWord(counts, overview) {
  const [all, bad] = [added(counts), added(counts, TROUBLE) + overview.cut_off];
  const period = h("span.faint", ` in the last ${PERIODS.find(([each]) => each === overview.hours)[1]}`);
  if (!all) return ["Nothing ran", period];
  if (bad) return [`${grouped(bad)} of ${counted(all, "run")} went wrong`, period];
  if (counts.cancelled) return [`${counted(all, "run")}, ${grouped(counts.cancelled)} cancelled`, period];
  return [
    counts.verified === all
      ? `${counted(all, "run")}, all verified`
      : `${counted(all, "run")}, none went wrong`,
    period,
  ];
}

function summaryCard(counts, { slots, since, hours: span }) {
  if (!added(counts)) return null;
  const tallest = Math.max(...slots.map((slot) => added(slot)));
  const at = (share) => Date.parse(since) + share * span * 36e5;
  const column = (slot, index) => {
    const present = Object.keys(MEANINGS).filter((status) => slot[status]);
    const title = [
      dated(at(index / slots.length)),
      ...present.map((status) => `${slot[status]} ${status}`),
    ].join("\n");
    const part = (status) =>
      h("i", { "data-status": status, style: { height: percent(slot[status] / tallest) } });
    return h("span", { title }, present.map(part));
  };
  const label = (share) => h("span", share === 1 ? "now" : span > 24 ? day(at(share)) : clock(at(share)));
  const figure = ([status, count]) =>
    (count > 0 || status === "verified") &&
    h(
      "a.figure",
      { href: historyLink({ status }), "data-status": status, title: MEANINGS[status] },
      h("b", grouped(count)),
      status,
    );
  return h(
    "section.card.summary",
    h(".figures-row", Object.entries(counts).map(figure)),
    h(
      ".activity",
      { "aria-hidden": "true" },
      h(".slots", slots.map(column)),
      h(".axis", [0, 0.25, 0.5, 0.75, 1].map(label)),
    ),
  );
}

function problemsCard(problems) {
  const line = (run) =>
    h(
      "a.problem",
      { href: runLink(run.run_id) },
      sign(run.status),
      h(
        "div",
        h(
          ".line",
          h("strong", run.job),
          h(
            "span.tone",
            { "data-status": run.status },
            run.status,
            run.count > 1 && ` ${grouped(run.count)} times`,
          ),
          h("span.faint", run.count > 1 && "last ", when(run.started_at)),
          run.mended && h("span.faint", "a later run was verified"),
          !run.safe_to_retry && h("span.fate", "look before you repeat it"),
        ),
        h("p", goalChip(run), run.message),
      ),
      icon("next"),
    );
  // What still stands comes first, and the person's own jobs before an agent's single steps.
  const rank = (run) => 2 * run.mended + run.job.startsWith("adhoc-");
  const lines = problems.toSorted((one, other) => rank(one) - rank(other)).map(line);
  const rest = lines.length > PROBLEMS_SHOWN + 1 ? lines.splice(PROBLEMS_SHOWN) : [];
  const all = h("a", { href: historyLink({ status: TROUBLE.join() }) }, "In the history");
  const more = rest.length > 0 && h("details", h("summary", `${rest.length} more`), rest);
  return lines.length > 0 && card("What went wrong", all, lines, more);
}

function runningCard(runs) {
  const line = (run) =>
    h(
      ".active",
      sign(run.waiting ? "queued" : "running"),
      h("div", h("a", { href: runLink(run.run_id) }, run.job), h("span.faint", ` ${startedBy(run.trigger)}`)),
      cancelButton(run),
    );
  return runs.length > 0 && h("section.card", { "aria-label": "Running now" }, runs.map(line));
}

function jobsCard(jobs, daemon, runs) {
  if (!jobs.length) {
    const first = live.now.file
      ? `Write one in ${live.now.file}, or show it once with \`truehand record\`.`
      : "`truehand init` writes a starter file. Then start `truehand ui` again.";
    return card("Jobs", null, empty("There are no jobs yet", first));
  }
  const line = (job) => {
    const starts = job.starts.map((start, place) => spoken(start) + (job.zone && !place ? ` (${job.zone})` : ""));
    const about = [job.description, ...starts].filter(Boolean).join(" · ");
    return h(
      ".job",
      named(job, about),
      h(".due", due(job, daemon, runs)),
      record(job),
      h(".actions", runButtons(job)),
    );
  };
  const head = h(
    ".job.head",
    { "aria-hidden": "true" },
    h("h2", "Jobs"),
    h("span", "Next run"),
    h("span", "Latest runs"),
    h("span.rate", "Verified"),
  );
  return h("section.card.jobs", { "aria-label": "Jobs" }, head, jobs.map(line));
}

function due({ name, starts }, daemon, runs) {
  const [active, held] = [runs.find((run) => run.job === name), daemon?.held[name]];
  const release = () => order("clear", { job: name });
  if (active) return h("a", { href: runLink(active.run_id) }, badge(active.waiting ? "queued" : "running"));
  if (held)
    return [
      h("a", { href: runLink(held) }, "On hold"),
      " · ",
      weighty("link", "Release", release, `Release ${name}`),
    ];
  if (daemon?.next_runs[name]) return when(daemon.next_runs[name]);
  if (starts.length && !daemon) return h("span.tone", { "data-status": "unverified" }, "needs the daemon");
  return h("span.faint", starts.length ? "on its trigger" : "on request");
}

function rulesCard(rules) {
  const line = (rule) =>
    h(
      ".job",
      named(rule, `when ${rule.when} shows`),
      h(".due.faint", rule.recent.length ? when(rule.recent[0][2]) : "not yet"),
      record(rule),
    );
  const head = h(".job.head", { "aria-hidden": "true" }, h("h2", "Popup rules"), h("span", "Last used"));
  return rules.length > 0 && h("section.card.jobs", { "aria-label": "Popup rules" }, head, rules.map(line));
}

function named(job, about) {
  return h(
    ".named",
    h("a", { href: historyLink({ job: job.name }) }, job.name),
    h("p.faint", { title: about }, about),
  );
}

/** The rate is rounded down, so that 100% means every run. */
function record({ recent, counts }) {
  const tried = added(counts) - (counts.skipped ?? 0);
  const verified = counts.verified ?? 0;
  const tick = ([id, status, time]) =>
    h("a", { href: runLink(id), "data-status": status, title: `${status}, ${dated(time)}`, tabindex: -1 });
  return [
    h(".strip", recent.length ? recent.toReversed().map(tick) : h("span.faint", "never run")),
    h(
      ".rate",
      tried > 0 && [
        h("strong", `${Math.floor((100 * verified) / tried)}%`),
        h("p.faint", `of ${grouped(tried)}`),
      ],
    ),
  ];
}

/** The common kinds of cron expression in words; any other as it is. */
function spoken(start) {
  const [, minute, hour, days] = start.match(/^(\d+) (\d+) \* \* (\*|1-5|0,6|[0-7])$/) ?? [];
  const every = start.match(/^\*\/(\d+) \* \* \* \*$/);
  if (every) return `every ${every[1]} minutes`;
  if (!days) return start === "0 * * * *" ? "every hour" : start;
  const which = { "*": "daily", "1-5": "weekdays", "0,6": "weekends" }[days] ?? WEEK[days];
  return `${which} at ${hour.padStart(2, 0)}:${minute.padStart(2, 0)}`;
}
