//! Shapes in SVG. The font is monospaced, so that the room for a text is known without measuring it.

use unicode_width::UnicodeWidthStr;

use crate::cli::output::printable;
use spelunk_lab::page::escape;

pub const MARGIN: i32 = 16;
/// The distance between two lines of text.
pub const LINE: i32 = 16;
const BOX_HEIGHT: i32 = 20;

const STYLE: &str = include_str!("chart.css");
const ARROWHEAD: &str = r#"<marker id="head" viewBox="0 0 10 8" refX="10" refY="4" markerWidth="10" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0 10 4 0 8z"/></marker>"#;

/// Across, then down.
pub type Point = (i32, i32);

/// What is drawn later lies on top.
#[derive(Default)]
pub struct Canvas {
    shapes: String,
    right: i32,
}

/// A character of the font in `chart.css` is 7.2 wide, or a little more.
pub fn text_width(text: &str) -> i32 {
    (printable(text).width() as i32 * 73 + 9) / 10
}

pub fn box_width(text: &str) -> i32 {
    text_width(text) + 14
}

impl Canvas {
    /// A line of text that starts at `x`, with its middle at `y`.
    pub fn text(&mut self, class: &str, (x, y): Point, text: &str) {
        self.right = self.right.max(x + text_width(text));
        self.shapes += &format!("<text class=\"{class}\" x=\"{x}\" y=\"{}\">{}</text>\n", y + 4, escape(text));
    }

    /// Lines from `top` down. Returns where they end.
    pub fn paragraph(&mut self, class: &str, (x, top): Point, lines: &[impl AsRef<str>]) -> i32 {
        for (line, number) in lines.iter().zip(0..).filter(|(line, _)| !line.as_ref().is_empty()) {
            self.text(class, (x, top + number * LINE + LINE / 2), line.as_ref());
        }
        top + lines.len() as i32 * LINE
    }

    pub fn rectangle(&mut self, class: &str, (x, y): Point, (right, bottom): Point) {
        let (width, height) = (right - x, bottom - y);
        self.right = self.right.max(right);
        self.shapes += &format!(r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="4"/>"#);
        self.shapes.push('\n');
    }

    /// A box around `text`, which shows `hint` when it is pointed at.
    pub fn boxed(&mut self, class: &str, (x, y): Point, text: &str, hint: &str) {
        let (half_width, half_height) = (box_width(text) / 2, BOX_HEIGHT / 2);
        self.shapes += &format!("<g class=\"{class}\"><title>{}</title>\n", escape(hint));
        self.rectangle("box", (x - half_width, y - half_height), (x + half_width, y + half_height));
        self.text("name", (x - text_width(text) / 2, y), text);
        self.shapes += "</g>\n";
    }

    pub fn polyline(&mut self, class: &str, points: &[Point]) {
        let points = Vec::from_iter(points.iter().map(|(x, y)| format!("{x},{y}"))).join(" ");
        self.shapes += &format!("<polyline class=\"{class}\" points=\"{points}\"/>\n");
    }

    pub fn dot(&mut self, (x, y): Point) {
        self.shapes += &format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"3.5\"/>\n");
    }

    /// The file, with room for all that was drawn above `bottom`.
    pub fn finish(self, title: &str, bottom: i32) -> String {
        let (width, height, title, shapes) = (self.right + MARGIN, bottom + MARGIN, escape(title), self.shapes);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<title>{title}</title>
<style>
{STYLE}</style>
<defs>{ARROWHEAD}</defs>
<rect class="paper" width="{width}" height="{height}"/>
{shapes}</svg>
"#
        )
    }
}
