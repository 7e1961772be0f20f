//! The header of a HOA file, and the labels that its aliases share with the body.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use spelunk_ir::Diagnostic;

use super::Error;
use super::tokens::Tokens;
use crate::automaton::bdd::{Bdd, Bdds};
use crate::automaton::graph::Numbering;
use crate::syntax::unquote;
use crate::{Refusal, limits};

#[derive(Default)]
pub struct Header<'t> {
    pub states: Option<u32>,
    pub initial: Vec<(u32, Range<usize>)>,
    pub propositions: Vec<(String, Range<usize>)>,
    pub declared_sets: u32,
    /// The sets that the acceptance condition asks for.
    pub sets: Numbering<u32>,
    /// Whether the condition has an `f`, so that no run accepts.
    pub rejects: bool,
    aliases: HashMap<&'t str, Bdd>,
    /// The highest proposition in an alias, which may come before `AP:`.
    needed: Option<(u32, Range<usize>)>,
}

pub fn read<'t>(tokens: &mut Tokens<'t>, bdds: &mut Bdds) -> Result<Header<'t>, Error> {
    tokens.expect("HOA:")?;
    if !matches!(tokens.peek(), "v1" | "v1.1") {
        return Err(tokens.expected("the version `v1`").into());
    }
    tokens.take()?;
    let (mut header, mut seen) = (Header::default(), HashSet::default());
    while tokens.peek().ends_with(':') && tokens.peek() != "State:" {
        if matches!(tokens.peek(), "States:" | "AP:" | "Acceptance:") && !seen.insert(tokens.peek()) {
            return Err(tokens.error(format!("`{}` comes twice", tokens.peek())).into());
        }
        header.item(tokens, bdds)?;
    }
    if tokens.peek() == "--BODY--" && !seen.contains("Acceptance:") {
        return Err(tokens.error("the header has no `Acceptance:`").into());
    }
    if let Some((highest, span)) =
        header.needed.take().filter(|(highest, _)| *highest as usize >= header.propositions.len())
    {
        return Err(Diagnostic::error(span, format!("there is no proposition {highest}")).into());
    }
    tokens.expect("--BODY--")?;
    Ok(header)
}

/// Refuses the `&` of `0&1`, where a state is expected.
pub fn refuse_alternation(tokens: &Tokens) -> Result<(), Diagnostic> {
    if tokens.peek() == "&" { Err(tokens.error("alternating automata are not supported")) } else { Ok(()) }
}

fn deeper(tokens: &Tokens, depth: usize) -> Result<usize, Diagnostic> {
    if depth == limits::NESTING {
        return Err(tokens.error(format!("this nests deeper than the limit of {depth}")));
    }
    Ok(depth + 1)
}

impl<'t> Header<'t> {
    fn item(&mut self, tokens: &mut Tokens<'t>, bdds: &mut Bdds) -> Result<(), Error> {
        let (span, name) = (tokens.span(), tokens.take()?);
        match name {
            "States:" => self.states = Some(tokens.number()?),
            "Start:" => {
                let span = tokens.span();
                self.initial.push((tokens.number()?, span));
                refuse_alternation(tokens)?;
            }
            "AP:" => self.read_propositions(tokens)?,
            "Alias:" => self.alias(tokens, bdds)?,
            "Acceptance:" => {
                self.declared_sets = tokens.number()?;
                self.acceptance(tokens, 0)?;
            }
            // The format lets a reader skip an item only if its name starts in lower case.
            _ if name.starts_with(char::is_uppercase) => {
                return Err(Diagnostic::error(span, format!("the header item `{name}` is not supported")).into());
            }
            _ => {
                while !(tokens.peek().is_empty() || tokens.peek().ends_with(':') || tokens.peek().starts_with("--")) {
                    tokens.take()?;
                }
            }
        }
        Ok(())
    }

    fn read_propositions(&mut self, tokens: &mut Tokens) -> Result<(), Error> {
        let count = tokens.number()?;
        if count as usize > limits::SYMBOLS {
            return Err(Refusal::Symbols.into());
        }
        for _ in 0..count {
            if !tokens.at_string() {
                return Err(tokens.expected(&format!("{count} propositions in double quotes")).into());
            }
            let span = tokens.span();
            self.propositions.push((unquote(tokens.take()?), span));
        }
        Ok(())
    }

