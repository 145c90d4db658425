//! Starting or resuming a run: the lock, the settings and the state to go on from.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::state::State;
use crate::files::{self, UNFINISHED};
use crate::game::Rules;
use crate::network::{Checkpoint, CheckpointInfo, Network, Progress, device};
use crate::store::RunFolder;
use crate::train::config::Config;
use crate::train::config::settings::Settings;
use crate::train::data::ledger::OWN_SOURCE;
use crate::train::data::loan;
use crate::train::metrics::journal::Journal;
use crate::train::model::learner::Learner;
use crate::train::{Event, Request};

/// A run that this process alone may now write to.
pub(crate) struct Opened {
    pub run: RunFolder,
    pub settings: Settings,
    pub state: State,
    pub learner: Learner,
    pub journal: Journal,
    pub device: tch::Device,
    /// The run whose games are still to be borrowed.
    pub lender: Option<RunFolder>,
    /// Whether there was no state to resume from.
    pub is_new: bool,
    pub lock: Lock,
}

/// The operating system releases it when the process ends, however it ends.
pub(crate) struct Lock(File);

impl Drop for Lock {
    /// Closing would not do while a child that is just being started shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

pub(crate) fn open(request: &Request, tell: &mut dyn FnMut(Event<'_>)) -> Result<Opened> {
    let run = RunFolder::at(&request.run);
    let has_begun = State::path(&run).exists() || newest_checkpoint(&run)?.is_some();
    // Before any folder is made, so that a typing mistake leaves nothing behind.
    let from = request.from.as_deref().filter(|_| !has_begun).map(load_start).transpose()?;
    let first_lender =
        request.games_from.as_deref().filter(|_| !has_begun).map(RunFolder::open).transpose()?;
    let (settings, config_text) = resolve(request, &run, from.as_ref(), first_lender.as_ref())?;
    first_lender.iter().try_for_each(|lender| loan::check(lender, &run, &settings.rules))?;
    let device = device::choose(&settings.device)?;
    let lock = lock(&run)?;

    let saved = State::read(&run)?;
    let fallback = newest_checkpoint(&run)?.filter(|_| saved.is_none());
    let latest = fallback
        .as_deref()
        .map(Network::load)
        .transpose()
        .map_err(|fault| anyhow!("{fault:#}; move it away to resume from the newest other checkpoint"))?;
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
    let lender =
        request.games_from.as_deref().filter(|_| state.loan.is_none()).map(RunFolder::open).transpose()?;
    lender.iter().try_for_each(|lender| loan::check(lender, &run, &settings.rules))?;
    if let Some((latest, path)) = latest.zip(fallback) {
        // With an empty ledger every shard is taken in again, which recounts games and positions.
        state.info.progress.generation = latest.info().progress.generation;
        let path = path.display();
        tell(Event::Notice(&format!(
            "there is no trainer.state, so the run resumes from {path} with a fresh optimiser"
        )));
    }
    if let Some(Err(fault)) = (!is_new && run.latest().exists()).then(|| Network::load(&run.latest())) {
        tell(Event::Notice(&format!("{fault:#}; it is written anew from trainer.state")));
    }
    remove_unfinished(&run)?;
    files::publish_bytes(&run.config_path(), config_text.as_bytes())?;
    let journal = Journal::open(&run, state.info.progress.generation)?;
    if let Some(last) = journal.last().filter(|_| is_new) {
        (state.seconds, state.samples, state.match_seconds) =
            (last.seconds, last.samples, last.match_seconds);
    }
    Ok(Opened { run, settings, state, learner, journal, device, lender, is_new, lock })
}

fn newest_checkpoint(run: &RunFolder) -> Result<Option<PathBuf>> {
    Ok(if run.latest().exists() {
        Some(run.latest())
    } else {
        run.checkpoints()?.pop().map(|(_, path)| path)
    })
}

fn load_start(path: &Path) -> Result<Network> {
    if path.is_dir() { Network::load(&RunFolder::open(path)?.latest()) } else { Network::load(path) }
}

fn resolve(
    request: &Request,
    run: &RunFolder,
    from: Option<&Network>,
    lender: Option<&RunFolder>,
) -> Result<(Settings, String)> {
    let mut config = Config::defaults();
    if let Some(network) = from {
        config.follow(network.info())?;
    }
    if let Some(lender) = lender {
        config.rules = lender.rules()?;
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

fn lock(run: &RunFolder) -> Result<Lock> {
    let (folder, path) = (run.path().display(), run.path().join("trainer.lock"));
    fs::create_dir_all(run.path()).with_context(|| format!("cannot make the run folder {folder}"))?;
    let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(Lock(file)),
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
    let below = |name: &str| run.path().join(name);
    let folders = [below(""), below("checkpoints"), below("tensorboard"), run.games_path().join(OWN_SOURCE)];
    for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with('.') && name.ends_with(UNFINISHED))
        {
            fs::remove_file(entry.path())
                .with_context(|| format!("cannot remove {}", entry.path().display()))?;
        }
    }
    Ok(())
}
