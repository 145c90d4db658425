//! An external program that reads and writes lines, can never block us, and never outlives us.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::Wait;
use crate::arena::players::{ForfeitReason, PlayerError};

/// How often a wait looks at its deadline and at the stop flag.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a program has to exit by itself.
const QUIT_TIMEOUT: Duration = Duration::from_millis(200);
const MAX_LINE_BYTES: u64 = 256 << 10;
/// One answer may have this many bytes, and a quarter as many again for each second that it takes.
const MAX_ANSWER_BYTES: f64 = (4 << 20) as f64;

pub(super) struct Process {
    channel: BufReader<system::Channel>,
    child: Child,
    _group: system::Group,
    last_error_line: Arc<Mutex<String>>,
    line: Vec<u8>,
}

/// A wait for an answer that has begun.
struct Expect<'a> {
    answer: &'a str,
    wait: Wait<'a>,
    started: Instant,
}

impl Expect<'_> {
    fn check(&self) -> Result<(), PlayerError> {
        if self.wait.stop.load(Ordering::Relaxed) {
            return Err(PlayerError::Stopped);
        }
        if self.started.elapsed() > self.wait.timeout {
            let (answer, seconds) = (self.answer, self.wait.timeout.as_secs_f64());
            return Err(PlayerError::Forfeit(
                ForfeitReason::Hang,
                format!("did not say `{answer}` within {seconds:.1} s"),
            ));
        }
        Ok(())
    }
}

impl Process {
    pub fn spawn(program: &str, arguments: &[String]) -> io::Result<Self> {
        let (mut child, channel, group) =
            system::spawn(Command::new(program).args(arguments).stderr(Stdio::piped()))?;
        let last_error_line = Arc::default();
        if let Some(errors) = child.stderr.take() {
            let last_error_line = Arc::clone(&last_error_line);
            thread::spawn(move || keep_last_line(errors, &last_error_line));
        }
        Ok(Self { channel: BufReader::new(channel), child, _group: group, last_error_line, line: Vec::new() })
    }

    /// Sends `commands`, shows `on_line` each line up to one whose first word is `answer`, and
    /// returns the rest of that.
    pub fn ask(
        &mut self,
        commands: &str,
        answer: &str,
        wait: Wait,
        mut on_line: impl FnMut(&str),
    ) -> Result<String, PlayerError> {
        self.ask_until(commands, answer, wait, |line| {
            let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            if first == answer {
                return Some(rest.to_owned());
            }
            on_line(line);
            None
        })
    }

    /// Sends `commands`, and reads until `read` makes something of a line. Messages call that `answer`.
    pub fn ask_until<T>(
        &mut self,
        commands: &str,
        answer: &str,
        wait: Wait,
        mut read: impl FnMut(&str) -> Option<T>,
    ) -> Result<T, PlayerError> {
        let started = Instant::now();
        let expect = &Expect { answer, wait, started };
        let mut unsent = commands.as_bytes();
        while !unsent.is_empty() {
            match self.channel.get_mut().write(unsent) {
                Ok(length) => unsent = &unsent[length..],
                Err(error) if is_timeout(&error) => expect.check()?,
                Err(_) => return Err(self.crash()),
            }
        }
        let mut bytes_read = 0;
        loop {
            self.read_line(expect)?;
            if let Some(found) = read(String::from_utf8_lossy(&self.line).trim()) {
                return Ok(found);
            }
            bytes_read += self.line.len();
            if bytes_read as f64 > MAX_ANSWER_BYTES * (1.0 + started.elapsed().as_secs_f64() / 4.0) {
                let detail = format!("wrote {} MiB without saying `{}`", bytes_read >> 20, expect.answer);
                return Err(PlayerError::Forfeit(ForfeitReason::Flood, detail));
            }
        }
    }

    fn read_line(&mut self, expect: &Expect) -> Result<(), PlayerError> {
        self.line.clear();
        loop {
            expect.check()?;
            // One read at a time, so that a trickle without a line's end still meets the deadline.
            let mut block = match self.channel.fill_buf() {
                Err(error) if is_timeout(&error) => continue,
                Err(_) | Ok([]) => return Err(self.crash()),
                Ok(block) => block,
            };
            let length = block.read_until(b'\n', &mut self.line).map_err(anyhow::Error::from)?;
            self.channel.consume(length);
            if self.line.ends_with(b"\n") {
                return Ok(());
            }
            if self.line.len() as u64 > MAX_LINE_BYTES {
                let detail = format!("wrote a line of more than {} KiB", MAX_LINE_BYTES >> 10);
                return Err(PlayerError::Forfeit(ForfeitReason::Flood, detail));
            }
        }
    }

    fn crash(&mut self) -> PlayerError {
        let ending =
            self.wait_for_exit().map_or("closed its input or output".into(), |how| format!("ended ({how})"));
        let last_error_line = self.last_error_line.lock().map(|line| line.clone()).unwrap_or_default();
        let last_error_line = if last_error_line.is_empty() {
            last_error_line
        } else {
            format!(" after writing `{last_error_line}`")
        };
        PlayerError::Forfeit(ForfeitReason::Crash, ending + &last_error_line)
    }

    /// The exit status, once the program has ended and its standard error has been read.
    fn wait_for_exit(&mut self) -> Option<std::process::ExitStatus> {
        let started = Instant::now();
        loop {
            let status = self.child.try_wait().ok().flatten();
            if status.is_some() && Arc::strong_count(&self.last_error_line) == 1
                || started.elapsed() > QUIT_TIMEOUT
            {
                return status;
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Each step fails only if the program has gone already.
        let _ = self.channel.get_mut().write(b"quit\n");
        self.wait_for_exit();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

fn keep_last_line(mut errors: ChildStderr, last_error_line: &Mutex<String>) {
    let (mut block, mut tail) = ([0; 8192], Vec::new());
    while let Ok(length @ 1..) = errors.read(&mut block) {
        tail.extend_from_slice(&block[..length]);
        tail.drain(..tail.len().saturating_sub(400));
        let text = String::from_utf8_lossy(&tail);
        if let (Some(line), Ok(mut kept)) = (text.trim().lines().next_back(), last_error_line.lock()) {
            *kept = line.replace(char::is_control, " ");
        }
    }
}
