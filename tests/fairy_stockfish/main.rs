//! Matches against the real Fairy-Stockfish, which must be installed.
