//! The charts of a report. With several runs, each run is a line in every chart.

use std::collections::BTreeSet;

use anyhow::Result;
use plotters::style::RGBColor;
use serde_json::{Value, json};

use crate::chart::{Chart, Scale, Series, training_time_axis};
use crate::stats::{Interval, Tally};
use crate::store::{Metrics, Ratings};
use crate::study::findings::{Diversity, Era, Findings};
use crate::study::game_index::VALUED_KINDS;

const GENERATION: &str = "Generation";

/// A chart with its title and its caption.
struct Figure<'a> {
    title: &'a str,
    note: &'a str,
    chart: Chart,
}

impl<'a> Figure<'a> {
    fn new(title: &'a str, x_label: &str, scale: Scale, series: impl IntoIterator<Item = Series>) -> Self {
        let series = series.into_iter().collect();
        Self { title, note: "", chart: Chart { x_label: x_label.into(), scale, series, ..Chart::default() } }
    }

    fn note(self, note: &'a str) -> Self {
        Self { note, ..self }
    }

    fn template_values(&self) -> Result<Value> {
        let Self { title, note, chart } = self;
        let named = chart.drawn_series().filter(|(series, _)| !series.name.is_empty());
        let legend = named.map(|(series, RGBColor(red, green, blue))| {
            json!({ "name": series.name, "colour": format!("rgb({red} {green} {blue})") })
        });
        let ends = chart.drawn_series().map(|(Series { name, points, .. }, _)| {
            let [first, last] = [0, points.len() - 1].map(|index| chart.y_tick(points[index].1.value));
            format!("{name} from {first} to {last}")
        });
        Ok(json!({
            "title": title,
            "note": note,
            "summary": format!("{title}: {}", ends.collect::<Vec<_>>().join("; ")),
            "svg": chart.inline_svg()?,
            "legend": legend.collect::<Value>(),
        }))
    }
}

/// Figures without a point are left out.
fn draw<'a>(figures: impl IntoIterator<Item = Figure<'a>>) -> Result<Vec<Value>> {
    let with_points = figures.into_iter().filter(|figure| figure.chart.drawn_series().next().is_some());
    with_points.map(|figure| figure.template_values()).collect()
}

/// Strength, losses, endings and speed, from `ratings.json` and `metrics.jsonl`.
pub(super) fn training(metrics: &[Metrics], ratings: Option<&Ratings>) -> Result<Vec<Value>> {
    let line = |name: &str, of: &dyn Fn(&Metrics) -> Option<f64>| {
        Series::line(name, metrics.iter().map(|line| (f64::from(line.generation), of(line))))
    };
    let single = |title, scale, of: &dyn Fn(&Metrics) -> Option<f64>| {
        Figure::new(title, GENERATION, scale, [line("", of)])
    };
    let reasons: BTreeSet<_> = metrics.iter().flat_map(|line| line.endings.keys()).collect();
    let endings = reasons.into_iter().map(|reason| {
        line(reason, &|line| {
            Some(*line.endings.get(reason).unwrap_or(&0) as f64 / line.endings.values().sum::<u64>() as f64)
        })
    });
    draw([
        strength(metrics, ratings),
        against_baselines(metrics, if ratings.is_some() { "Against the baselines" } else { "Strength" }),
        single("Value loss", Scale::Fitted, &|line| line.value_loss)
            .note("Cross-entropy of win, draw and loss."),
        single("Policy loss", Scale::Fitted, &|line| line.policy_loss)
            .note("Cross-entropy against the search."),
        Figure::new("Endings", GENERATION, Scale::Percent, endings).note("Of all self-play games."),
        single("Playouts a second", Scale::FromZero, &|line| Some(line.playouts_per_second)),
        single("Games a second", Scale::FromZero, &|line| Some(line.games_per_second))
            .note("Games slow down as searches grow."),
    ])
}

/// The ratings of the checkpoints in `metrics`, and of the one that they follow.
fn strength(metrics: &[Metrics], ratings: Option<&Ratings>) -> Figure<'static> {
    let generations = metrics
        .first()
        .zip(metrics.last())
        .map(|(first, last)| first.generation.saturating_sub(1)..=last.generation);
    let checkpoints = ratings.iter().flat_map(|ratings| &ratings.checkpoints);
    let shown = checkpoints
        .filter(|rated| generations.as_ref().is_some_and(|range| range.contains(&rated.generation)));
    let points = shown.map(|rated| {
        (rated.playouts as f64, Some(Interval { value: rated.elo, low: rated.low, high: rated.high }))
    });
    Figure::new("Strength", "Self-play playouts", Scale::Fitted, [Series::new("", points)]).note(
        "Elo above the run's first checkpoint, from matches between its checkpoints, with 95% intervals.",
    )
}

