// Deciding, saving and loading. annotations/decisions.py reads the file that is saved here.

const DECISIONS = ["accepted", "rejected"];
/** Loaded notes whose decisions fit nothing on this page, as JSON. They are saved again, so none is lost. */
const carried = new Set();
/** For each event that was decided since the last save, its decision at that save. */
const unsaved = new Map();

function decide(event, decision) {
  say("");
  if (!unsaved.has(event)) unsaved.set(event, event.decision);
  event.decision = decision;
  if (unsaved.get(event) === decision) unsaved.delete(event);
}

function addEvent(note, medication, finding) {
  const event = eventBetween(note, medication, finding);
  decide(event, "accepted");
  return event;
}

function removeEvent(event) {
  decide(event, null);
  event.note.events.splice(event.note.events.indexOf(event), 1);
}

function savedNote(note) {
  const pick = (fields) => (item) => Object.fromEntries(fields.map((field) => [field, item[field]]));
  return {
    ...pick(["id", "patient", "date", "text"])(note),
    medications: note.medications.map(pick(["text", "start", "end", "status", "action"])),
    findings: note.findings.map(pick(["text", "start", "end", ...settings.flags])),
    decisions: note.events.filter((event) => event.decision).map(pick(["medication", "finding", "decision", "score"])),
  };
}

function saveDecisions() {
  const reviewed = notes.filter((note) => note.events.some((event) => event.decision)).map(savedNote);
  const saved = [...reviewed, ...[...carried].map((json) => JSON.parse(json))];
  if (!saved.length && !unsaved.size) return say("There is nothing to save yet. Accept or reject an event first.");
  const content = JSON.stringify({ format: settings.format, version: settings.version, notes: saved }, null, 1);
  const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  h("a", { href, download: "decisions.json" }).click();
  unsaved.clear();
  const total = saved.reduce((sum, note) => sum + note.decisions.length, 0);
  say(
    `${counted(total, "decision")} sent to your downloads as decisions.json. ` +
      `It holds the text of ${counted(saved.length, "note")}: keep it as patient data.`,
  );
}

function isSavedNote(note) {
  const whole = (own) =>
    DECISIONS.includes(own?.decision) && note.medications?.[own.medication] && note.findings?.[own.finding];
  return typeof note?.text === "string" && Array.isArray(note.decisions) && note.decisions.every(whole);
}

/** The notes of a decisions file, or null if it is not one. */
function parseDecisions(content) {
  try {
    const file = JSON.parse(content);
    const known = file.format === settings.format && file.version <= settings.version;
    return known && file.notes.every(isSavedNote) ? file.notes : null;
  } catch {
    return null;
  }
}

/** Find each saved decision's note by id and text, and its mentions by offsets: another pipeline may have read it. */
function placeDecisions(saved) {
  const key = (note) => JSON.stringify([note.id ?? null, note.patient ?? null, note.date ?? null, note.text]);
  const candidates = groupBy(notes, key);
  const placed = [];
  const strays = [];
  for (const own of saved) {
    const twins = candidates.get(key(own)) ?? [];
    const note = twins.length > 1 ? twins.shift() : twins[0];
    const indexIn = (list, at) =>
      note?.[list].findIndex(({ start, end }) => start === own[list][at].start && end === own[list][at].end) ?? -1;
    const decisions = own.decisions.filter(({ medication, finding, decision }) => {
      const pair = [indexIn("medications", medication), indexIn("findings", finding)];
      if (!pair.includes(-1)) placed.push({ event: eventBetween(note, ...pair), decision });
      return pair.includes(-1);
    });
    if (decisions.length) strays.push({ ...own, decisions });
  }
  return { placed, strays };
}

async function loadDecisions(file) {
  const saved = parseDecisions(await file.text().catch(() => ""));
  if (!saved) return say(`${file.name} is not a whole decisions file of this release. Nothing was changed.`);
  const { placed, strays } = placeDecisions(saved);
  const differs = ({ event, decision }) => event.decision && event.decision !== decision;
  const conflicts = placed.filter(differs).length;
  const replace =
    conflicts > 0 &&
    confirm(
      `${file.name} differs from this page on ${counted(conflicts, "decision")}.\n\n` +
        "OK takes the file's. Cancel keeps this page's, and loads the rest.",
    );
  const taken = placed.filter((own) => replace || !differs(own));
  for (const { event, decision } of taken) {
    event.decision = decision;
    unsaved.delete(event);
  }
  for (const stray of strays) carried.add(JSON.stringify(stray));
  const elsewhere = strays.reduce((sum, note) => sum + note.decisions.length, 0);
  say(
    `Loaded ${counted(taken.length, "decision")} from ${file.name}.` +
      (elsewhere
        ? ` It also has ${number(elsewhere)} that fit no note or mention on this page. The next save keeps them.`
        : ""),
  );
}
