// Buttons that start and end runs.

import { order } from "truehand/api.js";
import { facts, h, icon, openDialog } from "truehand/dom.js";
import { doing, runLink, weighty } from "truehand/widgets.js";
import { counted } from "truehand/words.js";

/** A run opens as it starts, so that the person sees what comes of it. */
async function start(name, parameters) {
  location.hash = runLink((await order(name, parameters)).run_id);
}

/** `run` is the one whose page this is. The page may be out of date, so the engine has the last word. */
export function runButtons(job, label = "Run", run = undefined) {
  const begin = (how) => {
    const model = how.resume || (!run && how.again) ? job.doubtful : run;
    const values = { ...Object.fromEntries(job.needs.map((name) => [name, ""])), ...job.variables, ...model?.started_with };
    const lacking = job.needs.some((name) => !values[name]) || Object.values(values).some(isMasked);
    const like = { ...how, like: model?.run_id };
    return lacking || Object.keys(job.variables).length
      ? askVariables(job, values, like)
      : start("run", { job: job.name, ...like });
  };
  return [
    doing("", "Dry run", () => begin({ dry_run: true }), `Dry run ${job.name}`),
    weighty(
      "",
      [icon("play"), label],
      () => (job.doubtful ? askFirst(job.doubtful, begin) : begin({ again: run?.run_id })),
      `Run ${job.name}`,
    ),
  ];
}

function isMasked(value) {
  return value.includes("••••••");
}

function askFirst(run, begin) {
  const go = (how) => {
    dialog.close();
    return begin(how);
  };
  const dialog = openDialog(
    "small",
    "Run again",
    h("h2", "This could repeat an action"),
    h("p", `An earlier run sent input and ended ${run.status ?? "unverified"}. ${run.message}`),
    facts(Object.entries(run.started_with)),
    h(
      "p.faint",
      "Look at what the program did before you go on.",
      run.resumable && " What was sent but not verified is sent again, even if you skip the rest.",
    ),
    h(
      "footer",
      h("button", { onclick: () => dialog.close() }, "Do not run"),
      run.resumable && doing("", "Skip what was verified", () => go({ resume: run.run_id })),
      doing("", "Run all of it", () => go({ again: run.run_id, despite: run.run_id })),
    ),
  );
}

export function cancelButton(run) {
  return doing("", "Cancel", () => order("cancel", { run: run.run_id }), `Cancel ${run.job}`);
}

export function undoButton(runId, files) {
  const confirm = () => {
    const undo = (dryRun) => start("undo", { run: runId, dry_run: dryRun }).finally(() => dialog.close());
    const dialog = openDialog(
      "small",
      "Undo",
      h("h2", `Undo what this run did to ${counted(files, "file")}?`),
      h("p", "Moved files go back, and copies are removed. Later changes are never overwritten."),
      h(
        "footer",
        h("button", { onclick: () => dialog.close() }, "Leave them"),
        doing("", "Preview", () => undo(true)),
        doing("primary", "Undo", () => undo(false)),
      ),
    );
  };
  return h("button", { onclick: confirm }, icon("undo"), "Undo…");
}

/** On the page of an undo's preview. */
export function previewedUndoButton(runId) {
  return weighty("primary", [icon("undo"), "Undo"], () => start("undo", { run: runId }));
}

function askVariables(job, values, how) {
  // An input drops line breaks, so only a value that was edited is sent.
  const variables = {};
  const field = ([name, value]) =>
    h("label", name, h("input", { value: isMasked(value) ? "" : value, oninput: (event) => (variables[name] = event.target.value) }));
  const go = doing("primary", how.dry_run ? "Dry run" : "Run", () =>
    start("run", { job: job.name, ...how, variables }).finally(() => dialog.close()),
  );
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && go.click();
  const dialog = openDialog(
    "small",
    job.name,
    h("h2", job.name),
    h(".fields", { onkeydown }, Object.entries(values).map(field)),
    h("footer", h("button", { onclick: () => dialog.close() }, "Close"), go),
  );
}
