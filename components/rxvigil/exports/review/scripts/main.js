// Drawing the current view, and the controls and keys that are shared by all views.

const views = {
  notes: notesView,
  events: eventsView,
  medications: medicationsView,
  drugs: drugsView,
  patients: patientsView,
};
const scrolled = new Map();
let printsAll = false;

function drawHeader() {
  byId("tabs").replaceChildren(
    ...Object.entries(views).map(([name, view]) => {
      const open = () => {
        state.view = name;
        render();
      };
      const count = view.count();
      return button(
        "",
        `tab-${name}`,
        open,
        { "aria-current": name === state.view && "page" },
        view.label,
        present(count) && h("small", null, number(count)),
      );
    }),
  );
  const events = allEvents();
  const decided = events.filter((event) => event.decision).length;
  Object.assign(byId("meter"), { max: events.length || 1, value: decided });
  byId("progress").textContent = `${number(decided)} of ${counted(events.length, "event")} decided`;
  byId("save").textContent = unsaved.size ? `Save decisions (${number(unsaved.size)} unsaved)` : "Save decisions";
  byId("save").classList.toggle("primary", unsaved.size > 0);
  byId("clear").disabled = !filtersInWords();
}

/** Draw everything again, keeping the keyboard's focus and each pane's scroll. */
function render() {
  const focused = document.activeElement;
  const panes = () => document.querySelectorAll("#view [data-scroll]");
  for (const pane of panes()) scrolled.set(pane.dataset.scroll, [pane.scrollLeft, pane.scrollTop]);
  drawHeader();
  byId("view").replaceChildren(views[state.view].draw());
  for (const pane of panes()) pane.scrollTo(...(scrolled.get(pane.dataset.scroll) ?? [0, 0]));
  for (const current of document.querySelectorAll("#view [aria-current]")) current.scrollIntoView({ block: "nearest" });
  views[state.view].drawn?.();
  if (!focused.isConnected) byId(focused.id)?.focus({ preventScroll: true });
}

function refilter() {
  applyFilters();
  if (!shown.notes.includes(state.note)) state.note = shown.notes[0] ?? null;
  if (!shown.patients.includes(state.patient))
    Object.assign(state, { patient: shown.patients[0] ?? null, firstDay: 0 });
  if (!shown.passing.has(state.event) || state.event.note !== state.note) {
    state.event = state.note?.events.find((event) => shown.passing.has(event)) ?? null;
  }
  for (const view of Object.values(views)) view.start = 0;
  render();
}

/** The next or previous event that passes the filters, in the order of the table or of the notes. */
function neighbourEvent(step) {
  const events = state.view === "events" ? eventsView.rows() : shown.events;
  if (shown.passing.has(state.event)) return events[events.indexOf(state.event) + step];
  const here = state.note?.index ?? 0;
  return step > 0 ? events.find(({ note }) => note.index >= here) : events.findLast(({ note }) => note.index < here);
}

function stepEvent(step) {
  const event = neighbourEvent(step);
  if (event) Object.assign(state, { note: event.note, event });
  if (state.view === "events") eventsView.start = eventsView.rows().indexOf(state.event);
  render();
  document.querySelector(".card[aria-current] .pair, tr[aria-current] .link")?.focus({ preventScroll: true });
}

function stepNote(step) {
  const beyond = (note) => (note.index - state.note.index) * step > 0;
  const note = step > 0 ? shown.notes.find(beyond) : shown.notes.findLast(beyond);
  if (note) openNote(note);
}

/** Only the event that the reviewer can see as the current one is decided by a key. */
function judgeByKey(decision) {
  if (!document.querySelector(".card[aria-current], tr[aria-current]")) return;
  judge(state.event, decision);
  if (decision) stepEvent(1);
  else render();
}

const MOVES = { j: () => stepEvent(1), k: () => stepEvent(-1), n: () => stepNote(1), p: () => stepNote(-1) };
const VERDICTS = { a: "accepted", r: "rejected", u: null };

function onKey(press) {
  // On a Thai layout the same keys type other letters, so there the key's place is used.
  const key = (/^[ -~]$/.test(press.key) ? press.key : (press.code ?? "").replace("Key", "")).toLowerCase();
  if ((press.ctrlKey || press.metaKey) && key === "s") {
    press.preventDefault();
    return byId("save").click();
  }
  if (press.ctrlKey || press.metaKey || press.altKey) return;
  if (press.target.matches("input, select")) return key === "escape" && press.target.blur();
  if (state.view !== "notes" && state.view !== "events") return;
  if (key in MOVES) MOVES[key]();
  else if (key in VERDICTS && !press.repeat) judgeByKey(VERDICTS[key]);
}

function printAll() {
  printsAll = true;
  print();
}

function drawPaper() {
  const filtered = filtersInWords();
  byId("paper").replaceChildren(
    h("div", null, filtered && h("p.caption", null, `Filtered by ${filtered}.`), views[state.view].paper(printsAll)),
  );
}

filters.addEventListener("input", refilter);
filters.addEventListener("submit", (submission) => submission.preventDefault());
byId("clear").addEventListener("click", () => {
  filters.reset();
  refilter();
});
byId("print").addEventListener("click", () => print());
byId("save").addEventListener("click", () => {
  saveDecisions();
  drawHeader();
});
byId("load").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await loadDecisions(target.files[0]);
  target.value = "";
  fillChoices();
  refilter();
});
addEventListener("keydown", onKey);
addEventListener("resize", () => byId("sheet") && drawLink(byId("sheet"), state.event));
addEventListener("beforeprint", drawPaper);
addEventListener("afterprint", () => {
  printsAll = false;
  byId("paper").replaceChildren();
});
addEventListener("beforeunload", (leaving) => {
  if (unsaved.size) leaving.preventDefault();
});

fillChoices();
refilter();
