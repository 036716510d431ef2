"""Which files of an export to read: a project's curated or annotated versions, or loose documents."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rxvigil.annotations.inception.layers import Layered, to_standoffs
from rxvigil.annotations.inception.tsv import read_tsv
from rxvigil.annotations.standoff import Annotated, Reading
from rxvigil.archives import Member, Members, inside, on_disk
from rxvigil.errors import RxvigilError

CURATOR = "CURATION_USER"
NOT_ANNOTATORS = ("INITIAL_CAS", "CORRECTION_USER", "project")
FOLDERS = ("annotation", "curation", "annotation_ser", "curation_ser")
SUFFIXES = (".xmi", ".json", ".tsv", ".zip")
RANDOM_NAME = re.compile(r"(?:webanno|inception).*\d.*")  # of an inner zip, in older exports
EXPORT_AGAIN = (
    "In INCEpTION, open Settings > Export > Backup export, and choose UIMA CAS XMI or UIMA CAS JSON "
    "as the secondary format."
)


@dataclass(frozen=True)
class _Version:
    """One person's work on one document. `files` holds `name`, and its type system if it has one."""

    annotator: str
    finished: bool
    name: PurePosixPath
    files: Members


def _format(name: PurePosixPath, file: Member) -> str | None:
    """Spreadsheets and other JSON share these suffixes, so the content has its say."""
    suffix = name.suffix.lower()
    if suffix == ".tsv":
        with file.open() as stream:
            return "tsv" if b"#FORMAT=WebAnno TSV 3" in stream.read(100) else None
    if suffix == ".json":
        content = file.read()
        return "json" if b'"%FEATURE_STRUCTURES"' in content or b'"%TYPES"' in content else None
    return "xmi" if suffix == ".xmi" else None


def _typesystem(name: PurePosixPath, files: Members, source: Path | None) -> Member | None:
    for spelling in ("TypeSystem.xml", "typesystem.xml"):
        for folder in name.parents:
            if folder / spelling in files:
                return files[folder / spelling]
        if source and source.suffix.lower() == ".xmi" and source.with_name(spelling).is_file():
            return on_disk(source.with_name(spelling))
    return None


def _load(
    name: PurePosixPath, files: Members, reading: Reading, source: Path | None = None, upload: Member | None = None
) -> dict[str, Layered]:
    file, suffix = files[name], name.suffix.lower()
    if suffix == ".tsv":
        return {"": read_tsv(file.text(), file.place, upload.read().decode("utf-8-sig", "replace") if upload else None)}
    from rxvigil.annotations.inception import cas  # cassis is slow to import

    given = on_disk(reading.typesystem) if reading.typesystem else None
    if suffix == ".json":
        return cas.read_json(file.text(), given.read() if given else None, file.place, reading)
    types = given or _typesystem(name, files, source)
    return cas.read_xmi(file.read(), types.read() if types else None, file.place, reading)


def _named(views: dict[str, Layered], name: str) -> list[Layered]:
    for view, document in views.items():
        document.header["name"] = f"{name}.{view}" if view else name
    return list(views.values())


def _unpacked(name: PurePosixPath, files: Members) -> list[tuple[PurePosixPath, Members]]:
    """The readable documents in a file, which is a zip where XMI comes with its type system."""
    if name.suffix.lower() != ".zip":
        return [(name, files)] if _format(name, files[name]) else []
    inner = inside(files[name])
    return [(own, inner) for own, file in inner.items() if _format(own, file)]


def _is_manifest(name: PurePosixPath) -> bool:
    return name.match("exportedproject*.json")


def _is_version(name: PurePosixPath) -> bool:
    return len(name.parts) >= 3 and name.parts[-3] in FOLDERS


def is_project(files: Members) -> bool:
    """A backup has a manifest. An export of curated documents has only folders, named as the uploaded files were."""
    return any(
        _is_version(name)
        and name.suffix.lower() in (*SUFFIXES, ".ser")
        and (name.parent.suffix or name.stem == CURATOR)
        for name in files
    ) or any(map(_is_manifest, files))


def _unfinished(files: Members) -> set[tuple[str, str]]:
    """Each document and annotator whose work the manifest does not mark finished."""
    manifests = [file for name, file in files.items() if _is_manifest(name)]
    if len(manifests) > 1:
        raise RxvigilError(f"{manifests[1].place}: this is a second project. Convert one project at a time.")
    if not manifests:
        return set()
    content = manifests[0].text()
    try:
        project = json.loads(content)
        curated = {(d["name"], CURATOR) for d in project["source_documents"] if d["state"] != "CURATION_FINISHED"}
        return curated | {(d["name"], d["user"]) for d in project["annotation_documents"] if d["state"] != "FINISHED"}
    except (ValueError, KeyError, TypeError):
        raise RxvigilError(f"{manifests[0].place}: this is not a whole project description. Export again.") from None


