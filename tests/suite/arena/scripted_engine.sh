#!/bin/sh
# Usage: scripted_engine.sh NAME MOVE LINE...
# An engine that answers every `go` with these lines and that move.
name=$1 move=$2
shift 2
while read -r command _; do
    case $command in
    uci) printf 'id name %s\noption name Rules type string\nuciok\n' "$name" ;;
    isready) echo readyok ;;
    go) printf '%s\n' "$@" "bestmove $move" ;;
    esac
done
