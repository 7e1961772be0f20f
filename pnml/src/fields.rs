//! The attributes and labels of an element, sorted by what the dialects say that they mean.

use std::borrow::Cow;
use std::fmt::Display;
use std::num::IntErrorKind;

use spelunk_ir::MAX_TOKENS;

use crate::dialect::{self, Clue, Field, Form, Meaning, Owner, Part};
use crate::document::Parser;
use crate::error::{excerpt, printable};
use crate::nupn::Nupn;
use crate::xml::Element;
use crate::{Error, ErrorKind, vocabulary};

/// The version of our own `<toolspecific>` section.
pub(crate) const OWN_VERSION: &str = "1";

/// What an attribute or a label says.
pub(crate) struct Value<'e> {
    pub text: Cow<'e, str>,
    pub line: u32,
    /// Whether it stood in a `<value>`, where PIPE's conventions hold.
    pub is_pipe: bool,
}

/// The values that an element has.
#[derive(Default)]
pub(crate) struct Fields<'e>([Option<Value<'e>>; Field::Value as usize + 1]);

impl<'e> Fields<'e> {
    pub fn get(&self, field: Field) -> Option<&Value<'e>> {
        self.0[field as usize].as_ref()
    }

    /// The text of a field, unless that is absent or empty.
    pub fn text(&self, field: Field) -> Option<&str> {
        self.get(field).map(|value| &*value.text).filter(|text| !text.is_empty())
    }

    /// The text of a field that `element` must have as the attribute `key`.
    pub fn required(&self, field: Field, key: &str, element: &Element) -> Result<&str, Error> {
        self.text(field).ok_or_else(|| element.lacks(key))
    }

    pub fn flag(&self, field: Field) -> Result<Option<bool>, Error> {
        let parse = |value: &Value| value.text.parse().map_err(|_| value.refuse("expected true or false"));
        self.get(field).map(parse).transpose()
    }

    /// Of two names the later counts. Any other field may only be repeated word for word.
    fn set(&mut self, field: Field, spelling: &dyn Display, value: Value<'e>) -> Result<(), Error> {
        match &mut self.0[field as usize] {
            Some(old) if field != Field::Name && old.text != value.text => {
                return Err(ErrorKind::Repeated(spelling.to_string()).at(value.line));
            }
            slot => *slot = Some(value),
        }
        Ok(())
    }
}

impl Value<'_> {
    pub fn refuse(&self, reason: &'static str) -> Error {
        ErrorKind::Unsupported { found: format!("the value {:?}", excerpt(&self.text)), reason }.at(self.line)
    }

    pub fn count(&self, least: i64) -> Result<i64, Error> {
        count(&self.text, least).map_err(|kind| kind.at(self.line))
    }
}

/// A number of tokens.
pub(crate) fn count(text: &str, least: i64) -> Result<i64, ErrorKind> {
    match text.trim().parse::<i64>().map_err(|error| *error.kind()) {
        Ok(number) if number > MAX_TOKENS => Err(ErrorKind::TooManyTokens(number.to_string())),
        Ok(number) if number >= least => Ok(number),
        Err(IntErrorKind::PosOverflow) => Err(ErrorKind::TooManyTokens(printable(text))),
        _ => Err(ErrorKind::BadNumber { text: excerpt(text), least }),
    }
}

