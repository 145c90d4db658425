//! Starting an external engine: setting its options, and checking that it plays our game.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::process::{Expect, Process};
use super::{ForfeitReason, PlayerError, fairy};
use crate::game::Rules;
use crate::spelling;
use crate::uci::{ENGINE_NAME, ERROR_PREFIX};

/// The value of `variant` for an engine that plays only this game, and has no `UCI_Variant`.
const NO_VARIANT: &str = "none";

/// Everything that is needed to start an engine again.
#[derive(Clone, Debug)]
pub(super) struct UciConfig {
    pub program: String,
    pub arguments: Vec<String>,
    pub options: Vec<(String, String)>,
    /// The engine's own name for the rules.
    pub variant: Option<String>,
    pub rules: Rules,
    /// How long it may stay silent when no time limit applies.
    pub timeout: Duration,
}

/// An engine that is ready to play.
pub(super) struct RunningEngine {
    pub process: Process,
    /// Whether it is a build of this program, whose error lines we know.
    pub is_ours: bool,
}

/// What an engine says in answer to `uci`.
#[derive(Default)]
struct Capabilities {
    name: String,
    options: Vec<String>,
    variants: Vec<String>,
}

impl Capabilities {
    fn read_line(&mut self, line: &str) {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(name) = line.strip_prefix("id name ") {
            self.name = name.to_owned();
        } else if let Some((name, rest)) =
            line.strip_prefix("option name ").and_then(|rest| rest.split_once(" type "))
        {
            self.options.push(name.to_owned());
            if name.eq_ignore_ascii_case("UCI_Variant") {
                let words: Vec<&str> = rest.split(' ').collect();
                let named = words.windows(2).filter(|pair| matches!(pair[0], "var" | "default"));
                self.variants = named.map(|pair| pair[1].to_owned()).collect();
                self.variants.sort();
                self.variants.dedup();
            }
        }
    }

    fn has_option(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.eq_ignore_ascii_case(name))
    }

    fn variant(&self, name: &str) -> Option<&str> {
        self.variants.iter().map(String::as_str).find(|variant| variant.eq_ignore_ascii_case(name))
    }

    fn is_ours(&self) -> bool {
        self.name.starts_with(ENGINE_NAME) && self.has_option("Rules")
    }
}

impl UciConfig {
    /// Starts the engine. One that cannot play these rules counts as crashed.
    pub fn start(&self, timeout: Duration, stop: &AtomicBool) -> Result<RunningEngine, PlayerError> {
        self.handshake(timeout, stop).map_err(|error| {
            error
                .downcast()
                .unwrap_or_else(|refusal| PlayerError::Forfeit(ForfeitReason::Crash, format!("{refusal:#}")))
        })
    }

    fn handshake(&self, timeout: Duration, stop: &AtomicBool) -> Result<RunningEngine> {
        let mut process = Process::spawn(&self.program, &self.arguments)
            .with_context(|| format!("cannot start `{}`", self.program))?;
        let expect = |answer| Expect { answer, timeout, stop };
        let capabilities_after = |process: &mut Process, commands: String| -> Result<Capabilities> {
            let mut engine = Capabilities::default();
            process.ask(&(commands + "uci\n"), &expect("uciok"), |line| engine.read_line(line))?;
            Ok(engine)
        };
        let mut engine = capabilities_after(&mut process, String::new())?;
        if let Some((name, _)) = self.options.iter().find(|(name, _)| !engine.has_option(name)) {
            bail!(spelling::unknown("engine option", name, &engine.options));
        }
        let mut commands = set_options(&self.options);
        let mut variant = self.variant.clone();
        let is_shatranj = Rules::preset("shatranj") == Ok(self.rules);
        // A variant file adds to the variants that it offers, so the engine is asked again.
        if self.options.iter().any(|(name, _)| name.eq_ignore_ascii_case("VariantPath")) {
            engine = capabilities_after(&mut process, std::mem::take(&mut commands))?;
        } else if variant.is_none() && !is_shatranj && engine.has_option("VariantPath") {
            let file = fairy::variant_file(&self.rules)?;
            engine = capabilities_after(
                &mut process,
                set_options(&[("VariantPath", file.path().to_string_lossy())]),
            )?;
            variant = Some(fairy::VARIANT.into());
        }
        commands += &self.choose_variant(&engine, variant.as_deref())?;
        let mut refusal = None;
        process.ask(&(commands + "isready\n"), &expect("readyok"), |line| {
            refusal = line.strip_prefix(ERROR_PREFIX).map(str::to_owned).or(refusal.take());
        })?;
        refusal
            .filter(|_| engine.is_ours())
            .map_or(Ok(RunningEngine { process, is_ours: engine.is_ours() }), |refusal| Err(anyhow!(refusal)))
    }

    /// The commands that select our rules.
    fn choose_variant(&self, engine: &Capabilities, named: Option<&str>) -> Result<String> {
        let (preset, changes) = self.rules.nearest_preset();
        let wanted = named.unwrap_or(preset);
        if wanted == NO_VARIANT {
            return Ok(String::new());
        }
        ensure!(
            !engine.variants.is_empty(),
            "it does not offer the variant {wanted}, as it has no option UCI_Variant; \
             if it plays only this game, add `,variant={NO_VARIANT}` to the player"
        );
        let variant = engine.variant(wanted).with_context(|| {
            format!(
                "it does not offer the variant {wanted}; if one of its own is the same game, \
                 add `,variant=NAME` to the player; it offers: {}",
                engine.variants.join(", ")
            )
        })?;
        if engine.is_ours() {
            return Ok(set_options(&[("UCI_Variant", variant), ("Rules", &changes.join(" "))]));
        }
        // Engines disagree on what `chaturanga` is, and no name stands for a changed preset.
        ensure!(
            named.is_some() || changes.is_empty() && self.rules != Rules::default(),
            "its variant {variant} may be another game than our {}; \
             if it is the same, add `,variant={variant}` to the player",
            self.rules
        );
        Ok(set_options(&[("UCI_Variant", variant)]))
    }
}

fn set_options(options: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
    options.iter().fold(String::new(), |mut commands, (name, value)| {
        let _ = writeln!(commands, "setoption name {} value {}", name.as_ref(), value.as_ref());
        commands
    })
}
