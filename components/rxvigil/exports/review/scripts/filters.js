// The filters, and what passes them. `shown` is not renewed by a decision, so rows do not vanish under the reviewer.

const filters = byId("filters");
const shown = { notes: [], events: [], medications: [], patients: [], passing: new Set() };
const chosen = () => Object.fromEntries(new FormData(filters));

function fillSelect(select, groups) {
  const value = select.value;
  const options = (names) =>
    distinct(names)
      .sort(compare)
      .map((name) => h("option", { value: name }, name));
  select.replaceChildren(
    h("option", { value: "" }, "Any"),
    ...groups.filter(([, names]) => names.length).map(([label, names]) => h("optgroup", { label }, options(names))),
  );
  select.value = value;
  if (select.selectedIndex < 0) select.value = "";
}

function fillChoices() {
  const events = allEvents();
  const blamed = new Set(events.flatMap((event) => drugOf(event).names));
  const named = notes.flatMap((note) => note.medications.flatMap((drug) => drug.names));
  const others = named.filter((name) => !blamed.has(name));
  fillSelect(filters.elements.drug, [
    ["With events", [...blamed]],
    ["Without events", others],
  ]);
  fillSelect(filters.elements.term, [["In events", events.map((event) => findingOf(event).term)]]);
}

function passes(event, { drug, term, grade, least, most, decision }) {
  const finding = findingOf(event);
  return (
    (!drug || drugOf(event).names.includes(drug)) &&
    (!term || finding.term === term) &&
    (!grade || (grade === "none" ? finding.grade === null : finding.grade >= Number(grade))) &&
    (isAdded(event) || (event.score >= Number(least) && event.score <= Number(most || 1))) &&
    (!decision || (event.decision ?? "undecided") === decision)
  );
}

function searched(words) {
  const wanted = words.trim().toLowerCase();
  const content = (note) => (note.lower ??= [note.id, note.patient, note.text].join("\n").toLowerCase());
  return wanted ? notes.filter((note) => content(note).includes(wanted)) : notes;
}

/** A drug alone finds every mention of it. The other filters are about events, and find their notes and drugs. */
function applyFilters() {
  const choice = chosen();
  const found = searched(choice.words);
  const byEvent = choice.term || choice.grade || choice.least || choice.most || choice.decision;
  shown.events = found.flatMap((note) => note.events.filter((event) => passes(event, choice)));
  shown.passing = new Set(shown.events);
  const blamed = new Set(shown.events.map(drugOf));
  const wanted = (drug) => (byEvent ? blamed.has(drug) : !choice.drug || drug.names.includes(choice.drug));
  shown.medications = found.flatMap((note) => note.medications.filter(wanted).map((drug) => ({ note, drug })));
  shown.notes = byEvent || choice.drug ? distinct(shown.medications.map(({ note }) => note)) : found;
  shown.patients = distinct(shown.notes.map((note) => note.patient))
    .filter(present)
    .sort(compare);
}

function filtersInWords() {
  const labels = { words: "search", grade: "grade", least: "score from", most: "score to" };
  const value = (name) => filters.elements[name].selectedOptions?.[0].text ?? filters.elements[name].value;
  const set = Object.keys(chosen()).filter((name) => filters.elements[name].value);
  return set.map((name) => `${labels[name] ?? name}: ${value(name)}`).join("; ");
}
