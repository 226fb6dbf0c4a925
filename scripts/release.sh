#!/usr/bin/env bash
# Builds the wheel, the npm tarball and the VS Code extension into release/.
# It needs Python 3.11 or later with pip, and Node 20 or later with npm.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# = 0 ] || { echo "usage: scripts/release.sh" >&2; exit 2; }

release=$PWD/release
mkdir -p "$release"
"${PYTHON:-python3}" -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$release" .
# The extension's install also installs what the npm package is built with.
npm install --prefix integrations/vscode --no-audit --no-fund --loglevel=error
(cd integrations/npm && npm pack --loglevel=error --pack-destination "$release") >/dev/null
(cd integrations/vscode && npm run --silent package -- --out "$release") >/dev/null
ls -1 release/*
