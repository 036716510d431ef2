import io
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import psycopg
import pytest

from rxvigil.exports.omop.note_ids import own_or_spare_ids
from rxvigil.exports.omop.note_nlp import write_note_nlp

CONCEPTS = """\
concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept|concept_code
11|alphamol|Drug|RxNorm|Ingredient|S|101
12|betacin acid|Drug|RxNorm|Ingredient|S|102
13|alphamol|Drug|RxNorm|Brand Name||103
21|Nausea|Condition|SNOMED|Clinical Finding|S|201
22|Nausea|Condition|SNOMED|Clinical Finding||202
23|Acral erythema|Condition|SNOMED|Disorder|S|203
24|Thrombocytopenic disorder|Condition|SNOMED|Disorder|S|204
25|Cold|Condition|SNOMED|Disorder|S|205
26|Cold|Observation|SNOMED|Clinical Finding|S|206
31|Platelet count decreased|Measurement|MedDRA|PT|C|10000001
"""


@pytest.fixture(scope="module")
def database(standards):
    """A PostgreSQL of the test's own, on a Unix socket only, with the official tables."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL is not installed")
    programs, user = Path(found).resolve().parent, "postgres" if os.geteuid() == 0 else None  # it refuses to be root
    with TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=folder, user=user, check=True)

        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-k {folder} -c listen_addresses= -p 5432 -F")
        try:
            with psycopg.connect(
                host=folder, hostaddr="", port=5432, user="test", dbname="postgres", autocommit=True
            ) as connection:
                ddl = (standards / "omop/note_ddl_postgresql.sql").read_text()
                connection.execute(ddl.replace("@cdmDatabaseSchema", "public"))
                connection.execute("ALTER TABLE note_nlp ADD PRIMARY KEY (note_nlp_id)")
                yield connection
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def load(database):
    def copy(entries, first_id=1):
        write_note_nlp(entries, stream := io.BytesIO(), own_or_spare_ids(first_id, print), first_id=first_id)
        with database.cursor().copy("COPY note_nlp FROM STDIN (FORMAT csv, HEADER)") as target:
            target.write(stream.getvalue())
        cursor = database.execute("SELECT * FROM note_nlp ORDER BY 1")
        assert stream.getvalue().decode().split("\r\n")[0].split(",") == [column.name for column in cursor.description]
        return [dict(zip((column.name for column in cursor.description), row, strict=True)) for row in cursor]

    database.execute("TRUNCATE note_nlp")
    return copy


def modifiers(row):
    return dict(pair.split("=") for pair in row["term_modifiers"].split(","))


def test_every_development_note_loads_and_points_at_its_text(cases, load):
    rows = load(cases)
    assert len(rows) == sum(len(record["medications"]) + len(record["findings"]) for record, _ in cases)
    for row in rows:
        assert cases[row["note_id"] - 1].text.startswith(row["lexical_variant"], int(row["offset"]))
        assert " ".join(row["lexical_variant"].split()) in row["snippet"]
        assert modifiers(row)["type"] in ("drug", "finding")


def test_long_and_awkward_text_loads_and_so_does_a_second_export(entry, load):
    name = 'ยา"\\.\n\\.\n,' * 40
    steps = [{"sequence": n, "dose": {"value": n, "unit": "mg"}} for n in range(1, 300)]
    made = entry(f"{'word ' * 99}{name}", [{"text": name, "dosages": steps, "route": "a=b,c"}], id=2**31 - 1)
    load([made])
    first, second = load([made._replace(text=None)], first_id=2)
    assert (first["lexical_variant"], first["note_nlp_concept_id"], second["snippet"]) == (name[:250], None, None)
    assert modifiers(first) == {"type": "drug", "status": "active", "route": "a; b; c"}


def test_only_what_the_patient_has_or_had_exists(entry, store, export, csv_rows):
    statuses, flags = "active past planned not_taken allergy", "negated uncertain hypothetical family historical"
    drugs = [{"text": status, "status": status} for status in statuses.split()]
    findings = [*({"text": flag, flag: True} for flag in flags.split()), {"text": "rash", "grade": 2}]
    store(entry(f"{statuses} {flags} rash", drugs, findings, [(1, 5)]))
    rows = csv_rows(export("--format", "omop").stdout_bytes)
    existing = {row["lexical_variant"]: row["term_temporal"] for row in rows if row["term_exists"] == "Y"}
    assert existing == {"active": "present", "past": "past", "historical": "past", "rash": "present"}
    assert modifiers(rows[-1]).items() >= {"grade": "2", "caused_by": "past", "cause_offset": "7"}.items()


def test_ids_that_are_no_integers_load_apart_from_real_notes_and_can_be_read_back(entry, load):
    ids = ["n1", "ward/ยา 7", 2**31, "1.5", " a, b=%2C  c\n", "n1"]
    empty = [entry("Well.", id=f"empty{n}") for n in range(9)]
    load([*empty, *(entry("drug", ["drug"], id=id_) for id_ in [*ids, 1, "007"])])
    *others, plain, padded, later = load([entry("drug", ["drug"], id="n2")], first_id=9)
    assert [unquote(modifiers(row)["note_source_value"]) for row in others] == list(map(str, ids))
    assert [row["note_id"] - 2_000_000_000 for row in [*others, later]] == [1, 2, 3, 4, 5, 6, 9]
    assert (plain["note_id"], "note_source_value" in modifiers(plain)) == (1, False)
    assert (padded["note_id"], modifiers(padded)["note_source_value"]) == (7, "007")


@pytest.mark.parametrize(
    ("ids", "status", "notices"),
    [(["a", "b"], 0, 1), ([2_000_000_001, 5], 0, 0), (["a", 2_000_000_001], 2, 1), ([2_000_000_002, "a", "b"], 2, 1)],
)
def test_numbering_is_told_once_and_never_takes_a_notes_own_id(entry, store, export, ids, status, notices):
    store(*(entry("drug", ["drug"], id=id_) for id_ in ids))
    result = export("--format", "omop")
    assert (result.exit_code, result.stderr.count("are numbered from")) == (status, notices)


def test_a_snippet_keeps_its_opening_sign_and_is_no_formula(entry, store, export, csv_rows):
    store(entry("- nausea", findings=["nausea"]))
    assert csv_rows(export("--format", "omop", "--notes", "notes.jsonl").stdout_bytes)[0]["snippet"] == " - nausea"


def test_other_ids_are_looked_up(entry, store, export, csv_rows):
    def ids(*options):
        rows = csv_rows(export("--format", "omop", *options).stdout_bytes)
        return [(row["note_nlp_id"], row["note_id"], modifiers(row)["note_source_value"]) for row in rows]

    store(entry("drug", ["drug"], id="a"), entry("drug", ["drug"], id="007"))
    Path("note.csv").write_text("NOTE_ID;person_id;Note Source Value\n52;1;007\n51.0;1;a\n")
    assert ids("--note-ids", "note.csv") == [("1", "51", "a"), ("2", "52", "007")]
    assert "no room" in export("--format", "omop", "--first-id", 2**31 - 1).stderr
    assert "limit" in export("--format", "omop", "--note-ids", "note.csv", "--first-id", 2**31 - 1).stderr
    for rows, fault in [("51,a", "no row has"), ("51,a\n52,a", "more than one row"), ("x,a", "line 2: note_id")]:
        Path("note.csv").write_text(f"note_id,note_source_value\n{rows}\n")
        assert fault in export("--format", "omop", "--note-ids", "note.csv").stderr


@pytest.fixture
def concept_ids(entry, store, export, csv_rows):
    code = {"system": "rxnorm", "code": "102", "name": "betacin"}
    drugs = [{"text": "Duo", "ingredients": ["alphamol", "betacin"], "codes": [code]}, "statins"]
    terms = [{"text": "queasy", "term": "nausea"}, {"text": "low plts", "term": "platelet count decreased"}]
    store(entry("Duo statins queasy low plts Hand foot cold", drugs, [*terms, "Hand foot", "cold"]))

    def run(vocabulary):
        rows = csv_rows(export("--format", "omop", "--vocabulary", vocabulary).stdout_bytes)
        return " ".join(f"{row['note_nlp_concept_id']}/{row['note_nlp_source_concept_id']}" for row in rows)

    return run


def test_concept_ids_from_an_athena_download(concept_ids):
    header, rows = CONCEPTS.split("\n", 1)
    others = '1|"Bare" 5" quotes|Device|SNOMED|Physical Object|S|1\n' + "2|Other|Drug|NDC|11-digit NDC||2\n" * 60
    files = {
        "CONCEPT": f"{header}\n{others}{rows}",
        "CONCEPT_SYNONYM": "concept_id|concept_synonym_name|language_concept_id\n23|hand-foot|1\n22|hand-foot|1\n",
        "CONCEPT_RELATIONSHIP": "concept_id_1|concept_id_2|relationship_id|invalid_reason\n"
        "31|21|Maps to|D\n31|24|Maps to|\n",
    }
    Path("athena").mkdir()
    for name, content in files.items():
        Path(f"athena/{name}.csv").write_text(content.replace("|", "\t"))
    assert concept_ids("athena") == "11/11 12/12 0/0 21/21 24/31 23/23 0/0"


def test_concept_ids_from_an_export_of_the_table(concept_ids, export):
    Path("concept.csv").write_text(CONCEPTS.replace("|", ",").replace("Nausea", '"Nausea"'))
    assert concept_ids("concept.csv") == "11/11 12/12 0/0 21/21 0/31 0/0 0/0"
    Path("concept.csv").write_text(CONCEPTS.split("\n")[0])
    assert "no RxNorm ingredient" in export("--format", "omop", "--vocabulary", "concept.csv").stderr
    Path("empty").mkdir()
    assert "no CONCEPT.csv" in export("--format", "omop", "--vocabulary", "empty").stderr
