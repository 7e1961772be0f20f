//! A plot for a page.

use indexmap::IndexSet;

use super::scale::Scale;
use super::{Kind, Plot};
use crate::page::text::{escape, slug};
use crate::page::{Link, anchor};

/// The drawing is as wide as a phone, so that its labels are never scaled down by much.
const WIDTH: f64 = 360.0;
const LEFT: f64 = 54.0;
const RIGHT: f64 = WIDTH - 18.0;
const TOP: f64 = 12.0;

/// The strokes in one tile of each fill. `plot.css` has a colour and dashes for each.
const HATCHINGS: [&str; 5] = ["", "M0 6 6 0M-1 1 1-1M5 7 7 5", "M2.2 3h1.6", "M0 0 6 6M0 6 6 0", "M0 3h6"];
/// Outlines around the present point: a ring, a cross, a triangle, a square, a plus and a diamond.
const MARKS: [&str; 6] = [
    "m-3 0a3 3 0 106 0a3 3 0 10-6 0",
    "m-3-3 6 6m0-6-6 6",
    "m0-3.5 3.5 6h-7z",
    "m-2.5-2.5h5v5h-5z",
    "m-4 0h8m-4-4v8",
    "m0-4 4 4-4 4-4-4z",
];
/// So many points of a line have a mark, where it has to be told from others.
const MARKS_ON_A_LINE: usize = 8;
/// A mark in a scatter names so many of its points.
const NAMES_OF_A_MARK: usize = 5;

/// A plot with its scales.
struct Frame<'a> {
    plot: &'a Plot,
    x: Scale,
    y: Scale,
    bottom: f64,
    /// The names of the series. The position of each is its style.
    names: IndexSet<&'a str>,
}

impl Plot {
    /// A `figure` with the title, the drawing and, for series with names, a legend.
    pub(in crate::page) fn html(&self) -> String {
        let frame = Frame::new(self);
        // Each area reaches down to the axis, so the highest is drawn first.
        let marks: String = (0..self.series.len()).rev().map(|series| frame.series(series)).collect();
        // The links in an image would be hidden from a screen reader.
        let role = if self.links.is_empty() { "img" } else { "group" };
        let (title, fills, grid, legend) = (escape(&self.title), frame.fills(), frame.grid(), frame.legend());
        let height = frame.bottom + if self.x.label.is_empty() { 24.0 } else { 38.0 };
        format!(
            "<figure class=\"plot\"><figcaption>{title}</figcaption>\n\
             <svg viewBox=\"0 0 {WIDTH} {height}\" role=\"{role}\" aria-label=\"{title}\">{fills}\n{grid}{marks}</svg>\n\
             <ul>{legend}</ul></figure>\n"
        )
    }
}

