//! One cell of a table.

use super::plot::sparkline;
use super::text::{Units, count, escape, measure, printable};

/// Characters in a full bar.
const BAR_WIDTH: usize = 20;

/// What a table has in one row and column.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Cell {
    /// Text on one line.
    Text(String),
    /// Text that a page may break into lines.
    Prose(String),
    /// The name of a row that is part of the one above.
    Detail(String),
    /// A figure, to the right.
    Number(String),
    /// A name, and a line that says what it means.
    Term(String, String),
    /// Words that a filter can ask for: those that apply, and those of which that is not known.
    Tags(Vec<String>, Vec<String>),
    /// A fraction of the full width.
    Bar(f64),
    /// Up to three fractions side by side.
    Split(Vec<f64>),
    /// The course of a value, as the ends of intervals and the value in each. Only a page shows it.
    Course(Vec<(f64, f64)>),
    /// A cell that leads to a page.
    Linked(Box<Cell>, String),
    /// A cell with the number by which it is sorted and filtered.
    Ranked(Box<Cell>, f64),
    /// A cell with the number that its unknown value is above.
    Above(Box<Cell>, f64),
    /// A cell with more words by which a search finds its row.
    Indexed(Box<Cell>, String),
    /// A cell that stands out, or back.
    Toned(Box<Cell>, Tone),
}

/// How a cell differs from its neighbours.
#[derive(Clone, Copy, Debug)]
pub enum Tone {
    Strong,
    Wrong,
    Faint,
}

impl Cell {
    /// Text on one line.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// A figure, or a dash where there is none.
    pub fn figure(value: Option<f64>, decimals: usize) -> Self {
        value.map_or_else(Self::dash, |value| Self::Number(format!("{value:.decimals$}")).ranked(value))
    }

    /// A whole number.
    pub fn count(number: u64) -> Self {
        Self::Number(count(number)).ranked(number as f64)
    }

    /// A fraction as a percentage, or a dash where there is none.
    pub fn percent(share: Option<f64>) -> Self {
        share.map_or_else(Self::dash, |share| Self::Number(super::percent(share)).ranked(share))
    }

    pub(crate) fn measure(value: f64, units: Units) -> Self {
        Self::Number(measure(value, units)).ranked(value)
    }

    /// Where there is no figure.
    pub(crate) fn dash() -> Self {
        Self::Number("-".into())
    }

    pub(crate) fn linked(self, target: impl Into<String>) -> Self {
        Self::Linked(self.into(), target.into())
    }

    pub(crate) fn ranked(self, rank: f64) -> Self {
        Self::Ranked(self.into(), rank)
    }

    pub(crate) fn above(self, bound: f64) -> Self {
        Self::Above(self.into(), bound)
    }

    pub(crate) fn indexed(self, words: String) -> Self {
        Self::Indexed(self.into(), words)
    }

    pub(crate) fn toned(self, tone: Tone) -> Self {
        Self::Toned(self.into(), tone)
    }

    /// The cell that this one wraps, if it only adds to another.
    fn inner(&self) -> Option<&Self> {
        match self {
            Self::Linked(inner, _)
            | Self::Ranked(inner, _)
            | Self::Above(inner, _)
            | Self::Indexed(inner, _)
            | Self::Toned(inner, _) => Some(inner),
            _ => None,
        }
    }

    /// The cell without all that wraps it.
    pub(super) fn content(&self) -> &Self {
        self.inner().map_or(self, Self::content)
    }

    pub(crate) fn plain(&self) -> String {
        match self {
            Self::Text(text) | Self::Prose(text) | Self::Number(text) | Self::Term(text, _) => printable(text),
            Self::Detail(text) => format!("  {}", printable(text)),
            Self::Tags(tags, _) => printable(&tags.join(", ")),
            Self::Bar(fraction) => {
                let eighths = (fraction.clamp(0.0, 1.0) * (8 * BAR_WIDTH) as f64).round() as usize;
                "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
            }
            _ => self.inner().map(Self::plain).unwrap_or_default(),
        }
    }

    /// The cell that `is_name` of its row stays in sight, and so is broken into lines where it is long.
    pub(super) fn html(&self, is_name: bool) -> String {
        let class = match self.content() {
            Self::Prose(_) | Self::Tags(..) => " class=\"prose\"",
            Self::Term(..) => " class=\"term\"",
            Self::Detail(_) => " class=\"detail\"",
            Self::Number(_) => " class=\"number\"",
            Self::Bar(_) | Self::Split(_) => " class=\"bar\"",
            _ => "",
        };
        let data = String::from_iter(std::iter::successors(Some(self), |cell| cell.inner()).map(Self::data));
        match is_name && class.is_empty() {
            true => format!("<td{data}><div class=\"name\">{}</div></td>", self.markup()),
            false => format!("<td{class}{data}>{}</td>", self.markup()),
        }
    }

    /// The attributes for `tables.js`.
    fn data(&self) -> String {
        match self {
            Self::Ranked(_, rank) => format!(" data-rank=\"{rank}\""),
            Self::Above(_, bound) => format!(" data-rank=\"{}\" data-open", bound + 1.0),
            Self::Indexed(_, words) => format!(" data-words=\"{}\"", escape(words)),
            Self::Tags(_, open) if !open.is_empty() => format!(" data-open=\"{}\"", escape(&open.join(" "))),
            _ => String::new(),
        }
    }

    fn markup(&self) -> String {
        let bar = |fraction: &f64| format!("<div style=\"width:{:.1}%\"></div>", 100.0 * fraction.clamp(0.0, 1.0));
        match self {
            Self::Text(text) | Self::Prose(text) | Self::Detail(text) | Self::Number(text) => escape(text),
            Self::Term(name, meaning) => format!("{}<small>{}</small>", escape(name), escape(meaning)),
            Self::Tags(tags, _) => {
                tags.iter().map(|tag| format!("<span class=\"tag\">{}</span> ", escape(tag))).collect()
            }
            Self::Bar(fraction) => bar(fraction),
            Self::Split(fractions) => {
                format!("<div class=\"split\">{}</div>", String::from_iter(fractions.iter().map(bar)))
            }
            Self::Course(points) => sparkline(points),
            Self::Linked(inner, target) => super::anchor(target, &inner.markup()),
            Self::Ranked(inner, _) | Self::Above(inner, _) | Self::Indexed(inner, _) => inner.markup(),
            Self::Toned(inner, Tone::Strong) => format!("<b>{}</b>", inner.markup()),
            Self::Toned(inner, Tone::Wrong) => format!("<mark>{}</mark>", inner.markup()),
            Self::Toned(inner, Tone::Faint) => format!("<i>{}</i>", inner.markup()),
        }
    }
}
