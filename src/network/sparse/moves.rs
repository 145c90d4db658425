//! What the sparse network sees of a move.

use crate::game::{Bitboard, Kind, Move, Position, Threats};
use crate::network::view::View;

/// The six kinds and the lone Raja.
const MOVERS: usize = 7;
/// The six kinds and nothing.
const VICTIMS: usize = 7;

const TARGET_ROWS: usize = MOVERS * 64;
const EFFECT_ROWS: usize = TARGET_ROWS + MOVERS * 64;
/// By mover and origin, by mover and target, by victim and check, and one for the pass.
pub(crate) const MOVE_ROWS: usize = EFFECT_ROWS + VICTIMS * 2 + 1;

const TARGET_BIASES: usize = MOVERS * VICTIMS * 8;
const ORIGIN_BIASES: usize = TARGET_BIASES + MOVERS * 64 * 2;
/// By the exchange, by who attacks the target, by who attacks the origin, and one for the pass.
pub(crate) const MOVE_BIASES: usize = ORIGIN_BIASES + MOVERS * 64 * 2 + 1;

/// A move's logit is the policy layer times the sum of its rows, plus its biases.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct MoveInputs {
    pub rows: [usize; 3],
    pub biases: [usize; 3],
}

/// Each bit of a byte moved to a byte of its own.
static SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        table[entry / 8] |= ((entry / 8) as u64 >> (entry % 8) & 1) << (entry % 8 * 8);
        entry += 1;
    }
    table
};

/// Describes the moves of one position.
pub(crate) struct MoveEncoder<'a> {
    position: &'a Position,
    threats: &'a Threats,
    view: View,
    /// For each kind, the squares from which it would give check.
    checks: [Bitboard; 6],
    /// For each square, a bit for each kind of enemy piece that attacks it.
    attackers: [u8; 64],
    lone: usize,
}

impl<'a> MoveEncoder<'a> {
    #[inline(always)]
    pub fn new(position: &'a Position, threats: &'a Threats, view: View) -> Self {
        let (mover, rules) = (position.mover(), position.rules());
        let target = position.raja(!mover);
        let (mut checks, mut ranks) = ([Bitboard::EMPTY; 6], [0_u64; 8]);
        for kind in Kind::ALL {
            checks[kind.index()] = rules.attack_origins(mover, kind, target, position.occupied());
            for (rank, byte) in ranks.iter_mut().zip(threats.opponent.by_kind[kind.index()].0.to_le_bytes()) {
                *rank |= SPREAD[usize::from(byte)] << kind.index();
            }
        }
        let attackers = bytemuck::cast(ranks.map(u64::to_le));
        Self { position, threats, view, checks, attackers, lone: usize::from(rules.is_lone(mover)) }
    }

    #[inline(always)]
    pub fn encode(&self, listed: Move) -> MoveInputs {
        let (from, to) = (listed.from(), listed.to());
        let Some(kind) = self.position.kind_at(from).filter(|_| !listed.is_pass()) else {
            return MoveInputs { rows: [MOVE_ROWS - 1; 3], biases: [MOVE_BIASES - 1; 3] };
        };
        let mover = kind.index() + self.lone;
        let victim = self.position.kind_at(to).map_or(6, Kind::index);
        let check = usize::from(self.checks[listed.promotion().unwrap_or(kind).index()].has(to));
        // A piece covers the square that it moves to, unless it is a Padati stepping forward.
        let steps = kind == Kind::Padati && victim == 6;
        let supported =
            usize::from(if steps { self.threats.mover.once } else { self.threats.mover.twice }.has(to));
        let defended = usize::from(self.threats.mover.once.has(from));
        let [at_origin, at_target] =
            [from, to].map(|square| usize::from(self.attackers[square.index()] & 63));
        MoveInputs {
            rows: [
                mover * 64 + self.view.place(from),
                TARGET_ROWS + mover * 64 + self.view.place(to),
                EFFECT_ROWS + victim * 2 + check,
            ],
            biases: [
                (mover * VICTIMS + victim) * 8 + check * 4 + usize::from(at_target != 0) * 2 + supported,
                TARGET_BIASES + (mover * 64 + at_target) * 2 + supported,
                ORIGIN_BIASES + (mover * 64 + at_origin) * 2 + defended,
            ],
        }
    }
}
