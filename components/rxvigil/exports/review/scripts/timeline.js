// A patient's timeline, as a flowsheet: a column for each day with a note, and a lane for each drug and toxicity.

const ACTION_WORDS = {
  start: "▶ Start",
  resume: "▶ Resume",
  hold: "‖ Hold",
  stop: "■ Stop",
  increase: "▲ Increase",
  decrease: "▼ Decrease",
};
const PAUSES = { hold: "held", stop: "stopped" };
const DAY = 86_400_000;
const COLUMN = { narrowest: 150, widest: 240, perDay: 7 }; // pixels
const DAYS_ON_SCREEN = 20;
const DAYS_ON_PAPER = 5;

function openPatient(patient, firstDay = 0) {
  Object.assign(state, { view: "patients", patient, firstDay });
  render();
}

function visitsOf(history) {
  const visits = [
    ...groupBy(
      history.filter((note) => note.day),
      noteDate,
    ),
  ].map(([day, own]) => ({ day, notes: own }));
  const time = (visit) => (visit?.day.length === 10 ? Date.parse(visit.day) : NaN); // a month alone is no day
  return visits.map((visit, index) => ({
    ...visit,
    elapsed: (time(visit) - time(visits[0])) / DAY,
    gap: (time(visits[index + 1]) - time(visit)) / DAY,
  }));
}

/** "Was started on X in 2010" has an action too, but says nothing of today. */
const isHistory = (drug) => drug.status === "past" && !(drug.action in PAUSES);

/** "on", "held", "stopped" or "past". A bare mention, as in "rash from X", does not end a hold. */
function courseAfter(course, drugs) {
  const action = drugs.findLast((drug) => drug.action && !isHistory(drug))?.action;
  if (action) return PAUSES[action] ?? "on";
  const active = drugs.filter((drug) => drug.status !== "past");
  const paused = course === "held" || course === "stopped";
  if (!drugs.length || (paused && !active.some((drug) => drug.dosing))) return course;
  return active.length ? "on" : "past";
}

function drugCell(drugs, course) {
  const told = drugs.filter((drug) => drug.action || drug.dosing);
  const lines = [...groupBy(told, (drug) => `${drug.action} ${drug.status} ${drug.dosing}`).values()].map(([drug]) =>
    h("p", null, h("b", null, isHistory(drug) ? "Past" : ACTION_WORDS[drug.action]), " ", drug.dosing),
  );
  const bare = drugs.length > 0 && !told.length && h("p.faint", null, course === "past" ? "past" : "mentioned");
  return h(`td.lane.${course ?? "none"}${drugs.length ? "" : ".silent"}`, null, h("div.bar"), lines, bare);
}

/** One lane for each name, with what `mentionsOf` finds under it at each visit. */
function lanes(visits, mentionsOf, nameOf) {
  const named = visits.map((visit) => groupBy(visit.notes.flatMap(mentionsOf), nameOf));
  return distinct(named.flatMap((groups) => [...groups.keys()])).map((name) => ({
    name,
    mentions: named.map((groups) => groups.get(name) ?? []),
  }));
}

function drugLanes(visits, wanted) {
  return lanes(visits, (note) => note.medications.filter((drug) => drug.taken && wanted(drugName(drug))), drugName).map(
    ({ name, mentions }) => {
      const courses = [];
      for (const drugs of mentions) courses.push(courseAfter(courses.at(-1), drugs));
      return { name, mentions, courses, cell: (at) => drugCell(mentions[at], courses[at]) };
    },
  );
}

function toxicityCell(findings, blamed, copies) {
  const had = findings.filter((finding) => finding.had || blamed.has(finding));
  const now = had.filter((finding) => !finding.historical && !finding.resolved);
  const graded = (own) => own.filter((finding) => finding.grade !== null).sort((a, b) => b.grade - a.grade)[0];
  const worst = graded(now);
  const repeated = (own) =>
    own.length > 0 && own.every((one) => copies.has(one)) && h("p.faint", null, "repeated wording");
  if (worst) {
    const blocks = Array.from({ length: 5 }, (_, index) => h(index < worst.grade ? "i.filled" : "i"));
    return h(
      `td.toxicity${worst.grade >= settings.severe ? ".severe" : ""}`,
      null,
      h("span.scale", null, blocks),
      h("b", null, `Grade ${worst.grade}`),
      repeated(now.filter((finding) => finding.grade === worst.grade)),
    );
  }
  const earlier = graded(had) ? ` (grade ${graded(had).grade})` : "";
  const words = had.some((finding) => finding.resolved)
    ? `✓ resolved${earlier}`
    : now.length
      ? "● no grade stated"
      : had.length
        ? `history${earlier}`
        : findings.some((finding) => finding.negated && !finding.family && !finding.hypothetical)
          ? "○ absent"
          : null;
  return h("td.toxicity", null, words && h("p.faint", null, words), repeated(now));
}

/** A term has a lane if it is in an event that stands, or was given a grade and is in no event at all. */
function toxicityLanes(visits, events, history) {
  const causes = groupBy(events, (event) => findingOf(event).term);
  const linked = new Set(history.flatMap((note) => note.events.map(findingOf)));
  const blamed = new Set(events.map(findingOf));
  const copies = new Set(events.filter((event) => event.original).map(findingOf));
  const gradedAlone = (finding) => finding.had && finding.grade !== null && !linked.has(finding);
  return lanes(
    visits,
    (note) => note.findings,
    (finding) => finding.term,
  )
    .filter(({ name, mentions }) => causes.has(name) || mentions.flat().some(gradedAlone))
    .map(({ name, mentions }) => {
      const drugs = distinct((causes.get(name) ?? []).map((event) => drugName(drugOf(event))));
      const detail = drugs.length ? `from ${drugs.join(", ")}` : "no drug blamed";
      return { name, mentions, detail, cell: (at) => toxicityCell(mentions[at], blamed, copies) };
    });
}

