// The view of one note: the list of notes, the note itself, and its events to decide.

const VERBS = { accepted: ["✓", "Accept", "Accepted"], rejected: ["✕", "Reject", "Rejected"] };
const scoreText = (event) => (isAdded(event) ? "added" : event.score.toFixed(2));
const statusText = (drug) => (drug.status ?? "").replace("_", " ");
const legend = () => byId("legend").content.cloneNode(true);
const gradeChip = (grade) =>
  grade === null ? null : h(`span.grade${grade >= settings.severe ? ".severe" : ""}`, null, `Grade ${grade}`);
const courseText = (event) =>
  [...event.course, event.original && `repeats note ${noteTitle(event.original)}`].filter(Boolean).join(" · ");

function openNote(note, event) {
  event ??= note?.events.find((own) => shown.passing.has(own)) ?? null;
  Object.assign(state, { view: "notes", note, event });
  render();
}

/** Set a decision, or clear it with null. An added event that is not accepted has no reason to stay. */
function judge(event, decision) {
  if (decision || !isAdded(event)) return decide(event, decision);
  removeEvent(event);
  if (state.event === event) state.event = null;
  fillChoices();
  applyFilters();
}

function verdictButtons(event) {
  const id = `${event.note.index}-${event.medication}-${event.finding}`;
  const press = (decision) => () => {
    Object.assign(state, { note: event.note, event });
    judge(event, event.decision === decision ? null : decision);
    render();
  };
  return h(
    "span.verdict",
    { role: "group", "aria-label": `${drugOf(event).text} caused ${findingOf(event).text}` },
    DECISIONS.map((decision) => {
      const [sign, verb, done] = VERBS[decision];
      const pressed = event.decision === decision;
      if (isAdded(event) && decision === "rejected" && !pressed)
        return button("", `remove-${id}`, press(null), null, "Remove");
      const label = pressed ? `${sign} ${done}` : verb;
      return button(`.${decision}`, `${decision}-${id}`, press(decision), { "aria-pressed": String(pressed) }, label);
    }),
  );
}

/** A card is the same size when it is current, so that a click moves no button from under the pointer. */
function eventCard(event, index) {
  const current = event === state.event;
  const finding = findingOf(event);
  const select = () => openNote(event.note, event);
  return h(
    `li.card.${event.decision ?? "undecided"}${shown.passing.has(event) ? "" : ".filtered"}`,
    { "aria-current": current && "true", onclick: (click) => click.target.closest("button") || current || select() },
    button(".pair", `event-${index}`, select, null, h("b", null, drugOf(event).text), " → ", finding.text),
    gradeChip(finding.grade),
    finding.term !== finding.text.toLowerCase() && h("p.facts", null, `Term: ${finding.term}`),
    courseText(event) && h("p.facts", null, courseText(event)),
    event.evidence && h("blockquote", { dir: "auto" }, event.evidence),
    verdictButtons(event),
    h("span.score", null, isAdded(event) ? "added in review" : `score ${scoreText(event)}`),
  );
}

function mentionSelect(label, id, mentions) {
  const seen = new Map();
  const options = mentions.map((mention, index) => {
    const times = (seen.get(mention.text.toLowerCase()) ?? 0) + 1;
    seen.set(mention.text.toLowerCase(), times);
    const remark = [times > 1 && `mention ${times}`, mention.negated && "negated"].filter(Boolean).join(", ");
    return h("option", { value: index }, mention.text, remark && ` (${remark})`);
  });
  return h("label", null, label, h("select", { id, required: true }, h("option", { value: "" }, "Choose…"), options));
}

function showChoice() {
  const keys = [`f${byId("add-f").value}`, `m${byId("add-m").value}`];
  outline(byId("sheet"), keys);
  drawLink(byId("sheet"), { medication: byId("add-m").value, finding: byId("add-f").value, decision: "proposed" });
}

function addForm(note) {
  if (!note.medications.length || !note.findings.length) return null;
  const onsubmit = (submission) => {
    submission.preventDefault();
    const event = addEvent(note, Number(byId("add-m").value), Number(byId("add-f").value));
    fillChoices();
    applyFilters();
    openNote(note, event);
  };
  return [
    h("h3", null, "Add a missed event"),
    h(
      "form.add",
      { onsubmit, onchange: showChoice },
      mentionSelect("Drug", "add-m", note.medications),
      mentionSelect("Finding", "add-f", note.findings),
      h("button", { id: "add" }, "Add"),
    ),
  ];
}

