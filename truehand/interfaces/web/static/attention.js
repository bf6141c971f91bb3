// What waits for a person: approvals, and popups that no rule knows.

import { ask, order, picture } from "truehand/api.js";
import { fill, h, openDialog, prose } from "truehand/dom.js";
import { follow, live, pause } from "truehand/live.js";
import { mark, shot } from "truehand/shot.js";
import { doing, explained, noteShift, runLink, toast, weighty, when } from "truehand/widgets.js";

export function approvals(signal) {
  return cards(
    () => live.now.approvals,
    (each) => each.id,
    approvalCard,
    signal,
    ".pinned",
  );
}

export function unknownPopups(signal) {
  return cards(
    () => live.now.popups,
    (each) => each.window.id,
    popupCard,
    signal,
  );
}

/** Each card is drawn once and keeps its place, so that nothing changes under the pointer or while typing. */
function cards(items, keyOf, draw, signal, kind = "") {
  const element = h(`.requests${kind}`, { "aria-live": "polite" });
  const drawn = new Map();
  follow(() => {
    const wanted = new Map(live.trouble ? [] : items().map((item) => [keyOf(item), item]));
    for (const [key, card] of drawn) {
      if (wanted.has(key)) continue;
      card.remove();
      drawn.delete(key);
      noteShift();
    }
    for (const [key, item] of wanted) {
      drawn.get(key)?.update?.(item);
      if (drawn.has(key)) continue;
      drawn.set(key, element.appendChild(draw(item)));
      noteShift();
    }
  }, signal);
  return element;
}

function approvalCard(request) {
  const area = request.picture_box;
  const source = area && picture(request.run_id, request.picture).catch(() => again(request));
  const drawn = () =>
    shot(source, area, "The screen", request.target_box && mark("target", request.target_box, area));
  const enlarge = () => {
    const close = h("button", { onclick: () => dialog.close() }, "Close");
    const dialog = openDialog(
      "lightbox",
      request.effect,
      h("header", h("strong", request.effect), close),
      drawn(),
    );
  };
  const answer = (approved) => order("answer", { approval: request.id, approved });
  return h(
    "section.request",
    { "data-status": "running", "aria-label": "Approval" },
    area && h("button.enlarge", { onclick: enlarge, title: "Enlarge" }, drawn()),
    h(
      ".words",
      h("h3", h("a", { href: runLink(request.run_id) }, request.job), " asks for your approval"),
      h("p.question", request.effect),
      h(
        ".actions",
        weighty("primary", "Approve", () => answer(true)),
        doing("", "Deny", () => answer(false)),
        h("span.faint", "No answer means no. It expires ", when(request.expires_at), "."),
      ),
    ),
  );
}

/** The picture is written in the background, and may come a moment after its request. */
async function again(request) {
  await pause(1500);
  return picture(request.run_id, request.picture);
}

/** It follows a dialog that changes, and keeps what the person has typed and chosen if that still fits. */
function popupCard(first) {
  const [stage, form, name] = [h("div"), h(".teaching"), h("bdi")];
  const nearly = first.nearly_matched && ` The rule “${first.nearly_matched}” nearly matched.`;
  const lesson = { phrase: h("input"), edited: false, click: null, saved: false };
  let shown = null;
  async function update({ window: { id, title, app }, text }) {
    const stamp = JSON.stringify([title, text]);
    if (stamp === shown || lesson.saved) return;
    if (!shown) fill(form, h("p.faint", text.join(" · ")));
    shown = stamp;
    fill(name, title || app);
    const seen = await ask("popup", { window: id }).catch((error) => ({ error }));
    if (stamp !== shown) return;
    if (seen.error) fill(form, h("p.faint", text.join(" · ")), h("p.mistake", seen.error.message));
    else teach(id, title, seen, stage, form, lesson);
  }
  update(first);
  const heading = h("h3", "No rule knows this popup, so it was left alone.", nearly);
  const words = h(".words", heading, h("p.question", name), form);
  const options = { "data-status": "refused", "aria-label": "Unknown popup" };
  return Object.assign(h("section.request", options, stage, words), { update });
}

function teach(window, title, seen, stage, form, lesson) {
  const area = [0, 0, ...seen.size];
  const { phrase } = lesson;
  const labels = [...seen.choices, ...seen.others];
  if (!lesson.edited) phrase.value = seen.phrase ?? title;
  phrase.oninput = () => {
    lesson.edited = true;
    if (click) preview();
  };
  const result = h(".rule");
  let click = labels.includes(lesson.click) ? lesson.click : null;
  let turn = 0;

  async function preview() {
    const [mine, rule] = [++turn, { window, when: phrase.value, click }];
    const save = async () => {
      const { name, line } = await order("rule", { ...rule, save: true });
      const effect = ` It acts once ${live.now.daemon ? "nothing covers the popup" : "the daemon or a job runs"}.`;
      lesson.saved = true;
      fill(form, h("p", `The rule “${name}” is in ${live.now.file}, at line ${line}.${effect}`));
      toast("verified", `Added the rule “${name}” at line ${line} of ${live.now.file}.`);
    };
    result.querySelector("button")?.setAttribute("disabled", "");
    const content = await order("rule", rule).then(
      ({ yaml, warnings }) => [
        h("pre.code", h("div", yaml.trimEnd())),
        warnings.map((warning) => h("p.mistake", prose(warning))),
        doing("primary", "Add this rule", save),
      ],
      (error) => h("p.mistake", explained(error)),
    );
    if (mine === turn) fill(result, content);
  }

  function draw() {
    const chosen = seen.elements
      .filter((each) => each.text === click)
      .map((each) => mark("target", each.box, area));
    fill(stage, shot(`data:image/png;base64,${seen.png}`, area, "The popup", chosen));
  }

  const buttons = labels.map((text, place) => {
    const onclick = () => {
      click = lesson.click = text;
      buttons.forEach((button, index) => button.setAttribute("aria-pressed", labels[index] === text));
      draw();
      preview();
    };
    const options = { onclick, "aria-pressed": String(text === click) };
    return h(place < seen.choices.length ? "button.choice" : "button.choice.faint", options, h("bdi", text));
  });
  const typing = document.activeElement === phrase;
  draw();
  fill(
    form,
    seen.covered && h("p.mistake", "Another window has covered it from the start. Bring it to the front for a moment."),
    buttons.length > 0
      ? [h("label", "Whenever it says", phrase), h(".actions", h("span.faint", "click"), buttons), result]
      : h("p.faint", seen.lines.join(" · ")),
  );
  if (typing) phrase.focus();
  if (click) preview();
}
