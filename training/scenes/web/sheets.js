// Libraries that are a style sheet over plain HTML.
const rootAttribute = (name) => (dark) => document.documentElement.setAttribute(name, dark ? 'dark' : 'light');
const plainFields = (text, choice = text, long = text) => ({
  textbox: (p) => input(p, text), textarea: (p) => area(p, long),
  combobox: (p) => select(p, choice), list: (p) => select(p, choice, int(3, 5)),
});
const marks = (make) => ({checkbox: (p) => make(p, 'checkbox'), radio: (p) => make(p, 'radio')});
const listTabs = (list, item, link = '') => (p) => `<ul class="${list}" style="flex-wrap:nowrap;white-space:nowrap;overflow:hidden">${eachTab(p, (text, chosen) =>
  `<li class="${item(chosen)}"><a class="${link && link + (chosen ? ' active' : '')}">${text}</a></li>`)}</ul>`;

const formCheck = (p, type, more = '') => `<label class="form-check ${more}"><input class="form-check-input" type="${type}" ${on(p)}><span class="form-check-label">${p.text}</span></label>`;
KITS.bootstrap = {
  files: () => ['bootstrap/dist/css/bootstrap.min.css'], darken: rootAttribute('data-bs-theme'),
  boxes: {...NATIVE, tab: '.nav-link'}, ...plainFields('form-control', 'form-select'), ...marks(formCheck),
  button: (p) => `<button class="btn btn-${pick('', '', 'outline-')}${pick('primary', 'primary', 'secondary', 'success', 'danger', 'warning')} ${pick('', '', 'btn-sm')}" ${off(p)}>${caption(p)}</button>`,
  switch: (p) => formCheck(p, 'checkbox', 'form-switch'), slider: (p) => range(p, 'form-range'),
  tabs: (p) => listTabs(`nav ${pick('nav-tabs', 'nav-tabs', 'nav-underline')}`, () => 'nav-item', 'nav-link')(p),
  table: (p) => grid(p, `table ${pick('', 'table-striped', 'table-bordered', 'table-sm')}`),
};
KITS.bootswatch = {...KITS.bootstrap, darken: undefined, files: () => [`bootswatch/dist/${pick('cerulean', 'cosmo', 'flatly', 'journal',
  'litera', 'lumen', 'lux', 'materia', 'minty', 'pulse', 'sandstone', 'simplex', 'spacelab', 'united', 'yeti', 'zephyr')}/bootstrap.min.css`]};
