// One run's trace, which follows the run while it goes on.

import { ask, picture, report } from "truehand/api.js";
import { h, icon } from "truehand/dom.js";
import { live } from "truehand/live.js";
import { cancelButton, previewedUndoButton, runButtons, undoButton } from "truehand/orders.js";
import { traceView } from "truehand/trace.js";
import { doing, empty, keepLoaded, redraw, runLink } from "truehand/widgets.js";
import { MEANINGS } from "truehand/words.js";

const PICTURES_KEPT = 24;

export function runPage({ id }, signal) {
  const page = h("div");
  const [pictures, opened] = [new Map(), live.now];
  let [view, ended] = [null, false];

  function load(name) {
    if (!pictures.has(name)) {
      const coming = picture(id, name);
      coming.catch(() => pictures.delete(name));
      pictures.set(name, coming);
      if (pictures.size > PICTURES_KEPT) pictures.delete(pictures.keys().next().value);
    }
    return pictures.get(name);
  }

  function notThere(error) {
    const failure = live.events.find((event) => event.kind === "error" && event.run_id === id)?.data;
    const starting = !failure && (live.now === opened || live.now.starting.includes(id));
    const told = failure ?? error;
    redraw(page, [starting, told.message], () =>
      h("section.card", starting ? empty("Starting…") : empty(told.message, told.suggestion)),
    );
  }

  async function fetchTrace() {
    let trace;
    try {
      trace = await ask("trace", { run: id }, signal);
    } catch (error) {
      if (error.code !== 400) throw error;
      return notThere(error);
    }
    [id, ended] = [trace.run.run_id, trace.run.status in MEANINGS];
    redraw(page, trace, () => {
      const opensAt = view?.chosen;
      view = Object.assign(traceView(trace, { load, linkTo: runLink, actions: actionsOn(trace), opensAt }), {
        chosen: opensAt,
      });
      return view.element;
    });
  }

  // A run that has ended changes only when a related one does, such as its undo.
  const related = () =>
    live.events.findLast((event) => event.kind === "outcome" && event.data.parent === id)?.number;
  keepLoaded(() => (ended ? [related()] : [live.now.time]), fetchTrace, signal);
  document.addEventListener("keydown", (event) => view?.onKey(event), { signal });
  return page;
}

function actionsOn({ run, job, moves }) {
  if (!(run.status in MEANINGS)) return cancelButton(run);
  const download = async () => {
    const href = URL.createObjectURL(await report(run.run_id));
    h("a", { href, download: `trace-${run.run_id}.html` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return [
    moves.undone > 0 && h("span.fate", moves.done ? "partly undone" : "undone"),
    moves.done > 0 && run.job !== "undo" && undoButton(run.run_id, moves.done),
    job && runButtons(job, run.dry_run ? "Run" : "Run again", run),
    run.job === "undo" && run.dry_run && run.parent && previewedUndoButton(run.parent),
    doing("plain", icon("download"), download, "Save this trace as a file"),
  ];
}
