//! Players, UCI in both directions, matches, tournaments and ratings.
