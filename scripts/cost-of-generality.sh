#!/usr/bin/env bash
# Measures what `chaturanga` self-play pays for its rules being data. It builds a second trainer with
# that preset compiled in, and both play the same games. They share one core at the same time, so
# that a drift in the machine's speed falls on both alike. Needs Linux.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

CHATURANGA_FIXED_RULES=1 cargo build --release --locked --bin chaturanga
cp target/release/chaturanga "$work/fixed"
cargo build --release --locked --bin chaturanga
cp target/release/chaturanga "$work/general"

# play BUILD ROUND: prints the CPU seconds that its games take.
play() {
    local TIMEFORMAT=%U
    time taskset -c 0 "$work/$1" train --run "$work/$1-$2" --from models/chaturanga.safetensors --threads 1 \
        --generations 1 --set selfplay.games=240 --set selfplay.simulations=64 --set training.reuse=0.01 \
        --set evaluation.checks=0 --seed "$2" >/dev/null 2>&1
}

for round in 1 2 3; do
    # Each in a shell of its own, since `time` counts every child that ends meanwhile.
    play fixed "$round" 2>"$work/fixed.time" &
    play general "$round" 2>"$work/general.time" &
    wait
    cmp "$work"/{fixed,general}-"$round"/latest.safetensors
    paste "$work"/{fixed,general}.time |
        awk '{ printf "fixed rules %.2f s, general %.2f s: %.1f%% of the speed lost\n", $1, $2, 100 * (1 - $1 / $2) }'
done
