//! A rule set in words.

use super::Rules;
use super::rules::{BareKing, Chariot, Elephant, Goal, Promotion, Setup, Stalemate, UnansweredCheck};

impl Rules {
    /// The rules in sentences, for someone who knows chess.
    pub fn explain(&self) -> Vec<String> {
        let mut sentences: Vec<String> =
            [self.movement(), self.winning()].concat().into_iter().map(Into::into).collect();
        if self.repetitions > 0 {
            sentences.push(format!("A position that occurs {} times is a draw.", self.repetitions));
        }
        if self.quiet_moves > 0 {
            sentences.push(format!(
                "{} moves each without a capture or a Padati move are a draw.",
                self.quiet_moves
            ));
        }
        sentences
    }

    fn movement(&self) -> Vec<&'static str> {
        let mut sentences = vec![
            "K  Raja (king): one square in any direction. There is no castling.",
            "Q  Mantri (minister): one square diagonally.",
            match self.elephant {
                Elephant::Diagonal => "B  Gaja (elephant): jumps exactly two squares diagonally.",
                Elephant::Orthogonal => "B  Gaja (elephant): jumps exactly two squares along a rank or file.",
                Elephant::Silver => "B  Gaja (elephant): one square forward or diagonally.",
            },
            "N  Ashva (horse): as a chess knight.",
            match self.chariot {
                Chariot::Slide => "R  Ratha (chariot): as a chess rook.",
                Chariot::Leap => "R  Ratha (chariot): jumps exactly two squares along a rank or file.",
            },
            "P  Padati (foot soldier): one square forward, never two; captures diagonally forward.",
            match self.promotion {
                Promotion::Minister => "On the last rank a Padati becomes a Mantri.",
                Promotion::ByFile => {
                    "On the last rank a Padati becomes the kind of piece that started on that square, if its side \
                     has lost one. Otherwise, and on the Raja's square, it stays a Padati for good."
                }
            },
        ];
        sentences.push(match self.setup {
            Setup::Crosswise => "The Rajas start on e1 and d8, each with its Mantri on its left.",
            Setup::FacingE => "The Rajas start on e1 and e8, facing each other.",
            Setup::FacingD => "The Rajas start on d1 and d8, facing each other.",
            Setup::LoneRaja => "White starts with a whole army, and Black with a lone Raja on e8.",
        });
        if self.raja_leap {
            sentences
                .push("Once a game a Raja may move as a horse, unless it has stood attacked on its turn.");
        }
        sentences
    }

    fn winning(&self) -> Vec<&'static str> {
        if self.has_dice() {
            return vec![
                "White rolls a die and must move that kind, or pass if it cannot: 6 Raja, 5 Mantri, 4 Gaja, \
                 3 Ashva, 2 Ratha, 1 Padati.",
                "Black's lone Raja rolls no die, and moves as a Ratha, Ashva, Gaja or Raja.",
                "Neither Raja may be left attacked. Every white piece attacks, whatever the die shows.",
                match self.unanswered_check {
                    UnansweredCheck::Reroll => "In check, White rolls until the kind rolled can answer.",
                    UnansweredCheck::Loss => "In check, White loses if the kind rolled cannot answer.",
                },
                "White wins when the lone Raja has no move. Black wins by checkmate.",
            ];
        }
        vec![
            match self.goal {
                Goal::Checkmate => "No move may leave one's own Raja attacked. Checkmate wins.",
                Goal::Capture => "A Raja may be left attacked. Capturing it wins.",
            },
            match self.stalemate {
                Stalemate::Loss => "A stalemated side loses.",
                Stalemate::Win => "A stalemated side wins.",
                Stalemate::Draw => "Stalemate is a draw.",
            },
            match self.bare_king {
                BareKing::Immediate => "A side left with only its Raja loses.",
                BareKing::Reply => {
                    "A side left with only its Raja loses, unless it bares the other at once, which draws."
                }
                BareKing::Off => "A bare Raja plays on. Two bare Rajas are a draw.",
            },
        ]
    }
}
