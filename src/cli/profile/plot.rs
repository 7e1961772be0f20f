//! Plots over time, as inline SVG. They know nothing of what they show.
//!
//! A page that holds one includes [`STYLE`]. Series differ in their dashes or hatching as well as in their colour.

use crate::cli::markup::escape;

pub const STYLE: &str = include_str!("plot.css");

/// The drawing is as wide as a phone, so that its labels are never scaled down by much.
const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 210.0;
const LEFT: f64 = 52.0;
const RIGHT: f64 = WIDTH - 18.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 24.0;

/// The strokes in one tile of each fill. `plot.css` has a colour for each.
const HATCHINGS: [&str; 5] = ["", "M0 6 6 0M-1 1 1-1M5 7 7 5", "M2.2 3h1.6", "M0 0 6 6M0 6 6 0", "M0 3h6"];

/// What an axis counts: the size of each unit with its suffix, in rising order.
pub type Units = &'static [(f64, &'static str)];

pub const COUNT: Units = &[(1.0, ""), (1e3, " k"), (1e6, " M"), (1e9, " G")];
pub const BYTES: Units = &[(1.0, " B"), (1024.0, " KiB"), (1_048_576.0, " MiB"), (1_073_741_824.0, " GiB")];
pub const PERCENT: Units = &[(0.01, " %")];
const SECONDS: Units = &[(1e-6, " µs"), (1e-3, " ms"), (1.0, " s")];

pub struct Plot {
    /// Sets its fills apart from those of other plots on the page.
    pub id: &'static str,
    pub title: &'static str,
    pub units: Units,
    pub kind: Kind,
    /// When each interval ends, in seconds. The first starts at 0.
    pub ends: Vec<f64>,
    /// Names, each with a value for each interval.
    pub series: Vec<(&'static str, Vec<f64>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Lines,
    /// Areas on top of each other, the first lowest.
    Stack,
}

/// An axis from 0, with round ticks.
struct Axis {
    end: f64,
    step: f64,
    unit: (f64, &'static str),
}

impl Axis {
    fn new(most: f64, units: Units) -> Self {
        let unit = *units.iter().rfind(|(size, _)| *size <= most).unwrap_or(&units[0]);
        let end = most.max(unit.0);
        let rough = end / unit.0 / 5.0;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough * 0.999).unwrap_or(10.0) * power;
        Self { end, step: step * unit.0, unit }
    }

    fn ending_on_a_tick(self) -> Self {
        Self { end: (self.end / self.step - 1e-6).ceil() * self.step, ..self }
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let (size, suffix) = self.unit;
        let values = (0..=(self.end / self.step + 1e-6) as u32).map(|tick| f64::from(tick) * self.step);
        values.map(move |value| (value, format!("{}{suffix}", (value / size * 10.0).round() / 10.0)))
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        from + (to - from) * value / self.end
    }
}

impl Plot {
    /// A `figure` with the title, the drawing and, for several series, a legend.
    pub fn html(&self) -> String {
        let heights = self.heights();
        let x = Axis::new(self.ends.last().copied().unwrap_or(0.0), SECONDS);
        let y = Axis::new(heights.iter().flatten().copied().fold(0.0, f64::max), self.units).ending_on_a_tick();
        // Each area reaches down to the axis, so the highest is drawn first.
        let marks = heights.iter().enumerate().rev().map(|(series, it)| self.mark(series, &self.outline(it, &x, &y)));
        let legend = self.series.iter().enumerate().filter(|_| self.series.len() > 1).map(|(series, (name, _))| {
            let sample = self.mark(series, if self.kind == Kind::Lines { "M0 6H24" } else { "M0 0H24V12H0Z" });
            format!(r#"<li><svg width="24" height="12" aria-hidden="true">{sample}</svg> {}</li>"#, escape(name))
        });
        let (title, fills, grid) = (escape(self.title), self.fills(), grid(&x, &y));
        let (marks, legend) = (String::from_iter(marks), String::from_iter(legend));
        format!(
            "<figure class=\"plot\"><figcaption>{title}</figcaption>\n\
             <svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{title}\">{fills}\n{grid}{marks}</svg>\n\
             <ul>{legend}</ul></figure>\n"
        )
    }

    /// How high each series is drawn in each interval.
    fn heights(&self) -> Vec<Vec<f64>> {
        let mut heights: Vec<Vec<f64>> = Vec::new();
        for (_, values) in &self.series {
            heights.push(match heights.last().filter(|_| self.kind == Kind::Stack) {
                Some(below) => below.iter().zip(values).map(|(below, value)| below + value).collect(),
                None => values.clone(),
            });
        }
        heights
    }

    /// Steps, since a value stands for its whole interval.
    fn outline(&self, heights: &[f64], x: &Axis, y: &Axis) -> String {
        let level = |height: f64| y.place(height, BOTTOM, TOP);
        let step = |(&height, &end): (&f64, &f64)| format!("V{:.1}H{:.1}", level(height), x.place(end, LEFT, RIGHT));
        let steps: String = heights.iter().zip(&self.ends).map(step).collect();
        match self.kind {
            Kind::Lines => format!("M{LEFT} {:.1}{steps}", level(heights.first().copied().unwrap_or(0.0))),
            Kind::Stack => format!("M{LEFT} {BOTTOM}{steps}V{BOTTOM}Z"),
        }
    }

    fn mark(&self, series: usize, path: &str) -> String {
        let style = series % HATCHINGS.len();
        match self.kind {
            Kind::Lines => format!(r#"<path class="line s{style}" d="{path}"/>"#),
            Kind::Stack => format!(r#"<path class="area" fill="url(#{}-{style})" d="{path}"/>"#, self.id),
        }
    }

    fn fills(&self) -> String {
        let fill = |(style, strokes): (usize, &&str)| {
            format!(
                "<pattern id=\"{}-{style}\" class=\"s{style}\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\">\
                 <rect width=\"6\" height=\"6\"/><path d=\"M0 0{strokes}\"/></pattern>",
                self.id
            )
        };
        HATCHINGS.iter().enumerate().filter(|_| self.kind == Kind::Stack).map(fill).collect()
    }
}

fn grid(x: &Axis, y: &Axis) -> String {
    let across = y.ticks().map(|(value, label)| {
        let (at, end) = (y.place(value, BOTTOM, TOP), LEFT - 5.0);
        format!(
            r#"<path class="grid" d="M{LEFT} {at:.1}H{RIGHT}"/><text class="y" x="{end}" y="{at:.1}">{label}</text>"#
        )
    });
    let below = x.ticks().map(|(value, label)| {
        let (at, base) = (x.place(value, LEFT, RIGHT), BOTTOM + 17.0);
        format!(r#"<path class="grid" d="M{at:.1} {BOTTOM}v5"/><text class="x" x="{at:.1}" y="{base}">{label}</text>"#)
    });
    across.chain(below).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_in_their_unit() {
        let labels = |most, units| Vec::from_iter(Axis::new(most, units).ending_on_a_tick().ticks().map(|it| it.1));
        assert_eq!(labels(27e6, COUNT), ["0 M", "10 M", "20 M", "30 M"]);
        assert_eq!(labels(1300.0, BYTES), ["0 KiB", "0.5 KiB", "1 KiB", "1.5 KiB"]);
        assert_eq!(labels(1.0 + 1e-12, PERCENT), ["0 %", "20 %", "40 %", "60 %", "80 %", "100 %"]);
        assert_eq!(labels(0.0, COUNT).last().unwrap(), "1");
    }
}
