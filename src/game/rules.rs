//! A rule set as a value. `docs/rules.md` describes each option.

use serde::{Deserialize, Serialize};

use super::{GameError, Kind, Side, Square};

/// Where the armies start.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Setup {
    /// Rajas on e1 and d8.
    Crosswise,
    /// Both Rajas on the e-file.
    FacingE,
    /// Both Rajas on the d-file.
    FacingD,
    /// Sarvatobhadra: White's army, moved by a die, against one Raja.
    LoneRaja,
}

/// How the Gaja moves.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Elephant {
    /// Jumps two squares diagonally.
    Diagonal,
    /// Jumps two squares along a rank or file.
    Orthogonal,
    /// One square forward or diagonally.
    Silver,
}

/// How the Ratha moves.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Chariot {
    /// As a chess rook.
    Slide,
    /// Jumps two squares along a rank or file.
    Leap,
}

/// What a Padati becomes on the last rank.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Promotion {
    /// A Mantri.
    Minister,
    /// The kind that started on that square, if its side has lost one.
    ByFile,
}

/// What wins against the Raja.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Goal {
    /// No move may leave one's Raja attacked.
    Checkmate,
    /// The Raja must be taken.
    Capture,
}

/// The result for a side that has no move and is not checkmated.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stalemate {
    /// It loses.
    Loss,
    /// It wins.
    Win,
    /// The game is drawn.
    Draw,
}

/// What happens to a side that is left with only its Raja.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BareKing {
    /// It loses at once.
    Immediate,
    /// It draws if its next move bares the other Raja, and else loses.
    Reply,
    /// Play goes on.
    Off,
}

/// What happens when White is in check and the rolled kind cannot answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum UnansweredCheck {
    /// White rolls again.
    Reroll,
    /// White loses.
    Loss,
}

/// Every option of a rule set. The default is the preset `chaturanga`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rules {
    /// Where the armies start.
    pub setup: Setup,
    /// How the Gaja moves.
    pub elephant: Elephant,
    /// How the Ratha moves.
    pub chariot: Chariot,
    /// What a Padati becomes.
    pub promotion: Promotion,
    /// Whether a Raja that has never stood attacked may once move as a horse.
    pub raja_leap: bool,
    /// What wins against the Raja.
    pub goal: Goal,
    /// The result for a stalemated side.
    pub stalemate: Stalemate,
    /// What happens to a bared Raja.
    pub bare_king: BareKing,
    /// That many occurrences of a position draw; 0 turns the rule off.
    pub repetitions: u16,
    /// That many moves by each side without a capture or Padati move draw; 0 turns the rule off.
    pub quiet_moves: u16,
    /// Sarvatobhadra's rule for a roll that cannot answer a check.
    pub unanswered_check: UnansweredCheck,
}

pub(super) const MAX_REPETITIONS: u16 = 10;
pub(super) const MAX_QUIET_MOVES: u16 = 1000;

impl Rules {
    /// Whether White rolls a die before each move.
    pub fn has_dice(&self) -> bool {
        self.setup == Setup::LoneRaja
    }

    /// Whether that side is the lone Raja of Sarvatobhadra.
    #[inline(always)]
    pub fn is_lone(&self, side: Side) -> bool {
        self.setup == Setup::LoneRaja && side == Side::Black
    }

    /// Whether a position and its left-right mirror image are worth the same.
    pub fn is_mirror_symmetric(&self) -> bool {
        self.promotion != Promotion::ByFile
    }

    /// The kind that a side starts with on a file of its first rank.
    pub(crate) fn starting_kind(&self, side: Side, file: usize) -> Kind {
        let raja_file = match (self.setup, side) {
            (Setup::FacingD, _) | (Setup::Crosswise, Side::Black) => 3,
            _ => 4,
        };
        match file {
            0 | 7 => Kind::Ratha,
            1 | 6 => Kind::Ashva,
            2 | 5 => Kind::Gaja,
            _ if file == raja_file => Kind::Raja,
            _ => Kind::Mantri,
        }
    }

    /// What a side's Padati becomes on a square of the last rank, if `count` gives that side's pieces
    /// of each kind: a Padati if nothing.
    pub(crate) fn promotion_on(&self, side: Side, square: Square, count: impl Fn(Kind) -> usize) -> Kind {
        match self.promotion {
            Promotion::Minister => Kind::Mantri,
            Promotion::ByFile => Some(self.starting_kind(!side, square.file()))
                .filter(|&kind| is_short_of(kind, count(kind)))
                .unwrap_or(Kind::Padati),
        }
    }

    /// Refuses a combination of options that makes no game, with the reason.
    pub fn validate(&self) -> Result<(), GameError> {
        let lone = self.has_dice();
        let faults = [
            (
                lone && self.bare_king != BareKing::Off,
                "setup = lone-raja needs bare_king = off, because the lone Raja is bare from the start",
            ),
            (
                lone && self.goal != Goal::Checkmate,
                "setup = lone-raja needs goal = checkmate, because in Sarvatobhadra neither Raja may be left attacked",
            ),
            (
                lone && self.stalemate != Stalemate::Loss,
                "setup = lone-raja needs stalemate = loss, because White wins by leaving the lone Raja no move",
            ),
            (
                lone && self.promotion == Promotion::ByFile,
                "setup = lone-raja needs promotion = minister, because no army starts on the last rank",
            ),
            (
                !lone && self.unanswered_check == UnansweredCheck::Loss,
                "unanswered_check = loss needs setup = lone-raja, the only game with a die",
            ),
            (
                self.repetitions == 1 || self.repetitions > MAX_REPETITIONS,
                "repetitions must be 0 (off) or from 2 to 10; with 1 the start position is a draw",
            ),
            (self.quiet_moves > MAX_QUIET_MOVES, "quiet_moves must be from 0 (off) to 1000"),
            (
                self.repetitions == 0 && self.quiet_moves == 0,
                "repetitions and quiet_moves cannot both be 0, because a game might never end",
            ),
        ];
        match faults.into_iter().find(|(applies, _)| *applies) {
            Some((_, reason)) => Err(GameError::Rules(reason.into())),
            None => Ok(()),
        }
    }
}

/// Whether so many of a kind are fewer than a side began with, so that a Padati may become one.
#[inline(always)]
pub(super) fn is_short_of(kind: Kind, count: usize) -> bool {
    match kind {
        Kind::Padati | Kind::Raja => false,
        Kind::Mantri => count == 0,
        Kind::Ratha | Kind::Ashva | Kind::Gaja => count < 2,
    }
}
