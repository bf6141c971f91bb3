// Seeded choices and wording, shared by the page and its kits.
let seed = 1, language = 'en', WORDS, ICONS;
const random = () => {
  seed = (seed + 0x6d2b79f5) | 0;
  let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
  t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
  return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
};
const int = (low, high) => low + Math.floor(random() * (high - low + 1));
const chance = (p) => random() < p;
const pick = (...items) => items[int(0, items.length - 1)];
const many = (count, make) => Array.from({length: count}, (_, index) => make(index));
const join = (count, make) => many(count, make).join('');
const escaped = (text) => text.replace('<', '‹');
const character = () => pick(...WORDS.characters);
const anyHan = () => String.fromCharCode(int(0x4e00, 0x7fff));
const word = () => chance(0.04) ? character()
  : language == 'zh' && chance(0.12) ? join(int(1, 4), anyHan)
  : escaped(pick(...WORDS[chance(0.92) ? language : 'en'].split('|')));
const sentence = (count) => many(count, word).join(language == 'zh' ? pick('', '，') : ' ');
const number = () => pick(`${int(0, 9)}`, `-${int(1, 99)}`, `${int(0, 9999)}`, (random() * 2000 - 600).toFixed(2),
  `20${int(10, 29)}-0${int(1, 9)}-${int(10, 28)}`, `${pick('$', '¥', '€')}${int(1, 999)}.00`, '-', '0', `${int(1, 99)}%`);
const value = () => chance(0.35) ? number() : sentence(int(1, 2));
const hsl = (h, s, l) => `hsl(${h} ${s}% ${l}%)`;

let iconSet;
function icon(style = '', name = null) {
  const set = name ? 'bi' : chance(0.85) ? iconSet : pick(...Object.keys(ICONS));
  name ??= pick(...ICONS[set]);
  if (set == 'picture') return `<img data-icon src="${name}" style="width:1.15em;height:1.15em;vertical-align:middle;${style}">`;
  return `<i data-icon class="${{bi: 'bi bi-', ri: 'ri-', fa: 'fa-solid fa-'}[set]}${name}"
    style="display:inline-block;line-height:1;font-style:normal;${style}"></i>`;
}
const arrow = (way, style = '') => icon(`font-size:${int(65, 100)}%;${style}`, pick(`chevron-${way}`, `caret-${way}-fill`));
