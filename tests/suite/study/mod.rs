//! Openings, reports and the browser board.
