//! The command `play`: a game in the terminal.

mod board;

use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chaturanga::arena::Level;
use chaturanga::engine::Score;
use chaturanga::game::{Game, Move, Pgn, Side};
use chaturanga::search::{Engine, Limits};
use chaturanga::support::random::{self, Random};
use rand::RngExt;

use crate::common::say;
use crate::player::uci::NetworkFlags;

const HINT_TIME: Duration = Duration::from_millis(500);
const MAX_LINE_BYTES: u64 = 4096;
const HELP: &str = "\
Type a move, as Nf3 or g1f3, or one of:
  moves      list your legal moves        hint       ask the engine for a move
  undo       take back your last move     level N    set its strength, 1 to 10
  board      show the board again         rules      how pieces move and games end
  fen, pgn   print the position or game   save FILE  write the game to a new file
  new        start again                  resign, quit";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    network: NetworkFlags,
    /// The engine's strength, from 1 (mostly at random) to 10 (full strength)
    #[arg(long, value_name = "N", default_value_t)]
    level: Level,
    /// Your side; in Sarvatobhadra Black is the lone Raja
    #[arg(long, default_value = "white", ignore_case = true, value_parser = ["white", "black"])]
    side: String,
    /// The position [default: the start]
    #[arg(long)]
    fen: Option<String>,
    /// The seed of the dice and of the engine's mistakes [default: different each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

struct Session {
    game: Game,
    engine: Engine,
    level: Level,
    human: Side,
    resigned: bool,
    random: Random,
    /// Each ply has its own roll under this seed, so that undoing never changes the dice.
    dice: u64,
}

pub fn run(args: Args) -> Result<()> {
    let (network, rules) = args.network.open()?;
    let mut random = random::from_seed_or_clock(args.seed);
    let mut session = Session {
        game: Game::from_fen(rules, args.fen.as_deref())?,
        engine: Engine::new(network, Default::default()).with_tables(args.network.tables(&rules)?),
        level: args.level,
        human: if args.side.eq_ignore_ascii_case("black") { Side::Black } else { Side::White },
        resigned: false,
        dice: random.random(),
        random,
    };
    say(format!("You play {} at {rules}, against level {}.\n{HELP}", session.human, session.level))?;
    session.advance()?;
    while let Some(line) = session.prompt()? {
        let (word, rest) = line.split_once(' ').unwrap_or((&line, ""));
        match word.to_lowercase().as_str() {
            "quit" | "exit" | "q" => break,
            "" => {}
            command => {
                session.run_command(command, rest.trim(), &line).or_else(|error| say(format!("{error:#}")))?
            }
        }
    }
    Ok(())
}

impl Session {
    fn is_over(&self) -> bool {
        self.resigned || self.game.outcome().is_some()
    }

    fn prompt(&self) -> Result<Option<String>> {
        let position = self.game.position();
        let turn = match (self.is_over(), position.roll()) {
            (true, _) => "new, undo, save FILE or quit".into(),
            (_, Some(kind)) => {
                format!("{}. {}, move {}", position.move_number(), self.human, board::die(kind))
            }
            (_, None) => format!("{}. {}", position.move_number(), self.human),
        };
        write!(io::stdout(), "{turn}> ").and_then(|()| io::stdout().flush())?;
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let text = String::from_utf8_lossy(&line).replace(char::is_control, " ").trim().to_owned();
        // A script's moves are echoed, so that its output reads as a game.
        if line.is_empty() || !input.is_terminal() {
            say(&text)?;
        }
        Ok((!line.is_empty()).then_some(text))
    }

    fn run_command(&mut self, command: &str, argument: &str, line: &str) -> Result<()> {
        match command {
            "help" | "?" => say(HELP),
            "board" => self.show(),
            "rules" => say(self.game.rules().explain().join("\n")),
            "fen" => say(self.game.position().fen()),
            "pgn" => say(self.pgn().trim_end()),
            "save" => self.save(argument),
            "level" => {
                self.level = argument.parse().context("level")?;
                say(format!("The engine now plays at level {}.", self.level))
            }
            "undo" => self.undo(),
            "new" => {
                (self.game, self.resigned) = (Game::from_position(*self.game.start_position()), false);
                self.dice = self.random.random();
                self.advance()
            }
            _ if self.is_over() => say("The game is over."),
            "moves" => say(self.legal_moves()),
            "hint" => self.hint(),
            "resign" => {
                self.resigned = true;
                say(format!("You resign: {}.", self.result()))
            }
            _ => self.play_typed(line),
        }
    }

