//! The few findings of a run that can be averaged over seeds.

use anyhow::Result;

use super::{PieceValues, Results};
use crate::stats::Interval;
use crate::study::archive::Archive;
use crate::study::game_index::{GameIndex, VALUED_KINDS};
use crate::text_table::NumberFormat;

pub(crate) struct KeyFigure {
    pub name: String,
    pub format: NumberFormat,
    /// None if the run has too few games for it.
    pub interval: Option<Interval>,
}

/// Results and piece values, as in [`Findings`](super::Findings), and in the same order for every run.
pub(crate) fn key_figures(archive: &Archive) -> Result<Vec<KeyFigure>> {
    let index = GameIndex::of(archive)?;
    let results = Results::of(&index.all_searched_games_of(index.studied())).headlines();
    let results = results.map(|(name, format, interval)| KeyFigure { name: name.into(), format, interval });
    let values = PieceValues::of(index.games_of(index.studied())).padatis;
    let values = VALUED_KINDS[1..].iter().map(|kind| KeyFigure {
        name: format!("{kind}, in Padatis"),
        format: NumberFormat::Hundredths,
        interval: values.get(&kind.to_string()).copied(),
    });
    Ok(results.into_iter().chain(values).collect())
}