KITS.bootstrap3 = {
  files: () => ['bootstrap3/dist/css/bootstrap.min.css', ...pick([], ['bootstrap3/dist/css/bootstrap-theme.min.css'])],
  boxes: {...NATIVE, tab: 'li a'}, ...plainFields('form-control'),
  ...marks((p, type) => `<label class="${type}-inline"><input type="${type}" ${on(p)}>${p.text}</label>`),
  button: (p) => `<button class="btn btn-${pick('default', 'default', 'primary', 'success', 'danger')} ${pick('', 'btn-sm', 'btn-xs')}" ${off(p)}>${caption(p)}</button>`,
  tabs: listTabs('nav nav-tabs', (chosen) => chosen ? 'active' : ''), table: KITS.bootstrap.table,
};
KITS.bulma = {
  files: () => ['bulma/css/bulma.min.css'], darken: rootAttribute('data-theme'),
  boxes: {...NATIVE, tab: 'li a'}, textbox: (p) => input(p, 'input'), textarea: (p) => area(p, 'textarea'),
  combobox: (p) => `<div class="select is-fullwidth">${select(p)}</div>`,
  ...marks((p, type) => `<label class="${type}" ${off(p)}><input type="${type}" ${on(p)}> ${p.text}</label>`),
  button: (p) => `<button class="button ${pick('', '', 'is-primary', 'is-link', 'is-danger is-outlined', 'is-info is-light')} ${pick('', '', 'is-small', 'is-rounded')}" ${off(p)}>${caption(p)}</button>`,
  tabs: (p) => `<div class="tabs ${pick('', 'is-boxed')}">${listTabs('', (chosen) => chosen ? 'is-active' : '')(p)}</div>`,
  table: (p) => grid(p, `table ${pick('', 'is-bordered', 'is-striped')}`),
};
const semanticMark = (p, type, look = type) => `<div class="ui ${look} checkbox" style="min-width:${look == 'toggle' ? 50 : 18}px"><input type="${type}" ${on(p)}><label>${p.text}</label></div>`;
KITS.semantic = {
  files: () => ['fomantic-ui-css/semantic.min.css'],
  boxes: {...NATIVE, combobox: '.dropdown', checkbox: 'label::before', radio: 'label::before', switch: 'label::before', tab: '.item'},
  textbox: (p) => `<div class="ui fluid input">${input(p)}</div>`, textarea: (p) => `<div class="ui form">${area(p)}</div>`,
  combobox: (p) => `<div class="ui fluid selection dropdown ${off(p)}" style="white-space:nowrap"><div class="${pick('', 'default')} text">${p.text}</div><i class="dropdown icon" style="padding:0;margin:0"></i></div>`,
  ...marks(semanticMark), switch: (p) => semanticMark(p, 'checkbox', 'toggle'),
  button: (p) => `<button class="ui ${pick('', '', 'primary', 'basic', 'positive', 'secondary')} ${pick('', 'small', 'mini')} button" ${off(p)}>${caption(p)}</button>`,
  tabs: (p) => `<div class="ui ${pick('tabular', 'secondary pointing')} menu">${eachTab(p, (text, chosen) => `<a class="item ${chosen ? 'active' : ''}">${text}</a>`)}</div>`,
  table: (p) => grid(p, `ui unstackable ${pick('celled', 'striped', 'compact')} table`),
};
const layuiMark = (p, type, skin = '') => `<div class="layui-form"><input type="${type}" name="n${int(0, 1e9)}" ${skin} title="${p.text}" ${on(p)}></div>`;
KITS.layui = {
  files: () => ['layui/dist/css/layui.css', 'layui/dist/layui.js'], settle: () => layui.form.render(),
  boxes: {...NATIVE, combobox: '.layui-select-title input', checkbox: '.layui-form-checkbox>i', radio: '.layui-form-radio>i', switch: '.layui-form-switch', tab: 'li'},
  textbox: (p) => input(p, `layui-input ${p.disabled ? 'layui-disabled' : ''}`), textarea: (p) => area(p, `layui-textarea ${p.disabled ? 'layui-disabled' : ''}`),
  combobox: (p) => `<div class="layui-form">${select(p)}</div>`, ...marks(layuiMark),
  switch: (p) => layuiMark({...p, text: pick('', 'ON|OFF', '开|关')}, 'checkbox', 'lay-skin="switch"'),
  button: (p) => `<button class="layui-btn ${p.disabled ? 'layui-btn-disabled' : pick('', 'layui-btn-primary', 'layui-btn-normal', 'layui-btn-danger')} ${pick('', 'layui-btn-sm', 'layui-btn-xs')}">${caption(p)}</button>`,
  tabs: (p) => `<div class="layui-tab ${pick('', 'layui-tab-brief')}">${listTabs('layui-tab-title', (chosen) => chosen ? 'layui-this' : '')(p)}</div>`,
  table: (p) => grid(p, 'layui-table'),
};
// Style sheets that copy the controls of Windows 98, XP and 7.
const windows = (file, ground) => ({
  files: () => [file], ground, ...plainFields(''), boxes: {...NATIVE, checkbox: 'label::before', radio: 'label::before'},
  ...marks((p, type) => { const id = `m${int(0, 1e9)}`; return `<div class="field-row"><input id="${id}" type="${type}" ${on(p)}><label for="${id}">${p.text || '&nbsp;'}</label></div>`; }),
  button: (p) => `<button ${off(p)}>${p.text}</button>`,
});
KITS.windows98 = windows('98.css/dist/98.css', '#c0c0c0');
KITS.windowsxp = windows('xp.css/dist/XP.css', '#ece9d8');
KITS.windows7 = windows('7.css/dist/7.css', '#f0f0f0');

KITS.pico = {
  measured: true,
  files: () => ['@picocss/pico/css/pico.min.css'], darken: rootAttribute('data-theme'), boxes: NATIVE, ...plainFields(''), list: undefined,
  ...marks((p, type) => `<label><input type="${type}" ${on(p)}>${p.text}</label>`),
  switch: (p) => `<label><input type="checkbox" role="switch" ${on(p)}>${p.text}</label>`, slider: range, table: (p) => grid(p),
  button: (p) => `<button class="${pick('', 'secondary', 'outline', 'contrast')}" ${off(p)}>${caption(p)}</button>`,
};
KITS.uikit = {
  measured: true,
  files: () => ['uikit/dist/css/uikit.min.css'], boxes: {...NATIVE, tab: 'li a'}, ...plainFields('uk-input', 'uk-select', 'uk-textarea'),
  ...marks((p, type) => `<label><input class="uk-${type}" type="${type}" ${on(p)}> ${p.text}</label>`), slider: (p) => range(p, 'uk-range'),
  button: (p) => `<button class="uk-button uk-button-${pick('default', 'primary', 'secondary', 'danger')} ${pick('', 'uk-button-small')}" ${off(p)}>${caption(p)}</button>`,
  tabs: listTabs('uk-tab', (chosen) => chosen ? 'uk-active' : ''), table: (p) => grid(p, `uk-table uk-table-small uk-table-${pick('divider', 'striped')}`),
};
KITS.spectre = {
  measured: true,
  files: () => ['spectre.css/dist/spectre.min.css'], boxes: {...NATIVE, checkbox: '.form-icon', radio: '.form-icon', switch: '.form-icon', tab: 'li a'},
  ...plainFields('form-input', 'form-select'),
  ...marks((p, type) => `<label class="form-${type}"><input type="${type}" ${on(p)}><i class="form-icon"></i>${p.text}</label>`),
  switch: (p) => `<label class="form-switch"><input type="checkbox" ${on(p)}><i class="form-icon"></i>${p.text}</label>`,
  button: (p) => `<button class="btn ${pick('', 'btn-primary', 'btn-success')} ${pick('', 'btn-sm')}" ${off(p)}>${caption(p)}</button>`,
  tabs: listTabs('tab', (chosen) => chosen ? 'tab-item active' : 'tab-item'), table: (p) => grid(p, `table ${pick('', 'table-striped')}`),
};
