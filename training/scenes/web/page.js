// Lays out a random application round a kit's controls, and reports where the DOM says they are.
let slots = [], theme, kit, unmounts = [];

function slot(kind, more = {}) {
  const options = many(int(2, 5), word), masked = kind == 'textbox' && chance(0.17);
  slots.push({
    kind, options, masked, text: word(), chosen: int(0, options.length - 1), checked: chance(0.5),
    disabled: chance(0.12), value: chance(masked ? 0.85 : 0.55) ? value() : '', hint: chance(0.45) ? word() : '',
    level: int(0, 100), primary: chance(0.4), ...more,
  });
  const wide = ['textbox', 'textarea', 'combobox', 'slider', 'list', 'number'].includes(kind);
  const width = more.width ?? (wide ? pick(`${int(60, 160)}px`, `${int(140, 320)}px`, `${int(140, 320)}px`, '100%') : 'auto');
  const block = kind == 'tabs' || kind == 'table';
  return `<div data-slot="${slots.length - 1}" style="display:${block ? 'block' : 'inline-block'};vertical-align:middle;
    width:${width};max-width:100%;${wide && !more.width ? 'min-width:60px' : 'flex:none'}"></div>`;
}
const field = (more) => slot(pick('textbox', 'textbox', 'textbox', 'textbox', 'combobox', 'combobox', 'combobox',
  pick('number', 'number', 'slider'), pick('textarea', 'list')), more);
const row = (inside, style = '') => `<div style="display:flex;align-items:center;gap:${theme.gap}px;margin-bottom:${theme.gap}px;${style}">${inside}</div>`;
const line = () => `1px solid ${theme.line}`;
const cells = () => {
  const makers = many(int(2, 6), () => pick(word, word, number, number, character));
  return {heads: makers.map(word), rows: many(int(2, 8), () => makers.map((make) => chance(0.08) ? '' : make()))};
};

function bars(inside, more = '') {
  const [back, ink] = pick([theme.panel, 'inherit'], ['none', 'inherit'], [theme.accent, '#fff'], ['#24292f', '#ddd']);
  return `<div style="display:flex;align-items:center;white-space:nowrap;gap:${int(6, 24)}px;padding:${int(2, 12)}px 10px;
    background:${back};color:${ink};border-bottom:${pick(line(), 'none')};${more}">${inside}</div>`;
}
function menu(count) {
  const pictures = chance(0.6), pad = int(2, 10), chosen = int(0, count + 2), ruled = chance(0.15);
  const lit = pick(`background:${theme.accent};color:#fff`, `background:${theme.tint}`, `color:${theme.accent}`);
  return join(count, (i) => `<div ${i == chosen ? 'data-optional' : ''} style="display:flex;gap:8px;align-items:center;white-space:nowrap;padding:${pad}px 12px;
    ${ruled || chance(0.08) ? `border-top:${line()};` : ''}${i == chosen ? lit : ''}">${pictures ? icon() : ''}<span style="flex:1">${word()}</span>
    ${chance(0.25) ? arrow(pick('right', 'down')) : chance(0.15) ? `Ctrl+${pick(...'OSNXV0')}` : ''}</div>`);
}

