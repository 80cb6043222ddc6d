#!/usr/bin/env bash
# Installs every dependency at its declared lower bound, then runs the demo and the tests of files.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m venv "$work/venv"
. "$work/venv/bin/activate"
sed -n '/^dependencies/,/^]/s/^ *"\([^",]*\)>=\([^",]*\).*/\1==\2/p' pyproject.toml >"$work/lowest.txt"
pip install --quiet --requirement "$work/lowest.txt" . hypothesis pytest
pytest --quiet tests/test_{files,config,fetching,sparse}.py
msdl init "$work/study"
snakemake --cores all --snakefile "$work/study/Snakefile" --directory "$work/study" \
  --configfile "$work/study/config/demo.yaml"
