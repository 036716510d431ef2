// Building elements. Strings become text nodes, so nothing from a note is ever read as markup.

const PAGE_SIZE = 100;
const byId = (id) => document.getElementById(id);
const present = (value) => value !== null && value !== undefined && value !== false;

/** `h("td.number", {title: "x"}, ...children)`. A property named `on...` is a listener; absent values are skipped. */
function h(selector, properties, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (present(value)) element.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity)) if (present(child)) element.append(child);
  return element;
}

/** `id` lets the button keep the keyboard's focus when its view is drawn again. */
const button = (selector, id, onclick, properties, ...children) =>
  h(`button${selector}`, { type: "button", id, onclick, ...properties }, children);

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (values) => [...new Set(values)];
const compare = new Intl.Collator("en", { numeric: true }).compare;
const empty = (message) => h("p.empty", null, message);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The page of `items` that holds the one at `index`. */
function pageAt(items, index, size = PAGE_SIZE) {
  const first = Math.max(0, Math.min(index, items.length - 1));
  const start = first - (first % size);
  return { start, size, items: items.slice(start, start + size), total: items.length };
}

function pager({ start, size, items, total }, noun, turnTo) {
  if (total <= size) return null;
  const turn = (way, sign, to) =>
    button(
      "",
      `${way}-${noun}`,
      () => turnTo(to),
      { "aria-label": `${way} ${noun}`, disabled: to < 0 || to >= total },
      sign,
    );
  return h(
    "div.pager",
    null,
    turn("previous", "‹", start - size),
    `${number(start + 1)}–${number(start + items.length)} of ${number(total)}`,
    turn("next", "›", start + size),
  );
}

function say(message) {
  byId("notice").textContent = message;
}