impl<'a> Frame<'a> {
    fn new(plot: &'a Plot) -> Self {
        let (xs, ys) = (plot.points().map(|it| it.0), plot.points().map(|it| it.1));
        let both = || Scale::new(&plot.x, plot.points().flat_map(<[f64; 2]>::from), true);
        let (x, y, bottom) = match plot.kind {
            Kind::Scatter => (both(), both(), 240.0),
            _ => (Scale::new(&plot.x, xs, false), Scale::new(&plot.y, ys, true), 176.0),
        };
        let x = if plot.kind == Kind::Bars { x.padded(spacing(&plot.series[0].1) / 2.0) } else { x };
        Self { plot, x, y, bottom, names: plot.series.iter().map(|(name, _)| &name[..]).collect() }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.x.place(x, LEFT, RIGHT), self.y.place(y, self.bottom, TOP))
    }

    fn series(&self, series: usize) -> String {
        let (name, points) = &self.plot.series[series];
        let style = self.names.get_index_of(name.as_str()).expect("every name is listed");
        let mut places = Vec::from_iter(points.iter().map(|&point| self.place(point)));
        let (Some(&(_, first)), bottom) = (places.first(), self.bottom) else { return String::new() };
        match self.plot.kind {
            Kind::Bars => self.bars(points),
            Kind::Stack => self.area(style, &format!("M{LEFT} {bottom}{}V{bottom}Z", steps(&places))),
            Kind::Steps => line(style, &format!("M{LEFT} {first:.1}{}", steps(&places))),
            Kind::Scatter => match self.plot.links.get(series) {
                Some(links) => linked_marks(style, &places, links),
                None => marks(style, places.iter()),
            },
            Kind::Lines => {
                places.dedup_by_key(|place| pixel(*place));
                let path = Vec::from_iter(places.iter().map(|(x, y)| format!("{x:.1} {y:.1}"))).join(" ");
                let marked = places.iter().rev().step_by(places.len().div_ceil(MARKS_ON_A_LINE));
                line(style, &format!("M{path}")) + &marks(style, marked.filter(|_| !name.is_empty()))
            }
        }
    }

    /// Narrow bars touch, since gaps would only blur them. One that is not empty is never too low to see.
    fn bars(&self, points: &[(f64, f64)]) -> String {
        let room = 2.0 * (self.place((0.0, 0.0)).0 - LEFT);
        let width = if room > 5.0 { (0.8 * room).min(40.0) } else { room + 0.2 };
        let bar = |&point: &(f64, f64)| {
            let (x, y) = self.place(point);
            let (left, height) = (x - width / 2.0, (self.bottom - y).max(1.0));
            format!("M{left:.1} {}v-{height:.1}h{width:.1}v{height:.1}z", self.bottom)
        };
        format!(r#"<path class="bars" d="{}"/>"#, String::from_iter(points.iter().filter(|it| it.1 > 0.0).map(bar)))
    }

    fn area(&self, style: usize, path: &str) -> String {
        format!(
            r#"<path class="area" fill="url(#{}-{})" d="{path}"/>"#,
            slug(&self.plot.title),
            style % HATCHINGS.len()
        )
    }

    fn fills(&self) -> String {
        let fill = |(style, strokes): (usize, &&str)| {
            format!(
                "<pattern id=\"{}-{style}\" class=\"s{style}\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\">\
                 <rect width=\"6\" height=\"6\"/><path d=\"M0 0{strokes}\"/></pattern>",
                slug(&self.plot.title)
            )
        };
        HATCHINGS.iter().enumerate().filter(|_| self.plot.kind == Kind::Stack).map(fill).collect()
    }

    fn legend(&self) -> String {
        let item = |(style, name): (usize, &&str)| {
            let (line, mark) = (line(style, "M0 6H28"), marks(style, [(14.0, 6.0)].iter()));
            let sample = match self.plot.kind {
                Kind::Stack | Kind::Bars => self.area(style, "M0 0H28V12H0Z"),
                Kind::Steps => line,
                Kind::Lines => line + &mark,
                Kind::Scatter => mark,
            };
            format!(r#"<li><svg width="28" height="12" aria-hidden="true">{sample}</svg> {}</li>"#, escape(name))
        };
        self.names.iter().enumerate().filter(|(_, name)| !name.is_empty()).map(item).collect()
    }

    fn grid(&self) -> String {
        let Self { plot, x, y, bottom, .. } = self;
        let across = y.ticks.iter().map(|(value, label)| {
            let (at, end) = (y.place(*value, *bottom, TOP), LEFT - 5.0);
            format!(r#"<path class="rule" d="M{LEFT} {at:.1}H{RIGHT}"/><text class="y" x="{end}" y="{at:.1}">{label}</text>"#)
        });
        let below = x.ticks.iter().map(|(value, label)| {
            let (at, base) = (x.place(*value, LEFT, RIGHT), bottom + 17.0);
            let top = if plot.kind == Kind::Scatter { TOP } else { *bottom };
            format!(
                r#"<path class="rule" d="M{at:.1} {top}V{}"/><text class="x" x="{at:.1}" y="{base}">{label}</text>"#,
                bottom + 5.0
            )
        });
        let (middle, base) = ((LEFT + RIGHT) / 2.0, bottom + 33.0);
        let mut grid: String = across.chain(below).collect();
        grid += &format!(r#"<text class="x" x="{middle}" y="{base}">{}</text>"#, escape(&plot.x.label));
        if plot.kind == Kind::Scatter {
            grid += &format!(r#"<path class="diagonal" d="M{LEFT} {bottom} {RIGHT} {TOP}"/>"#);
            grid += &format!(r#"<text x="{}" y="{}">{}</text>"#, LEFT + 6.0, TOP + 18.0, escape(&plot.y.label));
        }
        grid
    }
}

/// Thousands of points fall on a few hundred pixels.
fn pixel((x, y): (f64, f64)) -> (i32, i32) {
    (x as i32, y as i32)
}

/// Points on one pixel share a mark, which names them and leads to the first.
fn linked_marks(style: usize, places: &[(f64, f64)], links: &[Link]) -> String {
    let mut points = Vec::from_iter(places.iter().copied().zip(links));
    points.sort_by_key(|&(place, _)| pixel(place));
    let mark = |same: &[((f64, f64), &Link)]| {
        let (place, (_, target)) = same[0];
        let names = same.iter().take(NAMES_OF_A_MARK).map(|(_, (name, _))| escape(name));
        let rest = (same.len() > NAMES_OF_A_MARK).then(|| format!("and {} more", same.len() - NAMES_OF_A_MARK));
        let title = Vec::from_iter(names.chain(rest)).join("\n");
        anchor(target, &format!("<title>{title}</title>{}", marks(style, [place].iter())))
    };
    points.chunk_by(|one, other| pixel(one.0) == pixel(other.0)).map(mark).collect()
}

fn spacing(points: &[(f64, f64)]) -> f64 {
    if let [first, second, ..] = points { second.0 - first.0 } else { 1.0 }
}

fn steps(places: &[(f64, f64)]) -> String {
    places.iter().map(|(x, y)| format!("V{y:.1}H{x:.1}")).collect()
}

/// After the colours have run out, they come again with other dashes.
fn line(style: usize, path: &str) -> String {
    let (colour, round) = (style % HATCHINGS.len(), style / HATCHINGS.len());
    format!(r#"<path class="line s{colour} d{}" d="{path}"/>"#, (colour + round) % HATCHINGS.len())
}

fn marks<'a>(style: usize, places: impl Iterator<Item = &'a (f64, f64)>) -> String {
    let path: String = places.map(|(x, y)| format!("M{x:.1} {y:.1}{}", MARKS[style % MARKS.len()])).collect();
    if path.is_empty() { path } else { format!(r#"<path class="mark s{}" d="{path}"/>"#, style % HATCHINGS.len()) }
}

/// [Steps](Kind::Steps) without axes, as small as a word.
pub fn sparkline(points: &[(f64, f64)]) -> String {
    let Some(&(end, _)) = points.last() else { return String::new() };
    let most = points.iter().map(|it| it.1).fold(0.0, f64::max);
    // A site may have millions of these steps, so they are whole numbers and equal ones are joined.
    let mut steps =
        Vec::from_iter(points.iter().rev().map(|(x, y)| ((96.0 * x / end) as u8, 18 - (18.0 * y / most) as u8)));
    steps.dedup_by_key(|step| step.1);
    let path: String = steps.iter().rev().map(|(x, y)| format!("V{y}H{x}")).collect();
    format!(r#"<svg class="course" viewBox="0 0 96 18" aria-hidden="true"><path d="M0 18{path}V18z"/></svg>"#)
}
