"""Every real export and corpus beside the checkout."""

import json
import re
import tarfile
import zipfile

import pytest

from rxvigil import RxvigilError
from rxvigil.annotations.brat import parse
from rxvigil.annotations.brat_writer import to_ann
from rxvigil.annotations.convert import convert
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import KINDS, Reading, links


def unpack(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def inception(shared, tmp_path_factory):
    return unpack(shared / "reference/inception.tar.xz", tmp_path_factory.mktemp("reference")) / "inception"


def shape(standoff):
    """Offsets, links and values. The TSV and XMI of a pair often name their layers and features differently."""
    spans = {span["id"]: tuple(span["fragments"][0]) for span in standoff["spans"]}
    return (
        sorted(spans.values()),
        sorted([(role, spans[id_]) for role, id_ in link["arguments"]] for link in links(standoff)),
        sorted((spans.get(a["target"], ()), a["value"] or "") for a in standoff["attributes"]),
    )


@pytest.mark.parametrize(
    ("archive", "count"), [("reference/brat", 32), ("corpora/maccrobat", 200), ("corpora/phee", 4827)]
)
def test_brat_to_docbin_to_brat_is_the_identity(archive, count, shared, tmp_path):
    source = unpack(shared / f"{archive}.tar.xz", tmp_path / "in")
    summary = convert(source, tmp_path / "a.spacy")
    convert(tmp_path / "a.spacy", tmp_path / "out")
    paths = [path.relative_to(source) for path in source.rglob("*.ann")]
    assert len(paths) == count
    lines = 0
    for path in paths:
        text, annotations = ((source / path.with_suffix(suffix)).read_bytes() for suffix in (".txt", ".ann"))
        assert (tmp_path / "out" / path).read_bytes() == annotations
        assert (tmp_path / "out" / path.with_suffix(".txt")).read_bytes() == text
        # Without the stored file to fall back on, the writer gives the same lines.
        original = sorted(line.split() for line in annotations.decode().split("\n") if line.strip())
        written = to_ann(text.decode(), parse(annotations.decode(), text.decode(), name="", source=""))
        assert sorted(line.split() for line in written.split("\n") if line) == original
        lines += len(original)
    assert sum(summary.written[tmp_path / "a.spacy"][kind] for kind in KINDS) == lines


def test_the_tsv_suite_agrees_with_its_xmi(inception, tmp_path):
    convert(inception / "tsv3-suite", tmp_path / "a.spacy")
    documents = {standoff["name"]: (text, standoff) for text, standoff in read_annotations(tmp_path / "a.spacy")}
    assert len(documents) == 75 + 73
    pairs = [name.removesuffix(".xmi") for name in documents if name.endswith(".xmi")]
    differing = set()
    for name in pairs:
        (text, tsv), (original, xmi) = documents[f"{name}.tsv"], documents[f"{name}.xmi"]
        assert text.split() == original.split()
        differing |= {name} if shape(tsv) != shape(xmi) else set()
    # The format itself moves these annotations.
    assert differing == {name for name in pairs if re.search("IsMovedTo|Whitespace", name)}
    convert(tmp_path / "a.spacy", tmp_path / "brat")
    assert sum(len(s["spans"]) for _, s in read_annotations(tmp_path / "brat")) == sum(
        len(standoff["spans"]) for _, standoff in documents.values()
    )


def test_json_cas_agrees_with_its_xmi(inception, tmp_path):
    convert(inception / "cas/json", tmp_path / "a.spacy")
    documents = {standoff["name"]: (text, standoff) for text, standoff in read_annotations(tmp_path / "a.spacy")}
    pairs = [name.removesuffix("debug") for name in documents if name.endswith("debug")]
    assert (len(documents), len(pairs)) == (10, 4)  # the others have no text
    for name in pairs:
        assert shape(documents[f"{name}data"][1]) == shape(documents[f"{name}debug"][1])
    text, standoff = documents["casWithEmojiUnicodeTextAndAnnotations/data"]
    assert [text[start:end] for start, end in shape(standoff)[0]] == text.split()


@pytest.mark.parametrize(
    ("name", "types", "spans"),
    [
        ("cas_with_smileys", "important_dkpro_types", 5),
        ("cas_with_references", "webanno_types", 3),
        ("small_cas", "small_typesystem", 13),
        ("cas_with_two_sofas", "small_typesystem", 0),
        ("empty_cas", "inception_typesystem", 0),
    ],
)
def test_xmi_reads_the_same_with_and_without_its_types(name, types, spans, inception, tmp_path):
    source = inception / f"cas/xmi/{name}.xmi"
    convert(source, tmp_path / "a.spacy", Reading(typesystem=inception / f"cas/typesystems/{types}.xml"))
    ((_, declared),), ((_, inferred),) = read_annotations(tmp_path / "a.spacy"), read_annotations(source)
    assert len(declared["spans"]) == spans
    assert shape(declared) == shape(inferred)


def test_a_curated_json_project(inception, tmp_path):
    convert(source := inception / "projects/curated-json-2025.zip", tmp_path / "a.spacy")
    documents = read_annotations(tmp_path / "a.spacy")
    assert len(documents) == 15
    with zipfile.ZipFile(source) as archive:
        for _, standoff in documents:
            cas = json.loads(archive.read(f"curation/{standoff['name']}/CURATION_USER.json"))
            found = [s for s in cas["%FEATURE_STRUCTURES"] if s["%TYPE"] == "custom.PHI"]
            assert sorted((*span["fragments"][0], span["label"]) for span in standoff["spans"]) == sorted(
                (s["begin"], s["end"], s.get("kind", "PHI")) for s in found
            )


def test_older_projects(inception, tmp_path):
    summary = convert(inception / "projects/nested-xmi-2021.zip", tmp_path / "a.spacy")
    ((_, standoff),) = read_annotations(tmp_path / "a.spacy")
    assert (standoff["annotator"], len(standoff["events"][0]["arguments"])) == ("admin", 5)
    assert "1 unfinished versions included" in str(summary)
    summary = convert(inception / "projects/curated-tsv-2019.zip", tmp_path / "a.spacy")
    assert shape(read_annotations(tmp_path / "a.spacy")[0][1])[0] == [(0, 4)]
    assert "1 versions left out, being only in INCEpTION's internal format" in str(summary)


def test_an_export_with_nothing_readable_says_how_to_export_again(inception, tmp_path):
    with pytest.raises(RxvigilError, match=r"no readable annotations.*Export.*secondary format"):
        convert(inception / "projects/ser-only-2024.zip", tmp_path / "a.spacy")
