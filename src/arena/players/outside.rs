//! A UCI engine in another process as a player.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::handshake::Launch;
use super::process::{Process, Wait};
use super::{Fault, Offence, Player, Reply, Request};
use crate::arena::{Limit, Score};
use crate::game::{Game, Move, Position, Side};
use crate::random::Random;

/// Under a node limit, an engine has the timeout and the time that it would need at this speed.
const SLOWEST_NODES_A_SECOND: f64 = 10_000.0;

/// An engine has started once before its first game, so a slow start means a busy machine.
const STARTING_TIMEOUTS: u32 = 6;

pub(super) struct Outside {
    launch: Launch,
    /// `None` until the first game and after a fault; the next game starts a fresh one.
    process: Option<Process>,
    /// The `position` command for the game's first `plies`.
    history: String,
    plies: usize,
}

impl Outside {
    pub fn new(launch: Launch) -> Self {
        Self { launch, process: None, history: String::new(), plies: 0 }
    }

    /// Runs a conversation, and keeps the process only if that went well.
    fn converse<T>(
        &mut self,
        stop: &AtomicBool,
        talk: impl FnOnce(&mut Process) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let start = || self.launch.start(STARTING_TIMEOUTS * self.launch.timeout, stop);
        let mut process = self.process.take().map_or_else(start, Ok)?;
        let answer = talk(&mut process)?;
        self.process = Some(process);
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

impl Player for Outside {
    fn new_game(&mut self, _: Random, stop: &AtomicBool) -> Result<(), Fault> {
        self.plies = 0;
        let wait = Wait { answer: "readyok", patience: self.launch.timeout, stop };
        self.converse(stop, |process| process.ask("ucinewgame\nisready\n", &wait, |_| {}).map(drop))
    }

    fn think(&mut self, game: &Game, request: &Request, stop: &AtomicBool) -> Result<Reply, Fault> {
        let question = self.position_command(game) + &go_command(request, game.position().mover());
        let nodes = request.limits().nodes.unwrap_or(0) as f64;
        let unlimited = self.launch.timeout + Duration::from_secs_f64(nodes / SLOWEST_NODES_A_SECOND);
        let wait = Wait { answer: "bestmove", patience: request.deadline.unwrap_or(unlimited), stop };
        let reply = self.converse(stop, |process| {
            let mut info = String::new();
            let answer = process.ask(&question, &wait, |line| {
                if is_main_score(line) {
                    line.clone_into(&mut info);
                }
            })?;
            let number = |name| number_after(&info, name);
            Ok(Reply {
                played: legal_move(game.position(), &answer)?,
                score: number("cp").map(Score::Centipawns).or_else(|| number("mate").map(Score::Mate)),
                depth: number("depth").map_or(0, i32::unsigned_abs),
            })
        });
        match reply {
            Err(Fault::Forfeit(Offence::Hang, detail)) if request.clock.is_some() => {
                Err(Fault::Forfeit(Offence::Time, detail))
            }
            reply => reply,
        }
    }
}

fn go_command(request: &Request, mover: Side) -> String {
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

fn is_main_score(line: &str) -> bool {
    let is_info = line.starts_with("info") && !line.starts_with("info string");
    is_info && line.contains("score") && number_after(line, "multipv").is_none_or(|place| place == 1)
}

fn number_after(line: &str, name: &str) -> Option<i32> {
    line.split_ascii_whitespace().skip_while(|word| *word != name).nth(1)?.parse().ok()
}

fn legal_move(position: &Position, answer: &str) -> Result<Move, Fault> {
    let word = answer.split_ascii_whitespace().next().unwrap_or_default();
    position.parse_move(word).map_err(|_| {
        let word: String = word.chars().take(20).flat_map(char::escape_debug).collect();
        Fault::Forfeit(Offence::IllegalMove, format!("played `{word}` in {}", position.fen()))
    })
}
