//! From bytes to the children of the root element. Only one of them is in memory at a time.

use std::io::{BufRead, BufReader, Read, Take};

use quick_xml::Reader;
use quick_xml::encoding::DecodingReader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::Error;
use crate::limits;

const ROOT: &str = "property-set";
/// An `until` takes two levels for one operator, and a few more lie around a formula and below its atoms.
const DEPTH: usize = 2 * limits::NESTING + 8;

pub struct Element {
    /// Without a namespace prefix.
    pub name: String,
    pub line: usize,
    /// Whether it has an attribute that is no declaration of a namespace.
    pub has_attribute: bool,
    /// All the text that stands directly in it.
    pub text: String,
    pub children: Vec<Element>,
}

pub struct Stream<'r> {
    reader: Reader<Take<DecodingReader<&'r mut dyn BufRead>>>,
    buffer: Vec<u8>,
    line: usize,
    /// Whether there has been more than white space since the last tag.
    is_in_text: bool,
}

enum Token {
    Open(Element),
    Close,
    Text(String),
    End,
}

/// Whether a file that starts with these bytes is XML.
pub fn recognises(first_bytes: &[u8]) -> bool {
    let bytes = BufReader::new(DecodingReader::new(first_bytes)).bytes();
    bytes.map_while(Result::ok).find(|byte| !byte.is_ascii_whitespace()) == Some(b'<')
}

impl<'r> Stream<'r> {
    /// Reads up to the first child of the root.
    pub fn open(input: &'r mut dyn BufRead) -> Result<Self, Error> {
        let mut reader = Reader::from_reader(DecodingReader::new(input).take(0));
        reader.config_mut().expand_empty_elements = true;
        let mut stream = Self { reader, buffer: Vec::new(), line: 1, is_in_text: false };
        match stream.token()? {
            Token::Open(root) if root.name == ROOT => Ok(stream),
            Token::Open(root) => Err(root.error(format!("is the root, but a file of formulas starts with <{ROOT}>"))),
            _ => Err(stream.error(format!("expected <{ROOT}>"))),
        }
    }

    /// The next child of the root, and the limit that it passes, if any. It then lacks what lies beyond.
    pub fn next(&mut self) -> Result<Option<(Element, Option<Error>)>, Error> {
        match self.token()? {
            Token::Open(element) => self.fill(element).map(Some),
            Token::Close if matches!(self.token()?, Token::End) => Ok(None),
            Token::Close => Err(self.error(format!("the file goes on after </{ROOT}>"))),
            Token::Text(_) => Err(self.error("text stands where a <property> is expected")),
            Token::End => Err(self.cut_off()),
        }
    }

    fn fill(&mut self, mut open: Element) -> Result<(Element, Option<Error>), Error> {
        let (mut around, mut room, mut flaw) = (Vec::new(), limits::XML_ELEMENTS, None);
        loop {
            match self.token()? {
                Token::Open(_) if around.len() == DEPTH || room == 0 => {
                    flaw.get_or_insert_with(|| match room {
                        0 => self.error(format!("the property passes the limit of {} elements", limits::XML_ELEMENTS)),
                        _ => too_deep(self.line),
                    });
                    self.skip()?;
                }
                Token::Open(child) => {
                    around.push(std::mem::replace(&mut open, child));
                    room -= 1;
                }
                Token::Close => {
                    let Some(parent) = around.pop() else { return Ok((open, flaw)) };
                    let child = std::mem::replace(&mut open, parent);
                    open.children.push(child);
                }
                Token::Text(text) => open.text += &text,
                Token::End => return Err(self.cut_off()),
            }
        }
    }

