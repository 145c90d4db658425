//! `chaturanga::game` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::game::{BareKing, Chariot, Elephant, Game, GameError, Goal, Kind, Move, Outcome, Pgn, Piece, Position, Promotion, Reason, Rules, Setup, Side, Square, Stalemate, Turn, UnansweredCheck};
use rand::Rng;
use serde::{Deserialize, Serialize};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Not;
use std::panic::{RefUnwindSafe, UnwindSafe};

mod bare_king_type {
    use super::*;
    fn variants(it: BareKing) { match it { BareKing::Immediate | BareKing::Reply | BareKing::Off => {}, _ => {} } }
    const _: () = assert!(BareKing::Immediate as isize == 0);
    const _: () = assert!(BareKing::Reply as isize == 1);
    const _: () = assert!(BareKing::Off as isize == 2);
    implements!(BareKing: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod chariot_type {
    use super::*;
    fn variants(it: Chariot) { match it { Chariot::Slide | Chariot::Leap => {}, _ => {} } }
    const _: () = assert!(Chariot::Slide as isize == 0);
    const _: () = assert!(Chariot::Leap as isize == 1);
    implements!(Chariot: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod elephant_type {
    use super::*;
    fn variants(it: Elephant) { match it { Elephant::Diagonal | Elephant::Orthogonal | Elephant::Silver => {}, _ => {} } }
    const _: () = assert!(Elephant::Diagonal as isize == 0);
    const _: () = assert!(Elephant::Orthogonal as isize == 1);
    const _: () = assert!(Elephant::Silver as isize == 2);
    implements!(Elephant: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod game_type {
    use super::*;
    fn start(rules: Rules) -> Game { Game::start(rules) }
    fn from_position(start: Position) -> Game { Game::from_position(start) }
    fn from_fen(rules: Rules, fen: Option<&str>) -> Result<Game, GameError> { Game::from_fen(rules, fen) }
    fn rules(it: &Game) -> &Rules { Game::rules(it) }
    fn start_position(it: &Game) -> &Position { Game::start_position(it) }
    fn position(it: &Game) -> &Position { Game::position(it) }
    fn turns(it: &Game) -> &[Turn] { Game::turns(it) }
    fn outcome(it: &Game) -> Option<Outcome> { Game::outcome(it) }
    fn roll(it: &mut Game, kind: Kind) -> Result<(), GameError> { Game::roll(it, kind) }
    fn play(it: &mut Game, played: Move) -> Result<(), GameError> { Game::play(it, played) }
    fn play_past_end(it: &mut Game, played: Move) -> Result<(), GameError> { Game::play_past_end(it, played) }
    fn play_text(it: &mut Game, moves: &str) -> Result<(), GameError> { Game::play_text(it, moves) }
    fn undo(it: &mut Game) -> Option<Move> { Game::undo(it) }
    implements!(Game: Clone + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod game_error_type {
    use super::*;
    fn variants(it: GameError) { match it { GameError::Rules { .. } | GameError::Fen { .. } | GameError::Move { .. } => {}, _ => {} } }
    fn read_rules(it: GameError) { if let GameError::Rules(field0) = it { let _: String = field0; } }
    fn build_rules(field0: String) -> GameError { GameError::Rules(field0) }
    fn read_fen(it: GameError) { if let GameError::Fen { fen, cause } = it { let _: String = fen; let _: String = cause; } }
    fn build_fen(fen: String, cause: String) -> GameError { GameError::Fen { fen, cause } }
    fn read_move(it: GameError) { if let GameError::Move(field0) = it { let _: String = field0; } }
    fn build_move(field0: String) -> GameError { GameError::Move(field0) }
    implements!(GameError: Clone + Debug + Display + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe + std::error::Error);
}

mod goal_type {
    use super::*;
    fn variants(it: Goal) { match it { Goal::Checkmate | Goal::Capture => {}, _ => {} } }
    const _: () = assert!(Goal::Checkmate as isize == 0);
    const _: () = assert!(Goal::Capture as isize == 1);
    implements!(Goal: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod kind_type {
    use super::*;
    fn variants(it: Kind) { match it { Kind::Padati | Kind::Ratha | Kind::Ashva | Kind::Gaja | Kind::Mantri | Kind::Raja => {} } }
    const _: () = assert!(Kind::Padati as isize == 0);
    const _: () = assert!(Kind::Ratha as isize == 1);
    const _: () = assert!(Kind::Ashva as isize == 2);
    const _: () = assert!(Kind::Gaja as isize == 3);
    const _: () = assert!(Kind::Mantri as isize == 4);
    const _: () = assert!(Kind::Raja as isize == 5);
    const ALL: [Kind; 6] = Kind::ALL;
    const fn index(it: Kind) -> usize { Kind::index(it) }
    const fn face(it: Kind) -> u8 { Kind::face(it) }
    fn from_face(face: u8) -> Option<Kind> { Kind::from_face(face) }
    const fn letter(it: Kind) -> char { Kind::letter(it) }
    fn from_letter(letter: char) -> Option<Kind> { Kind::from_letter(letter) }
    implements!(Kind: Clone + Copy + Debug + Display + Eq + Hash + Ord + PartialEq + PartialOrd + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod move_type {
    use super::*;
    const PASS: Move = Move::PASS;
    const fn code(it: Move) -> u16 { Move::code(it) }
    const fn from_code(code: u16) -> Move { Move::from_code(code) }
    const fn is_pass(it: Move) -> bool { Move::is_pass(it) }
    const fn from(it: Move) -> Square { Move::from(it) }
    const fn to(it: Move) -> Square { Move::to(it) }
    const fn promotion(it: Move) -> Option<Kind> { Move::promotion(it) }
    implements!(Move: Clone + Copy + Debug + Display + Eq + Hash + Ord + PartialEq + PartialOrd + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod outcome_type {
    use super::*;
    fn field_winner(it: Outcome) -> Option<Side> { it.winner }
    fn field_reason(it: Outcome) -> Reason { it.reason }
    fn build_outcome(winner: Option<Side>, reason: Reason) -> Outcome { Outcome { winner, reason } }
    const fn result(it: Outcome) -> &'static str { Outcome::result(it) }
    fn value_for(it: Outcome, side: Side) -> f32 { Outcome::value_for(it, side) }
    implements!(Outcome: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod pgn_type {
    use super::*;
    fn new<'a>(game: &'a Game) -> Pgn<'a> { Pgn::new(game) }
    fn tag<'a>(it: Pgn<'a>, name: &str, value: impl ToString) -> Pgn<'a> { Pgn::tag(it, name, value) }
    fn comments<'a>(it: Pgn<'a>, comments: Vec<String>) -> Pgn<'a> { Pgn::comments(it, comments) }
    implements!(Pgn<'static>: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
    implements!(Pgn<'_>: Display);
}

mod piece_type {
    use super::*;
    fn field_side(it: Piece) -> Side { it.side }
    fn field_kind(it: Piece) -> Kind { it.kind }
    fn build_piece(side: Side, kind: Kind) -> Piece { Piece { side, kind } }
    const fn letter(it: Piece) -> char { Piece::letter(it) }
    implements!(Piece: Clone + Copy + Debug + Eq + Hash + Ord + PartialEq + PartialOrd + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod position_type {
    use super::*;
    fn possible_rolls(it: &Position) -> Vec<Kind> { Position::possible_rolls(it) }
    fn rolled(it: &Position, kind: Kind) -> Option<Position> { Position::rolled(it, kind) }
    fn random_roll(it: &Position, random: &mut impl Rng) -> Option<Kind> { Position::random_roll(it, random) }
    fn outcome(it: &Position) -> Option<Outcome> { Position::outcome(it) }
    fn from_fen(rules: Rules, fen: &str) -> Result<Position, GameError> { Position::from_fen(rules, fen) }
    fn fen(it: &Position) -> String { Position::fen(it) }
    fn legal_moves(it: &Position) -> Vec<Move> { Position::legal_moves(it) }
    fn perft(it: &Position, depth: u32) -> u64 { Position::perft(it, depth) }
    fn start(rules: Rules) -> Position { Position::start(rules) }
    fn rules(it: &Position) -> &Rules { Position::rules(it) }
    fn mover(it: &Position) -> Side { Position::mover(it) }
    fn roll(it: &Position) -> Option<Kind> { Position::roll(it) }
    fn awaits_roll(it: &Position) -> bool { Position::awaits_roll(it) }
    fn quiet_plies(it: &Position) -> u16 { Position::quiet_plies(it) }
    fn move_number(it: &Position) -> u32 { Position::move_number(it) }
    fn may_leap(it: &Position, side: Side) -> bool { Position::may_leap(it, side) }
    fn hash(it: &Position) -> u64 { Position::hash(it) }
    fn piece_at(it: &Position, square: Square) -> Option<Piece> { Position::piece_at(it, square) }
    fn count(it: &Position, side: Side, kind: Kind) -> usize { Position::count(it, side, kind) }
    fn army_size(it: &Position, side: Side) -> usize { Position::army_size(it, side) }
    fn in_check(it: &Position) -> bool { Position::in_check(it) }
    fn is_capture(it: &Position, played: Move) -> bool { Position::is_capture(it, played) }
    fn after(it: &Position, played: Move) -> Position { Position::after(it, played) }
    fn san(it: &Position, played: Move) -> String { Position::san(it, played) }
    fn san_line(it: &Position, moves: &[Move]) -> Vec<String> { Position::san_line(it, moves) }
    fn parse_move(it: &Position, text: &str) -> Result<Move, GameError> { Position::parse_move(it, text) }
    implements!(Position: Clone + Copy + Debug + Display + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod promotion_type {
    use super::*;
    fn variants(it: Promotion) { match it { Promotion::Minister | Promotion::ByFile => {}, _ => {} } }
    const _: () = assert!(Promotion::Minister as isize == 0);
    const _: () = assert!(Promotion::ByFile as isize == 1);
    implements!(Promotion: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod reason_type {
    use super::*;
    fn variants(it: Reason) { match it { Reason::RajaCaptured | Reason::Checkmate | Reason::UnansweredCheck | Reason::BareRaja | Reason::BothBare | Reason::Stalemate | Reason::Repetition | Reason::QuietMoves => {}, _ => {} } }
    const _: () = assert!(Reason::RajaCaptured as isize == 0);
    const _: () = assert!(Reason::Checkmate as isize == 1);
    const _: () = assert!(Reason::UnansweredCheck as isize == 2);
    const _: () = assert!(Reason::BareRaja as isize == 3);
    const _: () = assert!(Reason::BothBare as isize == 4);
    const _: () = assert!(Reason::Stalemate as isize == 5);
    const _: () = assert!(Reason::Repetition as isize == 6);
    const _: () = assert!(Reason::QuietMoves as isize == 7);
    const ALL: &[Reason] = Reason::ALL;
    const fn name(it: Reason) -> &'static str { Reason::name(it) }
    implements!(Reason: Clone + Copy + Debug + Display + Eq + Hash + Ord + PartialEq + PartialOrd + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod rules_type {
    use super::*;
    fn field_setup(it: Rules) -> Setup { it.setup }
    fn field_elephant(it: Rules) -> Elephant { it.elephant }
    fn field_chariot(it: Rules) -> Chariot { it.chariot }
    fn field_promotion(it: Rules) -> Promotion { it.promotion }
    fn field_raja_leap(it: Rules) -> bool { it.raja_leap }
    fn field_goal(it: Rules) -> Goal { it.goal }
    fn field_stalemate(it: Rules) -> Stalemate { it.stalemate }
    fn field_bare_king(it: Rules) -> BareKing { it.bare_king }
    fn field_repetitions(it: Rules) -> u16 { it.repetitions }
    fn field_quiet_moves(it: Rules) -> u16 { it.quiet_moves }
    fn field_unanswered_check(it: Rules) -> UnansweredCheck { it.unanswered_check }
    fn explain(it: &Rules) -> Vec<String> { Rules::explain(it) }
    fn presets() -> &'static [(&'static str, Rules)] { Rules::presets() }
    fn preset(name: &str) -> Result<Rules, GameError> { Rules::preset(name) }
    fn choose(preset_or_file: &str, changes: &[impl AsRef<str>]) -> Result<Rules, GameError> { Rules::choose(preset_or_file, changes) }
    fn with_changes(it: Rules, changes: &[impl AsRef<str>]) -> Result<Rules, GameError> { Rules::with_changes(it, changes) }
    fn changes_from(it: &Rules, base: &Rules) -> Vec<String> { Rules::changes_from(it, base) }
    fn nearest_preset(it: &Rules) -> (&'static str, Vec<String>) { Rules::nearest_preset(it) }
    fn has_dice(it: &Rules) -> bool { Rules::has_dice(it) }
    fn is_lone(it: &Rules, side: Side) -> bool { Rules::is_lone(it, side) }
    fn is_mirror_symmetric(it: &Rules) -> bool { Rules::is_mirror_symmetric(it) }
    fn validate(it: &Rules) -> Result<(), GameError> { Rules::validate(it) }
    implements!(Rules: Clone + Copy + Debug + Default + Display + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod setup_type {
    use super::*;
    fn variants(it: Setup) { match it { Setup::Crosswise | Setup::FacingE | Setup::FacingD | Setup::LoneRaja => {}, _ => {} } }
    const _: () = assert!(Setup::Crosswise as isize == 0);
    const _: () = assert!(Setup::FacingE as isize == 1);
    const _: () = assert!(Setup::FacingD as isize == 2);
    const _: () = assert!(Setup::LoneRaja as isize == 3);
    implements!(Setup: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod side_type {
    use super::*;
    fn variants(it: Side) { match it { Side::White | Side::Black => {} } }
    const _: () = assert!(Side::White as isize == 0);
    const _: () = assert!(Side::Black as isize == 1);
    const BOTH: [Side; 2] = Side::BOTH;
    const fn index(it: Side) -> usize { Side::index(it) }
    implements!(Side: Clone + Copy + Debug + Display + Eq + Hash + Not<Output = Side> + Ord + PartialEq + PartialOrd + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod square_type {
    use super::*;
    const fn at(file: i32, rank: i32) -> Option<Square> { Square::at(file, rank) }
    fn parse(name: &str) -> Option<Square> { Square::parse(name) }
    fn all() -> impl DoubleEndedIterator<Item = Square> { Square::all() }
    const fn index(it: Square) -> usize { Square::index(it) }
    const fn file(it: Square) -> usize { Square::file(it) }
    const fn rank(it: Square) -> usize { Square::rank(it) }
    implements!(Square: Clone + Copy + Debug + Display + Eq + Hash + Ord + PartialEq + PartialOrd + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod stalemate_type {
    use super::*;
    fn variants(it: Stalemate) { match it { Stalemate::Loss | Stalemate::Win | Stalemate::Draw => {}, _ => {} } }
    const _: () = assert!(Stalemate::Loss as isize == 0);
    const _: () = assert!(Stalemate::Win as isize == 1);
    const _: () = assert!(Stalemate::Draw as isize == 2);
    implements!(Stalemate: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}

mod turn_type {
    use super::*;
    fn field_before(it: Turn) -> Position { it.before }
    fn field_played(it: Turn) -> Move { it.played }
    fn build_turn(before: Position, played: Move) -> Turn { Turn { before, played } }
    implements!(Turn: Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod unanswered_check_type {
    use super::*;
    fn variants(it: UnansweredCheck) { match it { UnansweredCheck::Reroll | UnansweredCheck::Loss => {}, _ => {} } }
    const _: () = assert!(UnansweredCheck::Reroll as isize == 0);
    const _: () = assert!(UnansweredCheck::Loss as isize == 1);
    implements!(UnansweredCheck: Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Serialize + Sync + Unpin + UnwindSafe + for<'de> Deserialize<'de>);
}
