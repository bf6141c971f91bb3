// The files that a step moved, left or could not move.

import { fill, h, section } from "truehand/dom.js";
import { counted, grouped, size } from "truehand/words.js";

/** Each with how a dry run puts it. */
const FATES = {
  failed: "would fail",
  moved: "would move",
  copied: "would copy",
  packed: "would pack",
  trashed: "would trash",
  restored: "would restore",
  removed: "would remove",
  left: "would leave",
  ignored: "passed over",
};
const FILES_SHOWN = 200;

export function filesOf(details, words, dryRun) {
  if (!Array.isArray(details.files)) return null;
  const passed = (details.ignored_files ?? []).map((file) => ({ ...file, result: "ignored" }));
  const files = [...details.files, ...passed];
  const unlisted = details.files_omitted + (passed.length && details.ignored - passed.length);
  if (!files.length) return null;
  const fateOf = (result) => (dryRun || result === "ignored" ? FATES[result] : result);
  const whyOf = (file) => [words[file.reason] ?? file.reason, file.detail].filter(Boolean).join(": ");
  const from = commonFolder(files.map((file) => file.source));
  const to = commonFolder(details.files.flatMap((file) => file.target ?? []));
  const body = h("tbody");
  const rest = h("p.faint");
  const row = (file) => {
    const target = file.target && `${file.target.slice(to.length)}${file.member ? ` › ${file.member}` : ""}`;
    return h(
      "tr",
      h("td", h("span.fate", { "data-status": fateStatus(file.result, dryRun) }, fateOf(file.result))),
      h("td", h("bdi", file.source.slice(from.length))),
      h(
        "td",
        target ? h("bdi", target) : h("span.faint", whyOf(file)),
        file.duplicate_of && h(".faint", "same content as ", h("bdi", file.duplicate_of)),
      ),
    );
  };
  const list = (wanted) => {
    const found = files.filter((file) =>
      [...Object.values(file), fateOf(file.result), whyOf(file), file.duplicate_of && "same content as"]
        .join(" ")
        .normalize()
        .toLowerCase()
        .includes(wanted.normalize()),
    );
    const unseen = Math.max(0, found.length - FILES_SHOWN);
    fill(body, found.slice(0, FILES_SHOWN).map(row));
    fill(
      rest,
      !found.length && "No file fits. ",
      unseen > 0 && `${counted(unseen, "more file")}; search to find one. `,
      unlisted > 0 && `${counted(unlisted, "file")} not listed.`,
    );
  };
  list("");
  const totals = Object.keys(FATES).filter((fate) => details[fate]).map((fate) =>
    h(
      "span.fate",
      { "data-status": fateStatus(fate, dryRun) },
      `${grouped(details[fate])} ${fateOf(fate)}`,
    ),
  );
  const oninput = (event) => list(event.target.value.trim().toLowerCase());
  const search = h("input", {
    type: "search",
    placeholder: "Find a file",
    "aria-label": "Find a file",
    oninput,
  });
  const column = (name, folder) => h("th", name, " ", h("bdi.folder", folder));
  return section(
    dryRun ? "Files, as they would be" : "Files",
    h(".file-totals", totals, details.bytes > 0 && h("span.faint", size(details.bytes)), search),
    h(
      ".file-list",
      h("table.files", h("thead", h("tr", h("th"), column("From", from), column("To", to))), body),
    ),
    rest,
  );
}

function fateStatus(fate, dryRun) {
  return { failed: "failed", left: "cancelled", ignored: "cancelled" }[fate] ?? (dryRun ? "skipped" : "verified");
}

function commonFolder(paths) {
  const parent = (path) => path.replace(/[^/\\]*[/\\]?$/, "");
  let folder = parent(paths[0] ?? "");
  for (const path of paths) while (!path.startsWith(folder)) folder = parent(folder);
  return folder;
}
