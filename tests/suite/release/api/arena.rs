//! `chaturanga::arena` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::arena::{Advantage, Attempt, Baseline, Bound, Estimate, Event, Level, MatchReport, Pairing, Pentanomial, PlayerSpec, Rating, Results, Score, Settings, Sprt, SprtModel, SprtState, Standings, Suite, Tally, Verdict};
use chaturanga::game::{Game, Move, Rules};
use chaturanga::network::{Network, Wdl};
use chaturanga::random::Random;
use chaturanga::search::{Engine, Proof};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::io::{BufRead, Write};
use std::ops::Add;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;

fn dice_from(seed: Option<u64>) -> Random { chaturanga::arena::dice_from(seed) }
fn load_checkpoint(path: &Path) -> anyhow::Result<Network> { chaturanga::arena::load_checkpoint(path) }
fn quick_match(network: &Network, opponent: Baseline, rules: Rules, pairs: u32, nodes: u64, seed: u64, stop: &AtomicBool) -> anyhow::Result<Option<Tally>> { chaturanga::arena::quick_match(network, opponent, rules, pairs, nodes, seed, stop) }
fn read_pgn_game(text: &str, rules: Option<Rules>) -> anyhow::Result<Game> { chaturanga::arena::read_pgn_game(text, rules) }
fn serve_uci(checkpoint: Option<&Path>, rules: Option<Rules>, input: impl BufRead + Send + 'static, output: impl Write + Send + 'static) -> anyhow::Result<()> { chaturanga::arena::serve_uci(checkpoint, rules, input, output) }

