//! What an element says when nothing is known of its grammar.

use crate::xml::{Element, Xml};
use crate::{Error, vocabulary};

/// Enough text to tell a value, and to quote it.
const TEXT_BYTES: usize = 1000;

/// All that stands in an element, at any depth.
#[derive(Default)]
pub(crate) struct Content {
    /// The start of its texts and of the values of its attributes, with blanks between them.
    pub text: String,
    /// Whether the name of some element inside it hints at behaviour.
    pub hints_at_behaviour: bool,
}

impl Content {
    /// Reads `element` to its end. The attribute `key` only says what it is, and is left out.
    pub fn read(xml: &mut Xml<'_>, element: &Element) -> Result<Self, Error> {
        let mut content = Self::default();
        content.gather(xml, element)?;
        Ok(content)
    }

    fn gather(&mut self, xml: &mut Xml<'_>, element: &Element) -> Result<(), Error> {
        for attribute in element.each_attribute() {
            let (key, value) = attribute?;
            if key != "key" && !vocabulary::is_reserved(key) {
                self.add(&value);
            }
        }
        let mut bare = String::new();
        while let Some(child) = xml.child_amid(&mut bare)? {
            if child.name() == "graphics" {
                xml.skip()?;
                continue;
            }
            self.hints_at_behaviour |= vocabulary::hints_at_behaviour(child.name());
            self.gather(xml, &child)?;
        }
        self.add(&bare);
        Ok(())
    }

    fn add(&mut self, text: &str) {
        if text.trim().is_empty() || self.text.len() >= TEXT_BYTES {
            return;
        }
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.extend(text.trim().chars().take(TEXT_BYTES));
    }
}
