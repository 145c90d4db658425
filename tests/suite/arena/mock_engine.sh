#!/bin/sh
# Usage: mock_engine.sh FAULT
# An engine that commits a fault at its first `go`. Started again after that, it knows one good move.
# It adds its own and its children's process ids to the file `pids` beside it.
cd "$(dirname "$0")" || exit
fault=$1
echo $$ >>pids
if [ -e faulted ]; then fault=none; fi

misbehave() {
    case $fault in
    crash) echo "out of cheese" >&2 && exit 3 ;;
    flood) exec yes "info string chatter" ;;
    endless-line) exec tr '\0' x </dev/zero ;;
    trickle) while printf x; do sleep 0.01; done ;;
    none | chess) echo "bestmove e7e6" ;;
    illegal) echo "bestmove a1h8" ;;
    hang)
        trap '' HUP INT TERM
        sleep 600 &
        echo $! >>pids
        : >hanging
        wait
        ;;
    esac
}

while read -r command _; do
    case $fault:$command in
    mute:*) ;;
    chess:uci) echo uciok ;;
    *:uci) printf 'option name UCI_Variant type combo default chess var shatranj var chaturanga\r\nuciok\r\n' ;;
    *:isready) echo readyok ;;
    *:go) : >faulted && misbehave ;;
    esac
done
