// Two kits without a library: the browser's own controls, and controls styled at random.
const KITS = {};
const off = (p) => p.disabled ? 'disabled' : '';
const on = (p) => `${off(p)} ${p.checked ? 'checked' : ''}`;
const input = (p, classes = '', type = p.masked ? 'password' : 'text') =>
  `<input class="${classes}" type="${type}" autocomplete="off" value="${type == 'number' ? p.level : p.value}" placeholder="${p.hint}" ${off(p)} style="width:100%;box-sizing:border-box">`;
const area = (p, classes = '') => `<textarea class="${classes}" rows="${int(2, 5)}" placeholder="${p.hint}" ${off(p)}
  style="width:100%;box-sizing:border-box;resize:${pick('none', 'both')}">${p.value && sentence(int(1, 12))}</textarea>`;
const select = (p, classes = '', size = 0) => `<select class="${classes}" ${size ? `size="${size}"` : ''} ${off(p)} style="box-sizing:border-box;width:100%${size ? ';height:auto;background-image:none' : ''}">
  ${[...p.options, ...many(size && int(0, 4), word)].map((text, i) => `<option ${i == p.chosen ? 'selected' : ''}>${text}`).join('')}</select>`;
const range = (p, classes = '') => `<input type="range" class="${classes}" value="${p.level}" ${off(p)} style="width:100%">`;
const caption = (p) => chance(0.08) ? icon() : chance(0.2) ? `${icon()}&nbsp;${p.text}` : p.text;
const eachTab = (p, make) => p.options.map((text, i) => make(text, i == p.chosen)).join('');
const grid = (p, classes = '', marks = false) => `<table class="${classes}"><thead><tr>${marks ? '<th>' : ''}${p.heads.map((text) =>
  `<th>${text} ${chance(0.15) ? arrow(pick('up', 'down')) : ''}`).join('')}<tbody>${p.rows.map((texts) =>
  `<tr>${marks ? `<td><input type=checkbox style="all:revert" ${pick('', 'checked')}>` : ''}<td>${texts.join('<td>')}`).join('')}</table>`;
const NATIVE = {button: 'button', textbox: 'input,textarea', combobox: 'select', list: 'select', checkbox: 'input',
  radio: 'input', switch: 'input', slider: 'input', table: 'table'};

