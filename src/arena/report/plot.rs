//! Ratings as an SVG plot: a curve for each run against its training time, and a level for each
//! other player.

use std::collections::BTreeMap;

use anyhow::Result;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::{
    Cartesian2d, ChartBuilder, ChartContext, Color, ErrorBar, IntoDrawingArea, IntoFont, LineSeries,
    PathElement, RGBColor, SVGBackend, SeriesLabelPosition, Text, WHITE,
};
use plotters::series::DashedLineSeries;

use super::{Rating, Standings};

const SIZE: (u32, u32) = (860, 520);
const FONT: (&str, i32) = ("sans-serif", 15);
const GREY: RGBColor = RGBColor(90, 90, 90);
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
/// More names than this would cover each other.
const MAX_LABELS: usize = 20;

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

impl Standings {
    pub(super) fn plot(&self) -> Result<String> {
        // Groups have no common scale, so only one is drawn.
        let trained = self.players.iter().find(|player| player.training_seconds.is_some());
        let group = trained.map_or(1, |player| player.group);
        let players: Vec<&Rating> = self.players.iter().filter(|player| player.group == group).collect();
        let longest = players.iter().filter_map(|player| player.training_seconds).fold(1.0, f64::max);
        let (unit, seconds) = match longest {
            ..180.0 => ("Seconds of training", 1.0),
            180.0..14_400.0 => ("Minutes of training", 60.0),
            _ => ("Hours of training", 3600.0),
        };
        let (x_label, right) =
            if trained.is_some() { (unit, longest / seconds) } else { ("Rank", players.len() as f64 + 1.0) };
        let low = players.iter().map(|player| player.low).fold(-1.0, f64::min);
        let high = players.iter().map(|player| player.high).fold(1.0, f64::max);
        let (room, zero) = ((high - low) / 20.0, self.anchor.as_deref().filter(|_| group == 1));

        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(20)
            .x_label_area_size(45)
            .y_label_area_size(65)
            .build_cartesian_2d(-0.02 * right..1.03 * right, low - room..high + room)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(230, 230, 230))
            .label_style(FONT)
            .x_label_formatter(&|x| {
                if trained.is_some() || x.fract() == 0.0 { tick(*x) } else { String::new() }
            })
            .y_label_formatter(&|y| tick(*y))
            .x_desc(x_label)
            .y_desc(format!("Elo above {}, with 95% intervals", zero.unwrap_or("the mean")))
            .draw()?;
        if trained.is_some() {
            draw_runs(&mut chart, &players, seconds, right)?
        } else {
            draw_ranks(&mut chart, &players)?
        }
        area.present()?;
        drop(chart);
        drop(area);
        Ok(svg)
    }
}

fn tick(value: f64) -> String {
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

fn draw_runs<'a, 'b: 'a>(
    chart: &mut Chart<'a, 'b>,
    players: &[&Rating],
    unit: f64,
    right: f64,
) -> Result<()> {
    let mut runs = BTreeMap::<_, Vec<_>>::new();
    for &player in players {
        if let (Some(run), Some(seconds)) = (&player.run, player.training_seconds) {
            runs.entry(run).or_default().push((seconds / unit, player));
        }
    }
    for player in players.iter().filter(|player| player.run.is_none()).take(MAX_LABELS) {
        chart.draw_series(DashedLineSeries::new(
            [(0.0, player.elo), (right, player.elo)],
            6,
            5,
            GREY.into(),
        ))?;
        draw_name(chart, player, 0.75 * right)?;
    }
    for ((run, mut points), colour) in runs.into_iter().zip(COLOURS.into_iter().cycle()) {
        points.sort_by(|one, other| one.0.total_cmp(&other.0));
        chart.draw_series(points.iter().map(|&(time, player)| error_bar(time, player, colour)))?;
        chart
            .draw_series(LineSeries::new(
                points.iter().map(|&(time, player)| (time, player.elo)),
                colour.stroke_width(2),
            ))?
            .label(run)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
    }
    let mut legend = chart.configure_series_labels();
    Ok(legend
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(FONT)
        .background_style(WHITE.mix(0.8))
        .draw()?)
}

fn draw_ranks(chart: &mut Chart, players: &[&Rating]) -> Result<()> {
    for (rank, player) in (1..).map(f64::from).zip(players) {
        chart.draw_series([error_bar(rank, player, COLOURS[0])])?;
        if players.len() <= MAX_LABELS {
            draw_name(chart, player, rank)?;
        }
    }
    Ok(())
}

fn draw_name(chart: &mut Chart, player: &Rating, x: f64) -> Result<()> {
    let name = Text::new(player.name.clone(), (8, -16), FONT.into_font().color(&GREY));
    chart.draw_series([plotters::element::EmptyElement::at((x, player.elo)) + name])?;
    Ok(())
}

fn error_bar(
    x: f64,
    player: &Rating,
    colour: RGBColor,
) -> ErrorBar<f64, f64, plotters::element::ErrorBarOrientV<f64, f64>> {
    ErrorBar::new_vertical(x, player.low, player.elo, player.high, colour.filled(), 7)
}
