// Past runs, a page at a time.

import { ask } from "truehand/api.js";
import { badge, fill, h } from "truehand/dom.js";
import { live } from "truehand/live.js";
import { doing, empty, goalChip, historyLink, keepLoaded, redraw, runLink, segments, zoneNote } from "truehand/widgets.js";
import { MEANINGS, TROUBLE, clock, counted, day, duration, startedBy } from "truehand/words.js";

/** The page as it was left for a run's trace, so that Back finds the same place. */
let leftAt = null;

export function historyPage({ query }, signal) {
  const filters = { job: query.get("job") ?? "", status: query.get("status") ?? "" };
  const go = (change) => (location.hash = historyLink({ ...filters, ...change }));
  const [total, list, more] = [h("span.faint"), h("section.card.history"), h(".more")];
  const jobs = h("select", { "aria-label": "Job", onchange: (event) => go({ job: event.target.value }) });
  const address = location.hash;
  const back = leftAt?.address === address && history.state?.visited ? leftAt : null;
  let { runs = [], count = 0 } = back ?? {};
  history.replaceState({ visited: true }, "");
  const remember = () => location.hash === address && (leftAt = { address, runs, count, scrolled: scrollY });
  addEventListener("scroll", remember, { signal });
  addEventListener("click", remember, { signal, capture: true });
  if (back) {
    const { scrolled } = back;
    draw();
    queueMicrotask(() => scrollTo(0, scrolled));
  }

  function draw() {
    const fits = filters.job || filters.status;
    const nothing = fits
      ? empty("No run fits")
      : empty("Nothing has run yet", "Start a job from the overview, or with `truehand run JOB`.");
    fill(total, ` ${counted(count, "run")}`);
    redraw(
      list,
      runs.map((run) => run.seq),
      () => (runs.length ? runs.map(line) : nothing),
    );
    redraw(more, runs.length < count, () => runs.length < count && doing("", "Show older runs", older));
  }

  function line(run, index) {
    const newDay = !index || day(runs[index - 1].started_at) !== day(run.started_at);
    return [
      newDay && h("h3", day(run.started_at)),
      h(
        "a.run",
        { href: runLink(run.run_id) },
        h("span.faint.at", clock(run.started_at, true)),
        h("span.state", badge(run.status)),
        h("strong", run.job),
        h(
          "span.said",
          { title: run.message },
          run.dry_run && [h("span.chip", "dry run"), " "],
          goalChip(run),
          run.message,
        ),
        h("span.faint.by", startedBy(run.trigger)),
        h("span.faint.took", duration(run.duration_ms)),
      ),
    ];
  }

  async function newest() {
    const page = await ask("runs", filters, signal);
    const oldest = page.runs.at(-1)?.seq;
    const joins = runs.some((run) => run.seq === oldest);
    [runs, count] = [[...page.runs, ...(joins ? runs.filter((run) => run.seq < oldest) : [])], page.total];
    const names = [...new Set(["", ...page.jobs, filters.job])];
    redraw(jobs, names, () =>
      names.map((name) => h("option", { value: name, selected: name === filters.job }, name || "All jobs")),
    );
    draw();
  }

  async function older() {
    const page = await ask("runs", { ...filters, before: runs.at(-1).seq }, signal);
    runs = [...runs, ...page.runs.filter((run) => run.seq < runs.at(-1).seq)];
    count = page.runs.length ? page.total : runs.length;
    draw();
  }

  keepLoaded(() => live.now.edition, newest, signal);
  const statuses = [
    ["", "All"],
    [TROUBLE.join(), "Went wrong"],
    ...Object.keys(MEANINGS).map((status) => [status, status]),
  ];
  const byStatus = segments("Status", statuses, filters.status, (status) => go({ status }));
  return [h("header.heading", h("h1", "History", total), h(".actions", zoneNote(), jobs, byStatus)), list, more];
}
