//! A cursor over XML elements, for recursive descent. It counts lines and enforces the limits on XML.
//!
//! Whoever receives an [`Element`] reads it to its end: by [`Xml::child`] until that gives `None`, by [`Xml::text`] or
//! by [`Xml::skip`].

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{BufRead, Read, Take};
use std::sync::Arc;

use quick_xml::encoding::DecodingReader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{excerpt, printable};
use crate::{Error, ErrorKind, Limit, vocabulary};

const BANNER_BYTES: usize = 1000;

pub(crate) struct Xml<'r> {
    reader: Reader<Take<DecodingReader<&'r mut dyn BufRead>>>,
    buffer: Vec<u8>,
    line: u32,
    depth: u64,
    /// The last tag was `<empty/>`, and its end is still to be reported.
    closing: bool,
    banner: String,
}

/// A start tag.
pub(crate) struct Element {
    tag: BytesStart<'static>,
    pub line: u32,
}

enum Token<'b> {
    Open(BytesStart<'b>),
    Close,
    Text(Cow<'b, str>),
    /// A comment, a declaration or a processing instruction.
    Remark,
    End,
}

impl<'r> Xml<'r> {
    pub fn new(input: &'r mut dyn BufRead) -> Self {
        let reader = Reader::from_reader(DecodingReader::new(input).take(0));
        Self { reader, buffer: Vec::new(), line: 1, depth: 0, closing: false, banner: String::new() }
    }

    /// The next element inside the current one, or at the top of the document.
    pub fn child(&mut self) -> Result<Option<Element>, Error> {
        loop {
            match self.token()? {
                (Token::Open(tag), line) => return Ok(Some(Element { tag: tag.into_owned(), line })),
                (Token::Close | Token::End, _) => return Ok(None),
                (Token::Text(text), line) if !text.trim_ascii_start().is_empty() => {
                    let blank = &text[..text.len() - text.trim_ascii_start().len()];
                    let found = format!("the bare text {:?}", excerpt(text.trim()));
                    let reason = "in PNML, text stands inside a <text> element";
                    return Err(ErrorKind::Unsupported { found, reason }.at(line.saturating_add(line_breaks(blank))));
                }
                (Token::Text(_) | Token::Remark, _) => {}
            }
        }
    }

    /// The next element inside the current one, where text may stand between elements. That is added to `bare`.
    pub fn child_amid(&mut self, bare: &mut String) -> Result<Option<Element>, Error> {
        loop {
            match self.token()? {
                (Token::Open(tag), line) => return Ok(Some(Element { tag: tag.into_owned(), line })),
                (Token::Close | Token::End, _) => return Ok(None),
                (Token::Text(text), _) if !bare.is_empty() || !text.trim_ascii_start().is_empty() => {
                    bare.push_str(&text)
                }
                (Token::Text(_) | Token::Remark, _) => {}
            }
        }
    }

    /// The content of the current element, which must be text alone, without white space around it.
    pub fn text(&mut self) -> Result<String, Error> {
        let mut content = String::new();
        loop {
            match self.token()? {
                (Token::Open(tag), line) => return Err(Element { tag: tag.into_owned(), line }.unsupported()),
                (Token::Close | Token::End, _) => break,
                (Token::Text(text), line) => {
                    content.push_str(&text);
                    Limit::Token.check(content.len() as u64).map_err(|kind| kind.at(line))?;
                }
                (Token::Remark, _) => {}
            }
        }
        Ok(if content.trim().len() < content.len() { content.trim().to_owned() } else { content })
    }

    /// Passes over the rest of the current element.
    pub fn skip(&mut self) -> Result<(), Error> {
        let depth = self.depth;
        while self.depth >= depth {
            self.token()?;
        }
        Ok(())
    }

    /// Passes over the rest of the current element, and shows `visit` each text with the name of the child that it is in.
    pub fn scan(&mut self, mut visit: impl FnMut(&str, &str)) -> Result<(), Error> {
        let (depth, mut child) = (self.depth, String::new());
        while self.depth >= depth {
            let is_direct = self.depth == depth;
            match self.token()?.0 {
                Token::Open(tag) if is_direct => {
                    tag.local_name().into_inner().clone_into(&mut child);
                    visit(&child, "");
                }
                Token::Text(text) => visit(if is_direct { "" } else { &child }, &text),
                _ => {}
            }
        }
        Ok(())
    }

    /// The start of the comments that stand outside the nets, where editors sign their files.
    pub fn banner(&self) -> &str {
        &self.banner
    }

    /// The next token, and the line on which it starts.
    fn token(&mut self) -> Result<(Token<'_>, u32), Error> {
        let line = self.line;
        if std::mem::take(&mut self.closing) {
            self.depth -= 1;
            return Ok((Token::Close, line));
        }
        self.next_token().map(|token| (token, line)).map_err(|error| Error { line: Some(line), ..error })
    }

    fn next_token(&mut self) -> Result<Token<'_>, Error> {
        let position = self.reader.buffer_position();
        Limit::Document.check(position)?;
        self.buffer.clear();
        self.reader.get_mut().set_limit(Limit::Token.most());
        let event = self.reader.read_event_into(&mut self.buffer);
        if self.reader.get_ref().limit() == 0 {
            return Err(ErrorKind::TooLarge(Limit::Token).into());
        }
        let event = event.map_err(convert)?;
        self.line = self.line.saturating_add(line_breaks(&event));
        self.closing = matches!(event, Event::Empty(_));
        Ok(match event {
            Event::Start(tag) | Event::Empty(tag) => {
                self.depth += 1;
                Limit::Nesting.check(self.depth)?;
                Token::Open(tag)
            }
            Event::End(_) => {
                self.depth -= 1;
                Token::Close
            }
            Event::Text(text) if text.trim_ascii().contains('\r') => {
                Token::Text(text.replace("\r\n", "\n").replace('\r', "\n").into())
            }
            Event::Text(text) => Token::Text(text.into_inner()),
            Event::CData(text) => Token::Text(text.into_inner()),
            Event::GeneralRef(name) => {
                Token::Text(unescape(&format!("&{};", &*name)).map_err(syntax)?.into_owned().into())
            }
            // The decoder panics if told of an encoding once it has passed the document's first `>`.
            Event::Decl(declaration) if position == 0 && !declaration.contains('>') => {
                if let Some(encoding) = declaration.encoder().filter(|encoding| encoding.is_ascii_compatible()) {
                    self.reader.get_mut().get_mut().set_encoding(encoding);
                }
                Token::Remark
            }
            Event::DocType(definition) if definition.contains("<!") => {
                let reason = "entities and default attributes are never expanded";
                return Err(ErrorKind::Unsupported { found: "a <!DOCTYPE> with declarations".into(), reason }.into());
            }
            Event::Comment(text) if self.depth < 2 && self.banner.len() < BANNER_BYTES => {
                self.banner.extend(text.chars().take(BANNER_BYTES));
                Token::Remark
            }
            Event::Decl(_) | Event::DocType(_) | Event::Comment(_) | Event::PI(_) => Token::Remark,
            Event::Eof if self.depth > 0 => return Err(syntax("the file ends before its elements are closed").into()),
            Event::Eof => Token::End,
        })
    }
}