function ownStyle() {
  const {accent, shade, radius, size, dark, ink} = theme, height = size + pick(7, 8, 10, 12, 14, 18, 18, 22, 26, 32, 42), mark = pick(12, 13, 14, 14, 15, 16, 16, 18, 20, 24);
  const edge = shade(pick(45, 60, 70, 78, 82, 86, 89), int(30, 58)), white = shade(100, int(6, 24)), filled = shade(int(90, 96), int(22, 30));
  const box = `border:1px solid ${edge};background:${white}`, round = `border-radius:${chance(0.07) ? height / 2 : radius}px`;
  const fieldLook = pick(box, box, box, box, `${box};box-shadow:inset 0 1px 2px #0002`, `${box};border-width:2px`, `background:${filled}`, `background:${filled}`,
    `${box};background:${shade(97, 20)}`, `${box};background:none`, `background:${pick('none', filled)};border-bottom:1px solid ${shade(55, 60)};border-radius:0`,
    `${box};border-bottom-color:${shade(45, 65)}`, `border:2px inset #ccc;background:${white};border-radius:0`);
  const buttonLook = pick(box, `${box};background:${filled}`, `${box};background:${shade(88, 30)}`, `background:${shade(int(84, 92), 32)}`,
    `${box};background:linear-gradient(${shade(99, 34)},${shade(int(82, 92), 24)})`, `border:1px solid ${accent};color:${accent}`,
    `border:2px outset #eee;background:${shade(84, 35)};border-radius:0`, `background:${white};box-shadow:0 1px 3px #0006`);
  const solid = chance(0.6), markEdge = `border:${pick(1, 1, 1, 2)}px solid ${shade(int(35, 89), int(36, 75))};background:${white}`;
  const track = pick(14, 16, 18, 20, 22, 26), length = Math.round(track * pick(1.7, 1.85, 2, 2.2)), inset = pick(1, 2, 2, 3, 4, -2), knob = track - 2 * inset;
  const rule = `1px solid ${theme.line}`, tab = int(0, 4), solidRadio = chance(0.4), bar = int(8, 16);
  return `.own{all:unset;box-sizing:border-box;font:inherit;color:${ink}}
  .own.field{display:flex;align-items:center;gap:6px;width:100%;min-height:${height}px;padding:0 ${int(3, 12)}px;white-space:nowrap;overflow:hidden;${round};${fieldLook}}
  .own.field input{all:unset;flex:1;min-width:0} textarea.own.field{white-space:pre-wrap;padding:5px;overflow:auto;border-radius:${radius}px}
  .own.field:has(.end){padding-right:0} .own .end{align-self:stretch;display:grid;place-items:center;width:${int(16, 30)}px;border-left:1px solid ${edge};background:${filled}}
  .own.field:focus-within{${pick(`border-color:${accent};box-shadow:0 0 0 ${int(1, 3)}px ${theme.tint}`, `outline:2px solid ${accent};outline-offset:-1px`, `border:1px solid ${accent}`)}}
  .own.button{display:inline-flex;align-items:center;justify-content:center;white-space:nowrap;height:${height}px;min-width:${pick(0, 0, 64, 80, 110)}px;padding:0 ${int(6, 22)}px;
    font-weight:${pick(400, 400, 600)};text-transform:${pick('none', 'none', 'none', 'uppercase')};${round};${buttonLook}}
  .own.button.primary{background:var(--fill,${accent});border-color:transparent;color:#fff} .own.choice{${chance(0.25) ? buttonLook : ''}}
  .own[disabled]{${pick('opacity:.45', 'opacity:.55;filter:grayscale(1)', `color:${shade(66, 45)}!important;background:${shade(94, 20)}!important;border-color:${shade(86, 28)}!important`)}}
  .own.label{display:flex;align-items:center;gap:${int(3, 10)}px;white-space:nowrap} .own.label[disabled]{opacity:.45;background:none!important;color:${ink}!important}
  .own.mark{flex:none;display:grid;place-items:center;width:${mark}px;height:${mark}px;border-radius:${pick(0, 2, 2, 3, 4)}px;${markEdge}}
  .own.mark svg{width:100%;height:100%;fill:none;stroke-width:${pick(1.5, 2, 2.5, 3)};stroke:${solid ? pick('#fff', '#fff', white) : pick(accent, ink)}}
  .own.mark.on{${solid ? `background:${accent};border-color:${accent}` : ''}}
  .own.mark.round{border-radius:50%} .own.mark.round.on{border-color:${pick(accent, accent, edge)};
    background:radial-gradient(closest-side,${solidRadio ? '#fff' : pick(accent, accent, ink)} ${int(34, 62)}%,${solidRadio ? accent : white} 66%)}
  .own.track{flex:none;position:relative;width:${length}px;height:${track}px;border-radius:${pick(99, 99, 99, 4)}px;background:${shade(int(60, 86), 38)}}
  .own.track::after{content:'';position:absolute;top:${inset}px;left:${inset}px;width:${knob}px;height:${knob}px;border-radius:inherit;background:#fff;box-shadow:0 1px 2px #0006}
  .own.track.on{background:${accent}} .own.track.on::after{left:${length - knob - inset}px}
  ${chance(0.3) ? `.own.track{border-radius:${int(0, 4)}px;outline:1px solid ${edge};outline-offset:-1px;background:${pick(filled, white)};color:${edge};font-size:${track / 2}px;line-height:${track}px}
    .own.track::before{content:'${pick('○', 'OFF', '')}';float:right;margin-right:4px} .own.track.on::before{content:'${pick('|', 'ON', '')}';float:left;margin-left:6px;color:#fff}` : ''}
  .own.tabs{display:flex;overflow:hidden;gap:${pick(0, 0, 2, 4)}px;border-bottom:${rule}}
  .own.tab{white-space:nowrap;padding:${int(3, 10)}px ${int(8, 18)}px;border-radius:${radius}px ${radius}px 0 0;${['', `border:${rule};background:${theme.panel}`, '', `background:${filled}`, `border:1px solid ${edge};background:linear-gradient(${filled},${shade(84, 18)});opacity:.8;margin-top:2px`][tab]}}
  .own.tab.on{${[`color:${accent};box-shadow:inset 0 -2px ${accent}`, `background:${white};border-bottom-color:${white}`, `border:${rule};border-bottom:0;background:${white}`, `background:${accent};color:#fff`, `background:${theme.ground};border-bottom:0;opacity:1;margin-top:0`][tab]}}
  .own.list{display:block;overflow:hidden auto;height:${int(70, 150)}px;${box}} .own.list div{white-space:nowrap;padding:${int(0, 5)}px 6px}
  .own.list .on{${pick(`background:${accent};color:#fff`, `background:${theme.tint}`)}}
  table.own{display:table;border-collapse:collapse;width:${pick('100%', 'auto')};background:${pick('none', white)}}
  table.own :is(td,th){white-space:nowrap;padding:${int(1, 9)}px ${int(2, 12)}px;text-align:${pick('left', 'left', 'center', 'right')};${pick(`border:${rule}`, `border:1px solid ${edge}`, `border-bottom:${rule}`)}}
  table.own th{${pick(`background:${theme.panel}`, `background:${accent};color:#fff`, '')}} table.own tr:nth-child(even){background:${pick('none', theme.panel)}}
  ${chance(0.4) ? `::-webkit-scrollbar{width:${bar}px;background:${theme.panel}} ::-webkit-scrollbar-thumb{background:${shade(70, 45)};border-radius:${pick(0, 8)}px}` : ''}
  #stage{accent-color:${pick('auto', 'auto', accent)}}`;
}
const marked = (p, classes, inside = '') => `<label class="own label" ${off(p)}><span class="own ${classes} ${p.checked ? 'on' : ''}">${inside}</span>${p.text}</label>`;
const halfTicked = (p) => marked(Object.assign(p, {checked: true, mixed: true}), 'mark',
  `<svg viewBox="0 0 16 16"><path d="${pick('M4 8h8', 'M3 8h10', 'M6 6h4v4h-4zM5 8h6')}"/></svg>`);
KITS.own = {
  darken() {},
  boxes: {...NATIVE, textbox: '.field', combobox: '.field', list: '.list', checkbox: '.mark', radio: '.mark', switch: '.track', tab: '.tab'},
  button: (p) => `<button class="own button ${p.primary ? 'primary' : ''}" ${off(p)} style="${chance(0.3) ? `--fill:${hsl(int(0, 359), int(0, 80), int(8, 50))};` : ''}${chance(0.08) ? `width:${int(160, 330)}px` : ''}">${caption(p)}</button>`,
  textbox: (p) => `<div class="own field" ${off(p)}>${chance(0.12) ? icon('opacity:.6') : ''}${input(p)}${chance(0.1) ? icon('opacity:.6', pick('search', 'eye', 'eye-slash', 'calendar', 'x-circle-fill')) : ''}</div>`,
  textarea: (p) => area(p, 'own field'),
  number: (p) => `<div class="own field" ${off(p)}>${input({...p, value: number()})}<span class="${pick('', 'end')}" style="display:grid;font-size:60%">${arrow('up')}${arrow('down')}</span></div>`,
  combobox: (p) => `<div class="own field choice" ${off(p)}><span style="flex:1;overflow:hidden;opacity:${pick(1, 1, 0.6)}">${chance(0.9) ? p.text : ''}</span><span class="${pick('', '', 'end')}">${chance(0.06) ? icon('', 'chevron-expand') : arrow('down')}</span></div>`,
  list: (p) => `<div class="own list" ${off(p)}>${join(int(2, 10), (i) => `<div class="${i == p.chosen ? 'on' : ''}">${word()}</div>`)}</div>`,
  checkbox: (p) => chance(0.08) ? halfTicked(p) : marked(p, 'mark', p.checked ? `<svg viewBox="0 0 16 16"><path d="${pick('M3 8l3.5 4L13 4', 'M4 8l3 3 5-6', 'M2 9l4 4 8-10', 'M3 8l3.5 4L13 4', 'M3 3l10 10M13 3L3 13')}"/></svg>` : ''),
  radio: (p) => marked(p, 'mark round'),
  switch: (p) => marked(p, 'track'),
  slider: range,
  tabs: (p) => `<div class="own tabs">${eachTab(p, (text, chosen) => `<div class="own tab ${chosen ? 'on' : ''}">${text}</div>`)}</div>`,
  table: (p) => grid(p, 'own', chance(0.25)),
};
KITS.native = {
  darken() {},
  style: () => chance(0.5) ? '' : `:is(input:not([type=range]),select,button,textarea):not(.own,.own *){font:inherit;padding:${int(1, 8)}px ${int(2, 10)}px}`,
  boxes: NATIVE,
  button: (p) => `<button ${off(p)}>${caption(p)}</button>`,
  textbox: (p) => input(p),
  number: (p) => input(p, '', pick('number', 'date', 'time')),
  textarea: (p) => area(p),
  combobox: (p) => select(p),
  list: (p) => select(p, '', int(3, 6)),
  checkbox: (p) => `<label><input type="checkbox" ${on(p)}>${pick('', ' ')}${p.text}</label>`,
  radio: (p) => `<label><input type="radio" ${on(p)}>${pick('', ' ')}${p.text}</label>`,
  table: (p) => grid(p).replace('<table', `<table border="1" cellspacing="${pick(0, 2)}" cellpadding="${int(1, 5)}"`),
};
