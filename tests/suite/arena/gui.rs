//! A GUI's end of a conversation with our engine, which runs on a thread of the test.

use std::io::{self, BufRead, BufReader, Lines, PipeReader, PipeWriter, Write};

use chaturanga::engine;
use chaturanga::game::Rules;

use super::test_dir::TestDir;

pub struct Gui {
    input: PipeWriter,
    lines: Lines<BufReader<PipeReader>>,
    _dir: TestDir,
}

impl Gui {
    /// Starts the engine with an untrained network, under `chaturanga` with those changes.
    pub fn start(changes: &[&str]) -> Self {
        let dir = TestDir::new().with_network("chaturanga");
        let (checkpoint, rules) =
            (dir.path("chaturanga.safetensors"), Rules::choose("chaturanga", changes).unwrap());
        let ((commands, input), (lines, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
        std::thread::spawn(move || {
            engine::serve(
                Default::default(),
                Some(&checkpoint),
                None,
                Some(rules),
                BufReader::new(commands),
                output,
            )
        });
        Self { input, lines: BufReader::new(lines).lines(), _dir: dir }
    }

    /// Sends commands, parted by semicolons, and returns the lines up to the first that `is_last`.
    pub fn read_until(&mut self, commands: &str, is_last: impl Fn(&str) -> bool) -> Vec<String> {
        writeln!(self.input, "{}", commands.replace("; ", "\n")).unwrap();
        let mut said: Vec<String> = Vec::new();
        while !said.last().is_some_and(|line| is_last(line)) {
            said.push(self.lines.next().unwrap_or_else(|| panic!("{commands}: {said:?}")).unwrap());
        }
        said
    }

    /// The lines up to the first that starts with `answer`.
    pub fn ask(&mut self, commands: &str, answer: &str) -> Vec<String> {
        self.read_until(commands, |line| line.starts_with(answer))
    }

    /// The rest of the first line that starts with `answer`.
    pub fn answer(&mut self, commands: &str, answer: &str) -> String {
        self.ask(commands, answer).pop().unwrap()[answer.len()..].trim().to_owned()
    }
}
