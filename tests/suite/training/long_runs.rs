//! The disk limit, and what a resume reads.

use std::fs;

use chaturanga::store::GameRecord;

use super::harness::{Run, assert_names};

/// About two of the tiny run's shards.
const SMALL_WINDOW: [&str; 2] = ["training.window_limit=2000", "storage.checkpoints=100"];

fn gigabytes(folder: &std::path::Path) -> f64 {
    let size = |entry: fs::DirEntry| match entry.metadata().unwrap() {
        file if file.is_dir() => gigabytes(&entry.path()),
        file => file.len() as f64 / 1e9,
    };
    fs::read_dir(folder).unwrap().map(|entry| size(entry.unwrap())).sum()
}

#[test]
fn a_disk_limit_removes_targets_and_then_checkpoints_but_keeps_every_game() {
    let run = Run::trained(8, &SMALL_WINDOW);
    let (games, whole) = (run.games(), gigabytes(&run.path));
    let generations = || Vec::from_iter(run.folder().checkpoints().unwrap().iter().map(|kept| kept.0));
    assert!(games.iter().all(GameRecord::has_targets));
    assert_eq!(generations().len(), 9);
    let limit_to = |limit: f64| {
        let warnings = run.train(8, &[&SMALL_WINDOW[..], &[&format!("storage.limit_gb={limit}")]].concat());
        let now = run.games();
        assert!(
            now.iter()
                .map(|game| (&game.plies, game.outcome))
                .eq(games.iter().map(|game| (&game.plies, game.outcome)))
        );
        (warnings.unwrap(), now.iter().map(GameRecord::has_targets).collect::<Vec<_>>())
    };

    let (warnings, has_targets) = limit_to(whole - 25e-6);
    assert!(gigabytes(&run.path) <= whole - 24e-6 && warnings.is_empty());
    assert!(has_targets.is_sorted() && !has_targets[0] && has_targets[32]);
    assert_eq!(generations().len(), 9);

    limit_to(whole * 0.8);
    assert!(gigabytes(&run.path) <= whole * 0.8 && (3..9).contains(&generations().len()));

    let (warnings, has_targets) = limit_to(1e-6);
    assert_names(&warnings, &["over storage.limit_gb"]);
    assert!(has_targets[63] && !has_targets[32]);
    assert_eq!(generations(), [0, 8]);
    run.train(10, &SMALL_WINDOW).unwrap();
    run.assert_adds_up();
}

#[test]
fn a_resume_reads_only_the_window() {
    let run = Run::trained(8, &SMALL_WINDOW);
    for old in &run.folder().shards().unwrap()[..4] {
        fs::write(old, "reading this would give a warning").unwrap();
    }
    assert_eq!(run.train(9, &SMALL_WINDOW).unwrap(), "");
    assert_eq!(run.last().games, 72);
}
