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
const THREAT_BIASES: usize = ORIGIN_BIASES + MOVERS * 64 * 2;
const GUARD_BIASES: usize = THREAT_BIASES + MOVERS * 64 * 4;
/// By the exchange, by who attacks the target, by who attacks the origin, by what the piece will
/// attack, by what it guards, and one for the pass.
pub(crate) const MOVE_BIASES: usize = GUARD_BIASES + MOVERS * 32 + 1;
pub(crate) const BIASES_PER_MOVE: usize = 5;

/// A move's logit is the policy layer times the sum of its rows, plus its biases.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct MoveInputs {
    pub rows: [usize; 3],
    pub biases: [usize; BIASES_PER_MOVE],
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
    /// The opponent's pieces, by kind.
    victims: [Bitboard; 6],
    /// Those that nothing defends, apart from the Raja.
    undefended: Bitboard,
    /// The mover's pieces that are attacked.
    threatened: Bitboard,
    /// The mover's pieces that alone defend one of those.
    sole_defenders: Bitboard,
    /// For each square, a bit for each kind of enemy piece that attacks it.
    attackers: [u8; 64],
    lone: usize,
}

impl<'a> MoveEncoder<'a> {
    #[inline(always)]
    pub fn new(position: &'a Position, threats: &'a Threats, view: View) -> Self {
        let (mover, rules) = (position.mover(), position.rules());
        let (mut victims, mut ranks) = ([Bitboard::EMPTY; 6], [0_u64; 8]);
        for kind in Kind::ALL {
            victims[kind.index()] = position.pieces(!mover, kind);
            for (rank, byte) in ranks.iter_mut().zip(threats.opponent.by_kind[kind.index()].0.to_le_bytes()) {
                *rank |= SPREAD[usize::from(byte)] << kind.index();
            }
        }
        let attackers = bytemuck::cast(ranks.map(u64::to_le));
        let undefended = position.army(!mover) & !threats.opponent.once & !position.all(Kind::Raja);
        let (threatened, mut sole_defenders) =
            (position.army(mover) & threats.opponent.once, Bitboard::EMPTY);
        for defended_piece in threatened & threats.mover.once & !threats.mover.twice {
            sole_defenders |= position.attackers(mover, defended_piece, position.occupied());
        }
        let lone = usize::from(rules.is_lone(mover));
        Self { position, threats, view, victims, undefended, threatened, sole_defenders, attackers, lone }
    }

    #[inline(always)]
    pub fn encode(&self, listed: Move) -> MoveInputs {
        let (from, to) = (listed.from(), listed.to());
        let Some(kind) = self.position.kind_at(from).filter(|_| !listed.is_pass()) else {
            return MoveInputs { rows: [MOVE_ROWS - 1; 3], biases: [MOVE_BIASES - 1; BIASES_PER_MOVE] };
        };
        let mover = kind.index() + self.lone;
        let victim = self.position.kind_at(to).map_or(6, Kind::index);
        let reach = self.position.attacks_after(listed, kind);
        let mut hits = 0;
        for (index, &pieces) in self.victims.iter().enumerate() {
            hits |= usize::from(reach.meets(pieces)) << index;
        }
        let check = hits >> Kind::Raja.index();
        // A piece covers the square that it moves to, unless it is a Padati stepping forward.
        let steps = kind == Kind::Padati && victim == 6;
        let supported =
            usize::from(if steps { self.threats.mover.once } else { self.threats.mover.twice }.has(to));
        let defended = usize::from(self.threats.mover.once.has(from));
        let [at_origin, at_target] =
            [from, to].map(|square| usize::from(self.attackers[square.index()] & 63));
        let contested = usize::from(at_target != 0) * 2 + supported;
        let guarding = usize::from(reach.meets(self.threatened & !from.bit())) * 4
            + usize::from(self.sole_defenders.has(from)) * 2
            + usize::from(self.threats.opponent.twice.has(to));
        MoveInputs {
            rows: [
                mover * 64 + self.view.place(from),
                TARGET_ROWS + mover * 64 + self.view.place(to),
                EFFECT_ROWS + victim * 2 + check,
            ],
            biases: [
                (mover * VICTIMS + victim) * 8 + check * 4 + contested,
                TARGET_BIASES + (mover * 64 + at_target) * 2 + supported,
                ORIGIN_BIASES + (mover * 64 + at_origin) * 2 + defended,
                THREAT_BIASES
                    + (mover * 64 + hits) * 4
                    + (contested & 2)
                    + usize::from(reach.meets(self.undefended)),
                GUARD_BIASES + (mover * 8 + guarding) * 4 + contested,
            ],
        }
    }
}
