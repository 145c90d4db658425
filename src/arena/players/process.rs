//! An outside program that is spoken to in lines, can never block us, and never outlives us.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::{Fault, Offence};

/// How often a wait looks at its deadline and at the stop flag.
const GLANCE: Duration = Duration::from_millis(20);
/// How long a program has to leave by itself.
const FAREWELL: Duration = Duration::from_millis(200);
const LONGEST_LINE: u64 = 256 << 10;
/// One answer may have this many bytes, and a quarter as many again for each second that it takes.
const LONGEST_ANSWER: f64 = (4 << 20) as f64;

/// Leads the program's process group, and kills that group when its input closes: when we drop it
/// or die, even by `kill -9`. So a wrapper script's own children end too.
const WATCHDOG: &str = "trap '' HUP INT TERM; read _; kill -s KILL 0";

pub(super) struct Process {
    /// A socket pair, because unlike a pipe it has timeouts, and so needs no thread to read it.
    channel: BufReader<UnixStream>,
    child: Child,
    watchdog: Child,
    complaint: Arc<Mutex<String>>,
    line: Vec<u8>,
}

/// One question and the wait for its answer.
pub(super) struct Wait<'a> {
    pub answer: &'a str,
    pub patience: Duration,
    pub stop: &'a AtomicBool,
}

impl Wait<'_> {
    fn check(&self, started: Instant) -> Result<(), Fault> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Fault::Stopped);
        }
        if started.elapsed() > self.patience {
            let (answer, seconds) = (self.answer, self.patience.as_secs_f64());
            return Err(Fault::Forfeit(
                Offence::Hang,
                format!("did not say `{answer}` within {seconds:.1} s"),
            ));
        }
        Ok(())
    }
}

impl Process {
    pub fn spawn(program: &str, arguments: &[String]) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(GLANCE))?;
        ours.set_write_timeout(Some(GLANCE))?;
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
        let complaint = Arc::default();
        if let Some(errors) = child.stderr.take() {
            let complaint = Arc::clone(&complaint);
            thread::spawn(move || keep_last_line(errors, &complaint));
        }
        Ok(Self { channel: BufReader::new(ours), child, watchdog, complaint, line: Vec::new() })
    }

    /// Sends `question`, shows `listen` each line up to the awaited one, and returns the rest of that.
    pub fn ask(
        &mut self,
        question: &str,
        wait: &Wait,
        mut listen: impl FnMut(&str),
    ) -> Result<String, Fault> {
        let started = Instant::now();
        let mut unsent = question.as_bytes();
        while !unsent.is_empty() {
            match self.channel.get_mut().write(unsent) {
                Ok(length) => unsent = &unsent[length..],
                Err(error) if is_timeout(&error) => wait.check(started)?,
                Err(_) => return Err(self.crash()),
            }
        }
        let mut heard = 0;
        loop {
            self.read_line(wait, started)?;
            let line = String::from_utf8_lossy(&self.line);
            let (first, rest) = line.trim().split_once([' ', '\t']).unwrap_or((line.trim(), ""));
            if first == wait.answer {
                return Ok(rest.to_owned());
            }
            listen(line.trim());
            heard += self.line.len();
            if heard as f64 > LONGEST_ANSWER * (1.0 + started.elapsed().as_secs_f64() / 4.0) {
                let detail = format!("wrote {} MiB without saying `{}`", heard >> 20, wait.answer);
                return Err(Fault::Forfeit(Offence::Flood, detail));
            }
        }
    }

    fn read_line(&mut self, wait: &Wait, started: Instant) -> Result<(), Fault> {
        self.line.clear();
        loop {
            wait.check(started)?;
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
            if self.line.len() as u64 > LONGEST_LINE {
                let detail = format!("wrote a line of more than {} KiB", LONGEST_LINE >> 10);
                return Err(Fault::Forfeit(Offence::Flood, detail));
            }
        }
    }

    fn crash(&mut self) -> Fault {
        let ending =
            self.await_exit().map_or("closed its input or output".into(), |how| format!("ended ({how})"));
        let complaint = self.complaint.lock().map(|line| line.clone()).unwrap_or_default();
        let complaint =
            if complaint.is_empty() { complaint } else { format!(" after writing `{complaint}`") };
        Fault::Forfeit(Offence::Crash, ending + &complaint)
    }

    /// The exit status, once the program has ended and its last complaint has been read.
    fn await_exit(&mut self) -> Option<std::process::ExitStatus> {
        let started = Instant::now();
        loop {
            let status = self.child.try_wait().ok().flatten();
            if status.is_some() && Arc::strong_count(&self.complaint) == 1 || started.elapsed() > FAREWELL {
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
        self.await_exit();
        let _ = self.child.kill();
        let _ = self.watchdog.wait();
        let _ = self.child.wait();
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

fn keep_last_line(mut errors: ChildStderr, complaint: &Mutex<String>) {
    let (mut block, mut tail) = ([0; 8192], Vec::new());
    while let Ok(length @ 1..) = errors.read(&mut block) {
        tail.extend_from_slice(&block[..length]);
        tail.drain(..tail.len().saturating_sub(400));
        let text = String::from_utf8_lossy(&tail);
        if let (Some(line), Ok(mut kept)) = (text.trim().lines().next_back(), complaint.lock()) {
            *kept = line.replace(char::is_control, " ");
        }
    }
}
