//! The UCI engine's state, and its search on a thread of its own.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};

use super::commands::{Command, Go, Urgency, Waiting, read_position};
use super::info::info_lines;
use super::options::Setup;
use super::{ENGINE_NAME, Message, Output};
use crate::game::Game;
use crate::random::{self, Random};
use crate::search::{Analysis, Engine};

/// Stockfish's word for it; `0000` would be a pass.
const NO_MOVE: &str = "bestmove (none)";

pub(super) struct Session {
    setup: Setup,
    /// Made when first needed, so that options may come in any order, and lent to each search.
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
struct Farewell(SyncSender<Message>);

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = self.0.send(Message::SearchEnded);
    }
}

impl Session {
    pub fn new(setup: Setup, output: Output, wake: SyncSender<Message>) -> Self {
        let game = Game::start(setup.rules().unwrap_or_default());
        Self { dice: random::from_seed_or_clock(None), setup, engine: None, game, search: None, output, wake }
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Runs a command while no search does. Only a failure to write is fatal.
    pub fn execute(&mut self, command: Command) -> io::Result<()> {
        let (outcome, last_word) = match command {
            Command::Uci => (self.introduce(), Some("uciok")),
            Command::IsReady => {
                (self.take_engine().map(|engine| self.engine = Some(engine)), Some("readyok"))
            }
            Command::SetOption(text) => (self.set_option(&text), None),
            Command::NewGame => (self.new_game(), None),
            Command::Position(text) => (self.set_position(&text), None),
            Command::Go(text) => (self.go(&text), (!self.is_searching()).then_some(NO_MOVE)),
            Command::Show => (self.show(), None),
            Command::Stop | Command::Quit | Command::EndOfInput => (Ok(()), None),
        };
        outcome.or_else(|error| self.output.complain(&error))?;
        last_word.map_or(Ok(()), |word| self.output.say(word))
    }

    /// Stops the search if a waiting command asks for that, or would otherwise wait for ever.
    pub fn heed(&self, waiting: &Waiting) {
        let is_blocked = waiting.has(Urgency::Go) || waiting.has(Urgency::EndOfInput);
        if let Some(search) =
            self.search.as_ref().filter(|search| waiting.has(Urgency::Stop) || search.infinite && is_blocked)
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
            self.output.say(answer)?;
        }
        Ok(())
    }

    fn introduce(&self) -> Result<()> {
        let (version, options) = (env!("CARGO_PKG_VERSION"), self.setup.describe());
        Ok(self.output.say(format_args!(
            "id name {ENGINE_NAME} {version}\nid author the Chaturanga project\n{options}"
        ))?)
    }

    fn show(&self) -> Result<()> {
        let position = self.game.position();
        Ok(self.output.say(format_args!(
            "{position}\nFen: {}\nRules: {}",
            position.fen(),
            position.rules()
        ))?)
    }

    fn set_option(&mut self, text: &str) -> Result<()> {
        let seed = self.setup.seed;
        self.setup.set(text)?;
        self.engine = None;
        if self.setup.seed != seed {
            self.dice = random::from_seed_or_clock(Some(self.setup.seed).filter(|&seed| seed != 0));
        }
        if let Some(rules) = self.setup.rules().ok().filter(|rules| rules != self.game.rules()) {
            self.game = Game::start(rules);
        }
        Ok(())
    }

    fn new_game(&mut self) -> Result<()> {
        self.engine.iter_mut().for_each(Engine::new_game);
        self.set_position("startpos")
    }

    fn set_position(&mut self, text: &str) -> Result<()> {
        self.game = read_position(text, self.setup.rules()?)?;
        Ok(())
    }

    fn take_engine(&mut self) -> Result<Engine> {
        if let Some(engine) = self.engine.take() {
            return Ok(engine);
        }
        let (engine, notice) = self.setup.engine()?;
        notice.map_or(Ok(()), |notice| self.output.say(format_args!("info string {notice}")))?;
        Ok(engine)
    }

    /// The game to search, after the engine's own roll if one is due.
    fn rolled_game(&mut self) -> Result<Game> {
        let mut game = self.game.clone();
        if let Some(kind) = game.position().random_roll(&mut self.dice) {
            self.output.say(format_args!("info string roll {} ({kind})", kind.face()))?;
            // A game refuses a roll once it is over, but a GUI may still ask for a move.
            if game.roll(kind).is_err() {
                game = Game::from_position(game.position().rolled(kind).unwrap_or(*game.position()));
            }
        }
        Ok(game)
    }

    fn go(&mut self, text: &str) -> Result<()> {
        let Go { limits, infinite, complaint } = Go::parse(text, self.game.position().mover());
        complaint.map_or(Ok(()), |complaint| self.output.complain(&anyhow!(complaint)))?;
        let (mut engine, game) = (self.take_engine()?, self.rolled_game()?);
        let stop = Arc::new(AtomicBool::new(false));
        let (output, lines, stopped) = (self.output.clone(), self.setup.options.lines, Arc::clone(&stop));
        let farewell = Farewell(self.wake.clone());
        let thread = thread::spawn(move || {
            let _farewell = farewell;
            let mut report = |analysis: &Analysis| {
                let info = info_lines(analysis, lines);
                if !info.is_empty() && output.say(info.trim_end()).is_err() {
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
                    let _ = output.complain(error);
                    game.position().move_list().first().copied()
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