mod advantage_type {
    use super::*;
    fn field_elo(it: Advantage) -> f64 { it.elo }
    fn field_margin(it: Advantage) -> f64 { it.margin }
    implements!(Advantage: Clone + Copy + Debug + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod attempt_type {
    use super::*;
    fn field_id(it: Attempt) -> String { it.id }
    fn field_solved(it: Attempt) -> bool { it.solved }
    fn field_expected(it: Attempt) -> String { it.expected }
    fn field_played(it: Attempt) -> String { it.played }
    fn field_score(it: Attempt) -> Option<String> { it.score }
    fn field_mate(it: Attempt) -> Option<i32> { it.mate }
    fn field_seconds(it: Attempt) -> f64 { it.seconds }
    implements!(Attempt: Clone + Debug + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod baseline_type {
    use super::*;
    fn variants(it: Baseline) { match it { Baseline::Random | Baseline::Material | Baseline::Network { .. } => {}, _ => {} } }
    fn read_network(it: Baseline) { if let Baseline::Network(field0) = it { let _: Network = field0; } }
    fn build_network(field0: Network) -> Baseline { Baseline::Network(field0) }
    implements!(Baseline: Clone + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod bound_type {
    use super::*;
    fn variants(it: Bound) { match it { Bound::Lower | Bound::Upper | Bound::Open => {} } }
    const _: () = assert!(Bound::Lower as isize == 0);
    const _: () = assert!(Bound::Upper as isize == 1);
    const _: () = assert!(Bound::Open as isize == 2);
    implements!(Bound: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod estimate_type {
    use super::*;
    fn field_score(it: Estimate) -> f64 { it.score }
    fn field_elo(it: Estimate) -> f64 { it.elo }
    fn field_margin(it: Estimate) -> f64 { it.margin }
    fn field_low(it: Estimate) -> f64 { it.low }
    fn field_high(it: Estimate) -> f64 { it.high }
    fn field_bound(it: Estimate) -> Option<Bound> { it.bound }
    fn field_normalised_elo(it: Estimate) -> f64 { it.normalised_elo }
    fn field_normalised_margin(it: Estimate) -> f64 { it.normalised_margin }
    fn field_superiority(it: Estimate) -> f64 { it.superiority }
    implements!(Estimate: Clone + Copy + Debug + Display + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod event_type {
    use super::*;
    fn open_match(settings: &Settings, stop: &AtomicBool) -> anyhow::Result<Event> { Event::open_match(settings, stop) }
    fn open_tournament(settings: &Settings, stop: &AtomicBool) -> anyhow::Result<Event> { Event::open_tournament(settings, stop) }
    fn play(it: &mut Event, stop: &AtomicBool, watch: &mut dyn FnMut(&Event, Option<&str>)) -> anyhow::Result<()> { Event::play(it, stop, watch) }
    fn notices(it: &Event) -> &[String] { Event::notices(it) }
    fn rules(it: &Event) -> &Rules { Event::rules(it) }
    fn pgn_path(it: &Event) -> Option<&Path> { Event::pgn_path(it) }
    fn played(it: &Event) -> u64 { Event::played(it) }
    fn planned(it: &Event) -> u64 { Event::planned(it) }
    fn is_finished(it: &Event) -> bool { Event::is_finished(it) }
    fn match_report(it: &Event) -> MatchReport { Event::match_report(it) }
    fn standings(it: &Event) -> anyhow::Result<Standings> { Event::standings(it) }
    implements!(Event: RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod level_type {
    use super::*;
    const WEAKEST: Level = Level::WEAKEST;
    const STRONGEST: Level = Level::STRONGEST;
    fn new(number: u8) -> Option<Level> { Level::new(number) }
    fn number(it: Level) -> u8 { Level::number(it) }
    fn choose(it: Level, engine: &mut Engine, game: &Game, random: &mut Random, stop: &AtomicBool) -> anyhow::Result<Option<Move>> { Level::choose(it, engine, game, random, stop) }
    implements!(Level: Clone + Copy + Debug + Default + Display + Eq + FromStr<Err = anyhow::Error> + Ord + PartialEq + PartialOrd + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod match_report_type {
    use super::*;
    fn field_player(it: MatchReport) -> String { it.player }
    fn field_opponent(it: MatchReport) -> String { it.opponent }
    fn field_rules(it: MatchReport) -> String { it.rules }
    fn field_finished(it: MatchReport) -> bool { it.finished }
    fn field_games(it: MatchReport) -> u32 { it.games }
    fn field_tally(it: MatchReport) -> Tally { it.tally }
    fn field_estimate(it: MatchReport) -> Estimate { it.estimate }
    fn field_pentanomial(it: MatchReport) -> Pentanomial { it.pentanomial }
    fn field_as_white(it: MatchReport) -> Tally { it.as_white }
    fn field_as_black(it: MatchReport) -> Tally { it.as_black }
    fn field_sprt(it: MatchReport) -> Option<SprtState> { it.sprt }
    fn field_endings(it: MatchReport) -> BTreeMap<String, u64> { it.endings }
    fn field_forfeits(it: MatchReport) -> [u32; 2] { it.forfeits }
    fn field_duplicates(it: MatchReport) -> u64 { it.duplicates }
    fn field_warnings(it: MatchReport) -> Vec<String> { it.warnings }
    fn headline(it: &MatchReport) -> String { MatchReport::headline(it) }
    implements!(MatchReport: Clone + Debug + Display + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod pairing_type {
    use super::*;
    fn field_player(it: Pairing) -> String { it.player }
    fn field_opponent(it: Pairing) -> String { it.opponent }
    fn field_tally(it: Pairing) -> Tally { it.tally }
    implements!(Pairing: Clone + Debug + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod pentanomial_type {
    use super::*;
    fn field_0(it: Pentanomial) -> [u32; 5] { it.0 }
    fn build_pentanomial(field0: [u32; 5]) -> Pentanomial { Pentanomial(field0) }
    fn pairs(it: Pentanomial) -> u32 { Pentanomial::pairs(it) }
    fn estimate(it: Pentanomial) -> Estimate { Pentanomial::estimate(it) }
    implements!(Pentanomial: Clone + Copy + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod player_spec_type {
    use super::*;
    implements!(PlayerSpec: Clone + Debug + Default + FromStr<Err = anyhow::Error> + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod rating_type {
    use super::*;
    fn field_name(it: Rating) -> String { it.name }
    fn field_group(it: Rating) -> usize { it.group }
    fn field_elo(it: Rating) -> f64 { it.elo }
    fn field_margin(it: Rating) -> f64 { it.margin }
    fn field_low(it: Rating) -> f64 { it.low }
    fn field_high(it: Rating) -> f64 { it.high }
    fn field_bound(it: Rating) -> Option<Bound> { it.bound }
    fn field_games(it: Rating) -> u32 { it.games }
    fn field_tally(it: Rating) -> Tally { it.tally }
    fn field_score(it: Rating) -> f64 { it.score }
    fn field_superiority(it: Rating) -> Option<f64> { it.superiority }
    fn field_forfeits(it: Rating) -> u32 { it.forfeits }
    fn field_run(it: Rating) -> Option<String> { it.run }
    fn field_training_seconds(it: Rating) -> Option<f64> { it.training_seconds }
    implements!(Rating: Clone + Debug + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod results_type {
    use super::*;
    fn standings(it: &Results, anchor: Option<&str>) -> anyhow::Result<Standings> { Results::standings(it, anchor) }
    fn read_pgn(it: &mut Results, path: &Path) -> anyhow::Result<()> { Results::read_pgn(it, path) }
    fn replay_pgn(it: &mut Results, path: &Path, rules: Option<Rules>) -> anyhow::Result<()> { Results::replay_pgn(it, path, rules) }
    implements!(Results: Default + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod score_type {
    use super::*;
    fn variants(it: Score) { match it { Score::Centipawns { .. } | Score::Mate { .. } => {} } }
    fn read_centipawns(it: Score) { if let Score::Centipawns(field0) = it { let _: i32 = field0; } }
    fn build_centipawns(field0: i32) -> Score { Score::Centipawns(field0) }
    fn read_mate(it: Score) { if let Score::Mate(field0) = it { let _: i32 = field0; } }
    fn build_mate(field0: i32) -> Score { Score::Mate(field0) }
    fn new(wdl: Wdl, proof: Option<Proof>) -> Score { Score::new(wdl, proof) }
    implements!(Score: Clone + Copy + Debug + Display + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod settings_type {
    use super::*;
    fn read(path: &Path) -> anyhow::Result<Settings> { Settings::read(path) }
    fn set_players(it: &mut Settings, players: Vec<PlayerSpec>) { Settings::set_players(it, players) }
    fn set(it: &mut Settings, key: &str, value: &str) -> anyhow::Result<()> { Settings::set(it, key, value) }
    implements!(Settings: Clone + Debug + Default + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod sprt_type {
    use super::*;
    fn new(model: SprtModel, elo0_elo1: [f64; 2], alpha_beta: [f64; 2]) -> anyhow::Result<Sprt> { Sprt::new(model, elo0_elo1, alpha_beta) }
    fn limits(it: &Sprt) -> [f64; 2] { Sprt::limits(it) }
    fn llr(it: &Sprt, pairs: Pentanomial) -> f64 { Sprt::llr(it, pairs) }
    fn verdict(it: &Sprt, pairs: Pentanomial) -> Option<Verdict> { Sprt::verdict(it, pairs) }
    implements!(Sprt: Clone + Copy + Debug + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod sprt_model_type {
    use super::*;
    fn variants(it: SprtModel) { match it { SprtModel::Logistic | SprtModel::Normalised => {}, _ => {} } }
    const _: () = assert!(SprtModel::Logistic as isize == 0);
    const _: () = assert!(SprtModel::Normalised as isize == 1);
    implements!(SprtModel: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod sprt_state_type {
    use super::*;
    fn field_test(it: SprtState) -> Sprt { it.test }
    fn field_llr(it: SprtState) -> f64 { it.llr }
    fn field_limits(it: SprtState) -> [f64; 2] { it.limits }
    fn field_verdict(it: SprtState) -> Option<Verdict> { it.verdict }
    implements!(SprtState: Clone + Copy + Debug + Display + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod standings_type {
    use super::*;
    fn field_games(it: Standings) -> u64 { it.games }
    fn field_anchor(it: Standings) -> Option<String> { it.anchor }
    fn field_groups(it: Standings) -> usize { it.groups }
    fn field_first_move_advantage(it: Standings) -> Advantage { it.first_move_advantage }
    fn field_players(it: Standings) -> Vec<Rating> { it.players }
    fn field_crosstable(it: Standings) -> Vec<Pairing> { it.crosstable }
    fn field_endings(it: Standings) -> BTreeMap<String, u64> { it.endings }
    fn field_duplicates(it: Standings) -> u64 { it.duplicates }
    fn field_warnings(it: Standings) -> Vec<String> { it.warnings }
    fn write_folder(it: &Standings, folder: &Path) -> anyhow::Result<()> { Standings::write_folder(it, folder) }
    fn write_csv(it: &Standings, path: &Path) -> anyhow::Result<()> { Standings::write_csv(it, path) }
    fn write_svg(it: &Standings, path: &Path) -> anyhow::Result<()> { Standings::write_svg(it, path) }
    fn table(it: &Standings) -> String { Standings::table(it) }
    implements!(Standings: Clone + Debug + Display + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod suite_type {
    use super::*;
    fn open(path: &Path, settings: &Settings, stop: &AtomicBool) -> anyhow::Result<Suite> { Suite::open(path, settings, stop) }
    fn notice(it: &Suite) -> Option<&str> { Suite::notice(it) }
    fn conditions(it: &Suite) -> String { Suite::conditions(it) }
    fn attempts(it: &Suite, stop: &AtomicBool) -> impl Iterator<Item = anyhow::Result<Attempt>> { Suite::attempts(it, stop) }
    implements!(Suite: RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod tally_type {
    use super::*;
    fn field_wins(it: Tally) -> u32 { it.wins }
    fn field_draws(it: Tally) -> u32 { it.draws }
    fn field_losses(it: Tally) -> u32 { it.losses }
    fn build_tally(wins: u32, draws: u32, losses: u32) -> Tally { Tally { wins, draws, losses } }
    fn games(it: Tally) -> u32 { Tally::games(it) }
    fn points(it: Tally) -> f64 { Tally::points(it) }
    fn score(it: Tally) -> f64 { Tally::score(it) }
    fn elo(it: Tally) -> f64 { Tally::elo(it) }
    fn margin(it: Tally) -> f64 { Tally::margin(it) }
    fn estimate(it: Tally) -> Estimate { Tally::estimate(it) }
    implements!(Tally: Add<Output = Tally> + Clone + Copy + Debug + Default + Display + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}

mod verdict_type {
    use super::*;
    fn variants(it: Verdict) { match it { Verdict::H0 | Verdict::H1 => {} } }
    const _: () = assert!(Verdict::H0 as isize == 0);
    const _: () = assert!(Verdict::H1 as isize == 1);
    implements!(Verdict: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe);
}
