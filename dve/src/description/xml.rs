//! The upper three levels of an XML document, with their places. A description keeps nothing deeper.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use spelunk_ir::Diagnostic;

use crate::syntax::ast::Span;

const LEVELS: usize = 3;
const ESCAPING: &str = "in XML, `&` is written `&amp;` and `<` is written `&lt;`";

/// The text of an element, with its entities replaced.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    text: String,
    /// For each piece in order, where it starts in `text` and where it stands in the file.
    pieces: Vec<(usize, Span)>,
}

impl Excerpt {
    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Moves a diagnostic about the text to its place in the file.
    pub fn locate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let place = |offset: usize| {
            let (start, span) = &self.pieces[self.pieces.partition_point(|(start, _)| *start <= offset) - 1];
            if offset >= self.text.len() { span.end } else { span.start + (offset - start) }
        };
        let spans = diagnostic.labels.iter_mut().map(|(span, _)| span).chain([&mut diagnostic.span]);
        spans.for_each(|span| *span = place(span.start)..place(span.end));
        diagnostic
    }

    fn push(&mut self, piece: &str, span: Span) {
        self.pieces.push((self.text.len(), span));
        self.text += piece;
    }
}

pub struct Element {
    pub name: String,
    /// That of its start tag.
    pub span: Span,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
    /// Prose may have markup and entities of any kind, so those are mistakes only where the text is asked for.
    text: Result<Excerpt, Diagnostic>,
}

impl Element {
    fn new(tag: &BytesStart<'_>, span: Span) -> Result<Self, Diagnostic> {
        let attributes = tag.attributes().map(|attribute| {
            let attribute = attribute?;
            Ok((attribute.key.as_ref().to_owned(), attribute.normalized_value(XmlVersion::Implicit1_0)?.trim().into()))
        });
        let attributes = attributes.collect::<Result<_, _>>().map_err(|error| malformed(span.clone(), &error))?;
        let text = Ok(Excerpt { text: String::new(), pieces: vec![(0, span.end..span.end)] });
        Ok(Self { name: tag.name().as_ref().to_owned(), span, children: Vec::new(), attributes, text })
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span.clone(), message)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&str, Diagnostic> {
        let value = self.attribute(name).filter(|value| !value.is_empty());
        value.ok_or_else(|| self.error(format!("this <{}> lacks its `{name}`", self.name)))
    }

    pub fn all<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The text of the one child with this name.
    pub fn field(&self, name: &str) -> Result<Excerpt, Diagnostic> {
        match Vec::from_iter(self.all(name).take(2))[..] {
            [] => Err(self.error(format!("this <{}> lacks its <{name}>", self.name))),
            [only] => only.text.clone(),
            [.., second] => Err(second.error(format!("this is the second <{name}> of its <{}>", self.name))),
        }
    }

    /// The words of a child for people, if it has any and they are plain.
    pub fn prose(&self, name: &str) -> Option<String> {
        let words = Vec::from_iter(self.field(name).ok()?.text.split_whitespace().map(String::from));
        (!words.is_empty()).then(|| words.join(" "))
    }

    fn add_text(&mut self, piece: Result<&str, Diagnostic>, span: Span) {
        match (&mut self.text, piece) {
            (Ok(text), Ok(piece)) => text.push(piece, span),
            (Ok(_), Err(flaw)) => self.text = Err(flaw),
            (Err(_), _) => {}
        }
    }
}

fn malformed(span: Span, error: &quick_xml::Error) -> Diagnostic {
    Diagnostic::error(span, format!("this is not well-formed XML: {error}")).with_help(ESCAPING)
}

/// The name of the first element, which may be all that `head` has of its document.
pub fn root_name(head: &str) -> Option<String> {
    let mut reader = Reader::from_str(head);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(tag.name().as_ref().to_owned()),
            Event::Text(text) if !text.trim().is_empty() => return None,
            Event::Eof => return None,
            _ => {}
        }
    }
}

pub fn root(text: &str) -> Result<Element, Diagnostic> {
    let (mut reader, mut open, mut depth) = (Reader::from_str(text), Vec::<Element>::new(), 0);
    reader.config_mut().expand_empty_elements = true;
    let mut root = None;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| malformed(start..start, &error))?;
        let span = start..reader.buffer_position() as usize;
        match (event, open.last_mut()) {
            (Event::Start(_), None) if root.is_some() => {
                return Err(Diagnostic::error(span, "this stands after the end of the description"));
            }
            (Event::Start(tag), parent) => {
                let flaw = Diagnostic::error(span.clone(), "expected text, found a tag").with_help(ESCAPING);
                parent.into_iter().for_each(|parent| parent.add_text(Err(flaw.clone()), span.clone()));
                open.extend((depth < LEVELS).then(|| Element::new(&tag, span)).transpose()?);
                depth += 1;
            }
            (Event::End(_), _) => {
                depth -= 1;
                let done = if depth < LEVELS { open.pop() } else { None };
                match open.last_mut() {
                    Some(parent) => parent.children.extend(done),
                    None => root = done,
                }
            }
            (Event::Text(_), Some(parent)) => parent.add_text(Ok(&text[span.clone()]), span),
            (Event::CData(_), Some(parent)) => {
                let inner = span.start + "<![CDATA[".len()..span.end - "]]>".len();
                parent.add_text(Ok(&text[inner.clone()]), inner);
            }
            (Event::GeneralRef(_), Some(parent)) => {
                let piece = unescape(&text[span.clone()]).map_err(|error| malformed(span.clone(), &error.into()));
                parent.add_text(piece.as_deref().map_err(Clone::clone), span);
            }
            (Event::Eof, Some(unclosed)) => return Err(unclosed.error("the file ends before this is closed")),
            (Event::Eof, None) => return root.ok_or_else(|| Diagnostic::error(span, "the file has no element")),
            _ => {}
        }
    }
}
