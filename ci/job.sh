# Each job starts by sourcing this. It enters the checkout, and makes the folder $scratch.
# As the job ends, it removes that folder and prints how long the job took.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'status=$?; rm -rf "$scratch"; echo "$0: exit status $status after $((SECONDS / 60)) min $((SECONDS % 60)) s" >&2' EXIT
# Compiling only the modules that the tests import, as they do so, saves minutes.
export PIP_COMPILE=0
unset PYTHONDONTWRITEBYTECODE
