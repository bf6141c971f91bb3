// Numbers, times and statuses in words.

export const MEANINGS = {
  verified: "The expectation was read back and held",
  skipped: "Deliberately not run",
  failed: "There is evidence against it, or it stopped part-way",
  unverified: "Input was sent, and nothing proves its effect",
  refused: "Nothing at all was sent",
  cancelled: "Stopped by a person, or cut off by a shutdown",
  missed: "Should have run, and did not",
};
export const TROUBLE = ["failed", "unverified", "refused", "missed"];

const TRIGGERS = {
  manual: "command line",
  catch_up: "catch-up",
  popup: "popup rule",
  screen: "screen trigger",
  file: "new file",
  job: "another job",
  mqtt: "MQTT",
  api: "Python",
  mcp: "MCP agent",
  http: "HTTP",
};

export function isGood(status) {
  return status === "verified" || status === "skipped";
}

export function startedBy(trigger) {
  return TRIGGERS[trigger] ?? trigger;
}

export function grouped(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count, thing) {
  return `${grouped(count)} ${thing}${count === 1 ? "" : "s"}`;
}

export function duration(ms) {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59950) return `${+(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${+(bytes / 1000 ** power).toFixed(1)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function clock(time, seconds = false) {
  return new Date(time).toTimeString().slice(0, seconds ? 8 : 5);
}

/** Without `Intl`, which is slow to start in a new tab. */
function calendar(date, withYear) {
  const [weekday, month, , year] = date.toDateString().split(" ");
  return withYear ? `${date.getDate()} ${month} ${year}` : `${weekday} ${date.getDate()} ${month}`;
}

export function day(time) {
  const date = new Date(time);
  if (isNaN(date)) return "";
  const midnight = (moment) => new Date(moment).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(date) - midnight(Date.now())) / 864e5);
  const otherYear = date.getFullYear() !== new Date().getFullYear();
  return { "-1": "Yesterday", 0: "Today", 1: "Tomorrow" }[days] ?? calendar(date, otherYear);
}

export function dated(time) {
  const date = new Date(time);
  return isNaN(date) ? "" : `${calendar(date, true)}, ${clock(time, true)} ${zone(time)}`;
}

export function zone(time) {
  const [, offset] = new Date(time).toTimeString().match(/GMT([+-]\d{4})/);
  return offset === "+0000" ? "UTC" : `UTC${offset.slice(0, 3)}:${offset.slice(3)}`;
}

export function relative(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const span = Math.abs(seconds);
  if (span >= 3600) return `${day(time)} ${clock(time)}`;
  if (seconds <= 0 && span < 10) return "just now";
  const amount = span < 120 ? `${Math.floor(span)} s` : `${Math.floor(span / 60)} min`;
  return seconds < 0 ? `${amount} ago` : `in ${amount}`;
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
