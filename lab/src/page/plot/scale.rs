//! The range of an axis, and its ticks.

use super::Axis;
use crate::page::text::{Units, unit};

/// A logarithmic axis has at most this many ticks.
const MOST_TICKS: usize = 6;

/// Where values lie along an axis.
pub(super) struct Scale {
    start: f64,
    end: f64,
    is_logarithmic: bool,
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// From 0 or, if it is logarithmic, from the tick below the least positive value. With `is_rounded`, up to a tick.
    pub fn new(axis: &Axis, values: impl Iterator<Item = f64>, is_rounded: bool) -> Self {
        let values = values.filter(|value| value.is_normal() && *value > 0.0);
        let (least, most) = values.fold((f64::INFINITY, 0.0), |(least, most), it| (it.min(least), it.max(most)));
        match axis.is_logarithmic {
            true => Self::logarithmic(least.min(most), most, axis.units),
            false => Self::linear(most, axis.units, is_rounded),
        }
    }

    fn linear(most: f64, units: Units, is_rounded: bool) -> Self {
        let (size, suffix) = unit(most, units);
        let end = most.max(size);
        // Nothing is counted in fractions of the least unit.
        let rough = (end / 5.0).max(units[0].0) / size;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough * 0.999).unwrap_or(10.0) * power * size;
        let end = if is_rounded { (end / step - 1e-6).ceil() * step } else { end };
        let values = (0..=(end / step + 1e-6) as u32).map(|tick| f64::from(tick) * step);
        Self {
            start: 0.0,
            end,
            is_logarithmic: false,
            ticks: values.map(|it| (it, label(it, (size, suffix)))).collect(),
        }
    }

    /// Ticks are at 1, 10 and 100 of each unit, and go on by tens in the last. A single decade also has them at 2 and 5.
    fn logarithmic(least: f64, most: f64, units: Units) -> Self {
        let powers = units.iter().enumerate().flat_map(|(index, &(size, _))| {
            (0..if index + 1 < units.len() { 3 } else { 16 }).map(move |exponent| size * 10_f64.powi(exponent))
        });
        let powers = Vec::from_iter(powers);
        let first = powers.partition_point(|&it| it <= least).clamp(1, powers.len() - 1) - 1;
        let last = powers.partition_point(|&it| it < most).clamp(first + 1, powers.len() - 1);
        let mut ticks =
            Vec::from_iter(powers[first..=last].iter().copied().step_by((last - first + 1).div_ceil(MOST_TICKS)));
        if let [low, high] = ticks[..] {
            ticks = vec![low, 2.0 * low, 5.0 * low, high];
        }
        let ticks = ticks.into_iter().map(|it| (it, label(it, unit(it, units)))).collect();
        Self { start: powers[first], end: powers[last], is_logarithmic: true, ticks }
    }

    /// With this much more room at both ends, if it is linear.
    pub fn padded(self, room: f64) -> Self {
        if self.is_logarithmic { self } else { Self { start: self.start - room, end: self.end + room, ..self } }
    }

    /// Where `value` lies, if the ends lie at `from` and `to`. What is beyond an end lies on it.
    pub fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let (start, end, value) = (self.start, self.end, value.max(self.start).min(self.end));
        let share =
            if self.is_logarithmic { (value / start).log(end / start) } else { (value - start) / (end - start) };
        from + (to - from) * share
    }
}

fn label(value: f64, (size, suffix): (f64, &str)) -> String {
    if value == 0.0 { "0".into() } else { format!("{}{suffix}", (value / size * 10.0).round() / 10.0) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::{BYTES, COUNT, PERCENT, SECONDS};

    fn labels(axis: Axis, values: &[f64]) -> Vec<String> {
        Scale::new(&axis, values.iter().copied(), true).ticks.into_iter().map(|it| it.1).collect()
    }

    #[test]
    fn ticks_are_round_in_their_unit() {
        let labels = |most, units| labels(Axis::new("", units), &[most]);
        assert_eq!(labels(27e6, COUNT), ["0", "10 M", "20 M", "30 M"]);
        assert_eq!(labels(1300.0, BYTES), ["0", "0.5 KiB", "1 KiB", "1.5 KiB"]);
        assert_eq!(labels(1.0 + 1e-12, PERCENT), ["0", "20 %", "40 %", "60 %", "80 %", "100 %"]);
        assert_eq!(labels(0.0, COUNT), ["0", "1"]);
    }

    #[test]
    fn a_logarithmic_axis_spans_the_positive_values() {
        let labels = |values: &[f64], units| labels(Axis::new("", units).logarithmic(), values);
        assert_eq!(labels(&[0.0, 0.02, 3.0], SECONDS), ["10 ms", "100 ms", "1 s", "10 s"]);
        assert_eq!(labels(&[2e7, 5e8], BYTES), ["10 MiB", "100 MiB", "1 GiB"]);
        assert_eq!(labels(&[f64::NAN], COUNT), ["1", "2", "5", "10"]);
    }
}
