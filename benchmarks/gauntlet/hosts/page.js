// Scenes in a browser: `player.py` and a renderer in one. This runs in a minimised page, which opens a
// fresh window for each scene. Dialogs are drawn inside the page, as web applications draw them.

const DRAIN_MS = 40;
const DEAF_MS = 100; // Chromium drops clicks that come right after a page's first paint
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
const INPUTS = ["entry", "editor", "check", "select"];
const TAGS = { button: "button", entry: "input", editor: "textarea", check: "label", select: "select" };
let scene = { rules: [] }, specs = {}, elements = {}, counts = {}, view = null;

function command(message) {
  if (message.show) show(message.show);
  else if (message.hear) cue(message.hear);
  else if (message.locate) log("located", "", { origin: origin(message.locate) });
  else setTimeout(close, DRAIN_MS);
}

function log(event, id = "", details = {}) {
  report(JSON.stringify({ event, id, at: Date.now() / 1000, ...details }));
  cue(id ? `${event}:${id}` : event);
}

async function show(next) {
  [scene, specs, elements, counts] = [next, {}, {}, {}];
  const [left, top, width, height] = scene.widgets[0].box;
  view = window.open("", "", `popup,left=${left},top=${top},width=${width},height=${height}`);
  view.document.write(`<!doctype html><style>
    body { margin: 0; overflow: hidden; font: ${scene.font_size}px "${scene.font}" }
    body [id] { position: absolute; box-sizing: border-box; font: inherit; white-space: pre;
                background: var(--bg); align-content: center }
    button, input, textarea, .panel, .dialog, .list { border: 1px solid #888; border-radius: 3px; padding: 0 4px }
    button:hover:enabled { background: var(--hover) }
    button:disabled { color: ${scene.greyed} !important }
    button:has(img) { border: 0; padding: 0; line-height: 0 }
    .dialog { box-shadow: 0 4px 16px #0008 }
    body textarea[id] { align-content: start; resize: none }
    body .list { overflow-y: scroll }
  </style><body>`);
  view.document.close();
  for (const spec of scene.widgets) {
    create((specs[spec.id] = spec));
    for (const key of ["box", "text", "bg", "value", "enabled", "visible", "focused"])
      if (key in spec && !(key === "box" && spec.id === "main")) apply(spec.id, key, spec[key]);
  }
  const owner = (event) => event.target.closest("[id]")?.id ?? "main";
  view.addEventListener("pointerdown", (event) => log("press", owner(event)), true);
  view.addEventListener("keydown", (event) => {
    if (!MODIFIERS.includes(event.key)) keyed(owner(event), event.key);
  }, true);
  await new Promise((painted) => {
    new view.PerformanceObserver(painted).observe({ type: "paint", buffered: true });
  });
  setTimeout(() => log("shown"), DEAF_MS);
}

function origin(id) {
  const { x, y, width } = elements[id].getBoundingClientRect();
  return width ? [view.screenX + x, view.screenY + y].map(Math.round) : null;
}

function create(spec) {
  const { id, type } = spec, page = view.document;
  const element = (elements[id] = id === "main" ? page.body : page.createElement(TAGS[type] ?? "div"));
  Object.assign(element, { id, className: type });
  element.style.color = spec.fg;
  element.style.setProperty("--hover", spec.hover);
  if (id !== "main") elements[spec.parent ?? "main"].append(element);
  if (type === "dialog") element.role = "dialog";
  if (type === "check") element.innerHTML = "<input type=checkbox> <span></span>";
  if (spec.masked) element.type = "password";
  if (spec.picture) element.append(Object.assign(new view.Image(), { src: `file://${spec.picture}` }));
  for (const option of spec.options ?? []) element.add(new view.Option(option));
  element.oninput = (event) => { event.stopPropagation(); assist(id, event); edited(id); };
  if (type === "entry") element.onblur = () => rewrite(id, "commit");
  if (type === "button") {
    element.onclick = () => log("click", id);
    element.onpointerenter = () => log("enter", id);
    element.onpointerleave = () => log("leave", id);
  }
}

function apply(id, key, value) {
  const element = elements[id], { type } = specs[id];
  if (key === "box" && id === "main") view.moveTo(value[0], value[1]);
  else if (key === "box") {
    const [left, top, width, height] = value;
    const corner = type === "dialog" ? specs.main.box : [0, 0];
    const box = { left: left - corner[0], top: top - corner[1], width, height };
    for (const side in box) element.style[side] = `${box[side]}px`;
  } else if (key === "text" && id === "main") view.document.title = value;
  else if (key === "text" && type === "dialog") element.ariaLabel = value;
  else if (key === "text") (type === "check" ? element.lastChild : element).textContent = value;
  else if (key === "bg" && id === "main") element.style.background = value;
  else if (key === "bg") element.style.setProperty("--bg", value);
  else if (key === "value" && type === "check") element.firstChild.checked = value;
  else if (key === "value") element.value = value;
  else if (key === "focused") element.focus();
  else if (key === "enabled") element.disabled = !value;
  else if (key === "visible") element.style.display = value ? "" : "none";
}

const valueOf = (id) => (specs[id].type === "check" ? elements[id].firstChild.checked : elements[id].value);

function rewrite(id, when) {
  const [pattern, replacement] = specs[id]?.[when] ?? [];
  if (pattern) apply(id, "value", valueOf(id).replace(new RegExp(pattern, "g"), replacement));
}

function assist(id, event) {
  const added = specs[id].assist?.[event.inputType === "insertLineBreak" ? "\n" : event.data];
  if (!added) return;
  const element = elements[id], caret = element.selectionStart + added[0].length;
  element.setRangeText(added.join(""));
  element.setSelectionRange(caret, caret);
}

function keyed(id, key) {
  log("key", id, { key });
  if (key === "Enter") {
    rewrite(id, "commit");
    log("return", id);
  } else if (key === "Escape") log("escape");
}

function edited(id) {
  rewrite(id, "rewrite");
  log("input", id, { value: valueOf(id) });
}

function close() {
  scene = { rules: [] };
  view.close();
  log("closed");
}

function cue(name) {
  const count = (counts[name] = (counts[name] ?? 0) + 1);
  for (const rule of scene.rules)
    if (rule.on === name && (rule.nth ?? [count]).includes(count)) arm(rule, rule.after);
}

function arm(rule, delay) {
  const armedIn = scene, cancels = counts[rule.unless];
  const fire = () => scene === armedIn && counts[rule.unless] === cancels && perform(rule);
  if (delay) setTimeout(fire, delay);
  else fire();
}

function perform(rule) {
  for (const thaw = Date.now() + (rule.freeze ?? 0); Date.now() < thaw; );
  if (rule.log) {
    const inputs = Object.keys(specs).filter((id) => INPUTS.includes(specs[id].type));
    const values = Object.fromEntries(inputs.map((id) => [id, valueOf(id)]));
    log(rule.log, "", { values: { ...values, ...rule.values } });
  }
  for (const [id, changes] of Object.entries(rule.set ?? {}))
    for (const [key, value] of Object.entries(changes)) apply(id, key, value);
  if (rule.every) arm(rule, rule.every);
}