impl Parser<'_> {
    /// Reads to its end an element that holds nothing but labels.
    pub fn fields<'e>(&mut self, element: &'e Element, owner: Owner) -> Result<Fields<'e>, Error> {
        let mut fields = self.attributes(element, owner)?;
        match self.next_part(owner, &mut fields)? {
            Some((child, _)) => Err(child.unsupported()),
            None => Ok(fields),
        }
    }

    pub fn attributes<'e>(&mut self, element: &'e Element, owner: Owner) -> Result<Fields<'e>, Error> {
        let (mut fields, line) = (Fields::default(), element.line);
        for attribute in element.each_attribute() {
            let (key, text) = attribute?;
            let value = Value { text, line, is_pipe: false };
            match self.recogniser.meaning(Form::Attribute, owner, key) {
                Some(Meaning::Field(field)) => fields.set(field, &format_args!("the attribute {key}"), value)?,
                Some(meaning) => self.judge(meaning, &value, || vocabulary::spell_attribute(key, &value.text))?,
                None => vocabulary::check_attribute(key, &value.text).map_err(|kind| kind.at(line))?,
            }
        }
        Ok(fields)
    }

    /// Reads children into `fields` up to the next one that has a grammar of its own.
    pub fn next_part(&mut self, owner: Owner, fields: &mut Fields<'_>) -> Result<Option<(Element, Part)>, Error> {
        while let Some(child) = self.xml.child()? {
            let tag = format_args!("<{}>", child.name());
            match self.recogniser.meaning(Form::Element, owner, child.name()).ok_or_else(|| child.unsupported())? {
                Meaning::Field(Field::Name) => {
                    self.name(&child)?.map_or(Ok(()), |it| fields.set(Field::Name, &tag, it))?
                }
                Meaning::Field(field) => self.label(&child)?.map_or(Ok(()), |value| fields.set(field, &tag, value))?,
                Meaning::Part(Part::HighLevel) => self.coloured.label(&mut self.xml, &child)?,
                Meaning::Part(Part::Declaration) => self.coloured.declaration(&mut self.xml, &child)?,
                Meaning::Part(Part::ToolSpecific) => self.tool_specific(&child, fields)?,
                Meaning::Part(part) => return Ok(Some((child, part))),
                Meaning::Ignored(kind) => self.skip(kind)?,
                Meaning::Doubtful([], warning) => {
                    self.notes.warn(child.line, warning);
                    self.xml.skip()?;
                }
                meaning => {
                    let Some(value) = self.label(&child)? else { continue };
                    self.judge(meaning, &value, || format!("{tag} {:?}", excerpt(&value.text)))?;
                }
            }
        }
        Ok(None)
    }

    /// Passes over the rest of the current element, which is of this kind.
    pub fn skip(&mut self, kind: &str) -> Result<(), Error> {
        self.notes.ignore(kind);
        self.xml.skip()
    }

    /// Deals with a value that the net will not have. A `*` at the end of a harmless one stands for any text.
    fn judge(&mut self, meaning: Meaning, value: &Value, spelling: impl Fn() -> String) -> Result<(), Error> {
        let is_among = |harmless: &[&str]| {
            let text = value.text.replace(' ', "");
            harmless.iter().any(|it| it.strip_suffix('*').map_or(text == *it, |start| text.starts_with(start)))
        };
        match meaning {
            Meaning::Ignored(kind) => self.notes.ignore(kind),
            Meaning::Doubtful(harmless, warning) if !is_among(harmless) => self.notes.warn(value.line, warning),
            Meaning::Only(harmless, reason) if !is_among(harmless) => {
                return Err(ErrorKind::Unsupported { found: spelling(), reason }.at(value.line));
            }
            _ => {}
        }
        Ok(())
    }

    /// A name changes no behaviour, so anything may stand in it.
    fn name(&mut self, element: &Element) -> Result<Option<Value<'static>>, Error> {
        let mut name = None;
        self.xml.scan(|child, text| {
            if matches!(child, "" | "text" | "value") && (name.is_some() || !text.trim().is_empty()) {
                name.get_or_insert_with(String::new).push_str(text);
            }
        })?;
        Ok(name.map(|name| Value { text: name.trim().to_owned().into(), line: element.line, is_pipe: false }))
    }

    /// What a label holds: in a `<text>`, in a `<value>`, in the attribute `value`, or bare.
    pub fn label(&mut self, element: &Element) -> Result<Option<Value<'static>>, Error> {
        let (mut values, mut bare) = (Vec::new(), String::new());
        let value = |text: String, line, is_pipe| Value { text: text.into(), line, is_pipe };
        let [attribute, _] = element.attributes(["value", "idref"])?;
        values.extend(attribute.map(|text| value(text.trim().to_owned(), element.line, false)));
        while let Some(child) = self.xml.child_amid(&mut bare)? {
            match child.name() {
                name @ ("text" | "value") => values.push(value(self.xml.text()?, child.line, name == "value")),
                "graphics" => self.skip("graphics")?,
                "toolspecific" => self.tool_specific(&child, &mut Fields::default())?,
                _ => return Err(child.unsupported()),
            }
        }
        values.extend(Some(bare.trim()).filter(|it| !it.is_empty()).map(|it| value(it.into(), element.line, false)));
        match values.get(1) {
            Some(second) => Err(ErrorKind::Repeated(format!("the value of <{}>", element.name())).at(second.line)),
            None => Ok(values.pop()),
        }
    }

    fn tool_specific(&mut self, element: &Element, fields: &mut Fields<'_>) -> Result<(), Error> {
        let tool = excerpt(&element.attribute("tool")?.unwrap_or_default());
        self.recogniser.notice(Clue::Tool, &tool);
        match &*tool {
            "nupn" if self.nupn.is_none() => Nupn::read(&mut self.xml).map(|nupn| self.nupn = Some(nupn)),
            "spelunk" if element.attribute("version")?.as_deref() == Some(OWN_VERSION) => self.own_section(fields),
            _ => {
                self.notes.ignore(&format!("toolspecific {tool:?}"));
                self.xml.scan(|child, text| {
                    let warning = dialect::doubt(&tool, child, text.trim());
                    warning.into_iter().for_each(|warning| self.notes.warn(element.line, warning));
                })
            }
        }
    }

    fn own_section(&mut self, fields: &mut Fields<'_>) -> Result<(), Error> {
        while let Some(child) = self.xml.child()? {
            if let Some(id) = child.attribute("id")?.filter(|_| child.name() == "original") {
                let value = Value { text: id.into_owned().into(), line: child.line, is_pipe: false };
                fields.set(Field::OriginalId, &"<original>", value)?;
            }
            self.xml.skip()?;
        }
        Ok(())
    }
}
