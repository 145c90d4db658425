//! How and why a game ends.

use std::fmt;

use super::rules::{BareKing, Goal, Stalemate};
use super::{Bitboard, Kind, Position, Side};

/// The rule that ended a game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum Reason {
    /// Under `goal = "capture"`.
    RajaCaptured,
    /// In check with no answer.
    Checkmate,
    /// The rolled kind cannot answer a check, under `unanswered_check = "loss"`.
    UnansweredCheck,
    /// One side has only its Raja.
    BareRaja,
    /// Both sides have only their Rajas.
    BothBare,
    /// No move and no checkmate.
    Stalemate,
    /// The same position too often.
    Repetition,
    /// Too long without a capture or a Padati move.
    QuietMoves,
}

impl Reason {
    /// Every reason. Shards store a reason as its place here, so new ones go last.
    pub const ALL: &[Self] = &[
        Self::RajaCaptured,
        Self::Checkmate,
        Self::UnansweredCheck,
        Self::BareRaja,
        Self::BothBare,
        Self::Stalemate,
        Self::Repetition,
        Self::QuietMoves,
    ];

    /// The words that every output uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::RajaCaptured => "raja captured",
            Self::Checkmate => "checkmate",
            Self::UnansweredCheck => "unanswered check",
            Self::BareRaja => "bare raja",
            Self::BothBare => "both rajas bare",
            Self::Stalemate => "stalemate",
            Self::Repetition => "repetition",
            Self::QuietMoves => "quiet moves",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// The end of a game by its rules.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Outcome {
    /// `None` for a draw.
    pub winner: Option<Side>,
    /// The rule that applied.
    pub reason: Reason,
}

impl Outcome {
    /// `1-0`, `0-1` or `1/2-1/2`.
    pub const fn result(self) -> &'static str {
        match self.winner {
            Some(Side::White) => "1-0",
            Some(Side::Black) => "0-1",
            None => "1/2-1/2",
        }
    }

    /// 1 if that side won, 0 for a draw and -1 if it lost.
    pub fn value_for(self, side: Side) -> f32 {
        self.winner.map_or(0.0, |winner| if winner == side { 1.0 } else { -1.0 })
    }
}

impl Position {
    /// The ending that this position shows by itself, which is any but a repetition.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome_given(self.danger())
    }

    /// [`Position::outcome`], given [`Position::danger`]. The order of the tests is the rules'.
    #[inline(always)]
    pub(crate) fn outcome_given(&self, danger: Bitboard) -> Option<Outcome> {
        let (rules, mover) = (self.rules(), self.mover());
        let lost = |reason| Some(Outcome { winner: Some(!mover), reason });
        if self.pieces(mover, Kind::Raja).is_empty() {
            return lost(Reason::RajaCaptured);
        }
        let can_move = self.has_piece_move(danger);
        if rules.goal == Goal::Checkmate && danger.has(self.raja(mover)) {
            if !can_move {
                return lost(Reason::Checkmate);
            }
            if self.roll().is_some_and(|kind| !self.faces_that_move(danger).has(kind)) {
                return lost(Reason::UnansweredCheck);
            }
        }
        if (self.army_size(mover) == 1 || self.army_size(!mover) == 1)
            && let Some(outcome) = self.baring_outcome()
        {
            return Some(outcome);
        }
        if !can_move && !self.moves_by_die() {
            let winner = match rules.stalemate {
                Stalemate::Loss => Some(!mover),
                Stalemate::Win => Some(mover),
                Stalemate::Draw => None,
            };
            return Some(Outcome { winner, reason: Reason::Stalemate });
        }
        (self.plies_to_draw() == 0).then_some(Outcome { winner: None, reason: Reason::QuietMoves })
    }

    /// How many more quiet plies would draw the game; very many if that rule is off.
    #[inline(always)]
    pub(crate) fn plies_to_draw(&self) -> u16 {
        match self.rules().quiet_moves {
            0 => u16::MAX,
            moves => moves.saturating_mul(2).saturating_sub(self.quiet_plies()),
        }
    }

    /// The ending, if any, of a position with a bare Raja.
    fn baring_outcome(&self) -> Option<Outcome> {
        let (rules, mover) = (self.rules(), self.mover());
        let won_by = |side| Some(Outcome { winner: Some(side), reason: Reason::BareRaja });
        let bares_back = || {
            let last_piece = self.army(!mover) & !self.pieces(!mover, Kind::Raja);
            self.move_list().iter().any(|reply| last_piece.has(reply.to()))
        };
        match (self.army_size(mover), self.army_size(!mover), rules.bare_king) {
            _ if rules.has_dice() => None,
            (1, 1, _) => Some(Outcome { winner: None, reason: Reason::BothBare }),
            (_, _, BareKing::Off) => None,
            (_, 1, _) => won_by(mover),
            (_, 2, BareKing::Reply) if bares_back() => None,
            _ => won_by(!mover),
        }
    }
}
