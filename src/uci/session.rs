//! The UCI engine's state, and its search on a thread of its own.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};

use super::commands::{Command, CommandQueue, Go, Priority, read_position};
use super::info::info_lines;
use super::options::Options;
use super::{ENGINE_NAME, Message, Output};
use crate::game::Game;
use crate::random::{self, Random};
use crate::search::{Analysis, Engine};

/// Stockfish's word for it; `0000` would be a pass.
const NO_MOVE: &str = "bestmove (none)";

pub(super) struct Session {
    options: Options,
    /// Made when first needed, so that options may come in any order, and moved into each search.
    engine: Option<Engine>,
    game: Game,
    dice: Random,
    search: Option<Search>,
    output: Output,
    wake: SyncSender<Message>,
}

struct Search {
    thread: JoinHandle<(Engine, String)>,
    stop: Arc<AtomicBool>,
    infinite: bool,
}

/// Wakes the main loop even if the search panics.
struct WakeOnDrop(SyncSender<Message>);

impl Drop for WakeOnDrop {
    fn drop(&mut self) {
        let _ = self.0.send(Message::SearchEnded);
    }
}

impl Session {
    pub fn new(options: Options, output: Output, wake: SyncSender<Message>) -> Self {
        let game = Game::start(options.rules().unwrap_or_default());
        Self {
            dice: random::from_seed_or_clock(None),
            options,
            engine: None,
            game,
            search: None,
            output,
            wake,
        }
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Runs a command while no search does. Only a failure to write is fatal.
    pub fn execute(&mut self, command: Command) -> io::Result<()> {
        let (outcome, answer) = match command {
            Command::Uci => (self.identify(), Some("uciok")),
            Command::IsReady => (self.get_ready(), Some("readyok")),
            Command::SetOption(text) => (self.set_option(&text), None),
            Command::NewGame => (self.new_game(), None),
            Command::Position(text) => (self.set_position(&text), None),
            Command::Go(text) => (self.go(&text), (!self.is_searching()).then_some(NO_MOVE)),
            Command::Show => (self.show(), None),
            Command::Stop | Command::Quit | Command::EndOfInput => (Ok(()), None),
        };
        outcome.or_else(|error| self.output.send_error(&error))?;
        answer.map_or(Ok(()), |word| self.output.send(word))
    }

    /// Stops the search if a queued command asks for that, or would otherwise wait for ever.
    pub fn stop_if_needed(&self, queue: &CommandQueue) {
        let is_blocked = queue.has(Priority::Go) || queue.has(Priority::EndOfInput);
        if let Some(search) =
            self.search.as_ref().filter(|search| queue.has(Priority::Stop) || search.infinite && is_blocked)
        {
            search.stop.store(true, Ordering::Relaxed);
            search.thread.thread().unpark();
        }
    }

    /// Answers for a search that has ended. The GUI's next command therefore finds none running.
    pub fn finish_search(&mut self) -> Result<()> {
        if let Some(search) = self.search.take() {
            let (engine, answer) = search.thread.join().map_err(|_| anyhow!("the search failed"))?;
            self.engine = Some(engine);
            self.output.send(answer)?;
        }
        Ok(())
    }

    fn identify(&self) -> Result<()> {
        let (version, options) = (env!("CARGO_PKG_VERSION"), self.options.describe());
        Ok(self.output.send(format_args!(
            "id name {ENGINE_NAME} {version}\nid author the Chaturanga project\n{options}"
        ))?)
    }

    fn show(&self) -> Result<()> {
        let position = self.game.position();
        Ok(self.output.send(format_args!(
            "{position}\nFen: {}\nRules: {}",
            position.fen(),
            position.rules()
        ))?)
    }

    fn set_option(&mut self, text: &str) -> Result<()> {
        let seed = self.options.seed;
        self.options.set(text)?;
        self.engine = None;
        if self.options.seed != seed {
            self.dice = random::from_seed_or_clock(Some(self.options.seed).filter(|&seed| seed != 0));
        }
        if let Some(rules) = self.options.rules().ok().filter(|rules| rules != self.game.rules()) {
            self.game = Game::start(rules);
        }
        Ok(())
    }

    fn new_game(&mut self) -> Result<()> {
        self.engine.iter_mut().for_each(Engine::new_game);
        self.set_position("startpos")
    }

    fn set_position(&mut self, text: &str) -> Result<()> {
        self.game = read_position(text, self.options.rules()?)?;
        Ok(())
    }

    /// Loads the network and takes the memory, so that the first search spends no time on either.
    fn get_ready(&mut self) -> Result<()> {
        if self.engine.is_none() {
            let engine = self.take_engine()?;
            self.engine.insert(engine).allocate(self.game.rules())?;
        }
        Ok(())
    }

    fn take_engine(&mut self) -> Result<Engine> {
        if let Some(engine) = self.engine.take() {
            return Ok(engine);
        }
        let (engine, notices) = self.options.engine()?;
        notices.iter().try_for_each(|notice| self.output.send(format_args!("info string {notice}")))?;
        Ok(engine)
    }

    /// The game to search, after the engine's own roll if one is due.
    fn rolled_game(&mut self) -> Result<Game> {
        let mut game = self.game.clone();
        if let Some(kind) = game.position().random_roll(&mut self.dice) {
            self.output.send(format_args!("info string roll {} ({kind})", kind.face()))?;
            // A game refuses a roll once it is over, but a GUI may still ask for a move.
            if game.roll(kind).is_err() {
                game = Game::from_position(game.position().rolled(kind).unwrap_or(*game.position()));
            }
        }
        Ok(game)
    }

    fn go(&mut self, text: &str) -> Result<()> {
        let Go { limits, infinite, warning } = Go::parse(text, self.game.position().mover());
        warning.map_or(Ok(()), |warning| self.output.send_error(&anyhow!(warning)))?;
        let (mut engine, game) = (self.take_engine()?, self.rolled_game()?);
        let stop = Arc::new(AtomicBool::new(false));
        let (output, lines, stopped) = (self.output.clone(), self.options.search.lines, Arc::clone(&stop));
        let wake = WakeOnDrop(self.wake.clone());
        let thread = thread::spawn(move || {
            let _wake = wake;
            let mut report = |analysis: &Analysis| {
                let info = info_lines(analysis, lines);
                if !info.is_empty() && output.send(info.trim_end()).is_err() {
                    stopped.store(true, Ordering::Relaxed);
                }
            };
            let searched = engine.search(&game, &limits, &stopped, &mut report);
            let best = match &searched {
                Ok(analysis) => {
                    report(analysis);
                    analysis.best_move()
                }
                Err(error) => {
                    let _ = output.send_error(error);
                    // An unsearched move would pass for this engine's play.
                    None
                }
            };
            while infinite && !stopped.load(Ordering::Relaxed) {
                thread::park();
            }
            (engine, best.map_or(NO_MOVE.into(), |best| format!("bestmove {best}")))
        });
        self.search = Some(Search { thread, stop, infinite });
        Ok(())
    }
}
