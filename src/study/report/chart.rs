//! Line charts, drawn by plotters as SVG that follows the page's colours and width.

use std::ops::Range;

use anyhow::Result;
use html_escape::{encode_double_quoted_attribute, encode_text};
use plotters::prelude::{
    ChartBuilder, Circle, Color, IntoDrawingArea, IntoFont, LineSeries, Polygon, RGBColor, SVGBackend,
};

use crate::study::stats::Estimate;

/// Twice the size shown, because plotters rounds to whole units.
const SIZE: (u32, u32) = (720, 420);
/// Longer curves are averaged down to about this many points.
const MAX_POINTS: usize = 120;
const MAX_DOTS: usize = 24;
/// Stands for the page's own colour of text.
const INK: RGBColor = RGBColor(1, 2, 3);
/// Readable on light and dark pages.
const COLOURS: [RGBColor; 8] = [
    RGBColor(213, 94, 40),
    RGBColor(44, 134, 204),
    RGBColor(22, 158, 115),
    RGBColor(196, 102, 170),
    RGBColor(200, 156, 16),
    RGBColor(131, 112, 222),
    RGBColor(140, 134, 122),
    RGBColor(120, 170, 50),
];

pub(super) struct Series {
    name: String,
    points: Vec<(f64, Estimate)>,
}

impl Series {
    /// Points without a value are left out.
    pub fn line(name: impl ToString, points: impl Iterator<Item = (f64, Option<f64>)>) -> Self {
        Self::band(name, points.map(|(x, y)| (x, y.map(|value| Estimate { value, low: value, high: value }))))
    }

    /// A line within its interval.
    pub fn band(name: impl ToString, points: impl Iterator<Item = (f64, Option<Estimate>)>) -> Self {
        let is_finite = |&(x, y): &(f64, Estimate)| (x + y.value + y.low + y.high).is_finite();
        let points: Vec<_> = points.filter_map(|(x, y)| Some((x, y?))).filter(is_finite).collect();
        let averaged = points.chunks(points.len().div_ceil(MAX_POINTS).max(1)).map(|chunk| {
            let mean =
                |part: fn(&(f64, Estimate)) -> f64| chunk.iter().map(part).sum::<f64>() / chunk.len() as f64;
            let [value, low, high] = [mean(|at| at.1.value), mean(|at| at.1.low), mean(|at| at.1.high)];
            (mean(|at| at.0), Estimate { value, low, high })
        });
        Self { name: name.to_string(), points: averaged.collect() }
    }
}

/// What the vertical axis counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scale {
    Percent,
    FromZero,
    Fitted,
}

pub(super) struct Chart<'a> {
    pub title: &'a str,
    pub note: &'a str,
    /// The horizontal axis's name.
    pub across: &'a str,
    pub scale: Scale,
    pub series: Vec<Series>,
}

impl Chart<'_> {
    /// A figure with its title and legend; nothing if there are no points.
    pub fn html(&self) -> Result<String> {
        let drawn =
            || self.series.iter().zip(COLOURS.iter().cycle()).filter(|(series, _)| !series.points.is_empty());
        if drawn().next().is_none() {
            return Ok(String::new());
        }
        let keys = drawn().filter(|(series, _)| !series.name.is_empty()).map(
            |(series, RGBColor(red, green, blue))| {
                format!(
                    r#"<li><i style="background:rgb({red} {green} {blue})"></i>{}</li>"#,
                    encode_text(&series.name)
                )
            },
        );
        let ends = drawn().map(|(series, _)| {
            let [first, last] =
                [0, series.points.len() - 1].map(|index| self.label(series.points[index].1.value));
            format!("{} from {first} to {last}", series.name)
        });
        let summary = format!("{}: {}", self.title, ends.collect::<Vec<_>>().join("; "));
        Ok(format!(
            r#"<figure class="card chart"><h3>{}</h3>
<div role="img" aria-label="{}">{}</div>
<ul class="legend">{}</ul><figcaption class="note">{}</figcaption></figure>"#,
            encode_text(self.title),
            encode_double_quoted_attribute(&summary),
            self.svg()?.replace("#010203", "currentColor"),
            keys.collect::<String>(),
            encode_text(self.note),
        ))
    }

    fn svg(&self) -> Result<String> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let zero = (self.scale != Scale::Fitted).then_some(0.0);
        let heights = points().flat_map(|(_, y)| [y.low, y.high]).chain(zero);
        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
            let mut chart = ChartBuilder::on(&area)
                .margin_top(20)
                .margin_right(26)
                .x_label_area_size(72)
                .y_label_area_size(82)
                .build_cartesian_2d(span(points().map(|(x, _)| *x)), span(heights))?;
            let font = ("sans-serif", 30).into_font().color(&INK);
            chart
                .configure_mesh()
                .disable_x_mesh()
                .max_light_lines(0)
                .bold_line_style(INK.mix(0.25))
                .axis_style(INK.mix(0.6))
                .label_style(font.clone())
                .axis_desc_style(font)
                .x_desc(self.across)
                .x_labels(7)
                .y_labels(7)
                .x_label_formatter(&|&x| short(x))
                .y_label_formatter(&|&y| self.label(y))
                .draw()?;
            for (Series { points, .. }, colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
                let line = || points.iter().map(|(x, y)| (*x, y.value));
                if let [(x, y)] = points[..] {
                    chart.draw_series(LineSeries::new(
                        [(x, y.low), (x, y.high)],
                        colour.mix(0.3).stroke_width(10),
                    ))?;
                } else if points.iter().any(|(_, y)| y.low < y.high) {
                    let edge = points
                        .iter()
                        .map(|(x, y)| (*x, y.high))
                        .chain(points.iter().rev().map(|(x, y)| (*x, y.low)));
                    chart.draw_series([Polygon::new(edge.collect::<Vec<_>>(), colour.mix(0.18))])?;
                }
                chart.draw_series(LineSeries::new(line(), colour.stroke_width(4)))?;
                if points.len() <= MAX_DOTS {
                    chart.draw_series(line().map(|point| Circle::new(point, 5, colour.filled())))?;
                }
            }
            area.present()?;
        }
        Ok(svg)
    }

    fn label(&self, value: f64) -> String {
        if self.scale == Scale::Percent { format!("{}%", short(100.0 * value)) } else { short(value) }
    }
}

/// A range that holds the values with a little room, and is never empty.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (least, most) =
        values.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
    let room =
        if most - least > 1e-9 * most.abs() { (most - least) * 0.03 } else { (most.abs() * 0.1).max(0.1) };
    (if least == 0.0 { 0.0 } else { least - room })..most + room
}

/// A number in few characters, as in `0.25`, `1500` or `12.5k`.
fn short(value: f64) -> String {
    let (scaled, suffix) = match value.abs() {
        1e6.. => (value / 1e6, "M"),
        1e4.. => (value / 1e3, "k"),
        _ => (value, ""),
    };
    format!("{}{suffix}", (scaled * 1000.0).round() / 1000.0 + 0.0)
}
