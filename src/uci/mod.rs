//! The engine's side of UCI. `docs/engine.md` lists the commands and options.

mod commands;
mod info;
mod options;
mod score;
mod session;
mod tunables;

pub use score::Score;

pub(crate) use tunables::{find_tunable, parse_tunable, require_tuning_build};

use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::Result;

use crate::game::Rules;
use crate::network::DeviceChoice;
use commands::{Command, CommandQueue, Priority};
use options::Options;
use session::Session;

pub(crate) const ENGINE_NAME: &str = "Chaturanga";
pub(crate) const ERROR_PREFIX: &str = "info string error: ";
/// Enough for a game of 200,000 plies.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// What the main loop waits for.
enum Message {
    Line(String),
    LineTooLong,
    EndOfInput,
    SearchEnded,
}

/// The GUI's end, shared with the search.
#[derive(Clone)]
struct Output(Arc<Mutex<dyn Write + Send>>);

impl Output {
    fn send(&self, lines: impl std::fmt::Display) -> io::Result<()> {
        let mut out = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        out.write_all(format!("{lines}\n").as_bytes())?;
        out.flush()
    }

    fn send_error(&self, error: &anyhow::Error) -> io::Result<()> {
        self.send(format_args!("{ERROR_PREFIX}{:.1000}", format!("{error:#}").replace(char::is_control, " ")))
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
    serve_uci_on(DeviceChoice::default(), checkpoint, rules, input, output)
}

/// [`serve_uci`] with a first value for the option `Device`.
pub fn serve_uci_on(
    device: DeviceChoice,
    checkpoint: Option<&Path>,
    rules: Option<Rules>,
    input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let output = Output(Arc::new(Mutex::new(output)));
    let mut session = Session::new(Options::new(checkpoint, rules, device)?, output.clone(), sender.clone());
    thread::spawn(move || read_lines(input, &sender));
    let mut queue = CommandQueue::default();
    loop {
        while !session.is_searching() {
            match queue.pop() {
                Some(Command::Quit | Command::EndOfInput) => return Ok(()),
                Some(command) => session.execute(command)?,
                None => break,
            }
        }
        session.stop_if_needed(&queue);
        match receiver.recv()? {
            Message::SearchEnded => session.finish_search()?,
            Message::LineTooLong => output.send(format_args!("{ERROR_PREFIX}a line is longer than 1 MiB"))?,
            Message::EndOfInput => queue.push(Command::EndOfInput),
            Message::Line(line) => match Command::parse(&line) {
                Ok(Some(Command::IsReady)) if session.is_searching() && !queue.has(Priority::Go) => {
                    output.send("readyok")?
                }
                Ok(Some(command)) => queue.push(command),
                Ok(None) => {}
                Err(error) => output.send_error(&error)?,
            },
        }
    }
}

fn read_lines(mut input: impl BufRead, sender: &SyncSender<Message>) {
    loop {
        let mut line = Vec::new();
        let message = match input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => break,
            Ok(length) if length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") => {
                let _ = input.skip_until(b'\n');
                Message::LineTooLong
            }
            Ok(_) => Message::Line(String::from_utf8_lossy(&line).into_owned()),
        };
        if sender.send(message).is_err() {
            return;
        }
    }
    let _ = sender.send(Message::EndOfInput);
}
