#!/bin/sh
# Copies the peers into DIR and installs their libraries there. Needs Python 3.11 or later.
set -eu
target=${1:?usage: install.sh DIR}
here=$(dirname "$0")
mkdir -p "$target"
install -m 644 "$here"/*.py "$here"/*.mjs "$here"/*.json "$here"/requirements.txt "$target"
cd "$target"
python3 -m venv venv
venv/bin/pip install --quiet --disable-pip-version-check -r requirements.txt
npm install --no-package-lock --no-audit --no-fund --ignore-scripts
