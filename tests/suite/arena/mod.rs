//! Matches, tournaments, ratings, UCI and the terminal game.