function visitHeading({ day, elapsed, gap, notes: own }) {
  const heading = h(
    "th",
    { scope: "col" },
    day,
    h(
      "small",
      null,
      elapsed > 0 && `+${counted(elapsed, "day")} · `,
      own.map((note) => [button(".link", null, () => openNote(note), null, noteTitle(note)), " "]),
    ),
  );
  heading.style.width = `${Math.min(Math.max((gap || 0) * COLUMN.perDay, COLUMN.narrowest), COLUMN.widest)}px`;
  return heading;
}

/** One page of the visits, with the lanes that are mentioned or on hold in it. */
function flowsheet({ start, items }, groups) {
  const columns = items.map((_, index) => start + index);
  const inUse = (lane) => columns.some((at) => lane.mentions[at].length || lane.courses?.[at] === "held");
  const row = ({ name, detail, cell }) =>
    h("tr", null, h("th", { scope: "row" }, name, detail && h("small", null, detail)), columns.map(cell));
  const body = ([title, own]) =>
    own.some(inUse) &&
    h(
      "tbody",
      null,
      h("tr.group", null, h("th", { scope: "rowgroup" }, title), h("td", { colspan: columns.length })),
      own.filter(inUse).map(row),
    );
  return h("table.timeline", null, h("thead", null, h("tr", null, h("td"), items.map(visitHeading))), groups.map(body));
}

function allergyLine(history) {
  const reactions = groupBy(
    history.flatMap((note) => note.events.filter(stands)),
    drugOf,
  );
  const allergies = history.flatMap((note) => note.medications.filter((drug) => drug.status === "allergy"));
  const named = [...groupBy(allergies, drugName)].map(([name, drugs]) => {
    const terms = distinct(drugs.flatMap((drug) => reactions.get(drug) ?? []).map((event) => findingOf(event).term));
    return terms.length ? `${name} (${terms.join(", ")})` : name;
  });
  return named.length > 0 && h("p.allergies", null, h("b", null, "Allergies: "), named.join("; "));
}

function timelineKey() {
  const sample = (style, words) => h(`span.lane${style}`, null, h("span.bar"), words);
  return h(
    "p.key",
    null,
    sample(".on", "taken"),
    sample(".held", "held"),
    sample(".on.silent", "not mentioned in that note"),
  );
}

/** `draw` lays out the visits and the groups of lanes, for the screen or for paper. */
function timeline(patient, draw) {
  const history = histories.get(patient);
  const visits = visitsOf(history);
  const events = history
    .flatMap((note) => note.events)
    .filter((event) => stands(event) && drugOf(event).status !== "allergy");
  const blamed = new Set(events.map((event) => drugName(drugOf(event))));
  const groups = [
    ["Drugs with events", drugLanes(visits, (name) => blamed.has(name))],
    ["Toxicities", toxicityLanes(visits, events, history)],
    [blamed.size ? "Other drugs" : "Drugs", drugLanes(visits, (name) => !blamed.has(name))],
  ];
  const undated = history.filter((note) => !note.day).length;
  return [
    h("h2", null, `Patient ${patient}`, h("span", null, counted(history.length, "note"))),
    allergyLine(history),
    undated > 0 &&
      h(
        "p.caption",
        null,
        `Left out: ${counted(undated, "note")} with no date, or with one that can be read in more than one way.`,
      ),
    visits.length > 0 && [draw(visits, groups), timelineKey()],
  ];
}

function onScreen(visits, groups) {
  const page = pageAt(visits, state.firstDay, DAYS_ON_SCREEN);
  return [
    h("div", { "data-scroll": `days-${page.start}-${state.patient}`, tabindex: 0 }, flowsheet(page, groups)),
    pager(page, "days", (first) => openPatient(state.patient, first)),
  ];
}

const onPaper = (visits, groups) =>
  visits.map((_, at) => at % DAYS_ON_PAPER === 0 && flowsheet(pageAt(visits, at, DAYS_ON_PAPER), groups));

function patientEntry(patient, index) {
  const history = histories.get(patient);
  const worst = worstGrade(history.flatMap((note) => note.events.filter(stands)));
  return listEntry(
    `patient-${index}`,
    patient === state.patient,
    () => openPatient(patient),
    patient,
    counted(history.length, "note"),
    gradeChip(worst),
  );
}

const patientsView = {
  label: "Patients",
  count: () => shown.patients.length,
  draw() {
    if (!histories.size) return empty("Timelines need a patient and a date for each note, in columns of those names.");
    if (state.patient === null) return empty("No patient passes the filters.");
    return h(
      "div.patients",
      null,
      sideList("patient", shown.patients, state.patient, patientEntry, openPatient),
      h("article", null, timeline(state.patient, onScreen)),
    );
  },
  paper: (all) =>
    (all ? shown.patients : [state.patient].filter(present)).map((patient) =>
      h("section", null, timeline(patient, onPaper)),
    ),
};
