//! Building tables: which are missing, what they will take, and making each in turn.

mod board;
mod exits;
mod packing;
mod results;
mod retrograde;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, ensure};
use exits::Exits;
use results::Results;
use rustc_hash::FxHashMap;

use super::Material;
use super::entry::Word;
use super::file::{self, TableFile};
use super::folder::{refuse_dice, table_paths};
use super::layout::Layout;
use crate::game::Rules;
use crate::support::{files, machine};

/// A table with long wins in most positions takes about so much.
const DISK_BYTES_PER_WORD: u64 = 12;
/// The words that one ply decides are listed before they are written, and so are the blocks.
const SPARE_BYTES_PER_WORD: usize = 48;

/// The tables that a folder lacks. Each is written whole, so a build that was stopped goes on from the next.
pub struct BuildPlan {
    folder: PathBuf,
    rules: Rules,
    missing: Vec<Material>,
    present: FxHashMap<Material, PathBuf>,
    damaged: Vec<PathBuf>,
}

impl BuildPlan {
    /// Plans those tables and the smaller ones that they need. It is an error if the memory cannot hold one.
    pub fn new(folder: &Path, rules: Rules, wanted: &[Material]) -> Result<Self> {
        refuse_dice(&rules)?;
        let mut needed: Vec<Material> = Vec::new();
        let mut pending = wanted.to_vec();
        while let Some(material) = pending.pop().map(Material::stored) {
            if material.has_table(&rules) && !needed.contains(&material) {
                needed.push(material);
                pending.extend(material.successors(&rules));
            }
        }
        ensure!(
            !needed.is_empty(),
            "no table is needed: under {rules} the game ends when a Raja is bare, so each side needs another piece"
        );
        needed.sort_by_key(|material| material.build_order());

        let paths = if folder.exists() { table_paths(folder)? } else { Vec::new() };
        let is_needed = |file: &TableFile| {
            let material = file.layout.material;
            needed.contains(&material) && file.layout.rules == material.rules_that_matter(&rules)
        };
        let sound = paths.iter().filter_map(|path| TableFile::open(path).ok()).filter(is_needed);
        let present: FxHashMap<_, _> = sound
            .filter(|file| file.verify().is_ok())
            .map(|file| (file.layout.material, file.path))
            .collect();
        needed.retain(|material| !present.contains_key(material));
        let outputs = needed.iter().map(|&material| file::path_in(folder, material, &rules));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        files::check_outputs(outputs.first(), Vec::<PathBuf>::new())?;
        let damaged = outputs.into_iter().filter(|path| path.exists()).collect();
        let plan = Self { folder: folder.to_owned(), rules, missing: needed, present, damaged };
        if let Some(memory) = machine::memory_bytes() {
            let [needs, has] = [plan.memory_bytes(), memory].map(|bytes| bytes as f64 / 1e9);
            ensure!(
                needs <= has,
                "these tables need up to {needs:.1} GB of memory, and there are {has:.1}; build fewer"
            );
        }
        Ok(plan)
    }

    /// The tables to build, in order.
    pub fn missing(&self) -> &[Material] {
        &self.missing
    }

    /// How many of the tables the folder has already.
    pub fn present(&self) -> usize {
        self.present.len()
    }

    /// The files that will be replaced, since they cannot be read.
    pub fn damaged(&self) -> &[PathBuf] {
        &self.damaged
    }

    fn words(&self, material: Material) -> usize {
        Layout::new(material, &self.rules).words()
    }

    /// The most memory that it can take.
    pub fn memory_bytes(&self) -> u64 {
        let of_table = |&material: &Material| {
            let successors: usize =
                material.successors(&self.rules).into_iter().map(|next| self.words(next)).sum();
            self.words(material) * (retrograde::BYTES_PER_WORD + SPARE_BYTES_PER_WORD)
                + successors * size_of::<Word>()
        };
        self.missing.iter().map(of_table).max().unwrap_or(0) as u64
    }

    /// About the most that it will write.
    pub fn disk_bytes(&self) -> u64 {
        self.missing.iter().map(|&material| self.words(material) as u64 * DISK_BYTES_PER_WORD).sum()
    }

    /// The room on the folder's disk, where the system tells.
    pub fn free_disk_bytes(&self) -> Option<u64> {
        machine::free_disk_bytes(&self.folder)
    }

    /// Builds them on the current Rayon pool, and returns how many it finished before `stop` was raised.
    /// `progress` gets the share of the work that is done, and the table at hand.
    pub fn run(mut self, stop: &AtomicBool, progress: &mut dyn FnMut(f64, Material)) -> Result<usize> {
        let (total, mut done) =
            (self.missing.iter().map(|&material| self.words(material) as f64).sum::<f64>(), 0.0);
        for (number, &material) in self.missing.iter().enumerate() {
            let layout = Layout::new(material, &self.rules);
            let (words, exits) = (layout.words() as f64, Exits::new(&layout, |next| self.results(next))?);
            let mut report = |share: f64| progress((done + share * words) / total, material);
            let Some(solution) = retrograde::solve(layout, &exits, stop, &mut report)? else {
                return Ok(number);
            };
            drop(exits);
            let ((summary, blocks), path) =
                (packing::pack(&solution)?, file::path_in(&self.folder, material, &self.rules)?);
            file::write(&path, &self.rules, summary, &blocks)?;
            self.present.insert(material, path);
            done += words;
        }
        Ok(self.missing.len())
    }

    fn results(&self, material: Material) -> Result<Results> {
        let layout = Layout::new(material, &self.rules);
        if !material.has_table(&self.rules) {
            return Results::by_the_rules(layout);
        }
        let path =
            self.present.get(&material.stored()).with_context(|| format!("{material} is not built"))?;
        let stored = Results::read(&TableFile::open(path)?)?;
        if material == material.stored() { Ok(stored) } else { stored.swapped(layout) }
    }
}
