#!/usr/bin/env bash
# Installs R, Weka and the Python peers if need be, times them beside bench-runner, and rewrites
# the tables and the plot of docs/performance.md. Needs Debian or Ubuntu, Python 3.11 and micromamba.
#
#   peers/run.sh                 everything, in about 45 minutes
#   peers/run.sh weka sklearn    only the rows of these parts
#   peers/run.sh references      rewrites the reference values that come from this folder
set -euo pipefail
cd "$(dirname "$0")/.."
export PEERS_HOME="${PEERS_HOME:-$PWD/target/peers}"
mkdir -p "$PEERS_HOME"

if [ ! -e /usr/share/java/weka.jar ] || ! command -v javac >/dev/null; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install -y --no-install-recommends weka default-jdk-headless
fi
[ -x "$PEERS_HOME/py/bin/python" ] || python3 -m venv "$PEERS_HOME/py"
"$PEERS_HOME/py/bin/pip" install --quiet --disable-pip-version-check -r peers/requirements.txt
if [ ! -x "$PEERS_HOME/r/bin/Rscript" ]; then
  command -v micromamba >/dev/null || { echo "R comes from conda-forge: install micromamba first" >&2; exit 1; }
  micromamba create -y -p "$PEERS_HOME/r" -c conda-forge r-base=4.2 r-discretization r-e1071
fi
cargo build --release --locked -p bench-runner

if [ "${1:-}" = references ]; then
  exec "$PEERS_HOME/py/bin/python" peers/references.py
fi
"$PEERS_HOME/py/bin/pip" install --quiet --disable-pip-version-check .
cargo build --release --locked --manifest-path peers/rust/Cargo.toml --target-dir "$PEERS_HOME/rust"
exec "$PEERS_HOME/py/bin/python" peers/compare.py "$@"
