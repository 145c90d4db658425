#!/usr/bin/env bash
# Plays one of the matches in docs/figures.md. Its games and runs go to FOLDER, from which the same command resumes.
set -euo pipefail
scripts=$(dirname "$0")/..
# shellcheck source=scripts/lib.sh
source "$scripts/lib.sh"

usage="usage: scripts/measure/measure-strength.sh FOLDER MATCH, where MATCH is one of
  ten-minutes PRESET       the shipped model against a ten-minute run, at 3,000 nodes
  budget TIME THREADS      a run from zero against the base model, at 10 ms, from the unbalanced openings of BOOK
  fairy-stockfish          the shipped model at 20 ms against Fairy-Stockfish at 100 ms
  threads                  two search threads against one, at 10 ms, from unbalanced openings
  clock                    500 games at 1+0.01, to count losses on time
GAMES in the environment replaces the 200 games of the first three."

(($# >= 2)) || fail "$usage"
folder=$1 name=$2
shift 2
programs=${PROGRAMS:-$scripts/../target/release}
games=${GAMES:-200}
mkdir -p "$folder"

# match PGN PLAYER PLAYER OPTION...
match() { "$programs/chaturanga-eval" match "${@:2}" --games "$games" --opening-plies 8 --pgn "$folder/$1.pgn" "${adjudication[@]}"; }

case "$name $#" in
"ten-minutes 1")
    "$programs/chaturanga" train --rules "$1" --run "$folder/$1"
    match "ten-minutes-$1" shipped,search=alphabeta "$folder/$1,search=alphabeta" --rules "$1" --nodes 3000
    ;;
"budget 2")
    "$programs/chaturanga" train --rules shatranj --run "$folder/$1-$2" --time "$1" --threads "$2"
    git -C "$scripts" show 0688f23:models/shatranj.safetensors >"$folder/base.safetensors"
    "$programs/chaturanga-eval" match "$folder/$1-$2" "$folder/base.safetensors" --rules shatranj --movetime 10 --games "$games" \
        --book "${BOOK:-$scripts/../data/books/shatranj.epd}" --shuffle-book --pgn "$folder/budget-$1-$2.pgn" \
        --win-score 700 --win-moves 5 --draw-score 15 --draw-moves 15 --draw-after 60
    ;;
"fairy-stockfish 0") match fairy-stockfish shipped,movetime=20 fairy-stockfish,movetime=100 --rules shatranj ;;
"threads 0")
    # From level openings, five games in six are drawn.
    "$programs/chaturanga-eval" match shipped,threads=2,name=two shipped,threads=1,name=one --rules shatranj \
        --movetime 10 --concurrency 1 --games 600 --book "$scripts/../data/books/shatranj.epd" --pgn "$folder/threads.pgn" \
        "${early_adjudication[@]}"
    ;;
"clock 0")
    # As an engine in a process of its own, and to the end of each game, where the clock is lowest.
    engine=$(printf 'uci:%q' "$programs/chaturanga-eval")
    "$programs/chaturanga-eval" match "$engine,name=first" "$engine,name=second" --rules shatranj --tc 1+0.01 \
        --games 500 --concurrency 4 --pgn "$folder/clock.pgn"
    ;;
*) fail "$usage" ;;
esac
