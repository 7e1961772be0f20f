//! XML as a tree. SNAKES's files are small, and nest their terms.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use spelunk_ir::Diagnostic;

/// Elements nest no deeper, so that reading them may recurse.
const MOST_DEPTH: usize = 150;

#[derive(Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    text: String,
    /// That of its opening tag.
    pub span: Range<usize>,
}

impl Element {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span.clone(), message)
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    pub fn attribute(&self, name: &str) -> Result<&str, Diagnostic> {
        let found = self.attributes.iter().find(|(own, _)| own == name);
        found
            .map(|(_, value)| &**value)
            .ok_or_else(|| self.error(format!("`<{}>` needs the attribute `{name}`", self.name)))
    }

    pub fn find(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Result<&Self, Diagnostic> {
        self.find(name).ok_or_else(|| self.error(format!("`<{}>` needs a `<{name}>`", self.name)))
    }

    pub fn only(&self) -> Result<&Self, Diagnostic> {
        if let [child] = &self.children[..] {
            Ok(child)
        } else {
            Err(self.error(format!("`<{}>` needs exactly one element", self.name)))
        }
    }

    pub fn unknown(&self) -> Diagnostic {
        self.error(format!("a net of SNAKES has no `<{}>` here", self.name))
    }
}

/// An element without a name, whose child is the root.
pub fn read(text: &str) -> Result<Element, Diagnostic> {
    let (mut reader, mut open) = (quick_xml::Reader::from_str(text), vec![Element::default()]);
    reader.config_mut().expand_empty_elements = true;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let span = start..text.floor_char_boundary(reader.buffer_position() as usize).max(start);
        let malformed = |error: &dyn std::fmt::Display| {
            Diagnostic::error(span.clone(), format!("this is no well-formed XML: {error}"))
        };
        let (depth, innermost) = (open.len(), open.last_mut().expect("the first is never closed"));
        match event.map_err(|error| malformed(&error))? {
            Event::Start(_) if depth > MOST_DEPTH => {
                return Err(Diagnostic::error(span, format!("elements may nest at most {MOST_DEPTH} deep")));
            }
            Event::Start(tag) => {
                open.push(Element { span: span.clone(), ..element(&tag).map_err(|error| malformed(&error))? })
            }
            Event::End(_) => {
                let closed = open.pop().expect("the reader checks that it was opened");
                open.last_mut().ok_or_else(|| malformed(&"nothing is open"))?.children.push(closed);
            }
            Event::Text(_) | Event::GeneralRef(_) => {
                innermost.text +=
                    &quick_xml::escape::unescape(&text[span.clone()]).map_err(|error| malformed(&error))?
            }
            Event::CData(data) => innermost.text += &data.into_inner(),
            Event::Eof if depth > 1 => return Err(innermost.error(format!("`<{}>` is never closed", innermost.name))),
            Event::Eof => return Ok(std::mem::take(innermost)),
            _ => {}
        }
    }
}

fn element(tag: &BytesStart<'_>) -> Result<Element, quick_xml::Error> {
    let mut element = Element { name: tag.name().as_ref().into(), ..Element::default() };
    for attribute in tag.attributes() {
        let attribute = attribute?;
        element
            .attributes
            .push((attribute.key.as_ref().into(), quick_xml::escape::unescape(&attribute.value)?.into_owned()));
    }
    Ok(element)
}
