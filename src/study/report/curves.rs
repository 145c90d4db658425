//! Which curves a report draws. With several runs, each run is a line in every chart.

use std::collections::BTreeSet;

use anyhow::Result;

use super::chart::{Chart, Scale, Series};
use crate::arena::Tally;
use crate::store::Metrics;
use crate::study::findings::{Diversity, Era, Findings};
use crate::study::stats::Estimate;
use crate::study::survey::VALUED;

const GENERATION: &str = "Generation";

fn figures<'a>(charts: impl IntoIterator<Item = Chart<'a>>) -> Result<String> {
    charts.into_iter().map(|chart| chart.html()).collect()
}

/// Strength, losses, endings and speed, from `metrics.jsonl`.
pub(super) fn training(metrics: &[Metrics]) -> Result<String> {
    let line = |name: &str, of: &dyn Fn(&Metrics) -> Option<f64>| {
        Series::line(name, metrics.iter().map(|line| (f64::from(line.generation), of(line))))
    };
    let chart = |title, note, scale, series| Chart { title, note, across: GENERATION, scale, series };
    let matches = metrics.iter().flat_map(|line| &line.strength);
    let opponents: BTreeSet<_> = matches.map(|played| (&played.opponent, played.nodes)).collect();
    let strength = opponents.into_iter().map(|(opponent, nodes)| {
        let points = metrics.iter().map(|line| {
            let played =
                line.strength.iter().find(|played| (&played.opponent, played.nodes) == (opponent, nodes));
            let results =
                played.map(|played| Tally { wins: played.wins, draws: played.draws, losses: played.losses });
            (line.seconds / 60.0, results.and_then(Estimate::elo))
        });
        Series::band(format!("against {opponent} at {nodes} nodes"), points)
    });
    let reasons: BTreeSet<_> = metrics.iter().flat_map(|line| line.endings.keys()).collect();
    let endings = reasons.into_iter().map(|reason| {
        line(reason, &|line| {
            Some(*line.endings.get(reason).unwrap_or(&0) as f64 / line.endings.values().sum::<u64>() as f64)
        })
    });
    let ceiling =
        "Elo in quick matches, with 95% intervals. A match without a lost point gives only a lower bound.";
    figures([
        Chart {
            across: "Minutes of training",
            ..chart("Strength", ceiling, Scale::Fitted, strength.collect())
        },
        chart(
            "Value loss",
            "Cross-entropy of win, draw and loss.",
            Scale::Fitted,
            vec![line("", &|line| line.value_loss)],
        ),
        chart(
            "Policy loss",
            "Cross-entropy against the search.",
            Scale::Fitted,
            vec![line("", &|line| line.policy_loss)],
        ),
        chart("Endings", "Of all self-play games.", Scale::Percent, endings.collect()),
        chart(
            "Playouts a second",
            "",
            Scale::FromZero,
            vec![line("", &|line| Some(line.playouts_per_second))],
        ),
        chart(
            "Games a second",
            "Games slow down as searches grow.",
            Scale::FromZero,
            vec![line("", &|line| Some(line.games_per_second))],
        ),
    ])
}

fn middle(era: &Era) -> f64 {
    (f64::from(era.generations.first) + f64::from(era.generations.last)) / 2.0
}

/// One line for each run. Runs differ in games a generation, so several are drawn against games.
fn by_run<'a>(
    runs: &[Findings],
    title: &'a str,
    scale: Scale,
    of: impl Fn(&Era) -> Option<Estimate>,
) -> Chart<'a> {
    let alone = runs.len() == 1;
    let series = runs.iter().map(|run| {
        let points =
            run.eras.iter().map(|era| (if alone { middle(era) } else { era.games_so_far as f64 }, of(era)));
        Series::band(if alone { "" } else { &run.run }, points)
    });
    Chart {
        title,
        note: "",
        across: if alone { GENERATION } else { "Games" },
        scale,
        series: series.collect(),
    }
}

