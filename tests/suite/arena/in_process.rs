//! The commands through the library. Starting the program loads libtorch, which takes far longer
//! than most of these tests do.

use std::fs::File;
use std::io::Cursor;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use chaturanga::arena::{PlayerSpec, Results, Settings, Suite, Tournament};
use chaturanga::engine;
use serde_json::{Value, to_value};

use super::test_dir::TestDir;

impl TestDir {
    /// What `--json` would print. Each flag needs a value, and `@` stands for this folder in a player.
    pub fn call(&self, arguments: &str) -> Value {
        self.try_call(arguments).unwrap_or_else(|error| panic!("{arguments}: {error:#}"))
    }

    /// Asserts that the call fails with a message that has each of these parts.
    pub fn call_fails(&self, arguments: &str, parts: &[&str]) {
        let message = format!("{:#}", self.try_call(arguments).expect_err(arguments));
        parts
            .iter()
            .for_each(|part| assert!(message.contains(part), "{arguments}: no `{part}` in {message}"));
    }

    fn try_call(&self, arguments: &str) -> Result<Value> {
        let (words, stop) = (shlex::split(arguments).unwrap(), AtomicBool::new(false));
        let (players, flags) =
            words[1..].split_at(words[1..].iter().take_while(|word| !word.starts_with("--")).count());
        let folder = self.path("").display().to_string();
        let mut settings = Settings::default();
        let players = players.iter().map(|player| player.replace('@', &folder).parse::<PlayerSpec>());
        settings.set_players(players.collect::<Result<_>>()?);
        for flag in flags.chunks(2) {
            let is_path = ["--pgn", "--book", "--out"].contains(&flag[0].as_str());
            settings.set(
                &flag[0][2..],
                &if is_path { format!("{folder}{}", flag[1]) } else { flag[1].clone() },
            )?;
        }
        let last_file = self.path(&words[words.len() - 1]);
        let played = |mut tournament: Tournament| tournament.play(&stop, &mut |_, _| {}).map(|()| tournament);
        Ok(match words[0].as_str() {
            "match" => to_value(played(Tournament::open_match(&settings, &stop)?)?.match_report()),
            "tournament" => to_value(played(Tournament::open_tournament(&settings, &stop)?)?.standings()?),
            "solve" => to_value(
                Suite::open(&last_file, &settings, &stop)?.attempts(&stop).collect::<Result<Vec<_>>>()?,
            ),
            _ => {
                let mut results = Results::default();
                results.read_pgn(&last_file)?;
                to_value(results.standings(None)?)
            }
        }?)
    }

    /// What the UCI engine with a network from [`TestDir::with_network`] answers to a script.
    pub fn engine(&self, preset: &str, script: impl Into<Vec<u8>>) -> String {
        let (checkpoint, output) =
            (self.path(&format!("{preset}.safetensors")), File::create(self.path("said")));
        engine::serve(
            Default::default(),
            Some(&checkpoint),
            None,
            None,
            Cursor::new(script.into()),
            output.unwrap(),
        )
        .unwrap();
        self.read("said")
    }
}