fn against_baselines(metrics: &[Metrics], title: &'static str) -> Figure<'static> {
    let (x_label, unit) = training_time_axis(metrics.last().map_or(0.0, |line| line.seconds));
    let matches = metrics.iter().flat_map(|line| &line.strength);
    let opponents: BTreeSet<_> = matches.map(|played| (&played.opponent, played.nodes)).collect();
    let series = opponents.into_iter().map(|(opponent, nodes)| {
        let points = metrics.iter().map(|line| {
            let played =
                line.strength.iter().find(|played| (&played.opponent, played.nodes) == (opponent, nodes));
            let results =
                played.map(|played| Tally { wins: played.wins, draws: played.draws, losses: played.losses });
            (line.seconds / unit, results.and_then(Interval::elo))
        });
        Series::new(format!("against {opponent} at {nodes} nodes"), points)
    });
    Figure::new(title, x_label, Scale::Fitted, series).note(
        "Elo in quick matches, with 95% intervals. A match without a lost point gives only a lower bound.",
    )
}

fn middle_generation(era: &Era) -> f64 {
    (f64::from(era.generations.first) + f64::from(era.generations.last)) / 2.0
}

/// One line for each run. Runs differ in games a generation, so several are drawn against games.
fn by_run<'a>(
    runs: &[Findings],
    title: &'a str,
    scale: Scale,
    of: impl Fn(&Era) -> Option<Interval>,
) -> Figure<'a> {
    let alone = runs.len() == 1;
    let x = |era: &Era| if alone { middle_generation(era) } else { era.games_so_far as f64 };
    let series = runs.iter().map(|run| {
        Series::new(if alone { "" } else { &run.run }, run.eras.iter().map(|era| (x(era), of(era))))
    });
    Figure::new(title, if alone { GENERATION } else { "Games" }, scale, series)
}

fn by_era(name: &str, run: &Findings, values: impl Iterator<Item = Option<f64>>) -> Series {
    Series::line(name, run.eras.iter().map(middle_generation).zip(values))
}

fn by_ply(name: impl ToString, bits: &[Option<f64>]) -> Series {
    Series::line(name, (1..).map(f64::from).zip(bits.iter().copied()))
}

pub(super) fn results(runs: &[Findings]) -> Result<Vec<Value>> {
    draw([
        by_run(runs, "Draws", Scale::Percent, |era| era.results.draw_rate),
        by_run(runs, "White's score", Scale::Percent, |era| era.results.white_score),
        by_run(runs, "Plies a game", Scale::FromZero, |era| era.results.mean_plies),
    ])
}

pub(super) fn piece_values(run: &Findings) -> Result<Vec<Value>> {
    let names = VALUED_KINDS[1..].iter().map(ToString::to_string);
    let series =
        names.map(|name| by_era(&name, run, run.eras.iter().map(|era| era.piece_values.get(&name).copied())));
    draw([Figure::new("Over training", GENERATION, Scale::FromZero, series)
        .note("In Padatis, for each era in which an extra Padati clearly helped.")])
}

pub(super) fn popularity(run: &Findings) -> Result<Vec<Value>> {
    draw([("First moves", true), ("Longer lines", false)].map(|(title, first_moves)| {
        let trends = run.lines.iter().filter(|trend| (trend.uci.len() == 1) == first_moves);
        let series = trends.map(|trend| by_era(&trend.line, run, trend.popularity.iter().copied()));
        Figure::new(title, GENERATION, Scale::Percent, series)
    }))
}

pub(super) fn diversity(run: &Findings) -> Result<Vec<Value>> {
    let shown = BTreeSet::from([0, run.eras.len() / 2, run.eras.len() - 1]);
    let entropy = |title, of: fn(&Diversity) -> &[Option<f64>]| {
        let eras = shown.iter().map(|&index| &run.eras[index]);
        let series = eras.map(|era| by_ply(format!("generations {}", era.generations), of(&era.diversity)));
        Figure::new(title, "Ply", Scale::FromZero, series)
    };
    let mean = |name, of: fn(&Diversity) -> &[Option<f64>]| {
        by_era(name, run, run.eras.iter().map(|era| Diversity::mean(of(&era.diversity))))
    };
    let means = [mean("own choices", |bits| &bits.choices), mean("prior", |bits| &bits.prior)];
    draw([
        entropy("Entropy of own choices", |bits| &bits.choices)
            .note("Bits in the move at each ply. Few games understate it."),
        entropy("Entropy of the prior", |bits| &bits.prior)
            .note("Bits in the network's prior, along lines drawn from it."),
        Figure::new("Entropy over training", GENERATION, Scale::FromZero, means)
            .note("Bits a ply in the first twelve moves."),
    ])
}

/// Piece values and diversity, a line for each run.
pub(super) fn compared(runs: &[Findings]) -> Result<Vec<Value>> {
    let names = VALUED_KINDS.map(|kind| (kind.to_string(), format!("{kind}, in Padatis")));
    let values = names[1..].iter().map(|(name, title)| {
        by_run(runs, title, Scale::FromZero, |era| era.piece_values.get(name).copied().map(Interval::exact))
    });
    let entropy = |title, of: fn(&Diversity) -> &[Option<f64>]| {
        let series = runs.iter().map(|run| by_ply(&run.run, of(&run.diversity)));
        Figure::new(title, "Ply", Scale::FromZero, series).note("Bits at each ply.")
    };
    draw(values.chain([
        entropy("Entropy of own choices", |bits| &bits.choices),
        entropy("Entropy of the prior", |bits| &bits.prior),
    ]))
}
