//! The macros that are defined, and what a call of one is replaced by.

use std::collections::HashMap;
use std::sync::Arc;

use super::builtins::Builtin;
use super::input::Delimiters;
use super::text::{self, Letter, Origin, Text};
use crate::limits;

#[derive(Clone, Debug)]
pub enum Macro {
    Builtin(Builtin),
    Defined(Arc<[Letter]>),
    /// The value that a parameter was given from outside.
    Given(Arc<[Letter]>),
}

/// For each name, a stack of definitions that is not empty.
#[derive(Clone, Debug, Default)]
pub struct Macros {
    stacks: HashMap<String, Vec<Macro>>,
    /// How many letters the definitions and their names hold.
    pub letters: usize,
}

/// A call whose arguments are complete.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub name: &'a str,
    /// The origin of the name.
    pub site: Origin,
    pub arguments: &'a [Text],
}

impl Macro {
    pub fn body(&self) -> Option<&[Letter]> {
        match self {
            Self::Builtin(_) => None,
            Self::Defined(body) | Self::Given(body) => Some(body),
        }
    }

    fn letters(&self, name: &str) -> usize {
        1 + name.len() + self.body().map_or(0, <[_]>::len)
    }
}

impl Macros {
    pub fn get(&self, name: &str) -> Option<&Macro> {
        self.stacks.get(name)?.last()
    }

    pub fn push(&mut self, name: String, definition: Macro) {
        self.letters += definition.letters(&name);
        self.stacks.entry(name).or_default().push(definition);
    }

    /// Removes the newest definition, and says whether there was one.
    pub fn pop(&mut self, name: &str) -> bool {
        let Some(stack) = self.stacks.get_mut(name) else { return false };
        self.letters -= stack.pop().map_or(0, |definition| definition.letters(name));
        if stack.is_empty() {
            self.stacks.remove(name);
        }
        true
    }
}

impl Call<'_> {
    /// The argument `$number`, which is empty if the call has fewer.
    pub fn argument(&self, number: usize) -> &[Letter] {
        self.arguments.get(number - 1).map_or(&[], Vec::as_slice)
    }

    /// `body` with `$1` and its like filled in, as part of the call `inside`. It stops once it is past the limit.
    ///
    /// A message should point at the text that a reader would call the cause. So one word, such as the value of `N` or
    /// of `$1`, takes the place where it is used, and so does all text from the prelude. Other text keeps its own.
    pub fn substitute(&self, body: &[Letter], inside: Origin, quotes: &Delimiters) -> Text {
        if text::is_word(body) {
            return body.iter().map(|letter| Letter { origin: self.site, ..*letter }).collect();
        }
        let (mut result, mut rest) = (Text::with_capacity(body.len()), body);
        while !rest.is_empty() && result.len() <= limits::TEMPLATE_CHARACTERS {
            let (piece, after) = rest.split_at(placeholder_length(rest));
            let written = Origin::of_all(piece.iter().map(|it| it.origin)).filter(|it| !it.place.is_empty());
            let origin = written.map_or(inside, |written| Origin { place: written.place, ..inside });
            let start = result.len();
            match piece {
                [letter] => result.push(Letter { origin, ..*letter }),
                _ => self.fill(&piece[1..], origin, quotes, &mut result),
            }
            let is_used_here = written.is_some() && text::is_word(&result[start..]);
            for letter in &mut result[start..] {
                if is_used_here {
                    letter.origin = origin;
                } else if letter.origin.call == self.site.call {
                    letter.origin.call = inside.call;
                }
            }
            rest = after;
        }
        result
    }

    /// Appends what `$` and `selector` stand for.
    fn fill(&self, selector: &[Letter], origin: Origin, quotes: &Delimiters, result: &mut Text) {
        match text::string(selector).as_str() {
            "#" => result.extend(text::made(&self.arguments.len().to_string(), origin)),
            "*" => result.extend(list(self.arguments, &Delimiters::new("", ""), origin)),
            "@" => result.extend(list(self.arguments, quotes, origin)),
            digits => match digits.parse() {
                Ok(0) => result.extend(text::made(self.name, origin)),
                number => result.extend_from_slice(self.argument(number.unwrap_or(usize::MAX))),
            },
        }
    }
}

/// The length of the `$1`, `$#`, `$*` or `$@` that `body` starts with, or else 1.
fn placeholder_length(body: &[Letter]) -> usize {
    match body {
        [Letter { char: '$', .. }, Letter { char: '#' | '*' | '@', .. }, ..] => 2,
        [Letter { char: '$', .. }, rest @ ..] => 1 + rest.iter().take_while(|it| it.char.is_ascii_digit()).count(),
        _ => 1,
    }
}

/// The items, each in quotes, with commas between them.
pub fn list(items: &[impl AsRef<[Letter]>], quotes: &Delimiters, origin: Origin) -> Text {
    let [open, close, comma] = [&quotes.open[..], &quotes.close, ","].map(|it| text::made(it, origin));
    items.iter().map(|item| [&open[..], item.as_ref(), &close].concat()).collect::<Vec<_>>().join(&comma[..])
}
