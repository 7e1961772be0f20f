//! Renaming. The edit is tried out, and only offered if every name then means what it meant.

use std::ops::Range;

use super::Analysis;
use crate::limits::NAME_CHARACTERS;
use crate::syntax::lexer::Lexer;
use crate::syntax::token::Kind;

impl Analysis<'_> {
    /// What to replace with `new` in order to rename the name at `offset`, or why that cannot be done.
    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Range<usize>>, String> {
        let old = self.occurrence_at(offset).ok_or("there is no declared name here")?;
        demand_name(new)?;
        if self.has_obscure_mention(old.name.text) {
            return Err(format!("an error hides what one `{}` means; mend that first", old.name.text));
        }
        let spans: Vec<_> = self.occurrences_of(old.entity).map(|it| it.name.span.clone()).collect();
        let text = replace(self.file.text, &spans, new);
        let renamed = Analysis::new(&text);
        if renamed.errors > self.errors || renamed.symbols.meanings != self.symbols.meanings {
            return Err(format!("`{new}` would clash with another use of that name"));
        }
        Ok(spans)
    }

    fn has_obscure_mention(&self, name: &str) -> bool {
        let text = self.file.text;
        Lexer::new(text).any(|token| match token.kind {
            Kind::UnclosedComment => text[token.span()].contains(name),
            _ => self.errors > 0 && &text[token.span()] == name && self.name_at(token.start) != Some(token.span()),
        })
    }
}

fn demand_name(word: &str) -> Result<(), String> {
    let token = Lexer::new(word).token();
    if token.span() != (0..word.len()) || !word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        Err("a name starts with an ASCII letter or `_`, and goes on with those, digits, `$` and `#`".to_owned())
    } else if token.kind != Kind::Name {
        Err(format!("`{word}` is a reserved word, and cannot be a name"))
    } else if word.len() > NAME_CHARACTERS {
        Err(format!("a name has at most {NAME_CHARACTERS} characters"))
    } else {
        Ok(())
    }
}

fn replace(text: &str, spans: &[Range<usize>], new: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for span in spans {
        result.extend([&text[copied..span.start], new]);
        copied = span.end;
    }
    result + &text[copied..]
}
