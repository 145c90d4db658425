//! A temporary folder in which `chaturanga-eval` is run. The Fairy-Stockfish tests use it too.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use chaturanga::game::Rules;
use chaturanga::network::Network;
use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_chaturanga-eval");

pub struct TestDir(TempDir);

impl TestDir {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// A file's text, or none if it does not exist yet.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Saves an untrained network as `PRESET.safetensors`.
    pub fn with_network(self, preset: &str) -> Self {
        let network = Network::untrained(Rules::preset(preset).unwrap(), 1);
        network.save(&self.path(&format!("{preset}.safetensors"))).unwrap();
        self
    }

    /// The program with arguments as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn output(&self, arguments: &str, input: &[u8]) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        })
    }

    /// The output of a command that must succeed.
    pub fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> String {
        let output = self.output(arguments, input.as_ref());
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"), "")).unwrap()
    }

    /// Asserts that a command fails with one message that has each of these parts.
    pub fn refuses(&self, arguments: &str, parts: &[&str]) {
        let output = self.output(arguments, b"");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(),
            "{arguments}: {output:?}"
        );
        assert_eq!(message.matches("error: ").count(), 1, "{arguments}: {message}");
        parts
            .iter()
            .for_each(|part| assert!(message.contains(part), "{arguments}: no `{part}` in {message}"));
    }
}

/// The value of a tag in each game that has it.
pub fn tags<'a>(pgn: &'a str, name: &str) -> Vec<&'a str> {
    let opening = format!("[{name} \"");
    pgn.lines().filter_map(|line| line.strip_prefix(&opening)?.strip_suffix("\"]")).collect()
}

/// The text of each game.
pub fn games(pgn: &str) -> Vec<String> {
    pgn.split("[Event ").skip(1).map(|rest| format!("[Event {rest}")).collect()
}
