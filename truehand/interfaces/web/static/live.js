// How things stand right now, kept fresh for whichever page is showing.

import { ask } from "truehand/api.js";

const EVENTS_KEPT = 500;
const listeners = new Set();
let wake = () => {};

/** `trouble` is why `now` may be out of date. `watching` keeps the screen's service up. */
export const live = { now: null, events: [], trouble: null, watching: false };

/** `listener` is called at once and after every answer, until `signal` aborts. */
export function follow(listener, signal) {
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  if (live.now) listener();
}

export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Ask again at once. */
export function refresh() {
  wake();
}

export async function keepFresh() {
  document.addEventListener("visibilitychange", refresh);
  let wait = false;
  for (;;) {
    const asking = new AbortController();
    const woken = new Promise((resolve) => (wake = () => resolve(asking.abort())));
    try {
      // A browser has six connections to a server, so a tab that is out of sight holds none of them.
      const parameters = {
        after: live.now?.count ?? 0,
        wait: wait && !document.hidden,
        watching: live.watching,
      };
      take(await ask("now", parameters, asking.signal));
    } catch (error) {
      if (error.name !== "AbortError") live.trouble = error;
    }
    if (live.now || live.trouble) listeners.forEach((listener) => queueMicrotask(listener));
    await Promise.race([woken, pause(document.hidden ? 4000 : live.trouble ? 1500 : 200)]);
    wait = !asking.signal.aborted && !live.trouble;
  }
}

function take(now) {
  if (now.count < (live.now?.count ?? 0)) [live.events, now.count] = [[], 0]; // The server was restarted.
  live.events.push(...now.events);
  while (live.events.length > EVENTS_KEPT) {
    live.events.splice(
      Math.max(
        0,
        live.events.findIndex((event) => event.kind === "screen"),
      ),
      1,
    );
  }
  Object.assign(live, { now, trouble: null });
}
