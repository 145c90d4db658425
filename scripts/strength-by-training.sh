#!/usr/bin/env bash
# Rates shatranj checkpoints of several runs that continue each other, for `scripts/plot_ratings.py`.
# The first is the anchor. The games go into FOLDER, from which the same command resumes.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

(($# >= 4)) || fail "usage: scripts/strength-by-training.sh ENGINE FOLDER MINUTES=CHECKPOINT MINUTES=CHECKPOINT..."
engine=$1 folder=$2 players=()
shift 2
for stage in "$@"; do
    players+=("${stage#*=},search=alphabeta,hash=1,name=Shipped run ${stage%%=*}")
done

"$engine" tournament "${players[@]}" --rules shatranj --nodes 1500 --games 200 --out "$folder" \
    "${early_adjudication[@]}"
"$engine" rate --pgn "$folder/games.pgn" --anchor "Shipped run ${1%%=*}" --csv "$folder.csv"
