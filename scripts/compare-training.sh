#!/usr/bin/env bash
# Trains shatranj with two builds of `chaturanga`, on equal games and playouts, and rates each seed's
# network against all of the other build's. Unlike `experiment`, it works with any release.
# Usage: scripts/compare-training.sh NEW OLD DIR [GENERATIONS] [GAMES]; the same command resumes.
set -euo pipefail
new=$1 old=$2 out=$3 generations=${4:-80} games=${5:-100}
referee=$(dirname "$new")/chaturanga-eval
seeds=(1 2 3)

for seed in "${seeds[@]}"; do
    recipe=(--rules shatranj --generations "$generations" --threads 1 --seed "$seed" --set evaluation.checks=0)
    "$new" train --run "$out/new-$seed" "${recipe[@]}" >/dev/null
    "$old" train --run "$out/old-$seed" "${recipe[@]}" >/dev/null
done
for ours in "${seeds[@]}"; do
    for theirs in "${seeds[@]}"; do
        echo "new seed $ours against old seed $theirs"
        "$referee" match "$out/new-$ours" "$out/old-$theirs" --nodes 200 --games "$games" \
            --seed "$ours$theirs" --pgn "$out/$ours-$theirs.pgn" --json
    done
done
