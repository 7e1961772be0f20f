//! The text that has been produced, and the diversions in which some of it waits.

use std::collections::BTreeMap;

use super::text::{Letter, Text};

#[derive(Clone, Debug, Default)]
pub struct Output {
    /// Number 0 is the result.
    diversions: BTreeMap<i32, Text>,
    /// Where text goes. Below 0 it is dropped.
    pub current: i32,
    /// How many letters all diversions hold.
    pub letters: usize,
    /// Whether the last text stands between `/*` and `*/`.
    in_comment: bool,
}

impl Output {
    pub fn write(&mut self, text: &[Letter]) {
        if self.current < 0 {
            return;
        }
        let diversion = self.diversions.entry(self.current).or_default();
        if let (Some(last), [next]) = (diversion.last(), text) {
            match (last.char, next.char) {
                ('/', '*') => self.in_comment = true,
                ('*', '/') => self.in_comment = false,
                _ => {}
            }
        }
        diversion.extend_from_slice(text);
        self.letters += text.len();
    }

    /// The diversions that hold text back.
    pub fn waiting(&self) -> Vec<i32> {
        self.diversions.range(1..).map(|(&number, _)| number).collect()
    }

    /// Moves a diversion to the current one, and says how many letters that took.
    ///
    /// Unlike m4 it waits while a DVE comment is open. Otherwise the word `system` in a comment would swallow processes.
    pub fn undivert(&mut self, number: i32) -> usize {
        if number <= 0 || number == self.current || self.in_comment {
            return 0;
        }
        let text = self.diversions.remove(&number).unwrap_or_default();
        self.letters -= text.len();
        self.write(&text);
        text.len()
    }

    /// Takes the result, followed by whatever still waits.
    pub fn finish(&mut self) -> Text {
        std::mem::take(self).diversions.into_values().flatten().collect()
    }
}
