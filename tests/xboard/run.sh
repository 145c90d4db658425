#!/usr/bin/env bash
# Usage: tests/xboard/run.sh [CHATURANGA_EVAL]
# Plays our engine against itself under the real XBoard, which checks each move and each claim.
# Needs Debian's xboard, xvfb and xauth.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../../scripts/lib.sh"

program=$(realpath "${1:-target/release/chaturanga-eval}")
xboard=$(PATH=$PATH:/usr/games command -v xboard) || fail "xboard is not installed"
[[ -n ${HAS_OWN_DISPLAY:-} ]] || HAS_OWN_DISPLAY=1 exec xvfb-run --auto-servernum "$0" "$program"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# XBoard forgets a position file when `setup` names a parent, so the position goes into that command.
cat >from-position <<'END'
#!/bin/sh
sed -u "s|^variant .*|&\nsetboard $FEN|" | "$@" | sed -u "/^setup /s|rnb.*|$FEN|"
END
chmod +x from-position

# play VARIANT RULE_FLAGS FEN [XBOARD_OPTION]...: one game into game.pgn, from the start if FEN is empty.
play() {
    local engine="${3:+./from-position }$program xboard${2:+ $2}"
    rm -f game.pgn
    FEN=$3 HOME=$work timeout 120 "$xboard" -fcp "$engine" -scp "$engine" -variant "$1" -ruleMoves 70 -matchGames 1 \
        -timeControl 60 -depth 2 -saveGameFile game.pgn -noGUI -xexit -soundProgram '' -delayAfterQuit 0 \
        -saveSettingsOnExit false "${@:4}" >log 2>&1 || fail "xboard failed at $1 $2: $(<log)"
    echo "$1 $2: $(grep . game.pgn | tail -n 1)"
}

# expect PATTERN: the game's text, on one line, matches it.
expect() {
    [[ $(tr '\n' ' ' <game.pgn) =~ $1 ]] || fail "no '$1' in: $(<game.pgn)"
}

by_the_rules='\{(bare raja|Draw claim: 3-fold repetition|Xboard adjudication: (Checkmate|Stalemate|Bare king|50-move rule))\}'

play chaturanga '' '' -ponder
expect "$by_the_rules"
"$program" rate --pgn <(sed '/^\[White /s/Chaturanga/First/' game.pgn) --replay >/dev/null

play chaturanga-custom '--rule elephant=silver --rule chariot=leap --rule setup=facing-e' '' -xponder -adjudicateDrawMoves 40
expect "$by_the_rules|long game"

# XBoard would let the bared Raja reply, and forfeit a winner that claims before it has.
play chaturanga '' '8/8/8/8/8/6k1/7p/K6R w 0 1'
expect 'Rxh2[^K]*\{bare raja\} 1-0'

play chaturanga-custom '--rule goal=capture' 'k7/6pp/1K6/8/8/8/8/1N4R1 w 0 1' -depth 6
expect '\{raja captured\} 1-0'

# White's only move takes a Padati to the Raja's square, where it stays one.
play chaturanga-file-promotion '' '7k/3P4/8/8/8/pp6/p7/K7 w 0 1' -adjudicateDrawMoves 1
expect '1\. d8=L .* (1-0|0-1|1/2-1/2)'

# White can only take the Ratha, which stalemates Black.
play chaturanga-file-promotion '' 'k7/2P5/Kr6/P7/8/7p/7P/8 w 0 1' -xlegal
expect '\{stalemate\} 0-1'
