//! High-level labels as trees of elements. They are kept until the file ends, since a declaration may follow its uses.

use std::borrow::Cow;
use std::rc::Rc;

use crate::error::{excerpt, printable};
use crate::xml::{Element, Xml};
use crate::{Error, ErrorKind, Limit};

/// An element and those inside it, without any that are only for people to read.
#[derive(Clone)]
pub(crate) struct Tree {
    /// The copies of an operator's body share it.
    element: Rc<Element>,
    pub(super) children: Vec<Tree>,
}

impl Tree {
    /// Reads a label such as `<condition>`, and returns what its `<structure>` holds. A blank label says nothing.
    ///
    /// `kept` counts the elements of all the trees.
    pub(super) fn of_label(xml: &mut Xml<'_>, label: &Element, kept: &mut u64) -> Result<Option<Self>, Error> {
        label.attributes([])?;
        let (mut content, mut has_text) = (Vec::new(), false);
        while let Some(child) = xml.child()? {
            match child.name() {
                "structure" => content.extend(Self::forest(xml, Some(&mut has_text), kept)?),
                "text" => has_text |= !xml.text()?.is_empty(),
                name if is_remark(name) => xml.skip()?,
                _ => return Err(child.unsupported()),
            }
        }
        match content.len() {
            0 if has_text => {
                let found = format!("<{}> without a <structure>", label.name());
                Err(ErrorKind::Unsupported { found, reason: "a term is never read from its <text>" }.at(label.line))
            }
            0 | 1 => Ok(content.pop()),
            _ => Err(content[1].ill_formed(format!("<{}> holds more than one term", label.name()))),
        }
    }

    /// Elements keep their data in attributes, so stray text inside one is only noise. Published nets have some.
    ///
    /// The top of a `<structure>` has `has_text`, which learns of a `<text>` there.
    fn forest(xml: &mut Xml<'_>, mut has_text: Option<&mut bool>, kept: &mut u64) -> Result<Vec<Self>, Error> {
        let (mut trees, is_inner) = (Vec::new(), has_text.is_none());
        while let Some(element) = if is_inner { xml.child_amid(&mut String::new())? } else { xml.child()? } {
            if let (Some(has_text), "text") = (&mut has_text, element.name()) {
                **has_text |= !xml.text()?.is_empty();
                continue;
            }
            if is_remark(element.name()) {
                xml.skip()?;
                continue;
            }
            *kept += 1;
            Limit::TermElements.check(*kept).map_err(|kind| kind.at(element.line))?;
            let mut tree = Self { children: Self::forest(xml, None, kept)?, element: element.into() };
            tree.check_leaf()?;
            if tree.name() == "subterm" {
                if tree.children.len() != 1 {
                    return Err(tree.ill_formed(format!("<subterm> holds {} terms, not 1", tree.children.len())));
                }
                tree = tree.children.swap_remove(0);
            }
            trees.push(tree);
        }
        trees.shrink_to_fit();
        Ok(trees)
    }

    /// Refuses an operand where it would never be looked at.
    fn check_leaf(&self) -> Result<(), Error> {
        let is_leaf = matches!(self.name(), "variable" | "dotconstant" | "booleanconstant" | "numberconstant");
        let mut operands = self.children.iter().filter(|it| !matches!(it.name(), "positive" | "natural" | "integer"));
        match operands.next().filter(|_| is_leaf) {
            Some(operand) => Err(operand.ill_formed(format!("<{}> takes no operand", self.name()))),
            None => Ok(()),
        }
    }

    pub(super) fn with_children(&self, children: Vec<Self>) -> Self {
        Self { element: self.element.clone(), children }
    }

    pub(super) fn name(&self) -> &str {
        self.element.name()
    }

    pub(super) fn line(&self) -> u32 {
        self.element.line
    }

    /// The value of an attribute that must be there.
    pub(super) fn attribute(&self, key: &str) -> Result<Cow<'_, str>, Error> {
        self.element.required(key, self.element.attribute(key)?)
    }

    /// The attribute `name`, or else `id`.
    pub(super) fn title(&self) -> Result<Cow<'_, str>, Error> {
        self.attribute("name").or_else(|_| self.attribute("id"))
    }

    pub(super) fn integer(&self, key: &str) -> Result<i64, Error> {
        let text = self.attribute(key)?;
        let problem = || format!("the {key} of <{}> is {:?}, which is no 64-bit integer", self.name(), excerpt(&text));
        text.trim().parse().map_err(|_| self.ill_formed(problem()))
    }

    /// Its children, of which there must be `N`.
    pub(super) fn operands<const N: usize>(&self) -> Result<&[Self; N], Error> {
        let problem = || format!("<{}> has {} operands, not {N}", self.name(), self.children.len());
        self.children[..].try_into().map_err(|_| self.ill_formed(problem()))
    }

    /// Its first child, which must be there, and the others.
    pub(super) fn first_and_rest(&self) -> Result<(&Self, &[Self]), Error> {
        self.children.split_first().ok_or_else(|| self.ill_formed(format!("<{}> is empty", self.name())))
    }

    /// Itself and every element inside it.
    pub(super) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|tree| open.extend(tree.children.iter().rev())))
    }

    pub(super) fn error(&self, kind: ErrorKind) -> Error {
        kind.at(self.line())
    }

    pub(super) fn ill_formed(&self, problem: String) -> Error {
        self.error(ErrorKind::IllFormed(problem))
    }

    /// The refusal of this element where `reason` says what can stand.
    pub(super) fn unsupported(&self, reason: &'static str) -> Error {
        self.error(ErrorKind::Unsupported { found: format!("<{}>", printable(self.name())), reason })
    }

    pub(super) fn check(&self, limit: Limit, amount: u64) -> Result<(), Error> {
        limit.check(amount).map_err(|kind| self.error(kind))
    }

    /// Names this element in an error that arose inside it, if it has an id.
    pub(super) fn blame(&self, error: Error) -> Error {
        self.element.blame(error)
    }
}

fn is_remark(name: &str) -> bool {
    matches!(name, "text" | "name" | "graphics" | "toolspecific" | "documentation")
}
