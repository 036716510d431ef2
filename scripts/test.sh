#!/usr/bin/env bash
# Set up a development environment in .venv-dev, then lint, type-check and test. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

# The tests drive a real browser, PostgreSQL, Spark and Ollama. Outside CI, one that is missing skips its tests.
missing=()
command -v chromium >/dev/null || missing+=(chromium fonts-thai-tlwg)
command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
command -v java >/dev/null || missing+=(openjdk-17-jre-headless)
if [ ${#missing[@]} -gt 0 ]; then
    if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
    else
        echo "To run every test, install: ${missing[*]}" >&2
    fi
fi
bash scripts/install_ollama.sh

[ -d .venv-dev ] || "${PYTHON:-python3}" -m venv .venv-dev
source .venv-dev/bin/activate
pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'

ruff check .
ruff format --check .
mypy
OMP_NUM_THREADS=1 pytest --numprocesses auto --maxprocesses 4 --dist loadfile "$@"
