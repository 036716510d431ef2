// Events by drug and term. It follows the filters and the decisions; before either, it equals summaries.py's rates.

const peopleIn = (events) => new Set(events.map((event) => event.note.person)).size;

function exposures() {
  const exposed = new Map();
  for (const note of searched(chosen().words)) {
    // An allergy's reaction shows that the drug was taken.
    const drugs = [...note.medications.filter((drug) => drug.taken), ...note.events.filter(stands).map(drugOf)];
    for (const name of drugs.flatMap((drug) => drug.names)) {
      exposed.set(name, (exposed.get(name) ?? new Set()).add(note.person));
    }
  }
  return exposed;
}

function rateRow(drug, term, events, exposed) {
  return {
    drug,
    term,
    exposed,
    affected: peopleIn(events),
    severe: peopleIn(events.filter((event) => findingOf(event).grade >= settings.severe)),
    worst: worstGrade(events),
    accepted: events.filter((event) => event.decision).length,
    undecided: events.filter((event) => !event.decision).length,
  };
}

/** The drug that affected most patients comes first, with its commonest term first. */
function rateRows() {
  const exposed = exposures();
  const only = chosen().drug;
  const pairs = shown.events.filter(stands).flatMap((event) => drugOf(event).names.map((drug) => ({ drug, event })));
  return [
    ...groupBy(
      pairs.filter(({ drug }) => !only || drug === only),
      ({ drug }) => drug,
    ),
  ]
    .map(([drug, own]) => ({ drug, events: own.map(({ event }) => event) }))
    .map((group) => ({ ...group, people: peopleIn(group.events) }))
    .sort((a, b) => b.people - a.people || compare(a.drug, b.drug))
    .flatMap(({ drug, events }) =>
      [...groupBy(events, (event) => findingOf(event).term)]
        .map(([term, own]) => rateRow(drug, term, own, exposed.get(drug).size))
        .sort((a, b) => b.affected - a.affected || compare(a.term, b.term)),
    );
}

function openEvents({ drug, term }) {
  filters.elements.drug.value = drug;
  filters.elements.term.value = term;
  state.view = "events";
  refilter();
}

function shareCell({ affected, exposed }) {
  const bar = h("i");
  bar.style.width = `${(100 * affected) / exposed}%`;
  return h("span.share", null, h("span", null, bar), `${Number(((100 * affected) / exposed).toPrecision(2))}%`);
}

const drugsView = tableView({
  label: "By drug",
  rows: rateRows,
  caption:
    "Patients with an event, of the patients who took the drug. Rejected events are left out, and a combination " +
    "counts for each ingredient. A note that names no patient counts as one.",
  columns: [
    { title: "Drug", style: ".name", value: (row) => row.drug },
    {
      title: "Term",
      value: (row) => row.term,
      cell: (row) => button(".link", null, () => openEvents(row), null, row.term),
    },
    { title: "Affected", style: ".number", value: (row) => row.affected },
    { title: "Exposed", style: ".number", value: (row) => row.exposed },
    { title: "Share", value: (row) => row.affected / row.exposed, cell: shareCell },
    { title: `Grade ${settings.severe} or more`, style: ".number", value: (row) => row.severe },
    { title: "Worst", value: (row) => row.worst, cell: (row) => gradeChip(row.worst) },
    { title: "Events accepted", style: ".number", value: (row) => row.accepted },
    { title: "Undecided", style: ".number", value: (row) => row.undecided },
  ],
});
drugsView.count = () => null;
