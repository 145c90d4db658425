//! Games that were in flight at a stop. They wait in the run folder, and the next trainer or worker
//! plays them on.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufReader, BufWriter, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::GameSpec;
use super::game::GameInPlay;
use super::random_moves::RandomMoves;
use crate::game::{Game, Kind, Move, Position};
use crate::store::run::files_below;
use crate::store::{Choice, RunFolder, Targets};
use crate::support::random;

const VERSION: u32 = 1;
const ENDING: &str = ".json.gz";
/// A million games in flight would take less.
const MAX_UNPACKED_BYTES: u64 = 16 << 30;
const CHOICES: [Choice; 3] = [Choice::Random, Choice::Noise, Choice::Own];

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    games: Vec<Unfinished>,
}

#[derive(Serialize, Deserialize)]
struct Unfinished {
    generation: u32,
    start: String,
    /// Each move's code, its roll or 0, and its place in [`CHOICES`].
    plies: Vec<(u16, u8, usize)>,
    random_moves: RandomMoves,
    targets: Targets,
}

impl Unfinished {
    fn of(game: GameInPlay) -> Self {
        let turns = game.game.turns().iter().zip(&game.choices);
        let plies = turns.map(|(turn, choice)| {
            let place = CHOICES.iter().position(|listed| listed == choice).unwrap_or(0);
            (turn.played.code(), turn.before.roll().map_or(0, Kind::face), place)
        });
        Self {
            generation: game.spec.generation,
            start: game.game.start_position().fen(),
            plies: plies.collect(),
            random_moves: game.random_moves,
            targets: game.targets,
        }
    }

    /// It gets a new number, and so new noise, since its old one was of another process.
    fn resumed(self, spec: &GameSpec, number: u64) -> Result<GameInPlay> {
        let mut game = Game::from_position(Position::from_fen(spec.rules, &self.start)?);
        let (mut choices, mut sizes) = (Vec::new(), Vec::new());
        for (code, face, choice) in self.plies {
            if let Some(kind) = Kind::from_face(face).filter(|_| game.position().awaits_roll()) {
                game.roll(kind)?;
            }
            choices.push(*CHOICES.get(choice).context("a choice is unknown")?);
            sizes.extend((choice > 0).then(|| game.position().move_list().len() as u8));
            game.play(Move::from_code(code))?;
        }
        let targets = self.targets;
        ensure!(
            targets.policy_sizes == sizes && targets.iter().count() == sizes.len(),
            "its targets do not fit"
        );
        let spec = GameSpec { generation: self.generation.min(spec.generation), ..*spec };
        let begun = GameInPlay::of_game(&spec, game, number, random::stream(spec.seed, number));
        Ok(GameInPlay { choices, targets, random_moves: self.random_moves, ..begun })
    }
}

fn folder(run: &RunFolder) -> PathBuf {
    run.path().join("unfinished")
}

pub(super) fn save(run: &RunFolder, games: impl Iterator<Item = GameInPlay>) -> Result<()> {
    let games: Vec<_> = games.filter(|game| !game.choices.is_empty()).map(Unfinished::of).collect();
    if games.is_empty() {
        return Ok(());
    }
    let mut encoder = BufWriter::new(GzEncoder::new(Vec::new(), Compression::fast()));
    serde_json::to_writer(&mut encoder, &Stored { version: VERSION, games })?;
    let bytes = encoder.into_inner()?.finish()?;
    run.write(&folder(run).join(format!("{:016x}{ENDING}", RandomState::new().hash_one(0))), &bytes)
}

/// Takes files until it has so many games. A file that cannot be read is left, and reported to `warn`.
pub(super) fn claim(
    run: &RunFolder,
    (spec, next_number): (&GameSpec, &mut u64),
    wanted: usize,
    warn: &mut dyn FnMut(&str),
) -> Result<Vec<GameInPlay>> {
    let mut claimed = Vec::new();
    for path in files_below(&folder(run))?.iter().filter(|path| path.to_string_lossy().ends_with(ENDING)) {
        if claimed.len() >= wanted {
            break;
        }
        match read(path, spec, *next_number) {
            // Of several processes that have read a file, only one can remove it.
            Ok(games) if fs::remove_file(path).is_ok() => {
                *next_number += games.len() as u64;
                claimed.extend(games);
            }
            Err(error) if path.exists() => {
                warn(&format!("the games of {} are not played on: {error:#}", path.display()))
            }
            _ => {}
        }
    }
    Ok(claimed)
}

fn read(path: &Path, spec: &GameSpec, first_number: u64) -> Result<Vec<GameInPlay>> {
    let text = BufReader::new(GzDecoder::new(fs::File::open(path)?).take(MAX_UNPACKED_BYTES));
    let Stored { version, games } = serde_json::from_reader(text)?;
    ensure!(version == VERSION, "it has version {version}, and this program reads version {VERSION}");
    games.into_iter().zip(first_number..).map(|(game, number)| game.resumed(spec, number)).collect()
}