fn by_ply(name: impl ToString, bits: &[Option<f64>]) -> Series {
    Series::line(name, (1..).map(f64::from).zip(bits.iter().copied()))
}

pub(super) fn results(runs: &[Findings]) -> Result<String> {
    figures([
        by_run(runs, "Draws", Scale::Percent, |era| era.results.draw_rate),
        by_run(runs, "White's score", Scale::Percent, |era| era.results.white_score),
        by_run(runs, "Plies a game", Scale::FromZero, |era| era.results.mean_plies),
    ])
}

pub(super) fn piece_values(run: &Findings) -> Result<String> {
    let series = VALUED[1..].iter().map(ToString::to_string).map(|name| {
        Series::line(&name, run.eras.iter().map(|era| (middle(era), era.piece_values.get(&name).copied())))
    });
    let note = "In Padatis, for each era in which an extra Padati clearly helped.";
    Chart {
        title: "Over training",
        note,
        across: GENERATION,
        scale: Scale::FromZero,
        series: series.collect(),
    }
    .html()
}

pub(super) fn popularity(run: &Findings) -> Result<String> {
    let chart = |title, first_moves: bool| {
        let series = run.lines.iter().filter(|trend| (trend.uci.len() == 1) == first_moves).map(|trend| {
            Series::line(&trend.line, run.eras.iter().map(middle).zip(trend.popularity.iter().copied()))
        });
        Chart { title, note: "", across: GENERATION, scale: Scale::Percent, series: series.collect() }.html()
    };
    Ok(chart("First moves", true)? + &chart("Longer lines", false)?)
}

pub(super) fn diversity(run: &Findings) -> Result<String> {
    let shown = BTreeSet::from([0, run.eras.len() / 2, run.eras.len() - 1]);
    let chart = |title, note, of: fn(&Diversity) -> &[Option<f64>]| {
        let eras = shown.iter().map(|&index| &run.eras[index]);
        let series = eras.map(|era| by_ply(format!("generations {}", era.generations), of(&era.diversity)));
        Chart { title, note, across: "Ply", scale: Scale::FromZero, series: series.collect() }
    };
    let mean = |name, of: fn(&Diversity) -> &[Option<f64>]| {
        Series::line(name, run.eras.iter().map(|era| (middle(era), Diversity::mean(of(&era.diversity)))))
    };
    figures([
        chart("Entropy of own choices", "Bits in the move at each ply. Few games understate it.", |bits| {
            &bits.choices
        }),
        chart("Entropy of the prior", "Bits in the network's prior, along lines drawn from it.", |bits| {
            &bits.prior
        }),
        Chart {
            title: "Entropy over training",
            note: "Bits a ply in the first twelve moves.",
            across: GENERATION,
            scale: Scale::FromZero,
            series: vec![mean("own choices", |bits| &bits.choices), mean("prior", |bits| &bits.prior)],
        },
    ])
}

/// Piece values and diversity, a line for each run.
pub(super) fn compared(runs: &[Findings]) -> Result<String> {
    let names = VALUED.map(|kind| (kind.to_string(), format!("{kind}, in Padatis")));
    let values = names[1..].iter().map(|(name, title)| {
        let exact = |&value: &f64| Estimate { value, low: value, high: value };
        by_run(runs, title, Scale::FromZero, |era| era.piece_values.get(name).map(exact))
    });
    let entropy = |title, of: fn(&Diversity) -> &[Option<f64>]| {
        let series = runs.iter().map(|run| by_ply(&run.run, of(&run.diversity))).collect();
        Chart { title, note: "Bits at each ply.", across: "Ply", scale: Scale::FromZero, series }
    };
    figures(values.chain([
        entropy("Entropy of own choices", |bits| &bits.choices),
        entropy("Entropy of the prior", |bits| &bits.prior),
    ]))
}
