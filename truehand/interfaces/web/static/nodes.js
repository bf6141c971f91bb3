// The desktops on the broker.

import { ask } from "truehand/api.js";
import { h, sign } from "truehand/dom.js";
import { empty, keepLoaded, redraw, when } from "truehand/widgets.js";

const REFRESH_MS = 4000;

export function nodesPage(_, signal) {
  const [broker, list] = [h("span.faint"), h("div", h("section.card", empty("Asking the broker…")))];
  const load = async () => {
    const found = await ask("nodes", {}, signal).catch((error) => {
      if (error.code !== 503) throw error;
      return { problem: error.message, advice: error.suggestion };
    });
    redraw(
      broker,
      found.broker,
      () => found.broker && ` on ${found.broker === "local" ? "the private broker" : found.broker}`,
    );
    redraw(list, found, () =>
      found.nodes?.length ? h(".nodes", found.nodes.map(nodeCard)) : h("section.card", whyNone(found)),
    );
  };
  keepLoaded(() => Math.floor(Date.now() / REFRESH_MS), load, signal);
  return [h("header.heading", h("h1", "Nodes", broker)), list];
}

function whyNone({ problem, advice, broker }) {
  if (problem) return empty(problem, advice);
  if (broker)
    return empty(
      "No node has been on this broker yet",
      "A desktop shows here once `truehand daemon` runs on it.",
    );
  return empty(
    "No broker is configured",
    "With `mqtt: {url: mqtt://HOST:1883}` in the configuration, every desktop on that broker shows here.",
  );
}

function nodeCard({ name, status, here, latest }) {
  const time = Date.parse(latest?.finished_at) ? when(latest.finished_at) : null;
  return h(
    "section.card.node",
    h(
      "header",
      h("h2", h("bdi", name), here && h("span.faint", " this one")),
      h("span.fate", { "data-status": status }, status),
    ),
    latest
      ? h(
          ".problem",
          sign(latest.status),
          h("div", h(".line", h("strong", latest.job), h("span.faint", time)), h("p", latest.message)),
        )
      : h(".problem.faint", "No outcome since the dashboard started."),
  );
}
