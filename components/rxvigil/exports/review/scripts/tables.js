// The tables of events and medications. A column has a `title`, a `value` to sort by, and perhaps its own `cell`.

const NOTE_COLUMNS = [
  {
    title: "Note",
    style: ".id",
    value: ({ note }) => noteTitle(note),
    cell: (row) => button(".link", null, () => openNote(row.note, row.drug ? null : row), null, noteTitle(row.note)),
  },
  histories.size > 0 && { title: "Patient", style: ".id", value: ({ note }) => note.patient },
  notes.some((note) => note.date) && { title: "Date", style: ".date", value: ({ note }) => noteDate(note) },
].filter(present);

const withName = (written, name) => [written, name !== written.toLowerCase() && h("small", null, name)];
const drugNames = (drug) => withName(drug.text, drugName(drug));

const EVENT_COLUMNS = [
  {
    title: "Drug",
    style: ".name",
    value: (event) => drugName(drugOf(event)),
    cell: (event) => drugNames(drugOf(event)),
  },
  {
    title: "Finding",
    style: ".finding",
    value: (event) => findingOf(event).term,
    cell: (event) => withName(findingOf(event).text, findingOf(event).term),
  },
  { title: "Grade", value: (event) => findingOf(event).grade, cell: (event) => gradeChip(findingOf(event).grade) },
  { title: "Score", style: ".number", value: (event) => event.score, cell: scoreText },
  {
    title: "Evidence",
    style: ".wide",
    value: (event) => event.evidence,
    cell: (event) => [event.evidence, h("small", null, courseText(event))],
  },
];
const DECISION_WORD = { title: "Decision", value: (event) => event.decision ?? "undecided" };

const DRUG_COLUMNS = [
  { title: "Medication", style: ".name", value: ({ drug }) => drugName(drug), cell: ({ drug }) => drugNames(drug) },
  { title: "Status", value: ({ drug }) => statusText(drug) },
  { title: "Action", value: ({ drug }) => drug.action },
  { title: "Dosing", style: ".wide", value: ({ drug }) => drug.dosing },
  { title: "For", value: ({ drug }) => drug.indication },
];

function plainTable(columns, rows, heading = (column) => h(`th${column.style ?? ""}`, { scope: "col" }, column.title)) {
  const cells = (row) =>
    columns.map((column) => h(`td${column.style ?? ""}`, null, (column.cell ?? column.value)(row)));
  return h(
    "table.rows",
    null,
    h("thead", null, h("tr", null, columns.map(heading))),
    h(
      "tbody",
      null,
      rows.map((row) =>
        h(`tr.${row.decision ?? "undecided"}`, { "aria-current": row === state.event && "true" }, cells(row)),
      ),
    ),
  );
}

/** Empty cells come last in either direction. */
function sorted(rows, { column, sign }) {
  if (!column) return rows;
  const order = (a, b) => (typeof a === "number" ? a - b : compare(a, b));
  const keyed = rows.map((row) => [column.value(row) ?? "", row]);
  const filled = keyed.filter(([value]) => value !== "").sort(([a], [b]) => sign * order(a, b));
  return [...filled, ...keyed.filter(([value]) => value === "")].map(([, row]) => row);
}

/** A view that is one table, sorted by any column and shown a page at a time. */
function tableView({ label, rows, columns, paperColumns = columns, caption }) {
  const order = { column: null, sign: 1 };
  let kept = {};
  const heading = (column, index) => {
    const current = order.column === column;
    const sort = () => {
      Object.assign(order, { column, sign: current ? -order.sign : 1 });
      kept = {};
      view.turnTo(0);
    };
    return h(
      `th${column.style ?? ""}`,
      { scope: "col", "aria-sort": current && (order.sign > 0 ? "ascending" : "descending") },
      button("", `sort-${index}`, sort, null, column.title),
    );
  };
  const view = {
    label,
    start: 0,
    count: () => rows().length,
    rows() {
      // Sorted once for each filter and order, so that a decision does not move its row.
      const given = rows();
      if (kept.given !== given) kept = { given, rows: sorted(given, order) };
      return kept.rows;
    },
    turnTo(start) {
      view.start = start;
      render();
    },
    draw() {
      const page = pageAt(view.rows(), view.start);
      if (!page.total) return empty("Nothing passes the filters.");
      return h(
        "div.listing",
        null,
        caption && h("p.caption", null, caption),
        h("div", { "data-scroll": `${label}-${page.start}`, tabindex: 0 }, plainTable(columns, page.items, heading)),
        pager(page, "rows", view.turnTo),
      );
    },
    paper: () => [
      h("h2", null, label),
      caption && h("p.caption", null, caption),
      plainTable(paperColumns, view.rows()),
    ],
  };
  return view;
}

const eventsView = tableView({
  label: "Events",
  rows: () => shown.events,
  columns: [...NOTE_COLUMNS, ...EVENT_COLUMNS, { ...DECISION_WORD, cell: verdictButtons }],
  paperColumns: [...NOTE_COLUMNS, ...EVENT_COLUMNS, DECISION_WORD],
});

const medicationsView = tableView({
  label: "Medications",
  rows: () => shown.medications,
  columns: [...NOTE_COLUMNS, ...DRUG_COLUMNS],
});
