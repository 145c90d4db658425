//! Sizes of sets of squares, as further inputs to the value. A count means the same all over the
//! board, so it takes far fewer games to learn than a row for each square does.

use wide::u8x16;

use crate::game::{Attacks, Bitboard, Kind, Position, Side, Threats, forward, king_steps};

/// The counts of one side.
pub(super) const SIDE_COUNTS: usize = 64;
/// The mover's counts, then the opponent's.
pub(crate) const COUNTS: usize = 2 * SIDE_COUNTS;

const LIGHT: Bitboard = Bitboard(0x55aa_55aa_55aa_55aa);

#[inline(always)]
pub(crate) fn counts(position: &Position, threats: &Threats) -> [[u8; SIDE_COUNTS]; 2] {
    let mover = position.mover();
    [
        side_counts(position, mover, &threats.mover, &threats.opponent),
        side_counts(position, !mover, &threats.opponent, &threats.mover),
    ]
}

#[inline(always)]
fn side_counts(position: &Position, side: Side, own: &Attacks, enemy: &Attacks) -> [u8; SIDE_COUNTS] {
    let (mut counts, mut filled) = ([0; SIDE_COUNTS], 0);
    // A macro, because a closure that is not inlined would lose the kernel's popcount instruction.
    macro_rules! count {
        ($($set:expr),+) => { $(counts[filled] = $set.size() as u8; filled += 1;)+ };
    }
    let (army, enemies) = (position.army(side), position.army(!side));
    let (padatis, enemy_padatis) = (army & position.all(Kind::Padati), enemies & position.all(Kind::Padati));
    let non_pawns = army & !padatis;

    // Each kind: its number, room, and what it attacks and defends.
    let safe = !army & !enemy.by_kind[Kind::Padati.index()] & (own.twice | !enemy.once);
    let king_zone = king_steps(position.raja(!side)) | position.raja(!side).bit();
    let (near, region) = (king_zone.grown(), king_zone.grown().grown());
    for kind in Kind::ALL {
        let (pieces, reach) = (position.pieces(side, kind), own.by_kind[kind.index()]);
        count!(reach & safe, reach & king_zone, reach & army, reach & enemies, pieces & region);
        if kind != Kind::Raja {
            count!(pieces);
        }
    }

    // The army as a whole, and around each Raja.
    let (controlled, shelter) = (own.once & !enemy.once, king_steps(position.raja(side)));
    count!(
        controlled,
        controlled & enemies,
        own.twice & enemies & !enemy.twice,
        own.twice & army,
        army & !own.once
    );
    count!(own.once & king_zone, own.once & king_zone & !enemy.twice, own.twice & near, controlled & near);
    count!(padatis & near, non_pawns & near, padatis & shelter, non_pawns & shelter);
    count!(padatis & shelter.grown(), non_pawns & shelter.grown());

    // A Mantri or a Gaja only ever reaches some of the squares.
    let mantris = position.pieces(side, Kind::Mantri);
    let colour_if = |colour: Bitboard| if mantris.meets(colour) { colour } else { Bitboard::EMPTY };
    let colours = colour_if(LIGHT) | colour_if(!LIGHT);
    count!(colours & enemy_padatis, colours & padatis, colours & enemies & position.all(Kind::Mantri));
    count!(
        colours & enemies & position.all(Kind::Gaja),
        if colours == Bitboard::FULL { mantris } else { Bitboard::EMPTY }
    );
    let mut range = Bitboard::EMPTY;
    for gaja in position.pieces(side, Kind::Gaja) {
        range |= position.rules().gaja_range(gaja);
    }
    count!(range & enemy_padatis, range & padatis, range & enemies & !enemy_padatis);

    // Pawn structure: blocked, open and isolated Padatis, then advanced pieces and open files.
    let behind = |set: Bitboard| set.shifted(-forward(side));
    let (far_half, files) = (Bitboard(0xffff_ffff << (32 * (!side).index())), padatis.files());
    count!(
        padatis & behind(position.occupied()),
        padatis & !enemy_padatis.files(),
        padatis & !files.beside()
    );
    count!(padatis & far_half, non_pawns & far_half, position.pieces(side, Kind::Ratha) & !files);
    debug_assert_eq!(filled, SIDE_COUNTS);
    counts
}

/// A bit for each count that differs.
#[inline(always)]
pub(super) fn differing(one: &[u8; SIDE_COUNTS], other: &[u8; SIDE_COUNTS]) -> Bitboard {
    let mut bits = 0;
    for (part, (&one, &other)) in one.as_chunks().0.iter().zip(other.as_chunks().0).enumerate() {
        bits |= u64::from(u8x16::new(one).simd_eq(u8x16::new(other)).to_bitmask()) << (16 * part);
    }
    Bitboard(!bits)
}

#[cfg(test)]
mod tests {
    use super::counts;
    use crate::game::{Position, Rules, Threats};

    fn of(fen: &str) -> [[u8; 64]; 2] {
        let position = Position::from_fen(Rules::preset("shatranj").unwrap(), fen).unwrap();
        counts(&position, &Threats::of(&position))
    }

    #[test]
    fn counts_are_the_same_in_a_mirror_and_with_the_colours_swapped() {
        let original = of("r2k1b2/1p2q3/2n1p1p1/P2p3R/3P4/1B1QPN2/5PP1/2K2B1R w - - 0 1");
        assert_eq!(of("2b1k2r/3q2p1/1p1p1n2/R3p2P/4P3/2NPQ1B1/1PP5/R1B2K2 w - - 0 1"), original);
        assert_eq!(of("2k2b1r/5pp1/1b1qpn2/3p4/p2P3r/2N1P1P1/1P2Q3/R2K1B2 b - - 0 1"), original);
        // Five Padatis against four, and the very last place is in use: both Rathas have open files.
        assert_eq!((original[0][5], original[1][5], original[0][63]), (5, 4, 2));
    }
}
