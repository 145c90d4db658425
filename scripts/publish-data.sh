#!/usr/bin/env bash
# Makes what data/ publishes. The runs go into data/runs, and the same command resumes each part.
#
#   scripts/publish-data.sh theory PRESET   # a forty-minute run and the shipped model, their opening theory and its book
#   scripts/publish-data.sh atlas
#   scripts/publish-data.sh books
#   scripts/publish-data.sh endings
#   scripts/publish-data.sh sarvatobhadra   # the proven bound, and its check
#
# Each folder's commands.txt records the commands as they ran.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${PROGRAM:=target/release/chaturanga}" "${DATA:=data}" "${THREADS:=0}"
: "${PROOF_NODES:=1000000000}"
program=$(cd "$(dirname "$PROGRAM")" && pwd)/$(basename "$PROGRAM")
verifier=$PWD/scripts/verify_sarvatobhadra.py
mkdir -p "$DATA"
cd "$DATA"

# begin FOLDER: where the results and the commands go.
begin() {
    folder=$1
    mkdir -p "$folder"
    : >"$folder/commands.txt"
}

chaturanga() {
    echo "chaturanga $*" >>"$folder/commands.txt"
    "$program" "$@"
}

case ${1:-} in
theory)
    rules=${2:?name a preset, as in: theory shatranj}
    begin "theory/$rules"
    # The second judge starts from zero, so that it cannot share the shipped model's errors.
    judge=runs/forty-minutes
    chaturanga train --run "$judge" --rules shatranj --time 40m >&2
    if [[ $rules != shatranj ]]; then
        chaturanga train --run "$judge-$rules" --from "$judge" --rules "$rules" --playouts 50000000 \
            --set evaluation.checks=0 --threads "$THREADS" >&2
        judge+=-$rules
    fi
    chaturanga theory shipped "$judge" --rules "$rules" --formations ../configs/tabiyat.txt --threads "$THREADS" \
        --out "runs/theory-$rules" | tee "$folder/findings.txt"
    cp "runs/theory-$rules"/{theory.html,theory.json,theory.pgn,book.epd} "$folder"
    ;;
atlas)
    begin atlas
    chaturanga atlas --threads "$THREADS" --out runs/atlas | tee "$folder/findings.txt"
    cp runs/atlas/atlas.{html,json,toml} "$folder"
    ;;
books)
    begin books
    for rules in chaturanga shatranj; do
        chaturanga book --unbalanced --rules "$rules" --count 1000 --epd "$folder/$rules.epd"
    done | tee "$folder/findings.txt"
    ;;
endings)
    begin endings
    : >"$folder/findings.txt"
    # list_tables TITLE MATERIALS RULE_FLAG...: each title has its own folder, so that it lists no other's tables.
    list_tables() {
        local tables=(--tables "runs/tables/${1//[ ,=]/-}" "${@:3}")
        chaturanga tables build "${tables[@]}" "$2" >&2
        { printf '# %s\n\n' "$1" && chaturanga tables list "${tables[@]}" && echo; } >>"$folder/findings.txt"
    }
    for rules in chaturanga shatranj; do
        chaturanga tables build --tables "runs/tables/$rules" --rules "$rules" --pieces 4 >&2
        list_tables "$rules" --material=KRNvKR,KQRvKR,KRBvKR,KRPvKR,KQQvKQ,KQBvKQ,KQNvKR --rules "$rules"
    done
    for option in elephant=orthogonal elephant=silver chariot=leap promotion=by-file goal=capture stalemate=win \
        stalemate=draw bare_king=off quiet_moves=0; do
        list_tables "chaturanga,$option" --pieces=4 --rule "$option"
    done
    ;;
sarvatobhadra)
    begin sarvatobhadra
    chaturanga prove --nodes "$PROOF_NODES" --out "$folder/strategy.txt" | tee "$folder/findings.txt"
    xz --force -9e "$folder/strategy.txt"
    "$verifier" "$folder/strategy.txt.xz" | tee -a "$folder/findings.txt"
    ;;
*)
    echo "usage: $0 theory PRESET | atlas | books | endings | sarvatobhadra" >&2
    exit 2
    ;;
esac