impl Element {
    /// The name, without a namespace prefix.
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    /// The values of the attributes `keys`. Any other attribute that could have a meaning is refused.
    pub fn attributes<const N: usize>(&self, keys: [&str; N]) -> Result<[Option<Cow<'_, str>>; N], Error> {
        self.lookup(keys, vocabulary::check_attribute)
    }

    /// The value of the attribute `key`, whatever others there are.
    pub fn attribute(&self, key: &str) -> Result<Option<Cow<'_, str>>, Error> {
        self.lookup([key], |_, _| Ok(())).map(|[value]| value)
    }

    /// The keys and values of all attributes.
    pub fn each_attribute(&self) -> impl Iterator<Item = Result<(&str, Cow<'_, str>), Error>> {
        let mut attributes = self.tag.attributes();
        attributes.with_checks(false);
        attributes.map(|attribute| {
            let attribute = attribute.map_err(|error| syntax(error).at(self.line))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            Ok((attribute.key.into_inner(), value.map_err(|error| syntax(error).at(self.line))?))
        })
    }

    fn lookup<const N: usize>(
        &self,
        keys: [&str; N],
        check_other: impl Fn(&str, &str) -> Result<(), ErrorKind>,
    ) -> Result<[Option<Cow<'_, str>>; N], Error> {
        let mut values = [const { None }; N];
        for attribute in self.each_attribute() {
            let (key, value) = attribute?;
            match keys.iter().position(|wanted| *wanted == key) {
                Some(index) if values[index].is_none() => values[index] = Some(value),
                Some(_) => return Err(syntax(format!("the attribute {key} is given twice")).at(self.line)),
                None => check_other(key, &value).map_err(|kind| kind.at(self.line))?,
            }
        }
        Ok(values)
    }

    /// The value of an attribute that must be there.
    pub fn required<'v>(&self, key: &str, value: Option<Cow<'v, str>>) -> Result<Cow<'v, str>, Error> {
        value.filter(|value| !value.is_empty()).ok_or_else(|| self.lacks(key))
    }

    /// The error for an attribute that is not there.
    pub fn lacks(&self, key: &str) -> Error {
        ErrorKind::Missing(format!("the attribute {key} of <{}>", self.name())).at(self.line)
    }

    /// Names this element in an error that arose inside it, if it has an id.
    pub fn blame(&self, error: Error) -> Error {
        match self.attribute("id") {
            Ok(Some(id)) => error.within(self.name(), &id),
            _ => error,
        }
    }

    /// The refusal of this element.
    pub fn unsupported(&self) -> Error {
        vocabulary::refuse_element(self.name()).at(self.line)
    }
}

/// Counts LF, CR LF and a lone CR as one break each.
fn line_breaks(text: &str) -> u32 {
    let bytes = text.as_bytes();
    if !bytes.iter().fold(false, |found, &byte| found | (byte <= b'\r')) {
        return 0;
    }
    let ends_line =
        |index: &usize| bytes[*index] == b'\n' || bytes[*index] == b'\r' && bytes.get(index + 1) != Some(&b'\n');
    (0..bytes.len()).filter(ends_line).count() as u32
}

pub(crate) fn syntax(cause: impl Display) -> ErrorKind {
    ErrorKind::Syntax(printable(&cause.to_string()))
}

fn convert(error: quick_xml::Error) -> Error {
    match error {
        quick_xml::Error::Io(error) => Arc::try_unwrap(error).map_or_else(|shared| syntax(shared).into(), Error::from),
        quick_xml::Error::Encoding(cause) => {
            syntax(format!("{cause}, here or in the next few lines; check the encoding that <?xml ...?> declares"))
                .into()
        }
        other => syntax(other).into(),
    }
}
