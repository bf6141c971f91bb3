// Libraries of React and Vue components.
const REACT = ['react/umd/react.production.min.js', 'react-dom/umd/react-dom.production.min.js'], VUE = 'vue/dist/vue.global.prod.js';
const e = (...parts) => React.createElement(...parts);
const v = (component, props, ...children) => Vue.h(component, props, children.length ? () => children : undefined);
const full = {width: '100%'};
const typed = (p) => ({disabled: p.disabled, placeholder: p.hint, type: p.masked ? 'password' : 'text'});
const records = (p) => p.rows.map((texts, key) => ({...texts, key}));
function mountReact(holder, element) {
  const root = ReactDOM.createRoot(holder);
  ReactDOM.flushSync(() => root.render(element));
  return () => root.unmount();
}
function mountVue(holder, node) {
  Vue.render(node, holder);
  return () => Vue.render(null, holder);
}

KITS.antd = {
  files: () => [...REACT, 'dayjs/dayjs.min.js', 'antd/dist/antd.min.js'], darken() {},
  mount: (holder, element) => mountReact(holder, e(antd.ConfigProvider, {componentSize: theme.size < 13 ? 'small' : 'middle',
    theme: {algorithm: theme.dark ? antd.theme.darkAlgorithm : antd.theme.defaultAlgorithm}}, element)),
  boxes: {button: 'button', textbox: ':scope>*', combobox: '.ant-select-selector', checkbox: '.ant-checkbox-inner', radio: '.ant-radio-inner',
    switch: 'button', slider: '.ant-slider', tab: '.ant-tabs-tab', table: 'table'},
  button: (p) => e(antd.Button, {type: p.primary ? 'primary' : pick('default', 'default', 'dashed'), danger: chance(0.1), disabled: p.disabled}, p.text),
  textbox: (p) => e(p.masked ? antd.Input.Password : antd.Input, {...typed(p), value: p.value, allowClear: chance(0.2), variant: pick('outlined', 'outlined', 'outlined', 'filled')}),
  textarea: (p) => e(antd.Input.TextArea, {...typed(p), value: p.value, rows: int(2, 4)}),
  number: (p) => chance(0.5) ? e(antd.DatePicker, {disabled: p.disabled, style: full}) : e(antd.InputNumber, {value: p.level, disabled: p.disabled, style: full}),
  combobox: (p) => e(antd.Select, {value: p.value ? p.text : undefined, placeholder: p.hint, disabled: p.disabled, style: full}),
  checkbox: (p) => e(antd.Checkbox, {checked: p.checked, disabled: p.disabled}, p.text),
  radio: (p) => e(antd.Radio, {checked: p.checked, disabled: p.disabled}, p.text),
  switch: (p) => e(antd.Switch, {checked: p.checked, disabled: p.disabled}),
  slider: (p) => e(antd.Slider, {value: p.level, disabled: p.disabled}),
  tabs: (p) => e(antd.Tabs, {type: pick('line', 'card'), activeKey: `${p.chosen}`, items: p.options.map((label, i) => ({label, key: `${i}`}))}),
  table: (p) => e(antd.Table, {size: 'small', bordered: chance(0.5), pagination: false, dataSource: records(p), columns: p.heads.map((title, i) => ({title, dataIndex: i, sorter: chance(0.2)}))}),
};
const muiMark = (name) => (p) => e(MaterialUI.FormControlLabel, {label: p.text, disabled: p.disabled, sx: {m: 0}, control: e(MaterialUI[name], {checked: p.checked, size: theme.size < 14 ? 'small' : 'medium'})});
const muiField = (p, more, ...children) => e(MaterialUI.TextField, {...typed(p), value: p.value, label: chance(0.6) ? p.text : undefined, fullWidth: true,
  size: pick('small', 'medium'), variant: pick('outlined', 'outlined', 'filled', 'standard'), ...more}, ...children);
