//! LTL over bare propositions, as other translators read it.

use foldhash::HashMap;
use spelunk_ir::{Diagnostic, IdVec};

use super::temporal::{self, AtomTable};
use crate::AtomId;
use crate::ltl::Ltl;
use crate::syntax::tree::{Node, Tree};
use crate::syntax::{self, Usage, Words};

/// Reads a formula without a model. Each name or comparison is a proposition of its own, and is returned as text.
pub fn parse_ltl(text: &str) -> Result<(Ltl, IdVec<AtomId, String>), Diagnostic> {
    let (tree, _) = syntax::parse(text, Words::Operators, &|_| Usage::Value)?;
    let mut propositions = Propositions::default();
    Ok((temporal::formula(&tree, &mut propositions)?, propositions.names))
}

#[derive(Default)]
struct Propositions {
    names: IdVec<AtomId, String>,
    ids: HashMap<String, AtomId>,
}

impl AtomTable for Propositions {
    fn atom(&mut self, tree: &Tree) -> Result<Option<AtomId>, Diagnostic> {
        let name = match &tree.node {
            node if node.is_connective() => return Ok(None),
            Node::Reference(name, selectors) if selectors.is_empty() => name.text.clone(),
            _ => tree.to_string(),
        };
        Ok(Some(*self.ids.entry(name).or_insert_with_key(|name| self.names.push(name.clone()))))
    }
}
