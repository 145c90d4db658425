//! Choosing the protocol by the GUI's first line.

use std::io::{BufRead, Write};
use std::path::Path;

use anyhow::Result;

use super::session::{Event, Options, Session};
use super::{uci, xboard};
use crate::game::Rules;
use crate::network::DeviceChoice;

/// Acts as an engine until `quit` or the end of the input: for XBoard if the first line is `xboard`,
/// and else for UCI.
///
/// It plays the checkpoint, or else the shipped model, under `rules`, or else the checkpoint's own.
pub fn serve(
    device: DeviceChoice,
    checkpoint: Option<&Path>,
    tables: Option<&Path>,
    rules: Option<Rules>,
    input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let mut options = Options::new(checkpoint, rules, device)?;
    tables.map(|folder| options.set("Tables", &folder.to_string_lossy())).transpose()?;
    let mut session = Session::new(options, input, output);
    loop {
        match session.next_event()? {
            Event::Line(Ok(line)) if line.is_empty() => {}
            Event::Line(Ok(line)) if line == "xboard" => return xboard::serve(session),
            first => {
                session.put_back(first);
                return uci::serve(session);
            }
        }
    }
}