KITS.mui = {
  files: () => [...REACT, '@mui/material/umd/material-ui.production.min.js'],
  darken(dark) { this.palette = MaterialUI.createTheme({palette: {mode: dark ? 'dark' : 'light'}}); },
  mount: (holder, element) => mountReact(holder, e(MaterialUI.ThemeProvider, {theme: kit.palette}, element)),
  boxes: {button: 'button', textbox: '.MuiInputBase-root', combobox: '.MuiInputBase-root', checkbox: 'svg', radio: 'svg', switch: '.MuiSwitch-root', slider: '.MuiSlider-root', tab: 'button'},
  button: (p) => e(MaterialUI.Button, {variant: pick('contained', 'outlined'), disabled: p.disabled}, p.text),
  textbox: (p) => muiField(p), textarea: (p) => muiField(p, {multiline: true, rows: 3}),
  combobox: (p) => muiField(p, {select: true, value: p.value && 'a'}, e(MaterialUI.MenuItem, {value: 'a'}, word())),
  checkbox: muiMark('Checkbox'), radio: muiMark('Radio'), switch: muiMark('Switch'),
  slider: (p) => e(MaterialUI.Slider, {value: p.level, disabled: p.disabled}),
  tabs: (p) => e(MaterialUI.Tabs, {value: p.chosen}, ...p.options.map((label) => e(MaterialUI.Tab, {label}))),
};
KITS.fluent = {
  files: () => [...REACT, '@fluentui/react/dist/fluentui-react.min.js'], mount: mountReact,
  // The library fetches its icon font from the internet, so these stand in for the glyphs.
  style() {
    FluentUIReact.unregisterIcons(['CheckMark', 'ChevronDown']);
    FluentUIReact.registerIcons({icons: {CheckMark: e('b', {className: 'bi bi-check-lg'}), ChevronDown: e('b', {className: 'bi bi-chevron-down'})}});
    return '';
  },
  boxes: {button: 'button', textbox: '.ms-TextField-fieldGroup', combobox: '.ms-Dropdown-title', checkbox: '.ms-Checkbox-checkbox',
    radio: 'label::before', switch: 'button', slider: '.ms-Slider-slideBox', tab: 'button[role=tab]'},
  button: (p) => e(FluentUIReact.DefaultButton, {text: p.text, primary: p.primary, disabled: p.disabled}),
  textbox: (p) => e(FluentUIReact.TextField, {...typed(p), value: p.value}),
  textarea: (p) => e(FluentUIReact.TextField, {...typed(p), value: p.value, multiline: true}),
  combobox: (p) => e(FluentUIReact.Dropdown, {options: [{key: 1, text: p.text}], selectedKey: 1, disabled: p.disabled}),
  checkbox: (p) => e(FluentUIReact.Checkbox, {label: p.text, checked: p.checked, disabled: p.disabled}),
  radio: (p) => e(FluentUIReact.ChoiceGroup, {options: [{key: 'a', text: p.text}], selectedKey: p.checked ? 'a' : null, disabled: p.disabled}),
  switch: (p) => e(FluentUIReact.Toggle, {onText: p.text, offText: p.text, checked: p.checked, disabled: p.disabled}),
  slider: (p) => e(FluentUIReact.Slider, {value: p.level / 10, disabled: p.disabled}),
  tabs: (p) => e(FluentUIReact.Pivot, {selectedKey: `${p.chosen}`}, ...p.options.map((headerText, i) => e(FluentUIReact.PivotItem, {headerText, itemKey: `${i}`}))),
};
KITS.element = {
  files: () => [VUE, 'element-plus/dist/index.css', 'element-plus/theme-chalk/dark/css-vars.css', 'element-plus/dist/index.full.min.js'],
  mount: mountVue, darken: (dark) => document.documentElement.classList.toggle('dark', dark),
  boxes: {button: 'button', textbox: '.el-input__wrapper,textarea', combobox: '.el-select__wrapper', checkbox: '.el-checkbox__inner', radio: '.el-radio__inner',
    switch: '.el-switch__core', slider: '.el-slider', tab: '.el-tabs__item', table: '.el-table'},
  button: (p) => v(ElementPlus.ElButton, {type: p.primary ? pick('primary', 'primary', 'success', 'danger') : '', plain: chance(0.2), round: chance(0.1), size: pick('default', 'small'), disabled: p.disabled}, p.text),
  textbox: (p) => v(ElementPlus.ElInput, {...typed(p), modelValue: p.value}),
  textarea: (p) => v(ElementPlus.ElInput, {...typed(p), modelValue: p.value, type: 'textarea', rows: int(2, 4)}),
  number: (p) => v(ElementPlus.ElInputNumber, {modelValue: p.level, disabled: p.disabled, controlsPosition: pick('', 'right')}),
  combobox: (p) => v(ElementPlus.ElSelect, {modelValue: p.value, placeholder: p.text, disabled: p.disabled, persistent: false}),
  checkbox: (p) => v(ElementPlus.ElCheckbox, {modelValue: p.checked, disabled: p.disabled}, p.text),
  radio: (p) => v(ElementPlus.ElRadio, {modelValue: p.checked ? 1 : 2, value: 1, disabled: p.disabled}, p.text),
  switch: (p) => v(ElementPlus.ElSwitch, {modelValue: p.checked, disabled: p.disabled}),
  slider: (p) => v(ElementPlus.ElSlider, {modelValue: p.level, disabled: p.disabled, showTooltip: false}),
  tabs: (p) => v(ElementPlus.ElTabs, {modelValue: p.chosen, type: pick('', 'card', 'border-card')}, ...p.options.map((label, name) => v(ElementPlus.ElTabPane, {label, name}))),
  table: (p) => v(ElementPlus.ElTable, {data: records(p), border: chance(0.5), stripe: chance(0.5)}, ...p.heads.map((label, i) => v(ElementPlus.ElTableColumn, {label, prop: `${i}`}))),
};
KITS.arco = {
  measured: true,
  files: () => [VUE, '@arco-design/web-vue/dist/arco.min.css', '@arco-design/web-vue/dist/arco-vue.min.js'],
  mount: mountVue, darken: (dark) => document.body.setAttribute('arco-theme', dark ? 'dark' : 'light'),
  boxes: {button: 'button', textbox: '.arco-input-wrapper,.arco-textarea-wrapper', combobox: '.arco-select-view', checkbox: '.arco-checkbox-icon',
    radio: '.arco-radio-icon', switch: 'button', tab: '.arco-tabs-tab', table: '.arco-table'},
  button: (p) => v(ArcoVue.Button, {type: p.primary ? 'primary' : pick('secondary', 'outline'), disabled: p.disabled}, p.text),
  textbox: (p) => v(ArcoVue.Input, {...typed(p), modelValue: p.value}),
  textarea: (p) => v(ArcoVue.Textarea, {...typed(p), modelValue: p.value}),
  combobox: (p) => v(ArcoVue.Select, {modelValue: p.value, placeholder: p.text, disabled: p.disabled}),
  checkbox: (p) => v(ArcoVue.Checkbox, {modelValue: p.checked, disabled: p.disabled}, p.text),
  radio: (p) => v(ArcoVue.Radio, {modelValue: p.checked ? 1 : 2, value: 1, disabled: p.disabled}, p.text),
  switch: (p) => v(ArcoVue.Switch, {modelValue: p.checked, disabled: p.disabled}),
  tabs: (p) => v(ArcoVue.Tabs, {activeKey: `${p.chosen}`, type: pick('line', 'card')}, ...p.options.map((title, i) => v(ArcoVue.TabPane, {title, key: `${i}`}))),
  table: (p) => v(ArcoVue.Table, {data: records(p), pagination: false, size: 'small', columns: p.heads.map((title, i) => ({title, dataIndex: `${i}`}))}),
};
KITS.tdesign = {
  measured: true,
  files: () => [VUE, 'tdesign-vue-next/dist/tdesign.min.css', 'tdesign-vue-next/dist/tdesign.min.js'],
  mount: mountVue, darken: rootAttribute('theme-mode'),
  boxes: {button: '.t-button', textbox: '.t-input,textarea', combobox: '.t-input', checkbox: '.t-checkbox__input', radio: '.t-radio__input',
    switch: '.t-switch', tab: '.t-tabs__nav-item', table: 'table'},
  button: (p) => v(TDesign.Button, {theme: p.primary ? 'primary' : 'default', variant: pick('base', 'base', 'outline'), disabled: p.disabled}, p.text),
  textbox: (p) => v(TDesign.Input, {...typed(p), modelValue: p.value}),
  textarea: (p) => v(TDesign.Textarea, {...typed(p), modelValue: p.value}),
  combobox: (p) => v(TDesign.Select, {modelValue: p.value, placeholder: p.text, disabled: p.disabled}),
  checkbox: (p) => v(TDesign.Checkbox, {checked: p.checked, disabled: p.disabled}, p.text),
  radio: (p) => v(TDesign.Radio, {checked: p.checked, disabled: p.disabled}, p.text),
  switch: (p) => v(TDesign.Switch, {modelValue: p.checked, disabled: p.disabled}),
  tabs: (p) => v(TDesign.Tabs, {modelValue: p.chosen, list: p.options.map((label, value) => ({label, value}))}),
  table: (p) => v(TDesign.BaseTable, {data: records(p), rowKey: 'key', bordered: chance(0.5), columns: p.heads.map((title, i) => ({title, colKey: `${i}`}))}),
};
