//! The attributes and labels of an element, sorted by what the dialects say that they mean.

use std::borrow::Cow;
use std::fmt::Display;
use std::num::IntErrorKind;

use spelunk_ir::MAX_TOKENS;

use crate::content::Content;
use crate::dialect::{Field, Form, Meaning, Owner, Part};
use crate::document::Parser;
use crate::error::{excerpt, printable};
use crate::xml::Element;
use crate::{Error, ErrorKind, vocabulary};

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

    pub fn text(&self, field: Field) -> Option<&str> {
        self.get(field).map(|value| &*value.text)
    }

    /// The text of a field that `element` must have as the attribute `key`.
    pub fn required(&self, field: Field, key: &str, element: &Element) -> Result<&str, Error> {
        self.text(field).ok_or_else(|| element.lacks(key))
    }

    pub fn flag(&self, field: Field) -> Result<Option<bool>, Error> {
        let parse = |value: &Value| value.text.parse().map_err(|_| value.refuse("expected true or false"));
        self.get(field).map(parse).transpose()
    }

    /// An empty value says nothing. Of two names the later counts. Any other field may only be repeated word for word.
    pub fn set(&mut self, field: Field, spelling: &dyn Display, value: Value<'e>) -> Result<(), Error> {
        if value.text.is_empty() {
            return Ok(());
        }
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
    /// One that stood in no `<value>`.
    pub fn plain(text: String, line: u32) -> Self {
        Self { text: text.into(), line, is_pipe: false }
    }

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
                None if vocabulary::is_reserved(key) => {}
                None => {
                    vocabulary::check_attribute(key, &value.text).map_err(|kind| kind.at(line))?;
                    self.notes.ignore(&format!("the attribute {}", printable(key)));
                }
            }
        }
        Ok(fields)
    }

    /// Reads children into `fields` up to the next one that has a grammar of its own.
    pub fn next_part(&mut self, owner: Owner, fields: &mut Fields<'_>) -> Result<Option<(Element, Part)>, Error> {
        while let Some(child) = self.xml.child()? {
            let tag = format_args!("<{}>", child.name());
            let Some(meaning) = self.recogniser.meaning(Form::Element, owner, child.name()) else {
                self.unknown(&child)?;
                continue;
            };
            match meaning {
                Meaning::Field(Field::Name) => {
                    self.name(&child)?.map_or(Ok(()), |it| fields.set(Field::Name, &tag, it))?
                }
                Meaning::Field(field) => self.label(&child)?.map_or(Ok(()), |value| fields.set(field, &tag, value))?,
                Meaning::Part(Part::HighLevel) => self.coloured.label(&mut self.xml, &child)?,
                Meaning::Part(Part::Declaration) => self.coloured.declaration(&mut self.xml, &child)?,
                Meaning::Part(Part::ToolSpecific) => self.tool_specific(&child, owner, fields)?,
                Meaning::Part(part) => return Ok(Some((child, part))),
                Meaning::Ignored(kind) => self.skip(kind)?,
                Meaning::Refused(reason) => {
                    return Err(ErrorKind::Unsupported { found: tag.to_string(), reason }.at(child.line));
                }
                meaning => {
                    let Some(value) = self.label(&child)? else { continue };
                    self.judge(meaning, &value, || format!("{tag} {:?}", excerpt(&value.text)))?;
                }
            }
        }
        Ok(None)
    }

    /// Passes over an element that no dialect has, if it is plainly harmless.
    fn unknown(&mut self, element: &Element) -> Result<(), Error> {
        let content = Content::read(&mut self.xml, element)?;
        if content.hints_at_behaviour || !vocabulary::is_harmless(element.name(), &content.text) {
            return Err(element.unsupported());
        }
        self.notes.ignore(&format!("<{}>", printable(element.name())));
        Ok(())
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
        Ok(name.map(|name| Value::plain(name.trim().to_owned(), element.line)))
    }

    /// What a label holds: in a `<text>`, in a `<value>`, in the attribute `value`, or bare. Several must agree.
    pub fn label(&mut self, element: &Element) -> Result<Option<Value<'static>>, Error> {
        let (mut values, mut bare) = (Vec::new(), String::new());
        let value = |text: String, line, is_pipe| Value { text: text.into(), line, is_pipe };
        let [attribute, _] = element.attributes(["value", "idref"])?;
        values.extend(attribute.map(|text| value(text.trim().to_owned(), element.line, false)));
        while let Some(child) = self.xml.child_amid(&mut bare)? {
            match child.name() {
                name @ ("text" | "value") => values.push(value(self.xml.text()?, child.line, name == "value")),
                "graphics" => self.skip("graphics")?,
                "toolspecific" => self.tool_specific(&child, Owner::Setting, &mut Fields::default())?,
                _ => self.unknown(&child)?,
            }
        }
        values.push(value(bare.trim().into(), element.line, false));
        values.retain(|value| !value.text.is_empty());
        values.dedup_by(|later, earlier| later.text == earlier.text);
        match values.get(1) {
            Some(second) => Err(ErrorKind::Repeated(format!("the value of <{}>", element.name())).at(second.line)),
            None => Ok(values.pop()),
        }
    }
}
