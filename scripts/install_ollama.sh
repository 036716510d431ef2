#!/usr/bin/env bash
# Install conda-forge's CPU build of Ollama into .ollama/, for the tests of rxvigil_llm. Does nothing if it is there.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/.ollama/env
[ -f "$prefix/.complete" ] && exit 0

if ! command -v micromamba >/dev/null; then
    echo "Ollama was not installed: that needs micromamba (https://mamba.readthedocs.io) on the PATH." >&2
    echo "Without it, the tests against a real Ollama use one on the PATH, or else skip (in CI they fail)." >&2
    exit 0
fi

rm -rf "$prefix" # what an interrupted install left
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge 'ollama=*=cpu*'
touch "$prefix/.complete"
