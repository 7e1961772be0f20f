//! Named operators. Each is an abbreviation, so a call is replaced by the body before any term is checked.

use foldhash::HashMap;

use super::tree::Tree;
use crate::{Error, ErrorKind, Limit};

struct Operator<'t> {
    /// The position of each parameter, by its id.
    parameters: HashMap<String, usize>,
    body: &'t Tree,
    line: u32,
}

/// A call whose body is being copied.
struct Call<'c> {
    operator: &'c Operator<'c>,
    arguments: Vec<Tree>,
    caller: Option<&'c Call<'c>>,
}

/// The named operators of a file, by their ids.
pub(super) struct Operators<'t>(HashMap<String, Operator<'t>>);

impl<'t> Operators<'t> {
    /// Finds them in the content of every `<declaration>`.
    pub fn read(labels: &'t [Tree]) -> Result<Self, Error> {
        let mut operators = HashMap::default();
        for tree in labels.iter().flat_map(|label| &label.children).filter(|tree| tree.name() == "namedoperator") {
            let operator = Operator::read(tree).map_err(|error| tree.blame(error))?;
            if let Some(first) = operators.insert(tree.attribute("id")?.into_owned(), operator) {
                return Err(tree.blame(tree.error(ErrorKind::DuplicateId { first_line: first.line })));
            }
        }
        Ok(Self(operators))
    }

    /// Replaces the calls in all `terms`.
    pub fn expand<'a>(&self, terms: impl Iterator<Item = &'a mut Tree>) -> Result<(), Error> {
        if self.0.is_empty() {
            return Ok(());
        }
        // In the order of the file, so that the same mistake is reported in every run.
        let mut terms = Vec::from_iter(terms);
        terms.sort_by_key(|term| term.line());
        let mut expansion = Expansion { operators: self, parts: 0 };
        for term in terms {
            *term = expansion.copy(term, None, 1)?;
        }
        Ok(())
    }

    fn called_by(&self, tree: &Tree) -> Result<Option<&Operator<'t>>, Error> {
        Ok(if tree.name() == "useroperator" { self.0.get(&*tree.attribute("declaration")?) } else { None })
    }
}

impl<'t> Operator<'t> {
    fn read(tree: &'t Tree) -> Result<Self, Error> {
        let (mut parameters, mut body) = (HashMap::default(), None);
        for child in &tree.children {
            match child.name() {
                "parameter" => {
                    for parameter in &child.children {
                        if parameters.insert(parameter.attribute("id")?.into_owned(), parameters.len()).is_some() {
                            return Err(parameter.error(ErrorKind::Repeated("the id of a parameter".into())));
                        }
                    }
                }
                "def" if body.is_none() => body = Some(&child.operands::<1>()?[0]),
                _ => return Err(child.unsupported("a <namedoperator> holds its parameters and one <def>")),
            }
        }
        let body = body.ok_or_else(|| tree.error(ErrorKind::Missing("its <def>".into())))?;
        Ok(Self { parameters, body, line: tree.line() })
    }
}

impl Call<'_> {
    /// The argument that `tree` stands for, if that is a parameter.
    fn argument(&self, tree: &Tree) -> Result<Option<&Tree>, Error> {
        if tree.name() != "variable" {
            return Ok(None);
        }
        Ok(self.operator.parameters.get(&*tree.attribute("refvariable")?).map(|&position| &self.arguments[position]))
    }
}

struct Expansion<'o> {
    operators: &'o Operators<'o>,
    /// How many elements have been made beyond those of the file.
    parts: u64,
}

impl Expansion<'_> {
    /// `tree` without calls. It stands at `depth`, and perhaps in the body of `call`.
    fn copy(&mut self, tree: &Tree, call: Option<&Call<'_>>, depth: u64) -> Result<Tree, Error> {
        tree.check(Limit::Nesting, depth)?;
        if let Some(call) = call {
            let argument = call.argument(tree)?;
            self.parts += argument.map_or(1, |argument| argument.descendants().count() as u64);
            tree.check(Limit::Expansion, self.parts)?;
            if let Some(argument) = argument {
                return self.copy(argument, None, depth);
            }
        }
        let operands = tree.children.iter().map(|child| self.copy(child, call, depth + 1)).collect::<Result<_, _>>()?;
        let operators = self.operators;
        match operators.called_by(tree)? {
            Some(operator) => self.call(tree, &Call { operator, arguments: operands, caller: call }, depth),
            None => Ok(tree.with_children(operands)),
        }
    }

    fn call(&mut self, site: &Tree, call: &Call<'_>, depth: u64) -> Result<Tree, Error> {
        let (given, wanted) = (call.arguments.len(), call.operator.parameters.len());
        if given != wanted {
            return Err(site.ill_formed(format!("the operator gets {given} operands, not {wanted}")));
        }
        let mut callers = std::iter::successors(call.caller, |caller| caller.caller);
        if callers.any(|caller| std::ptr::eq(caller.operator.body, call.operator.body)) {
            return Err(site.ill_formed("the operator is defined through itself".into()));
        }
        self.copy(call.operator.body, Some(call), depth + 1)
    }
}
