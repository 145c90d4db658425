//! What a run has learned: opening statistics, reports and the browser board.
