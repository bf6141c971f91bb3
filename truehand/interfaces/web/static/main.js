// The frame round every page: navigation, the daemon's state and the emergency stop.

import { enter, order } from "truehand/api.js";
import { approvals } from "truehand/attention.js";
import { fill, h, icon, prose, themeButton } from "truehand/dom.js";
import { eventsPage } from "truehand/events.js";
import { historyPage } from "truehand/history.js";
import { follow, keepFresh, live, refresh } from "truehand/live.js";
import { nodesPage } from "truehand/nodes.js";
import { overviewPage } from "truehand/overview.js";
import { runPage } from "truehand/run.js";
import { screenPage } from "truehand/screen.js";
import { attempt, doing, redraw, shifting, updateTimes } from "truehand/widgets.js";

const PAGES = new Map([
  ["", ["Overview", overviewPage]],
  ["runs", ["History", historyPage]],
  ["screen", ["Screen", screenPage]],
  ["events", ["Events", eventsPage]],
  ["nodes", ["Nodes", nodesPage]],
]);
const TITLE = document.title;

const links = [...PAGES].map(([path, [name]]) => h("a", { href: `#/${path}` }, name));
const [standing, notices, page] = [
  h(".standing", { role: "status" }),
  shifting(h(".notices", { role: "alert" })),
  h(".page"),
];
let leaving = null;

function route() {
  leaving?.abort();
  leaving = new AbortController();
  const [, path = "", id, query] = location.hash.match(/^#\/(\w*)(?:\/([\w-]+))?(?:\?(.*))?$/) ?? [];
  const [name, draw] = PAGES.get(path) ?? PAGES.get("");
  for (const link of links) link.ariaCurrent = link.textContent === name ? "page" : null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(
    page,
    (path === "runs" && id ? runPage : draw)({ id, query: new URLSearchParams(query) }, leaving.signal),
  );
  scrollTo(0, 0);
}

function drawFrame() {
  const { now, trouble } = live;
  const locked = trouble?.code === 401;
  document.body.classList.toggle("stale", Boolean(trouble));
  if (locked) {
    leaving?.abort();
    leaving = null;
    fill(page);
  } else if (now && !leaving) route();
  const waiting = trouble ? 0 : now.approvals.length;
  document.title = `${TITLE}${waiting ? ` (${waiting} to approve)` : ""}`;
  const [status, words] = trouble ? ["failed", locked ? "Locked" : "No connection"] : inShort(now);
  redraw(standing, words, () => [h("i.dot", { "data-status": status }), words]);
  const told = trouble ? [cutOff(trouble)] : warnings(now);
  redraw(notices, told, () => told.map(notice));
}

function inShort({ daemon, stopped_by: stoppedBy, silence, runs }) {
  if (stoppedBy) return ["failed", "Stopped"];
  if (daemon?.journal_problem) return ["failed", "Cannot record"];
  if (silence) return ["unverified", "No answer"];
  if (runs.length) return ["running", runs.length > 1 ? `${runs.length} runs` : `Running ${runs[0].job}`];
  return daemon ? ["verified", "Daemon running"] : ["", "No daemon"];
}

function cutOff({ code, message, suggestion }) {
  if (code === 401)
    return [
      "unverified",
      "This page needs its key.",
      "Open the link that `truehand ui` printed. Each start makes a new one.",
    ];
  const advice = "What you see may be out of date, and the Stop button will not work: use `truehand stop`.";
  return ["failed", message, code ? suggestion : advice];
}

function warnings({ daemon, stopped_by: stoppedBy, silence, mistake, file }) {
  const broker = daemon?.broker;
  return [
    stoppedBy && ["failed", `Stopped by ${stoppedBy}.`, "Nothing runs until you resume.", true],
    silence && ["unverified", silence],
    mistake && ["failed", mistake.message, mistake.suggestion],
    !daemon &&
      !silence &&
      file && [
        "",
        "No daemon is running.",
        "Schedules and triggers wait for `truehand daemon`. Jobs can still be run from here.",
      ],
    daemon?.display_problem && [
      "unverified",
      daemon.display_problem,
      "Only jobs that need no screen can run.",
    ],
    daemon?.journal_problem && ["failed", daemon.journal_problem, "Nothing begins until that is mended."],
    broker?.problem && ["unverified", broker.problem, broker.connected ? "" : "Outcomes wait in the outbox."],
  ].filter(Boolean);
}

function notice([status, headline, advice, resumable]) {
  const resume = resumable && doing("", "Resume", () => order("resume"));
  return h(
    ".notice",
    { "data-status": status },
    h("p", h("strong", prose(headline)), " ", prose(advice)),
    resume,
  );
}

// It is never busy and never asks: the stop must always go out.
const stop = h(
  "button.stop",
  { onclick: () => attempt(() => order("stop")), title: "End every run, and begin none" },
  icon("stop"),
  "Stop",
);
const brand = h("a.brand", { href: "#/" }, h("img", { src: "/static/icon.svg", alt: "" }), "Truehand");
document.body.append(
  h("header.top", brand, h("nav", links), standing, themeButton(), stop),
  h("main", notices, approvals(), page),
  h(".toasts", { role: "status" }),
);

await enter();
addEventListener("hashchange", async () => {
  await enter();
  if (leaving) route();
  else refresh();
});
follow(drawFrame);
setInterval(updateTimes, 1000);
keepFresh();