const BLOCKS = [
  [9, () => {
    const above = chance(0.4), width = chance(0.6) ? {width: pick('100%', `${int(120, 340)}px`)} : {};
    const colon = pick('', ':', language == 'zh' ? '：' : ''), side = `width:${int(70, 130)}px;flex:none;text-align:${pick('left', 'right')}`;
    return join(int(1, 5), () => {
      const label = (chance(0.15) ? '<span style="color:#e33">* </span>' : '') + word() + colon;
      return above ? `<div style="margin-bottom:${theme.gap}px"><div style="margin-bottom:3px">${label}</div>${field(width)}</div>`
        : row(`<span style="${side}">${label}</span>${field(width)}${chance(0.15) ? slot('button') : ''}`);
    });
  }],
  [3, () => row(join(int(1, 3), () => (chance(0.6) ? `<span style="flex:none">${word()}</span>` : '')
    + slot(pick('textbox', 'combobox'), {width: `${int(70, 180)}px`})) + slot('button'), 'flex-wrap:wrap')],
  [1.5, () => row(join(int(1, 3), () => `<span style="flex:none">${word()}</span>`
    + slot('combobox', {text: character(), options: many(5, character), width: `${int(36, 64)}px`})))],
  [8, () => {
    const kind = pick('checkbox', 'checkbox', 'checkbox', 'radio', 'radio', 'switch');
    if (chance(0.2)) return join(int(1, 3), () => row(`<span>${word()}</span>${slot(kind, {text: ''})}`, 'justify-content:space-between'));
    return chance(0.5) ? join(int(1, 4), () => row(slot(kind))) : row(join(int(2, 4), () => slot(kind)), 'flex-wrap:wrap;column-gap:14px');
  }],
  [5, () => row(join(int(1, 4), () => slot('button')), `flex-wrap:wrap;justify-content:${pick('start', 'end', 'center')};${chance(0.3) ? 'gap:0' : ''}`)],
  [3, () => slot('tabs') + '<div style="height:8px"></div>'],
  [3, () => slot('table', cells()) + '<div style="height:8px"></div>'],
  [2, () => `<div style="font-size:${int(15, 34)}px;font-weight:${pick(400, 600, 700)};margin:6px 0;border-bottom:${pick('none', line())}">${sentence(int(1, 2))}</div>`],
  [2, () => `<p style="opacity:${pick(1, 1, 0.6)}">${sentence(int(3, 20))} <a style="color:${theme.accent};text-decoration:${pick('underline', 'none')}">${word()}</a></p>`],
  [1, () => row(join(int(4, 12), () => `<span style="font-size:${pick(100, 100, 130)}%">${pick(character, character, number)()}</span>`), 'gap:16px;flex-wrap:wrap')],
  [1, () => `<div style="padding:${int(8, 16)}px;margin-bottom:8px;border-radius:${theme.radius}px;background:${hsl(theme.note, 70, theme.dark ? 18 : 92)};
    border${pick('', '-left')}:${pick(0, 1, 1, 3)}px solid ${hsl(theme.note, 60, 65)}">${chance(0.6) ? icon() : ''} ${sentence(int(3, 9))}</div>`],
  [1, () => { const size = int(16, 48); return row(join(int(2, 7), () => `<div style="text-align:center;width:76px">${icon(`font-size:${size}px;color:${pick(theme.accent, 'inherit')}`)}<br>${word()}</div>`), 'flex-wrap:wrap;align-items:start'); }],
  [1, () => row(join(int(2, 6), () => `<span>${chance(0.5) ? icon() : ''} ${word()} ${chance(0.2) ? arrow('down') : ''}</span>`), 'gap:16px;flex-wrap:wrap')],
  [0.6, () => row(word() + join(int(1, 3), () => `<span data-optional style="font-size:75%;padding:1px 6px;border-radius:${pick(3, 9)}px;background:${theme.tint}">${value()}</span>`))],
  [0.6, () => `<div style="height:${int(4, 26)}px;margin:10px 0;border-radius:${theme.radius}px;${pick(`background:${theme.line}`, `background:${theme.paper};border:1px solid #999`)}"><div style="height:100%;border-radius:inherit;width:${int(5, 95)}%;background:${theme.accent}"></div></div>`],
  [0.6, () => `<div style="width:${int(140, 220)}px;margin:6px;padding:4px 0;border:${line()};box-shadow:0 3px 8px #0004;background:${theme.paper}">${menu(int(3, 7))}</div>`],
  [0.6, () => `<div style="height:${int(50, 130)}px;margin-bottom:8px;background:${join(4, () => `radial-gradient(at ${int(0, 99)}% ${int(0, 99)}%,${hsl(int(0, 359), 60, int(20, 80))},transparent ${int(20, 70)}%),`)}#789"></div>`],
  [0.4, () => row(join(int(4, 10), () => `<div style="width:22px;height:${int(8, 80)}px;background:${theme.accent}"></div>`), `align-items:end;border-bottom:${line()}`)],
  [0.8, () => `<pre style="all:revert;margin:4px 0;padding:6px;overflow:hidden;font-size:${int(11, 16)}px;${pick('background:#111;color:#ddd', '')}">${join(int(4, 12), () => `${pick('$', '', '[x]', '#', '|')} ${sentence(3)} ${number()} ${pick('', '->', '{}', '[0]', '@', '&amp;', '==')}\n`)}</pre>`],
  [0.5, () => `<p style="font-size:${int(12, 28)}px">${join(int(4, 30), () => pick(character, anyHan)() + pick('', '', '　', '　　'))}</p>`],
  [0.6, () => `<hr style="border:0;border-top:${line()};margin:8px 0">`],
  [0.6, () => `<${pick('ul', 'ol')} style="padding-left:24px">${join(int(2, 4), () => `<li>${sentence(2)}</li>`)}</ol></ul>`],
  [0.6, () => join(int(2, 4), () => row(`<b style="width:110px">${word()}</b><span>${value()}</span>`))],
  [0.6, () => `<div style="height:${int(20, 160)}px"></div>`],
];
function block() {
  let left = random() * BLOCKS.reduce((sum, [weight]) => sum + weight, 0);
  return BLOCKS.find(([weight]) => (left -= weight) < 0)[1]();
}
function panel() {
  const inside = join(int(1, 4), block), frame = `margin:0 0 ${int(6, 16)}px;padding:${int(6, 18)}px;min-width:0;border-radius:${theme.radius}px`;
  return pick(inside, inside,
    `<div style="${frame};background:${theme.paper};${pick(`border:${line()}`, 'box-shadow:0 1px 4px #0004', '')}">${inside}</div>`,
    `<div style="border:${line()};margin-bottom:10px;background:${theme.paper}"><div style="padding:${int(4, 10)}px;background:${theme.panel};border-bottom:${line()}">${word()}</div><div style="padding:10px">${inside}</div></div>`,
    `<fieldset style="all:revert;${frame};border:${pick(line(), '2px groove #ddd')}"><legend style="all:revert">${word()}</legend>${inside}</fieldset>`);
}
function layout() {
  const top = (chance(0.4) ? bars(join(int(3, 8), () => `<span>${word()}</span>`)) : '')
    + (chance(0.4) ? bars(join(int(4, 16), () => icon()), `font-size:${int(14, 24)}px`) : '');
  const side = chance(0.3) ? `<div style="flex:none;overflow:hidden;width:${int(120, 200)}px;border-right:${pick(line(), 'none')};
    ${pick(`background:${theme.panel}`, 'background:#1c2536;color:#ccd')}">${menu(int(4, 14))}</div>` : '';
  const columns = Math.max(1, Math.round((innerWidth - (side ? 160 : 0)) / pick(330, 380, 450, 700)));
  return `${top}<div style="display:flex;flex:1;min-height:0">${side}${join(columns, () => `<div style="flex:1;min-width:0;
    padding:${int(4, 20)}px;overflow:hidden ${pick('hidden', 'hidden', 'auto')}">${join(innerHeight > 600 ? 4 : 3, panel)}</div>`)}</div>`
    + (chance(0.25) ? bars(`<span style="flex:1">${sentence(2)}</span><span>${number()}</span>`, `border-top:${line()}`) : '');
}
function makeTheme() {
  const dark = Boolean(kit.darken) && chance(0.28), hue = pick(210, 215, 220, int(0, 359), int(0, 359)), grey = pick(0, 0, 8, 20);
  const shade = (light, night) => hsl(hue, grey, dark ? night : light);
  return {
    dark, hue, shade, gap: pick(2, 4, 6, 8, 8, 12, 16), radius: pick(0, 0, 2, 3, 4, 4, 6, 8, 12), note: pick(0, 45, 130, 205),
    ground: shade(pick(100, 100, 100, 98, 96, 94, 90), int(6, 20)), paper: shade(100, int(10, 22)), panel: shade(int(90, 97), int(14, 26)),
    line: shade(int(75, 92), int(24, 38)), ink: shade(int(0, 28), int(80, 98)), accent: hsl(hue, int(50, 95), int(35, 55)),
    tint: hsl(hue, 60, dark ? 25 : 90), size: pick(12, 12, 13, 13, 14, 14, 14, 15, 16, 16, 18),
    font: pick('Liberation Sans', 'Liberation Sans', 'DejaVu Sans', 'Roboto', 'Inter', 'Open Sans', 'Noto Sans CJK SC', 'Liberation Serif', 'Nimbus Sans')
      + ',' + pick('Noto Sans CJK SC', 'Noto Sans CJK SC', 'WenQuanYi Micro Hei', 'Noto Serif CJK SC'),
  };
}

function boxOf(element, part) {
  const {left, top, right, bottom} = element.getBoundingClientRect();
  if (!part) return [left, top, right, bottom];
  const style = getComputedStyle(element, part), size = (name) => parseFloat(style[name]) || 0;
  const extra = style.boxSizing == 'border-box' ? 0 : 2 * size('borderTopWidth'), x = left + size('left'), y = top + size('top');
  return [x, y, x + size('width') + extra, y + size('height') + extra];
}
function truth() {
  const found = [];
  function add(role, element, box, more = {}) {
    let shown = box;
    if (!element.checkVisibility({visibilityProperty: true, opacityProperty: true})) return;
    for (let parent = element.parentElement; parent; parent = parent.parentElement) {
      if (getComputedStyle(parent).overflowX == 'visible' || parent.matches('html,body')) continue;
      const [left, top] = boxOf(parent), x = left + parent.clientLeft, y = top + parent.clientTop;
      shown = [Math.max(shown[0], x), Math.max(shown[1], y), Math.min(shown[2], x + parent.clientWidth), Math.min(shown[3], y + parent.clientHeight)];
    }
    const area = ([left, top, right, bottom]) => Math.max(0, right - left) * Math.max(0, bottom - top);
    const cut = area(shown) < (role == 'table' || role == 'list' ? 0.3 : 0.85) * area(box);
    if (area(shown) > 4) found.push({role, box: shown.map((edge, side) => side < 2 ? Math.floor(edge * devicePixelRatio + 0.1) : Math.ceil(edge * devicePixelRatio - 0.1)), ...more, optional: cut || !!more.optional});
  }
  for (const holder of document.querySelectorAll('[data-slot]')) {
    const p = slots[holder.dataset.slot], role = {textarea: 'textbox', number: 'textbox', tabs: 'tab'}[p.kind] ?? p.kind;
    const [selector, part] = holder.kit.boxes[role].split('::'), all = [...holder.querySelectorAll(selector)];
    (role == 'tab' ? all : all.slice(0, 1)).forEach((element, index) => {
      const box = boxOf(element, part && `::${part}`), [, top, right, bottom] = box, states = [];
      if (role == 'tab' ? index == p.chosen : p.checked && /check|radio|switch/.test(role)) states.push('checked');
      if (p.disabled && !/tab/.test(role)) states.push('disabled');
      if (p.mixed) states.push('mixed');
      if (p.masked && p.value) states.push('masked');
      if (holder.contains(document.activeElement)) states.push('focused');
      // A library that is kept for measuring is judged on its own controls alone.
      add(role, element, box, {states, optional: !!kit.measured && holder.kit != kit});
      // An arrow that the style sheet or the browser paints has no element.
      if ((role == 'combobox' || p.kind == 'number') && !holder.querySelector('svg,i'))
        add('icon', element, [right - Math.min(34, bottom - top), top + 3, right - 3, bottom - 3], {optional: p.kind == 'number'});
    });
    if (role == 'table') for (const mark of holder.querySelectorAll('input')) add('checkbox', mark, boxOf(mark), {states: mark.checked ? ['checked'] : []});
    if (!/check|radio|switch/.test(role))
      for (const picture of holder.querySelectorAll('svg,i:not([data-icon])')) add('icon', picture, boxOf(picture));
  }
  for (const element of document.querySelectorAll('[data-icon]')) add('icon', element, boxOf(element));
  for (const element of document.querySelectorAll('[data-optional]')) add('button', element, boxOf(element), {optional: true});
  for (const element of document.querySelectorAll('div,textarea,select[size]')) {
    const [, top, right, bottom] = boxOf(element), edge = element.clientLeft, width = element.offsetWidth - element.clientWidth - 2 * edge;
    if (width > 5 && width < 22 && element.clientWidth && /auto|scroll/.test(getComputedStyle(element).overflowY))
      add('scrollbar', element, [right - edge - width, top + edge, right - edge, bottom - edge]);
  }
  return found;
}

const load = (path) => new Promise((done) => document.head.append(Object.assign(
  document.createElement(path.endsWith('.css') ? 'link' : 'script'),
  {onload: done, onerror: done}, path.endsWith('.css') ? {rel: 'stylesheet', href: path} : {src: path})));
const painted = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));

