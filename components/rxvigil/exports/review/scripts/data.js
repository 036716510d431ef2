// The notes and the state of the review. The page never slices a note: offsets only identify mentions.

const settings = JSON.parse(byId("settings").textContent);
const notes = JSON.parse(byId("notes").textContent);
const state = { view: "notes", note: null, event: null, patient: null, firstDay: 0 };

const drugOf = (event) => event.note.medications[event.medication];
const findingOf = (event) => event.note.findings[event.finding];
const drugName = (drug) => drug.names.join(" + ");
const isAdded = (event) => event.score === null;
const allEvents = () => notes.flatMap((note) => note.events);
const byDay = (a, b) => (a.day === b.day ? a.index - b.index : (a.day ?? "~") < (b.day ?? "~") ? -1 : 1);
const noteTitle = (note) => note.id ?? `Note ${note.index + 1}`;
const noteDate = (note) => note.day?.slice(0, 10) ?? note.date;
const worstGrade = (events) => events.reduce((grade, event) => Math.max(grade, findingOf(event).grade ?? 0), 0) || null;

/** Whether an event befell the patient. The reviewer's word overrules the pipeline's. */
const stands = (event) => (event.decision ? event.decision === "accepted" : event.counted);

function prepareNotes() {
  const days = new Map(settings.days);
  notes.forEach((note, index) => {
    // A note that names no patient stands for one of its own.
    Object.assign(note, { index, day: days.get(note.date) ?? null, person: note.patient ?? index });
    for (const event of note.events) Object.assign(event, { note, decision: null, original: null });
  });
}

/** Give each event that repeats the sentence of a patient's earlier note that note, as `original`. */
function findCopies(history) {
  const first = new Map();
  for (const event of history.flatMap((note) => note.events)) {
    if (!event.statement || !event.note.day) continue;
    const key = JSON.stringify([event.statement, drugOf(event).names, findingOf(event).term]);
    if (!first.has(key)) first.set(key, event.note);
    if (first.get(key) !== event.note) event.original = first.get(key);
  }
}

/** The event between two mentions of a note, which is added if the pipeline did not find it. */
function eventBetween(note, medication, finding) {
  let event = note.events.find((own) => own.medication === medication && own.finding === finding);
  if (!event) {
    event = { note, medication, finding, score: null, evidence: "", course: [], decision: null, original: null };
    note.events.push(event);
  }
  return event;
}

prepareNotes();
const histories = groupBy(notes.filter((note) => note.patient !== null).sort(byDay), (note) => note.patient);
histories.forEach(findCopies);
