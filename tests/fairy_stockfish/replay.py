"""Replay a PGN file of ours with pyffish, and print how many games and plies agreed.

Each move must be legal there and have the same SAN, and a mate or stalemate must be one there too.
"""

import re
import sys
from pathlib import Path

import pyffish

VARIANTS = {"shatranj": "shatranj", "chaturanga": "crosswise"}
pyffish.load_variant_config("[crosswise:shatranj]\nextinctionClaim = false\n")


def replay(game):
    tags = dict(re.findall(r'^\[(\w+) "(.*)"\]$', game, re.MULTILINE))
    variant, fen = VARIANTS[tags["Variant"]], tags["FEN"]
    *moves, result = re.sub(r"\{.*?\}|\d+\.+", "", game.split("\n\n")[1]).split()
    for san in moves:
        target = re.findall("[a-h][1-8]", san)[-1]
        legal = [move for move in pyffish.legal_moves(variant, fen, []) if move[2:4] == target]
        by_san = {pyffish.get_san(variant, fen, move).rstrip("+#"): move for move in legal}
        fen = pyffish.get_fen(variant, fen, [by_san[san.rstrip("+#")]])
    assert result == tags["Result"] and len(moves) == int(tags["PlyCount"])
    if tags["Ending"] in ("checkmate", "stalemate"):
        assert not pyffish.legal_moves(variant, fen, [])
        assert result == ("0-1" if " w " in fen else "1-0")
    return len(moves)


plies = [replay(game) for game in Path(sys.argv[1]).read_text().split("[Event ")[1:]]
print(len(plies), sum(plies))