async function draw(number) {
  unmounts.splice(0).forEach((unmount) => unmount());
  seed = number * 7919; slots = []; language = chance(0.42) ? 'zh' : 'en'; iconSet = pick(...Object.keys(ICONS)); theme = makeTheme();
  kit.darken?.(theme.dark);
  document.documentElement.style.colorScheme = theme.dark ? 'dark' : 'light';
  document.querySelector('#rules').textContent = ownStyle() + (kit.style?.() ?? '');
  const stage = document.querySelector('#stage');
  stage.style.cssText = `position:fixed;inset:0;display:flex;flex-direction:column;overflow:hidden;background:${kit.ground ?? theme.ground};color:${theme.ink};font:${theme.size}px/1.4 ${theme.font}`;
  stage.innerHTML = layout();
  for (const holder of stage.querySelectorAll('[data-slot]')) {
    const p = slots[holder.dataset.slot];
    holder.kit = kit[p.kind] ? kit : KITS.own;
    const made = holder.kit[p.kind](p);
    if (typeof made == 'string') holder.innerHTML = made; else unmounts.push(kit.mount(holder, made));
  }
  await kit.settle?.();
  const fields = [...stage.querySelectorAll('[data-slot]')].filter((holder) => /^text|^combobox/.test(slots[holder.dataset.slot].kind));
  pick(...fields.slice(0, 6))?.querySelector('input,textarea,select')?.focus({preventScroll: true});
  await Promise.all([...document.images].map((image) => image.decode().catch(() => {})));
  await painted(); await document.fonts.ready; await painted();
}

async function main() {
  const job = await (await fetch('/job')).json();
  ({words: WORDS, icons: ICONS} = job); kit = KITS[job.kit]; seed = job.seeds[0];
  await Promise.all(['bootstrap-icons/font/bootstrap-icons.css', 'remixicon/fonts/remixicon.css', '@fortawesome/fontawesome-free/css/all.css',
    ...['roboto', 'inter', 'open-sans'].map((font) => `@fontsource/${font}/latin.css`)].map((path) => load(`/npm/${path}`)));
  for (const path of kit.files?.() ?? []) await load(`/npm/${path}`);
  for (const number of job.seeds) {
    try { await draw(number); } catch (error) { await fetch('/error', {method: 'POST', body: error.stack}); continue; }
    const controls = truth();
    // The server captures the screen once this colour is on it.
    const signal = [number % 251, 128, 255 - (number % 251)];
    document.querySelector('#signal').style.background = `rgb(${signal})`;
    await fetch('/shot', {method: 'POST', body: JSON.stringify({number, signal, controls})});
  }
  location.reload();
}
main();