    fn play_typed(&mut self, text: &str) -> Result<()> {
        let Ok(played) = self.game.position().parse_move(text.rsplit('.').next().unwrap_or(text)) else {
            return say(format!(
                "`{text:.40}` is not one legal move, nor a command (see `help`). {}",
                self.legal_moves()
            ));
        };
        self.game.play(played)?;
        self.advance()
    }

    fn legal_moves(&self) -> String {
        let position = self.game.position();
        let mut names: Vec<String> =
            position.legal_moves().iter().map(|&listed| position.san(listed)).collect();
        names.sort();
        format!("You can play: {}", names.join(" "))
    }

    /// Rolls, passes and lets the engine move, until the human has a choice or the game is over.
    fn advance(&mut self) -> Result<()> {
        let mut messages = Vec::new();
        while !self.is_over() {
            let position = *self.game.position();
            let is_human = position.mover() == self.human;
            if let Some(kind) =
                position.random_roll(&mut random::stream(self.dice, self.game.turns().len() as u64))
            {
                messages.push(format!(
                    "{} {}.",
                    if is_human { "You roll" } else { "The engine rolls" },
                    board::die(kind)
                ));
                self.game.roll(kind)?;
            } else if position.legal_moves() == [Move::PASS] {
                messages.push(format!("No such piece can move, so {} passes.", position.mover()));
                self.game.play(Move::PASS)?;
            } else if is_human {
                break;
            } else {
                let played = self.level.choose(
                    &mut self.engine,
                    &self.game,
                    &mut self.random,
                    &AtomicBool::new(false),
                )?;
                let played = played.context("the engine found no move")?;
                messages.push(format!("The engine plays {} ({played}).", position.san(played)));
                self.game.play(played)?;
            }
        }
        say(board::draw(&self.game, self.human))?;
        messages.into_iter().chain(self.status()).try_for_each(say)
    }

    fn show(&self) -> Result<()> {
        [board::draw(&self.game, self.human)].into_iter().chain(self.status()).try_for_each(say)
    }

    fn status(&self) -> Option<String> {
        let Some(end) = self.game.outcome() else {
            return self.game.position().in_check().then(|| "Your Raja is attacked.".into());
        };
        let verdict = end
            .winner
            .map_or("A draw", |winner| if winner == self.human { "You win" } else { "The engine wins" });
        Some(format!("{verdict}: {} ({}).", end.result(), end.reason))
    }

    fn undo(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.resigned) {
            let mut turns = self.game.turns().iter();
            let own = turns.rposition(|turn| turn.before.mover() == self.human && !turn.played.is_pass());
            let own = own.context("You have no move to take back.")?;
            while self.game.turns().len() > own {
                self.game.undo();
            }
        }
        self.show()
    }

    fn hint(&mut self) -> Result<()> {
        let analysis = self.engine.search(
            &self.game,
            &Limits::movetime(HINT_TIME),
            &AtomicBool::new(false),
            &mut |_| {},
        )?;
        let best = analysis.best_move().context("there is no move")?;
        let outlook = match analysis.lines.first().and_then(Score::of_line) {
            None => "it has not been searched".into(),
            Some(Score::Mate(moves @ 1..)) => format!("it wins by force in {moves}"),
            Some(Score::Mate(_)) => "though best play now beats you".into(),
            Some(Score::Centipawns(_)) => {
                format!(
                    "then you can expect {:.0}% of the points",
                    50.0 * (1.0 + analysis.lines[0].wdl.value())
                )
            }
        };
        say(format!("Hint: {} ({best}); {outlook}.", self.game.position().san(best)))
    }

    fn result(&self) -> &'static str {
        let by_rules = self.game.outcome().map_or("*", |end| end.result());
        if self.resigned { ["0-1", "1-0"][self.human.index()] } else { by_rules }
    }

    fn pgn(&self) -> String {
        let pgn = Pgn::new(&self.game).tag("Result", self.result()).tag(&self.human.to_string(), "You");
        let pgn = pgn.tag(&(!self.human).to_string(), format!("Level {}", self.level));
        let search = self.engine.algorithm(self.game.rules()).unwrap_or_default();
        let pgn = pgn.tag(&format!("{}Search", !self.human), search);
        if self.resigned { pgn.tag("Ending", "resignation") } else { pgn }.to_string()
    }

    fn save(&self, path: &str) -> Result<()> {
        ensure!(!path.is_empty(), "Name a file, as in `save game.pgn`.");
        let written = File::create_new(path).and_then(|mut file| file.write_all(self.pgn().as_bytes()));
        written.with_context(|| format!("cannot write {path}"))?;
        say(format!("The game is in {path}."))
    }
}
