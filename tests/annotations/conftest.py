import json
import zipfile

import pytest
from typer.testing import CliRunner

from rxvigil.cli import app


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    """Writes files, given by relative name, into a new folder."""

    def write(name, files):
        for path, content in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_bytes(content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def project(tmp_path):
    """Writes a backup export. Each version is a document, an annotator, a state and the label of its one span."""

    def write(*versions, text="Take aspirin"):
        manifest = {"source_documents": [], "annotation_documents": []}
        with zipfile.ZipFile(path := tmp_path / "project.zip", "w") as archive:
            for document, user, state, label in versions:
                curated = user == "CURATION_USER"
                manifest["source_documents" if curated else "annotation_documents"].append(
                    {"name": document, "user": user, "state": state}
                )
                archive.writestr(
                    f"{'curation' if curated else 'annotation'}/{document}/{user}.tsv",
                    f"#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Span|label\n\n\n#Text={text}\n"
                    f"1-1\t0-4\tTake\t_\n1-2\t5-12\taspirin\t{label}\n",
                )
            archive.writestr("exportedproject.json", json.dumps(manifest))
        return path

    return write
