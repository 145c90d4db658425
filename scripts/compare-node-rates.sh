#!/usr/bin/env bash
# Prints the alpha-beta nodes a second of two builds of chaturanga-eval with one shatranj checkpoint,
# as a GUI sees them. The builds take turns, so that a drift in the machine's speed falls on both alike.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

(($# == 3)) || fail "usage: scripts/compare-node-rates.sh NEW OLD CHECKPOINT"
new=$1 old=$2 checkpoint=$3

# rate ENGINE MOVES: its last figure in half a second from that position.
rate() {
    {
        printf 'setoption name UCI_Variant value shatranj\nsetoption name Checkpoint value %s\n' "$checkpoint"
        printf 'isready\nposition startpos moves %s\ngo movetime 500\n' "$2"
        sleep 0.9
    } | "$1" | awk '/ nps / { sub(/.* nps /, ""); rate = $1 } END { print rate }'
}

for _ in $(seq 4); do
    for moves in "e2e3 e7e6" "g1f3 c7c6 b2b3 h7h6" "d2d3 b8c6 g2g3 f7f6" "a2a3 g8f6 f2f3 d7d6"; do
        echo "$(rate "$new" "$moves") $(rate "$old" "$moves")"
    done
done | awk '
    { new += $1; old += $2 }
    END { printf "%d against %d nodes a second, %.2f times\n", new / NR, old / NR, new / old }'
