//! Pictures of small directed graphs, such as automata and nets.

mod layers;
mod layout;

use self::layout::{Layout, Point};
use super::text::escape;

/// The width of a character in a label, which is set in a monospaced font.
const CHARACTER: f64 = 7.3;
const NODE_HEIGHT: f64 = 24.0;
/// A longer label is cut off, and stands in full below the drawing.
const MOST_CHARACTERS: usize = 24;
/// How far a loop reaches out to the right of its node.
const LOOP: f64 = 22.0;
/// The room for its label, beyond that.
const LOOP_LABEL: f64 = 24.0;

/// A directed graph that is laid out from top to bottom.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Drawing {
    /// What stands above it.
    pub title: String,
    /// In the order that the layout prefers.
    pub nodes: Vec<Node>,
    /// They refer to nodes by position.
    pub arrows: Vec<Arrow>,
}

/// A node of a [`Drawing`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The text in it.
    pub label: String,
    /// Its outline.
    pub shape: Shape,
    /// Whether it is bold, and goes to the top.
    pub is_start: bool,
}

/// The outline of a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// With round ends.
    Round,
    /// With round ends, and filled.
    Shaded,
    /// With round ends, and a second line.
    Ringed,
    /// With corners, and filled.
    Box,
}

/// An arrow of a [`Drawing`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrow {
    /// Its source and its target.
    pub ends: [usize; 2],
    /// What it has at its target.
    pub head: Head,
    /// A few characters on it.
    pub label: String,
    /// Lines that show on pointing at it, and stand below the drawing.
    pub hint: String,
}

/// The end of an [`Arrow`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Head {
    /// One point.
    #[default]
    Point,
    /// Two points.
    Double,
    /// A filled dot.
    Dot,
    /// A hollow dot.
    Ring,
}

impl Drawing {
    /// The most nodes and arrows that still give a picture in which something can be seen.
    const LIMITS: [usize; 2] = [80, 240];

    /// Whether it has few enough nodes and arrows. One that has not shows only its title.
    pub fn is_legible(&self) -> bool {
        self.nodes.len() <= Self::LIMITS[0] && self.arrows.len() <= Self::LIMITS[1]
    }

    pub(super) fn html(&self) -> String {
        let title = escape(&self.title);
        let picture = if self.is_legible() {
            self.svg(&title) + &self.details()
        } else {
            super::note("It is too large to draw.")
        };
        format!("<figure class=\"drawing\"><figcaption>{title}</figcaption>\n{picture}</figure>\n")
    }

    /// What pointing shows, for those who have no pointer.
    fn details(&self) -> String {
        let clauses = self.arrows.iter().filter(|arrow| !arrow.hint.trim().is_empty()).map(|arrow| {
            let [from, to] = arrow.ends.map(|end| escape(&self.nodes[end].label));
            format!("<dt>{from} → {to}</dt><dd>{}</dd>\n", arrow.hint_markup())
        });
        let cut = self.nodes.iter().filter(|node| node.shown() != node.label);
        let names = cut.map(|node| format!("<dt>{}</dt><dd>{}</dd>\n", escape(&node.shown()), escape(&node.label)));
        let parts = [("Clauses", String::from_iter(clauses)), ("Full names", String::from_iter(names))];
        let part = |(summary, items)| format!("<details><summary>{summary}</summary><dl>\n{items}</dl></details>\n");
        parts.into_iter().filter(|(_, items)| !items.is_empty()).map(part).collect()
    }

    fn svg(&self, title: &str) -> String {
        let layout = Layout::new(self);
        let arrows: String = self.arrows.iter().zip(&layout.routes).map(|(it, route)| self.arrow(it, route)).collect();
        let nodes: String = self.nodes.iter().zip(&layout.centres).map(|(node, &centre)| node.svg(centre)).collect();
        let (width, height) = (layout.size.0.ceil(), layout.size.1.ceil());
        format!(
            "<div class=\"scroll\"><svg width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             role=\"img\" aria-label=\"{title}\">\n{arrows}{nodes}</svg></div>"
        )
    }

    fn arrow(&self, arrow: &Arrow, route: &[Point]) -> String {
        let (start, end, is_loop) = (route[0], route[route.len() - 1], arrow.ends[0] == arrow.ends[1]);
        let (path, angle) = match is_loop {
            true => (format!("c{0} -12 {0} 22 0 10", LOOP + 4.0), 205),
            false => (route.windows(2).map(bend).collect(), if end.1 > start.1 { 90 } else { 270 }),
        };
        let path = format!("M{:.1} {:.1}{path}", start.0, start.1);
        let head = match arrow.head {
            Head::Point => r#"class="head" d="M-1 0l-6-2.5v5z""#,
            Head::Double => r#"class="head" d="M-1 0l-5-2.5v5zm-5 0l-5-2.5v5z""#,
            Head::Dot => r#"class="head" d="M0 0a3 3 0 00-6 0a3 3 0 006 0""#,
            Head::Ring => r#"class="hollow" d="M0 0a3.5 3.5 0 00-7 0a3.5 3.5 0 007 0""#,
        };
        let (before, after) = (route[route.len() / 2 - 1], route[route.len() / 2]);
        let beside = if is_loop { LOOP + LOOP_LABEL / 2.0 } else { 0.0 };
        let (x, y) = (before.0.midpoint(after.0) + beside, before.1.midpoint(after.1));
        let hint = arrow.hint_markup();
        format!(
            "<g class=\"arrow\"><title>{hint}</title><path class=\"reach\" d=\"{path}\"/><path d=\"{path}\"/>\
             <path {head} transform=\"translate({:.1} {:.1})rotate({angle})\"/>\
             <text x=\"{x:.1}\" y=\"{y:.1}\">{}</text></g>\n",
            end.0,
            end.1,
            escape(&arrow.label)
        )
    }
}

impl Arrow {
    fn hint_markup(&self) -> String {
        Vec::from_iter(self.hint.lines().map(escape)).join("\n")
    }
}

/// A curve that leaves and arrives vertically.
fn bend(ends: &[Point]) -> String {
    let ((from, top), (to, bottom)) = (ends[0], ends[1]);
    let middle = top.midpoint(bottom);
    format!("C{from:.1} {middle:.1} {to:.1} {:.1} {to:.1} {bottom:.1}", top + 0.35 * (bottom - top))
}

impl Node {
    fn shown(&self) -> String {
        match self.label.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => format!("{}…", &self.label[..end]),
            None => self.label.clone(),
        }
    }

    fn width(&self) -> f64 {
        (CHARACTER * self.shown().chars().count() as f64 + 20.0).max(40.0)
    }

    fn svg(&self, (x, y): Point) -> String {
        let outline = |inset: f64| {
            let (width, height) = (self.width() - 2.0 * inset, NODE_HEIGHT - 2.0 * inset);
            let (left, top) = (x - width / 2.0, y - height / 2.0);
            let radius = if self.shape == Shape::Box { 0.0 } else { height / 2.0 };
            format!(r#"<rect x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height}" rx="{radius}"/>"#)
        };
        let outlines = outline(0.0) + &if self.shape == Shape::Ringed { outline(3.0) } else { String::new() };
        let shade = if matches!(self.shape, Shape::Shaded | Shape::Box) { " shaded" } else { "" };
        let (start, full, shown) =
            (if self.is_start { " start" } else { "" }, escape(&self.label), escape(&self.shown()));
        format!(
            "<g class=\"node{shade}{start}\"><title>{full}</title>{outlines}<text x=\"{x:.1}\" y=\"{y:.1}\">{shown}</text></g>\n"
        )
    }
}
