#!/usr/bin/env bash
# Measures what each technique of alpha-beta gives: the whole search plays itself without that one.
# It needs `make tuning`. Further arguments go to `match`, such as --nodes 8000 --games 400.
# The games are kept in FOLDER, and the same command resumes.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

(($# >= 2)) || fail "usage: scripts/measure/ablate-search.sh TUNING_BUILD FOLDER [MATCH OPTION]..."
engine=$1 folder=$2
shift 2
mkdir -p "$folder"

while read -r technique options; do
    printf '%-20s' "$technique"
    "$engine" match shipped,search=alphabeta,hash=1,name=with \
        "shipped,search=alphabeta,hash=1,name=without,option.${options// /,option.}" \
        --rules shatranj --pgn "$folder/$technique.pgn" "$@" </dev/null 2>"$folder/$technique.log" |
        awk '/^(Score|Elo) / { $1 = ""; printf "%s ", $0 } END { print "" }'
done <<'TECHNIQUES'
lmr lmr_base=-5000
lmp lmp_base=20000 lmp_count=255
reverse-futility rfp_max_depth=0
futility futility_max_depth=0
null-move nmp_min_depth=99
probcut-iir probcut_min_depth=99 iir_min_depth=99
singular singular_min_depth=99
hindsight hindsight_min_reduction=99
razoring razor_margin=9999
history killer_bonus=0 history_butterfly=0 history_continuation_1=0 history_continuation_2=0 history_continuation_4=0 history_capture=0
correction correction_pawns=0 correction_non_pawns=0 correction_continuation=0 correction_threats=0
drawishness drawish_margin=0 lmr_drawish=0
see see_max_depth=0
deeper lmr_deeper_margin=9999
TECHNIQUES
