//! `<toolspecific>` sections. The standard lets a reader skip them, but editors keep weights and priorities there.

use crate::content::Content;
use crate::dialect::{self, Aside, Clue, Field, Owner};
use crate::document::Parser;
use crate::error::{excerpt, printable};
use crate::fields::{Fields, Value};
use crate::nupn::Nupn;
use crate::xml::Element;
use crate::{Error, ErrorKind};

/// The version of our own section.
pub(crate) const OWN_VERSION: &str = "1";

/// Where Yasper's simulation has cases. Tokens of different ones do not mix, which a net without colours cannot say.
#[derive(Default)]
pub(crate) struct Cases {
    are_emitted: bool,
    /// The line of the first place that tells them apart.
    told_apart: Option<u32>,
}

impl Cases {
    /// With one of the two alone, there is at most one case, or its tokens are like any others.
    pub fn check(&self) -> Result<(), Error> {
        let Some(line) = self.told_apart.filter(|_| self.are_emitted) else { return Ok(()) };
        let found = "a case-sensitive place in a net with an emitter".into();
        let reason = "tokens of different cases would mix; put one token in place of the emitter";
        Err(ErrorKind::Unsupported { found, reason }.at(line))
    }
}

impl Parser<'_> {
    /// Reads a section of an `owner`, whose `fields` it may add to.
    pub fn tool_specific(&mut self, element: &Element, owner: Owner, fields: &mut Fields<'_>) -> Result<(), Error> {
        let tool = excerpt(&element.attribute("tool")?.unwrap_or_default());
        self.recogniser.notice(Clue::Tool, &tool);
        match &*tool {
            "nupn" if self.nupn.is_none() => Nupn::read(&mut self.xml).map(|nupn| self.nupn = Some(nupn)),
            "spelunk" if element.attribute("version")?.as_deref() == Some(OWN_VERSION) => self.own_section(fields),
            _ => self.foreign_section(element, &tool, owner, fields),
        }
    }

    fn own_section(&mut self, fields: &mut Fields<'_>) -> Result<(), Error> {
        while let Some(child) = self.xml.child()? {
            if let Some(id) = child.attribute("id")?.filter(|_| child.name() == "original") {
                fields.set(Field::OriginalId, &"<original>", Value::plain(id.into_owned(), child.line))?;
            }
            self.xml.skip()?;
        }
        Ok(())
    }

    /// An entry of a section is an attribute, a child, or a child that is named by its attribute `key`.
    fn foreign_section(
        &mut self,
        section: &Element,
        tool: &str,
        owner: Owner,
        fields: &mut Fields<'_>,
    ) -> Result<(), Error> {
        self.notes.ignore(&format!("toolspecific {tool:?}"));
        for attribute in section.each_attribute() {
            let (key, text) = attribute?;
            self.entry(tool, owner, key, Value::plain(text.trim().to_owned(), section.line), fields)?;
        }
        while let Some(child) = self.xml.child_amid(&mut String::new())? {
            let (key, content) = (child.attribute("key")?, Content::read(&mut self.xml, &child)?);
            let name = key.as_deref().unwrap_or(child.name());
            self.entry(tool, owner, name, Value::plain(content.text, child.line), fields)?;
        }
        Ok(())
    }

    fn entry(
        &mut self,
        tool: &str,
        owner: Owner,
        name: &str,
        value: Value<'static>,
        fields: &mut Fields<'_>,
    ) -> Result<(), Error> {
        match dialect::aside(tool, owner, name, &value.text) {
            Some(Aside::Field(field)) => fields.set(field, &format_args!("<{name}>"), value)?,
            Some(Aside::EmitsCases) => self.cases.are_emitted |= value.text == "true",
            Some(Aside::TellsCasesApart) if value.text == "true" => _ = self.cases.told_apart.get_or_insert(value.line),
            Some(Aside::Unknown) => {
                let found = format!("{} {:?} in the <toolspecific> of {tool:?}", printable(name), excerpt(&value.text));
                let reason = "it seems to change the behaviour; remove it if it does not";
                return Err(ErrorKind::Unsupported { found, reason }.at(value.line));
            }
            Some(Aside::TellsCasesApart) | None => {}
        }
        Ok(())
    }
}
