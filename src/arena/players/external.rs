//! A UCI engine in another process as a player.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::anyhow;

use super::handshake::{RunningEngine, UciConfig};
use super::process::Expect;
use super::{ForfeitReason, MoveReply, MoveRequest, Player, PlayerError};
use crate::arena::Limit;
use crate::game::{Game, Move, Position, Side};
use crate::random::Random;
use crate::uci::{ERROR_PREFIX, Score};

/// Under a node limit, an engine has the timeout and the time that it would need at this speed.
const MIN_NODES_PER_SECOND: f64 = 10_000.0;

/// An engine has started once before its first game, so a slow start means a busy machine.
const RESTART_TIMEOUT_FACTOR: u32 = 6;

pub(super) struct ExternalEngine {
    config: UciConfig,
    /// `None` until the first game and after a forfeit; the next game starts a fresh one.
    engine: Option<RunningEngine>,
    /// The `position` command for the game's first `plies`.
    history: String,
    plies: usize,
}

impl ExternalEngine {
    pub fn new(config: UciConfig) -> Self {
        Self { config, engine: None, history: String::new(), plies: 0 }
    }

    /// Starts the engine if it is not running, and keeps it only if the exchange succeeds.
    fn with_engine<T>(
        &mut self,
        stop: &AtomicBool,
        exchange: impl FnOnce(&mut RunningEngine) -> Result<T, PlayerError>,
    ) -> Result<T, PlayerError> {
        let start = || self.config.start(RESTART_TIMEOUT_FACTOR * self.config.timeout, stop);
        let mut engine = self.engine.take().map_or_else(start, Ok)?;
        let answer = exchange(&mut engine)?;
        self.engine = Some(engine);
        Ok(answer)
    }

    fn position_command(&mut self, game: &Game) -> String {
        // Only a FEN can carry a roll that no move has followed yet.
        if game.position().roll().is_some() || game.turns().is_empty() {
            return format!("position fen {}\n", game.position().fen());
        }
        if self.plies == 0 {
            self.history = format!("position fen {} moves", game.start_position().fen());
        }
        for turn in &game.turns()[self.plies..] {
            let _ = write!(self.history, " {}", turn.played);
        }
        self.plies = game.turns().len();
        format!("{}\n", self.history)
    }
}

impl Player for ExternalEngine {
    fn new_game(&mut self, _: Random, stop: &AtomicBool) -> Result<(), PlayerError> {
        self.plies = 0;
        let expect = Expect { answer: "readyok", timeout: self.config.timeout, stop };
        self.with_engine(stop, |engine| {
            engine.process.ask("ucinewgame\nisready\n", &expect, |_| {}).map(drop)
        })
    }

    fn choose_move(
        &mut self,
        game: &Game,
        request: &MoveRequest,
        stop: &AtomicBool,
    ) -> Result<MoveReply, PlayerError> {
        let commands = self.position_command(game) + &go_command(request, game.position().mover());
        let nodes = request.limits().nodes.unwrap_or(0) as f64;
        let unlimited = self.config.timeout + Duration::from_secs_f64(nodes / MIN_NODES_PER_SECOND);
        let expect = Expect { answer: "bestmove", timeout: request.deadline.unwrap_or(unlimited), stop };
        let program = self.config.program.clone();
        let reply = self.with_engine(stop, |engine| {
            let (mut info, mut failure) = (ScoreLines::default(), None);
            let answer = engine.process.ask(&commands, &expect, |line| {
                info.read_line(line);
                failure = failure.take().or_else(|| line.strip_prefix(ERROR_PREFIX).map(str::to_owned));
            })?;
            // Such a game would measure the failure, and not the player.
            if let Some(failure) = failure.filter(|_| engine.is_ours) {
                return Err(anyhow!("`{program}` cannot search: {failure}").into());
            }
            let ScoreLines { score, later_bound, depth } = info;
            Ok(MoveReply { played: legal_move(game.position(), &answer)?, score, later_bound, depth })
        });
        match reply {
            Err(PlayerError::Forfeit(ForfeitReason::Hang, detail)) if request.clock.is_some() => {
                Err(PlayerError::Forfeit(ForfeitReason::Time, detail))
            }
            reply => reply,
        }
    }
}

fn go_command(request: &MoveRequest, mover: Side) -> String {
    match (request.limit, request.clock) {
        (Limit::Nodes(nodes), _) => format!("go nodes {nodes}\n"),
        (Limit::Movetime(time), _) => format!("go movetime {}\n", time.as_millis()),
        (Limit::Clock(_), own) => {
            let mut command = String::from("go");
            for (side, letter) in [(Side::White, 'w'), (Side::Black, 'b')] {
                // Engines expect both clocks, even when the opponent has none.
                if let Some(clock) = if side == mover { own } else { request.opponent_clock.or(own) } {
                    let (time, increment) = (clock.remaining.as_millis().max(1), clock.increment.as_millis());
                    let _ = write!(command, " {letter}time {time} {letter}inc {increment}");
                }
            }
            command
                .extend(own.and_then(|clock| clock.moves_to_go).map(|moves| format!(" movestogo {moves}")));
            command + "\n"
        }
    }
}

/// What the `info` lines of one search said about the best move.
#[derive(Default)]
struct ScoreLines {
    score: Option<Score>,
    later_bound: Option<Score>,
    depth: u32,
}

impl ScoreLines {
    fn read_line(&mut self, line: &str) {
        // The rest of a line after `string` is free text.
        let line = line.split_once("string").map_or(line, |(fields, _)| fields);
        let number = |name| number_after(line, name);
        if !line.starts_with("info")
            || !line.contains("score")
            || number("multipv").is_some_and(|rank| rank != 1)
        {
            return;
        }
        let score = number("cp").map(Score::Centipawns).or_else(|| number("mate").map(Score::Mate));
        if line.contains("lowerbound") || line.contains("upperbound") {
            self.later_bound = score;
        } else {
            *self = Self { score, later_bound: None, depth: number("depth").map_or(0, i32::unsigned_abs) };
        }
    }
}

fn number_after(line: &str, name: &str) -> Option<i32> {
    line.split_ascii_whitespace().skip_while(|word| *word != name).nth(1)?.parse().ok()
}

fn legal_move(position: &Position, answer: &str) -> Result<Move, PlayerError> {
    let word = answer.split_ascii_whitespace().next().unwrap_or_default();
    position.parse_move(word).map_err(|_| {
        let word: String = word.chars().take(20).flat_map(char::escape_debug).collect();
        PlayerError::Forfeit(ForfeitReason::IllegalMove, format!("played `{word}` in {}", position.fen()))
    })
}
