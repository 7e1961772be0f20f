//! Markings and inscriptions: their type check and their translation.
//!
//! Types flow inwards from the place, because an element of a partition can mean itself or the sum of its members.
//! Products are flat, so each term is given the sorts from its own position on, and says how many of them it covers.

use spelunk_petri::coloured::{Component, Difference, Domain, Multiset, Scalar, Sort, Tuple};

use super::declarations::mismatch;
use super::terms::Terms;
use super::tree::Tree;
use crate::{Error, ErrorKind};

/// A multiset, and the number of its tuples' components.
type Covering = (Multiset, usize);

impl Terms<'_> {
    /// A multiset of colours of `domain`.
    pub fn multiset(&mut self, tree: &Tree, domain: &Domain) -> Result<Multiset, Error> {
        self.exactly(tree, &domain.sorts, domain.sorts.len())
    }

    /// A multiset over the first `arity` of `sorts`.
    fn exactly(&mut self, tree: &Tree, sorts: &[Sort], arity: usize) -> Result<Multiset, Error> {
        match self.covering(tree, sorts)? {
            (multiset, covered) if covered == arity => Ok(multiset),
            (_, covered) => Err(mismatch(tree, &sorts[..arity], &sorts[..covered])),
        }
    }

    fn covering(&mut self, tree: &Tree, sorts: &[Sort]) -> Result<Covering, Error> {
        match tree.name() {
            "add" => self.sum(tree.first_and_rest()?, sorts),
            "subtract" => self.difference(tree, sorts),
            "numberof" | "scalarproduct" => self.multiple(tree, sorts),
            "tuple" => self.product(tree, sorts),
            "all" | "empty" => self.whole(tree, sorts),
            _ => self.leaf(tree, sorts),
        }
    }

    fn sum(&mut self, (first, rest): (&Tree, &[Tree]), sorts: &[Sort]) -> Result<Covering, Error> {
        let (mut sum, arity) = self.covering(first, sorts)?;
        for summand in rest {
            sum.add(self.exactly(summand, sorts, arity)?);
        }
        Ok((sum, arity))
    }

    /// The first operand, less all the others.
    fn difference(&mut self, tree: &Tree, sorts: &[Sort]) -> Result<Covering, Error> {
        let (first, rest) = tree.first_and_rest()?;
        let ((left, arity), mut right) = (self.covering(first, sorts)?, Multiset::default());
        for subtrahend in rest {
            right.add(self.exactly(subtrahend, sorts, arity)?);
        }
        Ok((if left.is_empty() || right.is_empty() { left } else { Difference { left, right }.into() }, arity))
    }

    /// A number of times the sum of the other operands. Without a number, it is once.
    fn multiple(&mut self, tree: &Tree, sorts: &[Sort]) -> Result<Covering, Error> {
        let (number, rest) = tree.first_and_rest()?;
        let Some(terms) = rest.split_first() else { return self.covering(number, sorts) };
        if number.name() != "numberconstant" {
            return Err(number.unsupported("a multiplicity is a <numberconstant>"));
        }
        let (weight, (multiset, arity)) = (number.integer("value")?, self.sum(terms, sorts)?);
        match weight {
            ..0 => Err(number.error(ErrorKind::BadNumber { text: weight.to_string(), least: 0 })),
            0 => Ok((Multiset::default(), arity)),
            1 => Ok((multiset, arity)),
            _ => Ok((times(&Tuple { weight, components: Vec::new() }.into(), &multiset), arity)),
        }
    }

    fn product(&mut self, tree: &Tree, sorts: &[Sort]) -> Result<Covering, Error> {
        let (mut product, mut arity) = (once(Vec::new()), 0);
        for child in &tree.children {
            // Only dots can follow the last component. To be told that a dot was expected would mislead.
            let is_surplus = arity > 0 && arity == sorts.len();
            let (factor, covered) = self.covering(child, &sorts[arity..]).map_err(|error| match error.kind {
                ErrorKind::IllTyped { .. } if is_surplus => {
                    child.ill_formed("the term has more components than the place's sort".into())
                }
                _ => error,
            })?;
            arity += covered;
            let tuples = (product.all_tuples().len() as u64).saturating_mul(factor.all_tuples().len() as u64);
            self.expand(tree, tuples.saturating_sub(1).saturating_mul(1 + arity as u64))?;
            product = if tuples == 0 { Multiset::default() } else { times(&product, &factor) };
        }
        Ok((product, arity))
    }

    /// Each colour of a sort once, or none of them.
    fn whole(&mut self, tree: &Tree, sorts: &[Sort]) -> Result<Covering, Error> {
        let arity = cover(tree, sorts, &self.declarations.domain(&tree.operands::<1>()?[0])?.sorts)?;
        self.expand(tree, (arity as u64).saturating_sub(1))?;
        Ok((if tree.name() == "all" { once(vec![Component::All; arity]) } else { Multiset::default() }, arity))
    }

    /// One colour, or the members of an element of a partition.
    fn leaf(&mut self, tree: &Tree, sorts: &[Sort]) -> Result<Covering, Error> {
        if tree.name() == "useroperator"
            && let Some((base, members)) =
                self.declarations.constant(tree)?.and_then(|element| element.members.as_ref())
            && sorts.first() == Some(base)
        {
            let tuple = |&member| Tuple { weight: 1, components: vec![Component::One(Scalar::Constant(member))] };
            let tuples: Vec<_> = members.iter().map(tuple).collect();
            self.expand(tree, 2 * tuples.len() as u64)?;
            return Ok((Multiset { tuples, differences: Vec::new() }, 1));
        }
        let colour = self.colour(tree)?;
        Ok((once(colour.scalars.into_iter().map(Component::One).collect()), cover(tree, sorts, &colour.sorts)?))
    }
}

/// How many of the `expected` sorts a term of the sorts `found` covers.
fn cover(tree: &Tree, expected: &[Sort], found: &[Sort]) -> Result<usize, Error> {
    match expected.get(..found.len()) {
        Some(prefix) if prefix == found => Ok(found.len()),
        prefix => Err(mismatch(tree, prefix.unwrap_or(expected), found)),
    }
}

fn once(components: Vec<Component>) -> Multiset {
    Tuple { weight: 1, components }.into()
}

/// The Cartesian product. It distributes over a difference that is cut off at zero, since no count is negative.
fn times(first: &Multiset, second: &Multiset) -> Multiset {
    let mut product = Multiset::default();
    for head in &first.tuples {
        product.add(prefixed(head, second));
    }
    let distribute =
        |Difference { left, right }: &_| Difference { left: times(left, second), right: times(right, second) };
    product.differences.extend(first.differences.iter().map(distribute));
    product
}

fn prefixed(head: &Tuple, multiset: &Multiset) -> Multiset {
    let join = |tail: &Tuple| Tuple {
        weight: head.weight.saturating_mul(tail.weight),
        components: [&head.components[..], &tail.components].concat(),
    };
    let distribute =
        |Difference { left, right }: &_| Difference { left: prefixed(head, left), right: prefixed(head, right) };
    Multiset {
        tuples: multiset.tuples.iter().map(join).collect(),
        differences: multiset.differences.iter().map(distribute).collect(),
    }
}
