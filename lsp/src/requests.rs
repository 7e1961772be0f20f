//! Each request about a document, from its parameters to its result.

use std::ops::Range;

use lsp_server::ErrorCode;
use serde::Deserialize;
use serde_json::{Value, json};
use spelunk_dve::editor::{Analysis, Category, Completion, Heading};

use crate::document::Document;
use crate::positions::{Encoding, Lines, Position};

pub struct Refusal(pub ErrorCode, pub String);

type Answer = Result<Value, Refusal>;

#[derive(Clone, Copy)]
pub struct Handler {
    run: fn(&Query) -> Answer,
    /// Whether the user is told why a template gets no answer. Requests that editors make unasked just get none.
    explains: bool,
}

struct Query<'d> {
    document: &'d Document,
    lines: Lines<'d>,
    params: &'d Value,
}

pub fn handler(method: &str) -> Option<Handler> {
    let (run, explains): (fn(&Query) -> Answer, _) = match method.strip_prefix("textDocument/")? {
        "completion" => (completion, false),
        "definition" => (definition, false),
        "documentSymbol" => (outline, false),
        "formatting" => (formatting, false),
        "hover" => (hover, false),
        "prepareRename" => (prepare_rename, true),
        "references" => (references, false),
        "rename" => (rename, true),
        _ => return None,
    };
    Some(Handler { run, explains })
}

pub fn answer(handler: Handler, document: &Document, encoding: Encoding, params: &Value) -> Answer {
    if !document.is_template() {
        (handler.run)(&Query { document, lines: Lines::new(&document.text, encoding), params })
    } else if handler.explains {
        Err(Refusal(
            ErrorCode::RequestFailed,
            "renaming is not safe in a template, where macros can build names".into(),
        ))
    } else {
        Ok(Value::Null)
    }
}

impl<'d> Query<'d> {
    fn parameter<T: Deserialize<'d>>(&self, name: &str) -> Result<T, Refusal> {
        T::deserialize(&self.params[name])
            .map_err(|error| Refusal(ErrorCode::InvalidParams, format!("{name}: {error}")))
    }

    fn offset(&self) -> Result<usize, Refusal> {
        self.parameter::<Position>("position").map(|position| self.lines.offset(position))
    }

    fn analysis(&self) -> Analysis<'d> {
        Analysis::new(&self.document.text)
    }

    fn location(&self, span: &Range<usize>) -> Value {
        json!({ "uri": self.document.uri, "range": self.lines.range(span) })
    }

    fn edit(&self, span: &Range<usize>, text: &str) -> Value {
        json!({ "range": self.lines.range(span), "newText": text })
    }
}

fn definition(query: &Query) -> Answer {
    Ok(query.analysis().definition(query.offset()?).map(|span| query.location(&span)).into())
}

fn references(query: &Query) -> Answer {
    let with_declaration = query.params["context"]["includeDeclaration"] != false;
    let mentions = query.analysis().references(query.offset()?);
    Ok(mentions.iter().filter(|it| with_declaration || !it.declares).map(|it| query.location(&it.span)).collect())
}

fn prepare_rename(query: &Query) -> Answer {
    Ok(query.analysis().name_at(query.offset()?).map(|span| query.lines.range(&span)).into())
}

fn rename(query: &Query) -> Answer {
    let name = query.parameter("newName")?;
    let spans = query.analysis().rename(query.offset()?, name).map_err(|why| Refusal(ErrorCode::RequestFailed, why))?;
    let edits: Value = spans.iter().map(|span| query.edit(span, name)).collect();
    Ok(json!({ "changes": { &query.document.uri: edits } }))
}

fn hover(query: &Query) -> Answer {
    let Some(hover) = query.analysis().hover(query.offset()?) else { return Ok(Value::Null) };
    let text = format!("```dve\n{}\n```\n{}", hover.declaration, hover.facts.join("\n\n"));
    Ok(json!({ "contents": { "kind": "markdown", "value": text }, "range": query.lines.range(&hover.span) }))
}

fn completion(query: &Query) -> Answer {
    let item = |it: &Completion| json!({ "label": it.word, "kind": kinds(it.category).0, "detail": it.declaration });
    Ok(query.analysis().completions(query.offset()?).iter().map(item).collect())
}

fn outline(query: &Query) -> Answer {
    Ok(symbols(&query.analysis().outline(), &query.lines))
}

fn symbols(headings: &[Heading], lines: &Lines) -> Value {
    let symbol = |it: &Heading| {
        json!({
            "name": it.name,
            "detail": it.declaration,
            "kind": kinds(it.category).1,
            "range": lines.range(&it.span),
            "selectionRange": lines.range(&it.name_span),
            "children": symbols(&it.children, lines),
        })
    };
    headings.iter().map(symbol).collect()
}

/// A text with errors gets no edit and no complaint: its diagnostics are on the screen, and editors format on saving.
fn formatting(query: &Query) -> Answer {
    let text = &query.document.text;
    let Ok(formatted) = spelunk_dve::format(text) else { return Ok(Value::Null) };
    Ok(Value::from_iter((formatted != *text).then(|| query.edit(&(0..text.len()), &formatted))))
}

/// The protocol's `CompletionItemKind` and `SymbolKind`.
fn kinds(category: Category) -> (u8, u8) {
    match category {
        Category::Constant => (21, 14),
        // Event.
        Category::Channel => (23, 24),
        // Module.
        Category::Process => (9, 2),
        // EnumMember.
        Category::Location => (20, 22),
        // Keyword, and Key.
        Category::Keyword => (14, 20),
        // Struct.
        Category::Type => (22, 23),
        // Field.
        Category::Field => (5, 8),
        // Function.
        Category::Function => (3, 12),
        // Method.
        Category::Label => (2, 6),
        _ => (6, 13),
    }
}
