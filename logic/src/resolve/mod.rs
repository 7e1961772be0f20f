//! Reading formulas against a model. `names` finds what a name means, `state` builds the expression of a formula
//! without temporal operators, and `temporal` cuts the others into atoms.

mod names;
mod propositions;
mod state;
mod stated;
pub(crate) mod temporal;
mod typed;

use std::fmt;

use spelunk_ir::typing::Type;
use spelunk_ir::{Diagnostic, Expr, Id, Model, TempId};

use self::names::Names;
pub use self::propositions::parse_ltl;
pub(crate) use self::state::Resolver;
use self::temporal::{Logic, ModelAtoms};
use crate::ctl::Ctl;
use crate::ltl::Ltl;
use crate::syntax::tree::{Node, Tree};
use crate::syntax::{self, Words};
use crate::{Atom, Formula, Temporal};

/// The names that formulas can use: those of a model, and the defined ones that hide them.
#[derive(Clone, Debug)]
pub struct Scope<'m> {
    names: Names<'m>,
}

/// A formula that was read. It displays as it was parsed, with every grouping in brackets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// What it means.
    pub value: T,
    /// Doubts about whether that is what its author meant.
    pub warnings: Vec<Diagnostic>,
    /// The left sides of its implications, where they are state formulas that cannot fault. One that never holds makes
    /// success empty.
    pub premises: Vec<Atom>,
    pub(crate) echo: String,
}

impl<T> Parsed<T> {
    /// The same reading, with `change` applied to its value.
    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Parsed<U> {
        Parsed { value: change(self.value), warnings: self.warnings, premises: self.premises, echo: self.echo }
    }
}

impl<T> fmt::Display for Parsed<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.echo)
    }
}

impl<'m> Scope<'m> {
    /// The names of a verified model.
    pub fn new(model: &'m Model) -> Self {
        Self { names: Names::new(model) }
    }

    /// Lets `name` stand for `value` from now on, whatever it meant before.
    pub fn define(&mut self, name: impl Into<String>, value: Expr) {
        self.names.defined.insert(name.into(), Ok(value));
    }

    /// Lets `name` be called with so many arguments from now on, which are the temporaries of `body`.
    pub fn define_function(&mut self, name: impl Into<String>, parameters: usize, body: Expr) {
        self.names.functions.insert(name.into(), (parameters, body));
    }

    /// Makes it an error to use `name`, whose definition has a mistake.
    pub fn forbid(&mut self, name: impl Into<String>, reason: String) {
        self.names.defined.insert(name.into(), Err(reason));
    }

    /// Reads a state formula or an integer expression.
    pub fn state(&self, text: &str) -> Result<Parsed<Expr>, Diagnostic> {
        self.read(text, |resolver, tree| resolver.state(tree))
    }

    /// Reads the right side of a definition. It is a state formula in which words such as `X` and `G` are names, and
    /// each of the `parameters` is the temporary of its position.
    pub fn definition(&self, text: &str, parameters: &[&str]) -> Result<Parsed<Expr>, Diagnostic> {
        let (tree, mut warnings) = self.parse(text, Words::Names)?;
        let with = |tree: Tree, (position, name): (usize, &&str)| {
            tree.with(name, &Node::Given(name.to_string(), Expr::Temp(TempId::new(position))))
        };
        let mut resolver = Resolver::new(&self.names);
        let value = resolver.state(&parameters.iter().enumerate().fold(tree.clone(), with))?;
        warnings.extend(resolver.warnings);
        Ok(Parsed { value, warnings, premises: Vec::new(), echo: tree.to_string() })
    }

    /// The type of a [definition](Self::definition) that is one cell, one call or one name of an enumeration.
    pub fn type_of(&self, text: &str) -> Option<&'m Type> {
        self.names.type_of(&self.parse(text, Words::Names).ok()?.0)
    }

    /// Reads an LTL formula.
    pub fn ltl(&self, text: &str) -> Result<Parsed<Temporal<Ltl>>, Diagnostic> {
        self.read(text, temporal_formula)
    }

    /// Reads a CTL formula.
    pub fn ctl(&self, text: &str) -> Result<Parsed<Temporal<Ctl>>, Diagnostic> {
        self.read(text, temporal_formula)
    }

    /// Reads a proposition of an automaton: a name without its quotes, or else a state formula.
    pub(crate) fn proposition(&self, text: &str) -> Result<Parsed<Expr>, Diagnostic> {
        if text != "deadlock" && self.names.is_value(text) {
            self.state(&syntax::quote(text))
        } else {
            self.state(text)
        }
    }

    fn read<T>(
        &self,
        text: &str,
        meaning: impl FnOnce(&mut Resolver, &Tree) -> Result<T, Diagnostic>,
    ) -> Result<Parsed<T>, Diagnostic> {
        let (tree, warnings) = self.parse(text, Words::Operators)?;
        let mut parsed = self.resolve(&tree, meaning)?;
        parsed.warnings.splice(..0, warnings);
        Ok(parsed)
    }

    fn parse(&self, text: &str, words: Words) -> Result<(Tree, Vec<Diagnostic>), Diagnostic> {
        let is_typed = !self.names.model.typing.types.is_empty();
        let advised = |error: Diagnostic| match text.get(error.span.clone()) {
            Some("?" | "{" | "(") if is_typed => error.with_help(typed::ONLY_IN_MODEL),
            _ => error,
        };
        let (tree, mut warnings) = syntax::parse(text, words, &|name| self.names.usage(name)).map_err(advised)?;
        self.names.warn_of_hyphens(text, &tree, &mut warnings);
        self.names.warn_of_keywords(text, &tree, &mut warnings);
        self.names.warn_of_colours(&tree, &mut warnings);
        Ok((tree, warnings))
    }

    pub(crate) fn resolve<T>(
        &self,
        tree: &Tree,
        meaning: impl FnOnce(&mut Resolver, &Tree) -> Result<T, Diagnostic>,
    ) -> Result<Parsed<T>, Diagnostic> {
        let mut resolver = Resolver::new(&self.names);
        let value = meaning(&mut resolver, tree)?;
        let mut premises = Vec::new();
        Resolver::new(&self.names).premises(tree, &mut premises)?;
        Ok(Parsed { value, warnings: resolver.warnings, premises, echo: tree.to_string() })
    }
}

pub(crate) fn temporal_formula<L: Logic>(
    resolver: &mut Resolver,
    tree: &Tree,
) -> Result<Temporal<Formula<L>>, Diagnostic> {
    let written_out = if has_quantifier(tree) { Some(resolver.without_quantifiers(tree)?) } else { None };
    let mut atoms = ModelAtoms::new(resolver, L::OPEN_LEAVES);
    let formula = temporal::formula(written_out.as_ref().unwrap_or(tree), &mut atoms)?;
    Ok(Temporal { formula, atoms: atoms.finish() })
}

/// Whether a quantifier has a temporal formula for its body.
fn has_quantifier(tree: &Tree) -> bool {
    tree.temporal && (matches!(tree.node, Node::Quantified(_)) || tree.operands.iter().any(has_quantifier))
}
