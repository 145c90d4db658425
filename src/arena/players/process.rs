//! An external program that reads and writes lines, can never block us, and never outlives us.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::{ForfeitReason, PlayerError};

/// How often a wait looks at its deadline and at the stop flag.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a program has to exit by itself.
const QUIT_TIMEOUT: Duration = Duration::from_millis(200);
const MAX_LINE_BYTES: u64 = 256 << 10;
/// One answer may have this many bytes, and a quarter as many again for each second that it takes.
const MAX_ANSWER_BYTES: f64 = (4 << 20) as f64;

/// Leads the program's process group, and kills that group when its input closes: when we drop it
/// or die, even by `kill -9`. So a wrapper script's own children end too.
const WATCHDOG: &str = "trap '' HUP INT TERM; read _; kill -s KILL 0";

pub(super) struct Process {
    /// A socket pair, because unlike a pipe it has timeouts, and so needs no thread to read it.
    channel: BufReader<UnixStream>,
    child: Child,
    watchdog: Child,
    last_error_line: Arc<Mutex<String>>,
    line: Vec<u8>,
}

/// The first word of the line that answers a command, and how long to wait for it.
pub(super) struct Expect<'a> {
    pub answer: &'a str,
    pub timeout: Duration,
    pub stop: &'a AtomicBool,
}

impl Expect<'_> {
    fn check(&self, started: Instant) -> Result<(), PlayerError> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(PlayerError::Stopped);
        }
        if started.elapsed() > self.timeout {
            let (answer, seconds) = (self.answer, self.timeout.as_secs_f64());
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
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(POLL_INTERVAL))?;
        ours.set_write_timeout(Some(POLL_INTERVAL))?;
        let (input, output) = (OwnedFd::from(theirs.try_clone()?), OwnedFd::from(theirs));
        let mut watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let mut child = Command::new(program)
            .args(arguments)
            .process_group(watchdog.id() as i32)
            .stdin(input)
            .stdout(output)
            .stderr(Stdio::piped())
            .spawn()
            .inspect_err(|_| drop(watchdog.wait()))?;
        let last_error_line = Arc::default();
        if let Some(errors) = child.stderr.take() {
            let last_error_line = Arc::clone(&last_error_line);
            thread::spawn(move || keep_last_line(errors, &last_error_line));
        }
        Ok(Self { channel: BufReader::new(ours), child, watchdog, last_error_line, line: Vec::new() })
    }

    /// Sends `commands`, shows `on_line` each line up to the awaited one, and returns the rest of that.
    pub fn ask(
        &mut self,
        commands: &str,
        expect: &Expect,
        mut on_line: impl FnMut(&str),
    ) -> Result<String, PlayerError> {
        let started = Instant::now();
        let mut unsent = commands.as_bytes();
        while !unsent.is_empty() {
            match self.channel.get_mut().write(unsent) {
                Ok(length) => unsent = &unsent[length..],
                Err(error) if is_timeout(&error) => expect.check(started)?,
                Err(_) => return Err(self.crash()),
            }
        }
        let mut bytes_read = 0;
        loop {
            self.read_line(expect, started)?;
            let line = String::from_utf8_lossy(&self.line);
            let (first, rest) = line.trim().split_once([' ', '\t']).unwrap_or((line.trim(), ""));
            if first == expect.answer {
                return Ok(rest.to_owned());
            }
            on_line(line.trim());
            bytes_read += self.line.len();
            if bytes_read as f64 > MAX_ANSWER_BYTES * (1.0 + started.elapsed().as_secs_f64() / 4.0) {
                let detail = format!("wrote {} MiB without saying `{}`", bytes_read >> 20, expect.answer);
                return Err(PlayerError::Forfeit(ForfeitReason::Flood, detail));
            }
        }
    }

    fn read_line(&mut self, expect: &Expect, started: Instant) -> Result<(), PlayerError> {
        self.line.clear();
        loop {
            expect.check(started)?;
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
        let _ = self.watchdog.wait();
        let _ = self.child.wait();
    }
}

/// The file that a program's name stands for.
pub(super) fn find_on_path(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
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
