// A report: the trace viewer on the run that is written into its page.

import { themeButton } from "truehand/dom.js";
import { traceView } from "truehand/trace.js";

const reported = JSON.parse(document.getElementById("trace").textContent);

async function heldPicture(name) {
  const place = reported.picture_places[name];
  if (place === undefined) throw new Error("This picture is no longer kept.");
  if (place === null)
    throw new Error("This picture was left out, to keep the file small. `truehand ui` shows it.");
  return `data:image/png;base64,${reported.pictures[place]}`;
}

const viewer = traceView(reported, { load: heldPicture, actions: themeButton() });
document.body.append(viewer.element);
document.addEventListener("keydown", viewer.onKey);
