//! Plots, as inline SVG or as a few lines for the terminal.

mod scale;
mod svg;
mod terminal;

pub(super) use self::svg::sparkline;
use super::{Link, Units};

/// Series of points against two axes.
#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    kind: Kind,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    /// In a scatter, what each point of each series stands for.
    links: Vec<Vec<Link>>,
}

/// What the points of a [`Plot`] mean. Except in a scatter they come from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Each is the end of an interval, and the value throughout it. The first interval starts at 0.
    Steps,
    /// Steps over the same intervals, as areas on top of each other, the first lowest.
    Stack,
    /// Each is the top of a bar. They are evenly spaced.
    Bars,
    /// They are joined by straight lines.
    Lines,
    /// Each compares two values on the same scale. One that is infinite lies on the edge.
    Scatter,
}

/// What one coordinate measures.
#[derive(Clone, Debug)]
pub struct Axis {
    label: String,
    units: Units,
    is_logarithmic: bool,
}

/// A name with its points. Series of the same name look the same.
pub type Series = (String, Vec<(f64, f64)>);

impl Axis {
    /// A linear axis from 0. The label may be empty.
    pub fn new(label: impl Into<String>, units: Units) -> Self {
        Self { label: label.into(), units, is_logarithmic: false }
    }

    /// The same with a logarithmic scale.
    #[must_use]
    pub fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }
}

impl Plot {
    /// Its title differs from those of the other plots on its page.
    pub fn new(
        title: impl Into<String>,
        kind: Kind,
        [x, y]: [Axis; 2],
        series: impl IntoIterator<Item = Series>,
    ) -> Self {
        let mut series = Vec::from_iter(series);
        for upper in (1..series.len()).filter(|_| kind == Kind::Stack) {
            let [below, above] = series.get_disjoint_mut([upper - 1, upper]).expect("they differ");
            above.1.iter_mut().zip(&below.1).for_each(|(point, base)| point.1 += base.1);
        }
        Self { title: title.into(), kind, x, y, series, links: Vec::new() }
    }

    /// A [scatter](Kind::Scatter) in which each point has a name, and leads to a page.
    pub(crate) fn scatter<'a>(
        title: String,
        axes: [Axis; 2],
        series: impl IntoIterator<Item = (&'a str, Vec<((f64, f64), Link)>)>,
    ) -> Self {
        let split = |(name, points): (&str, Vec<_>)| {
            let (points, links): (Vec<_>, Vec<_>) = points.into_iter().unzip();
            ((name.to_owned(), points), links)
        };
        let (series, links): (Vec<Series>, _) = series.into_iter().map(split).unzip();
        Self { links, ..Self::new(title, Kind::Scatter, axes, series) }
    }

    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.series.iter().flat_map(|(_, points)| points).copied()
    }
}
