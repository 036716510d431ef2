#!/usr/bin/env bash
# Set up a development environment in .venv-dev, then lint, type-check and test. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -d .venv-dev ] || "${PYTHON:-python3}" -m venv .venv-dev
source .venv-dev/bin/activate
pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'

ruff check .
ruff format --check .
mypy
pytest "$@"