    fn alias(&mut self, tokens: &mut Tokens<'t>, bdds: &mut Bdds) -> Result<(), Error> {
        if !tokens.peek().starts_with('@') || self.aliases.contains_key(tokens.peek()) {
            return Err(tokens.expected("a new name that starts with `@`").into());
        }
        let name = tokens.take()?;
        let mut needed = self.needed.take();
        let mut proposition = |tokens: &mut Tokens| {
            let (span, number) = (tokens.span(), tokens.number()?);
            needed = needed.take().filter(|(highest, _)| *highest >= number).or(Some((number, span)));
            Ok(number.min(limits::SYMBOLS as u32))
        };
        let label = Label { aliases: &self.aliases, bdds, proposition: &mut proposition }.disjunction(tokens, 0)?;
        self.needed = needed;
        self.aliases.insert(name, label);
        Ok(())
    }

    fn acceptance(&mut self, tokens: &mut Tokens, depth: usize) -> Result<(), Error> {
        let unsupported = |span, what: &str| {
            let error = Diagnostic::error(span, format!("an acceptance condition with {what} is not supported"));
            Err(error.with_help("only Büchi and generalised Büchi acceptance are; `autfilt --buchi` converts").into())
        };
        loop {
            if tokens.eat("(")? {
                self.acceptance(tokens, deeper(tokens, depth)?)?;
                tokens.expect(")")?;
            } else if tokens.peek() == "Fin" {
                return unsupported(tokens.span(), "`Fin`");
            } else if tokens.eat("f")? {
                self.rejects = true;
            } else if !tokens.eat("t")? {
                tokens.expect("Inf")?;
                tokens.expect("(")?;
                if tokens.peek() == "!" {
                    return unsupported(tokens.span(), "a complemented set");
                }
                if self.sets.number(tokens.index("acceptance set", self.declared_sets)?) == limits::ACCEPTANCE_SETS {
                    return Err(Refusal::AcceptanceSets.into());
                }
                tokens.expect(")")?;
            }
            if !tokens.eat("&")? {
                return if tokens.peek() == "|" { unsupported(tokens.span(), "`|`") } else { Ok(()) };
            }
        }
    }

    /// A label in square brackets, if one comes next.
    pub fn label(&self, tokens: &mut Tokens, bdds: &mut Bdds) -> Result<Option<Bdd>, Error> {
        if !tokens.eat("[")? {
            return Ok(None);
        }
        let proposition = &mut |tokens: &mut Tokens| tokens.index("proposition", self.propositions.len() as u32);
        let label = Label { aliases: &self.aliases, bdds, proposition }.disjunction(tokens, 0)?;
        tokens.expect("]")?;
        Ok(Some(label))
    }
}

struct Label<'a, 'c> {
    aliases: &'a HashMap<&'a str, Bdd>,
    bdds: &'a mut Bdds<'c>,
    proposition: &'a mut dyn FnMut(&mut Tokens) -> Result<u32, Diagnostic>,
}

impl Label<'_, '_> {
    fn disjunction(&mut self, tokens: &mut Tokens, depth: usize) -> Result<Bdd, Error> {
        let (mut any, mut all) = (Bdd::FALSE, Bdd::TRUE);
        loop {
            let operand = self.operand(tokens, depth)?;
            all = self.bdds.and(all, operand)?;
            if !tokens.eat("&")? {
                (any, all) = (self.bdds.or(any, all)?, Bdd::TRUE);
                if !tokens.eat("|")? {
                    return Ok(any);
                }
            }
        }
    }

    fn operand(&mut self, tokens: &mut Tokens, depth: usize) -> Result<Bdd, Error> {
        if tokens.at_number() {
            return Ok(self.bdds.literal((self.proposition)(tokens)?, true)?);
        }
        if tokens.eat("!")? {
            let operand = self.operand(tokens, deeper(tokens, depth)?)?;
            return Ok(self.bdds.without(Bdd::TRUE, operand)?);
        }
        if tokens.eat("(")? {
            let inner = self.disjunction(tokens, deeper(tokens, depth)?)?;
            tokens.expect(")")?;
            return Ok(inner);
        }
        let value = match tokens.peek() {
            constant @ ("t" | "f") => Bdd::constant(constant == "t"),
            alias if alias.starts_with('@') => {
                *self.aliases.get(alias).ok_or_else(|| tokens.error(format!("unknown alias `{alias}`")))?
            }
            _ => return Err(tokens.expected("a label").into()),
        };
        tokens.take()?;
        Ok(value)
    }
}
