// The arrow from an event's drug to its finding. It runs between lines and down the margin, and so crosses no text.

const MARGIN = 12;
const LIFT = 6; // pixels above a highlight
const stretches = (sheet, key) => [...sheet.querySelectorAll(`[data-keys~="${key}"]`)];

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function topOf(sheet, key) {
  const box = stretches(sheet, key)[0]?.getClientRects()[0];
  const origin = sheet.getBoundingClientRect();
  return box && { x: box.left - origin.left + Math.min(box.width / 2, 24), y: box.top - origin.top };
}

function drawLink(sheet, event) {
  sheet.querySelector("svg")?.remove();
  const [from, to] = event ? [topOf(sheet, `m${event.medication}`), topOf(sheet, `f${event.finding}`)] : [];
  if (!from || !to) return;
  const detour = Math.abs(from.y - to.y) > LIFT ? `H${MARGIN} V${to.y - LIFT}` : "";
  const link = svg("svg", { class: `link ${event.decision ?? ""}`, "aria-hidden": "true" });
  link.append(
    svg("path", { d: `M${from.x},${from.y} v${-LIFT} ${detour} H${to.x}` }),
    svg("path", { class: "head", d: `M${to.x - 4},${to.y - LIFT - 0.5} h8 l-4,6 z` }));
  sheet.append(link);
}

/** Outline these highlights and no others, and bring the first into view. */
function outline(sheet, keys) {
  for (const element of sheet.querySelectorAll(".current")) element.classList.remove("current");
  const elements = keys.flatMap((key) => stretches(sheet, key));
  for (const element of elements) element.classList.add("current");
  elements[0]?.scrollIntoView({ block: "nearest" });
}
