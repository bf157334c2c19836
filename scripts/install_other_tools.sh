#!/usr/bin/env bash
# Install TrackEval and Datumaro in .venv/other-tools, where tests/integration runs them.
set -euo pipefail
cd "$(dirname "$0")/.."

.venv/bin/python -m venv .venv/other-tools
.venv/other-tools/bin/python -m pip install --quiet --no-compile --no-deps \
    --requirement tests/integration/requirements.txt