def _versions(files: Members, reading: Reading) -> dict[str, list[_Version]]:
    unfinished = _unfinished(files)
    versions: dict[str, list[_Version]] = defaultdict(list)
    stored = set()
    for name in filter(_is_version, files):
        folder, document = name.parts[-3:-1]
        if folder.endswith("_ser") and name.stem not in NOT_ANNOTATORS:
            stored.add((document, name.stem))
        for own, container in _unpacked(name, files):
            annotator = CURATOR if folder == "curation" else own.stem
            if name.suffix == ".zip" and folder != "curation" and not RANDOM_NAME.fullmatch(name.stem):
                annotator = name.stem
            if annotator not in NOT_ANNOTATORS:
                done = (document, annotator) not in unfinished
                versions[document].append(_Version(annotator, done, own, container))
    readable = {(document, version.annotator) for document, own in versions.items() for version in own}
    reading.notices[f"versions left out, being only in INCEpTION's internal format. {EXPORT_AGAIN}"] += len(
        stored - readable
    )
    return versions


def _chooses(reading: Reading) -> bool:
    return bool(reading.annotators or reading.every_annotator or reading.curated)


def _wanted(versions: list[_Version], reading: Reading) -> list[_Version]:
    if _chooses(reading):
        return [
            version
            for version in versions
            if version.annotator in reading.annotators
            or (reading.curated if version.annotator == CURATOR else reading.every_annotator)
        ]
    return versions


def _best(versions: list[_Version]) -> list[_Version]:
    """Finished work before unfinished, and then the curator's before the annotators'."""
    best = max((version.finished, version.annotator == CURATOR) for version in versions)
    return [version for version in versions if (version.finished, version.annotator == CURATOR) == best]


def read_project(source: Path, files: Members, reading: Reading) -> list[Annotated]:
    available = _versions(files, reading)
    people = sorted({version.annotator for own in available.values() for version in own})
    if missing := [one for one in (*reading.annotators, *[CURATOR] * reading.curated) if one not in people]:
        found = f"It has that of {', '.join(people)}. " if people else ""
        raise RxvigilError(f"{source}: the export has no readable work by {missing[0]}. {found}{EXPORT_AGAIN}")
    wanted = {document: chosen for document, own in available.items() if (chosen := _wanted(own, reading))}
    only_finished = not reading.unfinished and any(version.finished for own in wanted.values() for version in own)
    uploads = {name.name: file for name, file in files.items() if name.parent.name == "source"}
    reading.notices["documents left out, having no version to read"] += len(uploads.keys() - wanted.keys())
    reading.notices["brat files left out, being beside a project"] += sum(name.suffix == ".ann" for name in files)
    documents = []
    for document, versions in wanted.items():
        if not _chooses(reading):
            versions = _best(versions)
            others = len(wanted[document]) - len(versions)
            reading.notices["versions left out for a curated or finished one (see --all-annotators)"] += others
        for version in versions:
            if not version.finished and only_finished:
                reading.notices["unfinished versions left out (--unfinished takes them)"] += 1
                continue
            reading.notices["unfinished versions included"] += not version.finished
            for layered in _named(_load(version.name, version.files, reading, upload=uploads.get(document)), document):
                layered.header.update({"annotator": version.annotator, "finished": version.finished})
                documents.append(layered)
    if not any(document.annotations for document in documents):
        raise RxvigilError(f"{source}: the export has no readable annotations. {EXPORT_AGAIN}")
    return to_standoffs(documents, reading)


def read_documents(source: Path, files: Members, reading: Reading) -> list[Annotated]:
    """Documents exported one at a time, each named after its file."""
    found = []
    for name in files:
        if name.suffix.lower() in SUFFIXES:
            unpacked = _unpacked(name, files)
            if unpacked and is_project(unpacked[0][1]):
                raise RxvigilError(f"{files[name].place}: this is a whole project. Convert it by itself.")
            reading.notices["files left out, not being CAS or WebAnno TSV 3"] += not unpacked
            found += [(name if len(unpacked) == 1 else name / own, own, container) for own, container in unpacked]
    stems = Counter(name.with_suffix("") for name, _, _ in found)
    documents = []
    for name, own, container in found:
        title = name.with_suffix("") if stems[name.with_suffix("")] == 1 else name
        documents += _named(_load(own, container, reading, source), str(title))
    if not documents:
        raise RxvigilError(
            f"{source}: no readable annotations here. Give brat .ann files, each beside its .txt, a DocBin, "
            f"or an INCEpTION export with its text. {EXPORT_AGAIN}"
        )
    return to_standoffs(documents, reading)
