// Events as they happen.

import { h, prose } from "truehand/dom.js";
import { follow, live } from "truehand/live.js";
import { card, empty, redraw, runLink, segments, zoneNote } from "truehand/widgets.js";
import { clock, counted, sentence } from "truehand/words.js";

const GROUPS = {
  important: ["outcome", "popup", "approval", "state", "error", "message"],
  steps: ["outcome", "action", "progress", "approval", "error"],
  screen: ["screen", "popup"],
};
const TONES = {
  dismissed: "verified",
  approved: "verified",
  failed: "failed",
  denied: "refused",
  expired: "refused",
  withdrawn: "cancelled",
  escalated: "unverified",
  unknown: "refused",
  waiting: "running",
};

export function eventsPage(_, signal) {
  let group = null;
  const list = h("div");
  const draw = () => drawEvents(list, (event) => !group || GROUPS[group].includes(event.kind), Infinity);
  const choices = [
    [null, "All"],
    ["important", "Important"],
    ["steps", "Steps"],
    ["screen", "Screen"],
  ];
  const filter = segments("Kinds", choices, null, (chosen) => {
    group = chosen;
    draw();
  });
  follow(draw, signal);
  return [h("header.heading", h("h1", "Events"), h(".actions", zoneNote(), filter)), h("section.card.wide-feed", list)];
}

export function eventsCard(most, signal) {
  const list = h("div");
  const running = (event) =>
    event.kind === "action" && live.now.runs.some((run) => run.run_id === event.run_id);
  follow(
    () => drawEvents(list, (event) => GROUPS.important.includes(event.kind) || running(event), most),
    signal,
  );
  return card("Live", h("a", { href: "#/events" }, "All events"), list);
}

function onlyPixels(event) {
  const { opened, closed, focused } = event?.data ?? {};
  return event?.kind === "screen" && !opened.length && !closed.length && !focused;
}

/** Of several changes of pixels in a row, the latest stands for all. */
function drawEvents(list, wanted, most) {
  const events = live.events
    .filter(wanted)
    .filter((event, place, all) => !(onlyPixels(event) && onlyPixels(all[place + 1])))
    .slice(-most)
    .reverse();
  redraw(
    list,
    events.map((event) => event.number),
    () =>
      events.length
        ? h("ol.feed", events.map(eventLine))
        : empty("All quiet", "Whatever happens while `truehand ui` runs shows here."),
  );
}

function eventLine(event) {
  const [status, subject, text] = inWords(event);
  return h(
    "li",
    h(
      event.run_id && event.kind !== "error" ? "a" : "div",
      { href: event.run_id && runLink(event.run_id) },
      h("span.faint", clock(event.time, true)),
      h("i.dot", { "data-status": status }),
      h("span.kind", event.kind),
      h("span.said", subject && h("strong", subject, " "), text),
    ),
  );
}

function inWords({ kind, data }) {
  switch (kind) {
    case "outcome":
      return [data.status, `${data.job} ${data.dry_run ? "dry run" : data.status}`, data.message];
    case "action":
      if (data.status === "verified") return [data.status, data.job, data.summary];
      return [data.status, `${data.job} ${fateOfStep(data)}`, `${data.summary}. ${data.message}`];
    case "approval":
      return [TONES[data.state], `${data.job} ${data.state}`, data.effect];
    case "popup":
      return [
        TONES[data.state],
        `Popup ${data.state}`,
        [h("bdi", data.window?.title), data.window?.title && ": ", data.message],
      ];
    case "state":
      return [data.stopped ? "failed" : "", null, prose(data.message)];
    case "error":
      return ["failed", data.job, prose(data.message)];
    case "progress":
      return ["running", data.job, data.message];
    case "screen":
      return ["", null, sentence(screenChange(data))];
    default:
      return ["", null, JSON.stringify(data)];
  }
}

function fateOfStep({ status, input_sent: sent }) {
  return sent ? `sent, ${status}` : `${status}, not sent`;
}

function screenChange({ regions, animations, opened, closed, focused }) {
  const named = (verb) => (window) => `${verb} “${window.title || window.kind}”`;
  return [
    ...opened.map(named("opened")),
    ...closed.map(named("closed")),
    focused && named("focused")(focused),
    regions.length > 0 && `${counted(regions.length, "region")} changed`,
    animations.length > 0 && `${counted(animations.length, "region")} began to move`,
  ]
    .filter(Boolean)
    .join(", ");
}
