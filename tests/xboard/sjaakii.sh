#!/usr/bin/env bash
# Usage: tests/xboard/sjaakii.sh [FOLDER_OF_OUR_PROGRAMS]
# Checks that Debian's sjaakii, with the variant file that a match gives it, plays our rules: the
# same perft counts, and the same result at each kind of ending.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../../scripts/lib.sh"

programs=$(realpath "${1:-target/release}")
SJAAKII=$(PATH=$PATH:/usr/games command -v sjaakii) || fail "sjaakii is not installed"
export SJAAKII
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

cat >copy-variant-file <<'END'
#!/bin/sh
while read -r line; do
    case $line in "option Variant configuration file="*) cp "${line#*=}" variant.txt ;; esac
    echo "$line"
done | "$SJAAKII"
END
chmod +x copy-variant-file

# use CHANGE...: plays a few moves under chaturanga with those changes, which leaves variant.txt.
use() {
    rules=(--rule bare_king=reply --rule quiet_moves=63 "${@/#/--rule=}")
    "$programs/chaturanga-eval" match xboard:./copy-variant-file random "${rules[@]}" --games 1 --max-moves 8 \
        --movetime 20 --time-margin 60000 --timeout 60 --pgn games.pgn >log 2>&1 || fail "$(<log)"
    ! grep '^\[Fault' games.pgn || fail "sjaakii forfeited under ${rules[*]}"
}

# ask FEN COMMAND...: what sjaakii says to those commands in that position.
ask() {
    printf '%s\n' xboard 'protover 2' "option Variant configuration file=$work/variant.txt" new \
        'variant chaturanga-eval' force "setboard $1" "${@:2}" quit | "$SJAAKII"
}

same() {
    [[ $2 == "$3" ]] || fail "$1 under ${rules[*]}: sjaakii has '$2', and we have '$3'"
    echo "$1: $2"
}

perft() {
    same "perft $2 of $1" "$(ask "$1" "perft $2" | awk '/nps$/ { count = $2 } END { print count }')" \
        "$("$programs/chaturanga" perft "${rules[@]}" --fen "$1" --depth "$2" 2>/dev/null | awk 'END { print $NF }')"
}

# ending NAME FEN MOVE...: the result after those moves, which is * if the game goes on.
ending() {
    local theirs
    theirs=$(ask "$2" "${@:3}" 'sd 1' go | awk '/^move / { exit } /^(1-0|0-1|1\/2-1\/2) / { print $1; exit }') || true
    same "$1" "${theirs:-*}" "$("$programs/chaturanga" position "${rules[@]}" --fen "$2" --moves "${*:3}" --json |
        sed -n 's/.*"result": *"\([^"]*\)".*/\1/p')"
}

start='rnbkqbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1'
promotions='1n2kb1r/P1P1q1pp/2p2n2/1B1p4/3N1b2/2Q1P3/p4PpP/1NR1K2R w - - 0 1'
stalemate=('k7/8/2K5/8/8/7p/7P/1R6 w - - 0 1' b1b7)
rook='k7/7p/1K6/8/8/8/8/6R1 w - -'

use
perft "$start" 5
perft "$promotions" 4
ending checkmate "$rook 0 1" g1g8
ending stalemate "${stalemate[@]}"
ending 'a bared Raja that cannot reply' '8/8/8/4k3/8/8/7p/K6R w - - 0 1' h1h2
ending 'a bared Raja that can' '8/8/8/8/8/6k1/7p/K6R w - - 0 1' h1h2
ending 'its reply' '8/8/8/8/8/6k1/7p/K6R w - - 0 1' h1h2 g3h2
ending 'another move' '8/8/8/8/8/6k1/7p/K6R w - - 0 1' h1h2 g3f3
ending 'too little to mate with' 'k7/8/2K5/8/8/7b/7B/8 w - - 0 1' c6c5
ending 'a second occurrence' "$rook 0 1" g1g2 a8b8 g2g1 b8a8
ending 'a third occurrence' "$rook 0 1" g1g2 a8b8 g2g1 b8a8 g1g2 a8b8 g2g1 b8a8
ending '125 quiet plies' "$rook 124 90" g1g2
# It calls that draw one ply later than we do.
ending '127 quiet plies' "$rook 127 90"

use elephant=silver stalemate=win
perft "$promotions" 4
ending stalemate "${stalemate[@]}"

use elephant=orthogonal chariot=leap stalemate=draw
perft "$promotions" 4
ending stalemate 'k7/2P5/1P6/2K5/8/7p/7P/8 w - - 0 1' c5c6
