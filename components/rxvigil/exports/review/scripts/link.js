// The arrow from an event's drug to its finding. It runs between lines and down the margin, and so crosses no text.

const MARGIN = 12;
const LIFT = 7; // pixels from a highlight
const stretches = (sheet, key) => [...sheet.querySelectorAll(`[data-keys~="${key}"]`)];

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function placeOf(sheet, key) {
  const box = stretches(sheet, key)[0]?.getClientRects()[0];
  const { left, top } = sheet.getBoundingClientRect();
  return box && { x: box.left - left + Math.min(box.width / 2, 24), top: box.top - top, bottom: box.bottom - top };
}

/** Where the arrow meets a highlight: on the side that faces the other one, or on top if they share a line. */
function endOf(own, other) {
  const outward = other.top > own.bottom ? 1 : -1;
  const y = outward > 0 ? own.bottom : own.top;
  return { x: own.x, y, outward, lane: y + outward * LIFT };
}

function drawLink(sheet, event) {
  sheet.querySelector("svg")?.remove();
  const [drug, finding] = event ? [placeOf(sheet, `m${event.medication}`), placeOf(sheet, `f${event.finding}`)] : [];
  if (!drug || !finding) return;
  const [from, to] = [endOf(drug, finding), endOf(finding, drug)];
  const detour = Math.abs(from.lane - to.lane) > 2 * LIFT ? `V${from.lane} H${MARGIN}` : "";
  const link = svg("svg", { class: `link ${event.decision ?? ""}`, "aria-hidden": "true" });
  link.append(
    svg("path", { d: `M${from.x},${from.y} ${detour} V${to.lane} H${to.x}` }),
    svg("path", { class: "head", d: `M${to.x - 4},${to.lane + to.outward} h8 L${to.x},${to.y + to.outward} z` }),
  );
  sheet.append(link);
}

/** Outline these highlights and no others, and bring the first into view. */
function outline(sheet, keys) {
  for (const element of sheet.querySelectorAll(".current")) element.classList.remove("current");
  const elements = keys.flatMap((key) => stretches(sheet, key));
  for (const element of elements) element.classList.add("current");
  elements[0]?.scrollIntoView({ block: "nearest" });
}
