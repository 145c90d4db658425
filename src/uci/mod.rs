//! The engine's side of UCI. `docs/engine.md` lists the commands and options.

mod commands;
mod info;
mod options;
mod score;
mod session;

pub use score::Score;

use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::Result;

use crate::game::Rules;
use commands::{Command, Urgency, Waiting};
use options::Setup;
use session::Session;

pub(crate) const ENGINE_NAME: &str = "Chaturanga";
pub(crate) const ERROR_PREFIX: &str = "info string error: ";
/// Enough for a game of 200,000 plies.
const LONGEST_LINE: u64 = 1 << 20;

/// What the main loop waits for.
enum Message {
    Line(String),
    Overlong,
    EndOfInput,
    SearchEnded,
}

/// The GUI's end, shared with the search.
#[derive(Clone)]
struct Output(Arc<Mutex<dyn Write + Send>>);

impl Output {
    fn say(&self, lines: impl std::fmt::Display) -> io::Result<()> {
        let mut out = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        out.write_all(format!("{lines}\n").as_bytes())?;
        out.flush()
    }

    fn complain(&self, error: &anyhow::Error) -> io::Result<()> {
        self.say(format_args!("{ERROR_PREFIX}{:.1000}", format!("{error:#}").replace(char::is_control, " ")))
    }
}

/// Acts as a UCI engine until `quit` or the end of the input.
///
/// It plays the checkpoint, or else the shipped model, under `rules`, or else the checkpoint's own.
pub fn serve_uci(
    checkpoint: Option<&Path>,
    rules: Option<Rules>,
    input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let output = Output(Arc::new(Mutex::new(output)));
    let mut session = Session::new(Setup::new(checkpoint, rules)?, output.clone(), sender.clone());
    thread::spawn(move || read_lines(input, &sender));
    let mut waiting = Waiting::default();
    loop {
        while !session.is_searching() {
            match waiting.pop() {
                Some(Command::Quit | Command::EndOfInput) => return Ok(()),
                Some(command) => session.execute(command)?,
                None => break,
            }
        }
        session.heed(&waiting);
        match receiver.recv()? {
            Message::SearchEnded => session.finish_search()?,
            Message::Overlong => output.say(format_args!("{ERROR_PREFIX}a line is longer than 1 MiB"))?,
            Message::EndOfInput => waiting.push(Command::EndOfInput),
            Message::Line(line) => match Command::parse(&line) {
                Ok(Some(Command::IsReady)) if session.is_searching() && !waiting.has(Urgency::Go) => {
                    output.say("readyok")?
                }
                Ok(Some(command)) => waiting.push(command),
                Ok(None) => {}
                Err(error) => output.complain(&error)?,
            },
        }
    }
}

fn read_lines(mut input: impl BufRead, sender: &SyncSender<Message>) {
    loop {
        let mut line = Vec::new();
        let message = match input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => break,
            Ok(length) if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") => {
                let _ = input.skip_until(b'\n');
                Message::Overlong
            }
            Ok(_) => Message::Line(String::from_utf8_lossy(&line).into_owned()),
        };
        if sender.send(message).is_err() {
            return;
        }
    }
    let _ = sender.send(Message::EndOfInput);
}