    /// Passes over the rest of the element that has just been opened.
    fn skip(&mut self) -> Result<(), Error> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.token()? {
                Token::Open(_) => depth += 1,
                Token::Close => depth -= 1,
                Token::Text(_) => {}
                Token::End => return Err(self.cut_off()),
            }
        }
        Ok(())
    }

    /// White space is left out unless it follows other text, from which a reference or a comment may have parted it.
    fn token(&mut self) -> Result<Token, Error> {
        loop {
            if let Some(token) = self.event()? {
                return Ok(token);
            }
        }
    }

    fn event(&mut self) -> Result<Option<Token>, Error> {
        let (line, position) = (self.line, self.reader.buffer_position());
        let bad = |cause: &dyn std::fmt::Display| Error::new(line, format!("bad XML: {cause}"));
        if position > limits::XML_BYTES {
            return Err(self.error(format!("the file passes the limit of {} MiB", limits::XML_BYTES >> 20)));
        }
        self.buffer.clear();
        self.reader.get_mut().set_limit(limits::TEXT_BYTES as u64);
        let event = self.reader.read_event_into(&mut self.buffer);
        if self.reader.get_ref().limit() == 0 {
            return Err(Error::new(
                line,
                format!("a tag or a text passes the limit of {} MiB", limits::TEXT_BYTES >> 20),
            ));
        }
        let event = event.map_err(|cause| bad(&cause))?;
        self.line += event.matches('\n').count() + event.matches('\r').count() - event.matches("\r\n").count();
        let follows_text = std::mem::take(&mut self.is_in_text);
        let text = match event {
            Event::Start(tag) => return Ok(Some(Token::Open(Element::new(&tag, line)))),
            Event::End(_) => return Ok(Some(Token::Close)),
            Event::Eof => return Ok(Some(Token::End)),
            Event::Text(text) => text.into_inner(),
            Event::CData(text) => text.into_inner(),
            Event::GeneralRef(name) => {
                unescape(&format!("&{};", &*name)).map_err(|error| bad(&error))?.into_owned().into()
            }
            // The decoder panics if told of an encoding once it has passed the document's first `>`.
            Event::Decl(declaration) if position == 0 && !declaration.contains('>') => {
                let encoding = declaration.encoder().filter(|encoding| encoding.is_ascii_compatible());
                encoding.into_iter().for_each(|encoding| self.reader.get_mut().get_mut().set_encoding(encoding));
                "".into()
            }
            _ => "".into(),
        };
        self.is_in_text = follows_text || !text.trim_ascii().is_empty();
        Ok((self.is_in_text && !text.is_empty()).then(|| Token::Text(text.into_owned())))
    }

    fn cut_off(&self) -> Error {
        self.error("bad XML: the file ends before its elements are closed")
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(self.line, message)
    }
}

pub fn too_deep(line: usize) -> Error {
    Error::new(line, format!("operators nest deeper than the limit of {}", limits::NESTING))
}

impl Element {
    fn new(tag: &BytesStart<'_>, line: usize) -> Self {
        let has_attribute = tag
            .attributes()
            .any(|attribute| !attribute.is_ok_and(|attribute| attribute.key.as_namespace_binding().is_some()));
        Self {
            name: tag.local_name().into_inner().into(),
            line,
            has_attribute,
            text: String::new(),
            children: Vec::new(),
        }
    }

    /// The one child with this name.
    pub fn child(&self, name: &str) -> Result<&Self, Error> {
        let mut children = self.children.iter().filter(|child| child.name == name);
        match (children.next(), children.next()) {
            (Some(child), None) => Ok(child),
            (None, _) => Err(self.error(format!("lacks its <{name}>"))),
            (_, Some(second)) => Err(second.error("is given twice")),
        }
    }

    /// Its content, which must be some text and nothing else, without white space around it.
    pub fn word(&self) -> Result<&str, Error> {
        let word = Some(self.text.trim()).filter(|word| !word.is_empty() && self.children.is_empty());
        word.ok_or_else(|| self.error("must hold text, and nothing else"))
    }

    /// Whether this element, or any below it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }

    /// An error in which this element is the subject of `predicate`.
    pub fn error(&self, predicate: impl std::fmt::Display) -> Error {
        Error::new(self.line, format!("<{}> {predicate}", self.name))
    }
}
