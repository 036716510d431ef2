import json

import pytest
from typer.testing import CliRunner

from rxvigil.cli import app


@pytest.fixture
def run():
    """Runs `rxvigil extract` in this process: its exit status, the records that it printed, and its errors."""

    def invoke(*arguments, stdin=None):
        result = CliRunner().invoke(app, ["extract", *map(str, arguments)], input=stdin, catch_exceptions=False)
        return result.exit_code, [json.loads(line) for line in result.stdout.split("\n") if line], result.stderr

    return invoke
