#!/usr/bin/env bash
# Runs `chaturanga bench` and Fairy-Stockfish in turn, and prints our speed as a ratio to its own.
# Arguments go to `chaturanga bench`.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/lib.sh
source scripts/lib.sh

peer=$(PATH=$PATH:/usr/games command -v fairy-stockfish) || fail "fairy-stockfish is not installed"

# ask_peer COMMAND SECONDS: its answer from the shatranj start; the input stays open that long.
ask_peer() {
    { printf 'setoption name UCI_Variant value shatranj\nposition startpos\n%s\n' "$1" && sleep "$2"; } | "$peer"
}

# perft_seconds COMMAND...: how long a perft takes; its count goes to standard error.
perft_seconds() {
    local started=$EPOCHREALTIME
    "$@" 2>/dev/null | grep . | tail -n 1 >&2
    awk "BEGIN { print $EPOCHREALTIME - $started }"
}

peer_rate=$(ask_peer 'go movetime 1000' 2 | grep -o ' nps [0-9]*' | tail -n 1 | tr -dc 0-9)
ours=$(target/release/chaturanga bench "$@")
peer_perft=$(perft_seconds ask_peer 'go perft 7' 0)
our_perft=$(perft_seconds target/release/chaturanga perft --rules shatranj --depth 7)

echo "$ours"
echo "Fairy-Stockfish nodes/s, 1 thread: $peer_rate"
awk -v peer="$peer_rate" '/\/s, 1 thread/ { printf "%s per Fairy-Stockfish node: %.2f\n", $1, $NF / peer }' <<<"$ours"
awk "BEGIN { printf \"perft 7 against Fairy-Stockfish: %.1f times as fast\n\", $peer_perft / $our_perft }"
