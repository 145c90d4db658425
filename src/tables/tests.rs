//! Tables against the ordinary move generator. If every entry follows from its successors, all are exact.

use std::sync::atomic::AtomicBool;

use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::layout::Layout;
use super::{BuildPlan, Entry, ExactResult, Material, Tables};
use crate::game::{Kind, Position, Rules, Square};
use crate::support::random::scramble;

/// A position's entry by one ply of search.
fn from_successors(tables: &Tables, position: &Position) -> Entry {
    let of_move = |played| {
        let after = tables.probe(&position.after(played)).unwrap().unwrap();
        let resets = position.is_capture(played) || position.kind_at(played.from()) == Some(Kind::Padati);
        Entry::new(after.result.flipped(), if resets { 1 } else { after.distance + 1 })
    };
    position.move_list().into_iter().map(of_move).max_by_key(|entry| entry.rank()).unwrap()
}

/// Checks one word in so many of each table that the material needs, and returns the decisive positions seen.
fn check(preset: &str, changes: &[&str], material: &str, one_in: u64) -> usize {
    let (folder, rules) = (tempfile::tempdir().unwrap(), Rules::choose(preset, changes).unwrap());
    let plan = BuildPlan::new(folder.path(), rules, &[material.parse().unwrap()]).unwrap();
    plan.run(&AtomicBool::new(false), &mut |_, _| {}).unwrap();
    let tables = Tables::open(folder.path()).unwrap();
    let in_table = |material: Material| -> usize {
        let layout = Layout::new(material, &rules);
        let in_word = |word: usize| {
            let (_, placement) = layout.placement(word);
            let squares: Vec<_> =
                (0..layout.pieces.len()).map(|slot| layout.square(placement, slot)).collect();
            let is_apart = (0..squares.len()).all(|slot| !squares[..slot].contains(&squares[slot]));
            if !is_apart || (0..squares.len()).any(|slot| !layout.may_stand(slot, squares[slot])) {
                return 0;
            }
            let positions =
                Square::all().filter(|raja| !squares.contains(raja)).map(|raja| layout.position(word, raja));
            let legal = positions.filter(|position| {
                rules.goal == crate::game::Goal::Capture || !position.raja_is_attacked(!position.mover())
            });
            let checked = legal.map(|position| {
                let stored = tables.result(tables.number(material, &rules).unwrap(), &position).unwrap();
                let entry = tables.probe(&position).unwrap().unwrap();
                assert_eq!(stored, entry.result, "{position:?}");
                assert!(
                    position.outcome().is_some() || entry == from_successors(&tables, &position),
                    "{position:?}"
                );
                entry.result
            });
            checked.filter(|&result| result != ExactResult::Draw).count()
        };
        let words = (0..layout.words()).into_par_iter();
        words
            .filter(|&word| material.size() == 3 || scramble(word as u64).is_multiple_of(one_in))
            .map(in_word)
            .sum()
    };
    tables.summaries(&rules).iter().map(|(summary, _)| in_table(summary.material)).sum()
}

/// Between them they have every option, every symmetry, and both ways of swapping the colours.
const CASES: [(&str, &[&str], &str); 9] = [
    ("shatranj", &[], "KRvKP"),
    ("chaturanga", &["quiet_moves=0"], "KQvKQ"),
    ("chaturanga", &["quiet_moves=5", "stalemate=draw"], "KRvKN"),
    ("chaturanga", &["elephant=silver", "chariot=leap"], "KRvKB"),
    ("shatranj", &["goal=capture", "elephant=orthogonal"], "KBvKP"),
    ("chaturanga", &["bare_king=off", "stalemate=win"], "KNPvK"),
    ("chaturanga", &["bare_king=off", "goal=capture"], "KRvKQ"),
    ("chaturanga-file-promotion", &[], "KQvKP"),
    ("chaturanga-file-promotion", &["setup=facing-e", "bare_king=off"], "KPvK"),
];

#[test]
fn entries_follow_from_their_successors_under_every_option() {
    for (preset, changes, material) in CASES {
        assert!(check(preset, changes, material, 200) > 1000, "{material}");
    }
}

#[test]
#[ignore = "takes over 25 minutes on two cores: make test-tables"]
fn every_entry_follows_from_its_successors() {
    for (preset, changes, material) in CASES {
        assert!(check(preset, changes, material, 1) > 1000, "{material}");
    }
    assert!(check("chaturanga-file-promotion", &["setup=facing-d"], "KPvKP", 20) > 1000);
    assert!(check("chaturanga", &["quiet_moves=0"], "KQBvKQ", 500) > 1000);
    assert!(check("shatranj", &[], "KQPvKP", 2000) > 1000);
}
