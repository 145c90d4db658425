//! Starting or resuming a run: the lock, the settings and the state to go on from.

use std::fs::{self, File, TryLockError};

use anyhow::{Context, Result, bail, ensure};

use super::config::Config;
use super::learner::Learner;
use super::settings::Settings;
use super::state::State;
use super::{Event, Request, journal};
use crate::files::{self, UNFINISHED};
use crate::game::Rules;
use crate::network::{Checkpoint, CheckpointInfo, Network, Progress, device};
use crate::store::RunFolder;
use crate::store::run::files_below;

/// A run that this process alone may now write to.
pub(super) struct Opened {
    pub run: RunFolder,
    pub settings: Settings,
    pub state: State,
    pub learner: Learner,
    pub device: tch::Device,
    /// Whether there was no state to resume from.
    pub is_new: bool,
    /// The operating system releases it when the process ends, however it ends.
    pub lock: File,
}

pub(super) fn open(request: &Request, tell: &mut dyn FnMut(Event<'_>)) -> Result<Opened> {
    let run = RunFolder::at(&request.run);
    let has_begun = || State::path(&run).exists() || run.latest().exists();
    let from = request.from.as_deref().filter(|_| !has_begun()).map(Network::load).transpose()?;
    // Before any folder is made, so that a typing mistake leaves nothing behind.
    let (settings, config_text) = resolve(request, &run, from.as_ref())?;
    let device = device::choose(&settings.device)?;
    let lock = lock(&run)?;

    let saved = State::read(&run)?;
    let latest =
        (saved.is_none() && run.latest().exists()).then(|| Network::load(&run.latest())).transpose()?;
    if let Some(info) = saved.as_ref().map(|(state, _)| &state.info).or(latest.as_ref().map(Network::info)) {
        refuse_changes(&run, info, &settings)?;
    }
    let info = CheckpointInfo {
        architecture: settings.network,
        rules: settings.rules,
        progress: Progress::default(),
    };
    let tensors = match latest.as_ref().or(from.as_ref()) {
        Some(network) => {
            let own = network.info().architecture;
            ensure!(
                own == info.architecture,
                "the checkpoint to start from is {own}, but the settings ask for {}",
                info.architecture
            );
            network.tensors().clone()
        }
        None => info.architecture.random_tensors(settings.seed),
    };
    let mut learner = Learner::new(&Checkpoint { info, tensors }, device)?;
    let is_new = saved.is_none();
    let mut state = match saved {
        Some((state, tensors)) => learner.restore(&tensors, state.steps).map(|()| state)?,
        None => State::new(info),
    };
    if let Some(latest) = &latest {
        // With an empty ledger every shard is taken in again, which recounts games and positions.
        state.info.progress.generation = latest.info().progress.generation;
        tell(Event::Notice(
            "there is no trainer.state, so the run resumes from latest.safetensors with a fresh optimiser",
        ));
    }
    files::publish_bytes(&run.config_path(), config_text.as_bytes())?;
    let history = journal::rewind(&run, state.info.progress.generation)?;
    if is_new {
        state.seconds = history.last().map_or(0.0, |line| line.seconds);
    }
    remove_unfinished(&run)?;
    Ok(Opened { run, settings, state, learner, device, is_new, lock })
}

fn resolve(request: &Request, run: &RunFolder, from: Option<&Network>) -> Result<(Settings, String)> {
    let mut config = Config::defaults();
    if let Some(network) = from {
        config.follow(network.info())?;
    }
    for recipe in Some(run.config_path()).filter(|path| path.exists()).iter().chain(&request.recipe) {
        config.apply_recipe(recipe)?;
    }
    config.apply_changes(&request.settings)?;
    config.rules = match &request.rules {
        Some(name) => Rules::choose(name, &request.rule_changes)?,
        None => config.rules.with_changes(&request.rule_changes)?,
    };
    config.resolve()
}

fn lock(run: &RunFolder) -> Result<File> {
    let (folder, path) = (run.path().display(), run.path().join("trainer.lock"));
    fs::create_dir_all(run.path()).with_context(|| format!("cannot make the run folder {folder}"))?;
    let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!(
                "another trainer is running in {folder}; stop it, or add games to it with `chaturanga selfplay`"
            )
        }
        Err(TryLockError::Error(error)) => {
            Err(error).with_context(|| format!("cannot lock {}", path.display()))
        }
    }
}

fn refuse_changes(run: &RunFolder, own: &CheckpointInfo, settings: &Settings) -> Result<()> {
    let (folder, latest) = (run.path().display(), run.latest());
    ensure!(
        own.rules == settings.rules,
        "{folder} trains {}, and cannot resume as {}; start another --run, with --from {} to keep the weights",
        own.rules,
        settings.rules,
        latest.display()
    );
    ensure!(
        own.architecture == settings.network,
        "{folder} trains the architecture {}, and cannot resume as {}; start another --run",
        own.architecture,
        settings.network
    );
    Ok(())
}

/// Removes what a killed trainer was writing. Workers' folders are theirs.
fn remove_unfinished(run: &RunFolder) -> Result<()> {
    let own_folders = [
        run.path().to_owned(),
        run.path().join("checkpoints"),
        run.games_path().join(super::ledger::OWN_SOURCE),
    ];
    for path in files_below(run.path(), UNFINISHED.trim_start_matches('.'))? {
        let is_temporary = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if is_temporary && own_folders.iter().any(|folder| path.parent() == Some(folder)) {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    Ok(())
}
