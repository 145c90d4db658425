//! What a run will do: its recipe, and forecasts of its memory and disk.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::run_config::RunConfig;
use super::settings::Settings;
use crate::network::Architecture;
use crate::support::machine;
use crate::train::data::window::BYTES_PER_POSITION;

const GIGABYTE: f64 = 1e9;
/// The program, with libtorch loaded.
const PROGRAM_BYTES: f64 = 200e6;
/// A thread's trees, and its share of the games that wait for a shard.
const THREAD_BYTES: f64 = 15e6;
/// A weight stands in the learner with its moments, in the network, and in the files that are being saved.
const COPIES_OF_A_WEIGHT: f64 = 16.0;
const STORED_BYTES_PER_POSITION: f64 = 19.0;
/// What is left of them once the disk limit has removed the training targets.
const BYTES_PER_MOVE: f64 = 2.0;
/// The latest, the early ones, and the trainer's state, which is as large as four.
const FURTHER_CHECKPOINTS: f64 = 16.0;

/// A run's recipe, and what it is expected to need.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Plan {
    #[serde(rename = "config")]
    settings: Settings,
    /// The keys whose values follow from the budget.
    pub derived: Vec<String>,
    /// The threads in use.
    pub threads: usize,
    /// Those of the whole budget.
    pub playouts: u64,
    /// Those of the whole budget.
    pub positions: u64,
    /// The trainer's peak, apart from a GPU's.
    pub memory_gb: f64,
    /// The run's folder at its end.
    pub disk_gb: f64,
    /// What is free now on its disk, if that is known.
    pub free_disk_gb: Option<f64>,
    /// What will not fit, each with the setting that helps.
    pub warnings: Vec<String>,
}

impl Plan {
    /// For a run in that folder, which has spent that share of its budget.
    pub(crate) fn new(config: &RunConfig, folder: &Path, spent: f64) -> Self {
        let settings = config.settings.clone();
        let (threads, playouts) = (settings.threads(), settings.expected_playouts());
        let positions = playouts / settings.mean_simulations();
        let window = (settings.training.window_size(positions as u64) as f64).min(positions);
        let weight_bytes = 4.0 * settings.network.architecture().weights() as f64;
        let memory = PROGRAM_BYTES
            + threads as f64 * THREAD_BYTES
            + COPIES_OF_A_WEIGHT * weight_bytes
            + window * BYTES_PER_POSITION as f64;
        let whole_disk = positions * STORED_BYTES_PER_POSITION
            + (f64::from(settings.storage.checkpoints) + FURTHER_CHECKPOINTS) * weight_bytes;
        let least_disk = positions * BYTES_PER_MOVE + window * STORED_BYTES_PER_POSITION;
        let limit = Some(settings.storage.limit_gb * GIGABYTE).filter(|&limit| limit > 0.0);
        let disk = limit.map_or(whole_disk, |limit| limit.max(least_disk).min(whole_disk));

        let (free_disk, all_memory) = (
            machine::free_disk_bytes(folder).map(|bytes| bytes as f64),
            machine::memory_bytes().unwrap_or(u64::MAX) as f64,
        );
        let mut warnings = Vec::new();
        if let Some(free) = free_disk.filter(|&free| disk * (1.0 - spent) > free) {
            let room = 0.9 * (free + disk * spent);
            let help = match room > least_disk {
                true => format!(
                    "--set storage.limit_gb={:.3} keeps within that by removing old training targets, and keeps every game",
                    room / GIGABYTE
                ),
                false => format!(
                    "even with storage.limit_gb, which removes old training targets, it takes {}; choose another --run or a smaller budget",
                    Gigabytes(least_disk / GIGABYTE)
                ),
            };
            let (needed, free) = (Gigabytes(disk * (1.0 - spent) / GIGABYTE), Gigabytes(free / GIGABYTE));
            warnings.push(format!("the run will write about {needed}, and its disk has {free} free; {help}"));
        }
        if memory > all_memory {
            let (needed, all) = (Gigabytes(memory / GIGABYTE), Gigabytes(all_memory / GIGABYTE));
            warnings.push(format!(
                "the run will need about {needed} of memory, and there is {all}; lower training.window_limit"
            ));
        }
        Self {
            settings,
            derived: config.provenance.derived.clone(),
            threads,
            playouts: playouts as u64,
            positions: positions as u64,
            memory_gb: memory / GIGABYTE,
            disk_gb: disk / GIGABYTE,
            free_disk_gb: free_disk.map(|bytes| bytes / GIGABYTE),
            warnings,
        }
    }
}

struct Gigabytes(f64);

impl fmt::Display for Gigabytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 1.0 { write!(out, "{:.0} MB", self.0 * 1000.0) } else { write!(out, "{:.1} GB", self.0) }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { budget, network, selfplay, training, rules, .. } = &self.settings;
        let (threads, millions) = (self.threads, |count: u64| count as f64 / 1e6);
        writeln!(
            out,
            "Budget     {budget} of {rules} on {threads} thread{}",
            if threads == 1 { "" } else { "s" }
        )?;
        write!(out, "Network    {}", network.architecture())?;
        if let Architecture::Sparse(first) = network.architecture_at(0.0, None)
            && first.value_width < network.value_width
        {
            write!(out, ", growing from {} value units", first.value_width)?;
        }
        let (first, last) = (selfplay.simulations, selfplay.final_simulations);
        let simulations = if first == last { first.to_string() } else { format!("{first} to {last}") };
        writeln!(
            out,
            "\nSelf-play  {simulations} playouts a move, {} games a generation",
            self.settings.games_on(threads)
        )?;
        writeln!(
            out,
            "Training   batch {}, reuse {}, learning rate {} to {}, averaging {}, a window that ends at about {:.2} million positions",
            training.batch,
            training.reuse,
            training.learning_rate,
            training.final_learning_rate,
            training.averaging,
            millions(training.window_size(self.positions) as u64)
        )?;
        let (memory, disk) = (Gigabytes(self.memory_gb), Gigabytes(self.disk_gb));
        write!(
            out,
            "Forecast   {:.2} million positions, {memory} of memory, {disk} of disk",
            millions(self.positions)
        )?;
        self.free_disk_gb.map_or(Ok(()), |free| write!(out, " ({} free)", Gigabytes(free)))
    }
}
