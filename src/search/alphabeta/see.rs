//! Static exchange evaluation (SEE), with piece values that are read off the network.

use crate::game::{Bitboard, Kind, Move, Position, Rules, Side, Square, Threats};
use crate::network::DirectEvaluator;

/// More than any exchange can win.
const RAJA: i32 = 100_000;
/// The values come from every fifth position of a game of so many plies.
const SAMPLE_PLIES: usize = 60;

/// What each kind is worth, in centipawns.
#[derive(Clone, Copy, Debug)]
pub(super) struct PieceValues {
    values: [i32; 6],
    cheapest_first: [Kind; 6],
}

impl PieceValues {
    /// The mean fall in the network's score when a piece is taken off, over a game that it plays
    /// against itself by its priors alone.
    pub fn from_network(evaluator: &mut impl DirectEvaluator, rules: Rules) -> Self {
        let (mut position, mut sums) = (Position::start(rules), [(0, 0); 6]);
        for ply in 0..SAMPLE_PLIES {
            if position.outcome().is_some() {
                break;
            }
            if ply % 5 == 0 {
                let mut score =
                    |position: &Position| evaluator.value(position, &Threats::of(position)).centipawns();
                let whole = score(&position);
                for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::Raja) {
                    for square in position.pieces(position.mover(), kind) {
                        let (fall, count) = &mut sums[kind.index()];
                        (*fall, *count) = (*fall + whole - score(&position.without(square)), *count + 1);
                    }
                }
            }
            let moves = position.legal_moves();
            let mut priors = vec![0.0; moves.len()];
            evaluator.policy(&position, &Threats::of(&position), &moves, &mut priors);
            let likeliest = moves.iter().zip(priors).max_by(|one, other| one.1.total_cmp(&other.1));
            position.play_unchecked(likeliest.map_or(Move::PASS, |(&listed, _)| listed));
        }
        let mut values = sums.map(|(fall, count)| (fall / count.max(1)).max(1));
        values[Kind::Raja.index()] = RAJA;
        let mut cheapest_first = Kind::ALL;
        cheapest_first.sort_by_key(|kind| values[kind.index()]);
        Self { values, cheapest_first }
    }

    /// What a move wins once both sides have made every capture on its target that pays.
    #[inline(always)]
    pub fn see(&self, position: &Position, threats: &Threats, played: Move) -> i32 {
        let value_at = |square| position.kind_at(square).map_or(0, |kind| self.values[kind.index()]);
        let gain = value_at(played.to());
        if !threats.opponent.once.has(played.to()) {
            return gain;
        }
        let occupied = position.occupied() & !played.from().bit();
        gain - self.recapture(position, !position.mover(), played.to(), occupied, value_at(played.from()))
    }

    /// What a side wins by taking the piece on a square with its cheapest attacker; 0 if that loses.
    fn recapture(
        &self,
        position: &Position,
        side: Side,
        square: Square,
        occupied: Bitboard,
        victim: i32,
    ) -> i32 {
        let attackers = position.attackers(side, square, occupied) & occupied;
        let Some(&kind) = self.cheapest_first.iter().find(|&&kind| attackers.meets(position.all(kind)))
        else {
            return 0;
        };
        let occupied = occupied & !(attackers & position.all(kind)).first().bit();
        (victim - self.recapture(position, !side, square, occupied, self.values[kind.index()])).max(0)
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind, PieceValues, Position, Rules, Side, Threats};
    use crate::network::Wdl;
    use crate::search::tests::MadeUp;

    #[test]
    fn planted_piece_values_are_recovered_and_decide_exchanges() {
        let value = |position: &Position| {
            let lead =
                |kind| position.count(Side::White, kind) as i32 - position.count(Side::Black, kind) as i32;
            let score =
                Kind::ALL.into_iter().zip([40, 200, 130, 50, 70]).map(|(kind, value)| value * lead(kind));
            Wdl::from_centipawns(score.sum(), 0.0).value()
        };
        let values = PieceValues::from_network(&mut MadeUp { value, ..MadeUp::LEVEL }, Rules::default());
        assert!(
            values
                .values
                .iter()
                .zip([40, 200, 130, 50, 70])
                .all(|(found, planted)| (found - planted).abs() <= 2),
            "{values:?}"
        );

        let [padati, ratha, ashva, ..] = values.values;
        for (fen, capture, gain) in [
            ("6k1/8/8/n7/8/8/8/R5K1 w", "Rxa5", ashva),
            ("6k1/8/1p6/n7/8/8/8/R5K1 w", "Rxa5", ashva - ratha),
            // The second Ratha attacks through the first, so Black does better not to recapture.
            ("r5k1/8/8/p7/8/8/R7/R5K1 w", "Rxa5", padati),
            ("8/8/1k6/p7/8/1N6/8/R5K1 w", "Nxa5", padati),
        ] {
            let position = Position::from_fen(Rules::default(), fen).unwrap();
            assert_eq!(
                values.see(&position, &Threats::of(&position), position.parse_move(capture).unwrap()),
                gain,
                "{fen}"
            );
        }
    }
}