/** A click on a highlight chooses it for a missed event. */
function chooseMention(click) {
  const key = click.target.dataset.keys?.split(" ").find((own) => own[0] !== "c");
  const select = key && byId(`add-${key[0]}`);
  if (!select) return;
  select.value = key.slice(1);
  showChoice();
}

function noteText(note) {
  const text = h("div.rx-note", { dir: "auto" });
  text.innerHTML = note.html; // escaped by highlights.py
  return text;
}

function noteHeading(note) {
  return h(
    "h2",
    null,
    noteTitle(note),
    note.patient !== null &&
      button(
        ".link",
        "to-patient",
        () => openPatient(note.patient),
        { title: "Open the timeline" },
        `Patient ${note.patient}`,
      ),
    note.date && h("span", null, noteDate(note)),
  );
}

function noteEntry(note) {
  const open = note.events.filter((event) => !event.decision).length;
  const badge =
    note.events.length > 0 &&
    (open
      ? h("span.count", { "aria-label": `${number(open)} undecided` }, number(open))
      : h("span.done", { "aria-label": "all decided" }, "✓"));
  const detail = [note.patient, noteDate(note)].filter(Boolean).join(" · ");
  return listEntry(`note-${note.index}`, note === state.note, () => openNote(note), noteTitle(note), detail, badge);
}

function listEntry(id, current, open, title, detail, badge) {
  const properties = { "aria-current": current && "true", tabindex: current ? 0 : -1, title };
  return h("li", null, button("", id, open, properties, h("b", null, title), badge, h("small", null, detail)));
}

/** The page of a list that holds `current`. The arrow keys move through it, so the list is one stop for Tab. */
function sideList(noun, items, current, entry, open) {
  const at = items.indexOf(current);
  const page = pageAt(items, at);
  const onkeydown = (press) => {
    const next = items[at + { ArrowDown: 1, ArrowUp: -1 }[press.key]];
    if (next === undefined) return;
    press.preventDefault();
    open(next);
    document.querySelector(".side [aria-current]").focus();
  };
  return h(
    "nav.side",
    { "aria-label": `${noun}s` },
    h(
      "h3",
      null,
      counted(items.length, noun),
      items.length > 1 && button(".link", "print-all", printAll, null, "Print all"),
    ),
    h("ul", { onkeydown, "data-scroll": "list" }, page.items.map(entry)),
    pager(page, `${noun}s`, (index) => open(items[index])),
  );
}

const notesView = {
  label: "Notes",
  count: () => shown.notes.length,
  draw() {
    const note = state.note;
    if (!note) return empty(notes.length ? "No note passes the filters." : "There are no notes.");
    return h(
      "div.reader",
      null,
      sideList("note", shown.notes, note, noteEntry, (own) => openNote(own)),
      h(
        "article",
        { "data-scroll": `note-${note.index}`, tabindex: 0, "aria-label": "The note" },
        noteHeading(note),
        h("div", { id: "sheet", onclick: chooseMention }, noteText(note)),
        legend(),
        note.medications.length > 0 &&
          plainTable(
            DRUG_COLUMNS,
            note.medications.map((drug) => ({ drug })),
          ),
      ),
      h(
        "aside",
        { "data-scroll": `events-${note.index}`, "aria-label": "Adverse events" },
        h("h3", null, counted(note.events.length, "adverse event")),
        h("ul", null, note.events.map(eventCard)),
        addForm(note),
      ),
    );
  },
  drawn() {
    const { event } = state;
    if (!byId("sheet")) return;
    outline(byId("sheet"), event ? [`f${event.finding}`, `m${event.medication}`, event.cue] : []);
    drawLink(byId("sheet"), event);
  },
  paper: (all) =>
    (all ? shown.notes : [state.note].filter(present)).map((note) =>
      h(
        "section",
        null,
        noteHeading(note),
        noteText(note),
        legend(),
        note.events.length > 0 && plainTable([...EVENT_COLUMNS, DECISION_WORD], note.events),
        note.medications.length > 0 &&
          plainTable(
            DRUG_COLUMNS,
            note.medications.map((drug) => ({ drug })),
          ),
      ),
    ),
};
