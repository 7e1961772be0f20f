//! Terms for one colour, and guards: their type check and their translation.

use foldhash::{HashMap, HashSet};
use spelunk_ir::IdVec;
use spelunk_petri::coloured::{Comparison, Guard, Scalar, Shifted, Sort, Value, Variable, VariableId};

use super::declarations::{Declarations, mismatch};
use super::tree::Tree;
use crate::{Error, Limit};

/// Translates the terms of a net, one node after another.
pub(super) struct Terms<'t> {
    pub declarations: Declarations<'t>,
    /// For each declared variable of the current transition, by rank, the variable of its first component.
    scope: HashMap<usize, VariableId>,
    /// What has been built beyond the size of the file; see [`Limit::Expansion`].
    expansion: u64,
}

/// One colour, with a term and a sort for each component.
#[derive(Default)]
pub(super) struct Typed {
    pub scalars: Vec<Scalar>,
    pub sorts: Vec<Sort>,
}

impl<'t> Terms<'t> {
    pub fn new(declarations: Declarations<'t>) -> Self {
        Self { declarations, scope: HashMap::default(), expansion: 0 }
    }

    /// Brings into scope the variables of `mentions`, and no others. They keep the order of their declarations.
    pub fn enter(&mut self, mentions: &[&Tree]) -> Result<IdVec<VariableId, Variable>, Error> {
        // A variable that is not declared is reported by the term that holds it, which knows its arc.
        let known = mentions.iter().filter_map(|tree| Some((self.declarations.variable(tree).ok()?, tree)));
        let mut declared: Vec<_> = known.collect();
        declared.sort_by_key(|(variable, _)| variable.rank);
        declared.dedup_by_key(|(variable, _)| variable.rank);
        let names: HashSet<_> = declared.iter().map(|(variable, _)| &variable.name).collect();
        let mut variables = IdVec::default();
        self.scope = HashMap::default();
        for (variable, mention) in &declared {
            let (stem, sorts) =
                (if names.len() == declared.len() { &variable.name } else { &variable.id }, &variable.domain.sorts);
            self.scope.insert(variable.rank, VariableId(variables.len() as u32));
            for (position, sort) in (1..).zip(sorts) {
                let name = if sorts.len() == 1 { stem.clone() } else { format!("{stem}.{position}") };
                variables.push(Variable { name, sort: sort.clone() });
            }
            mention.check(Limit::Variables, variables.len() as u64)?;
        }
        Ok(variables)
    }

    /// Accounts for `amount` parts of terms that `tree` only implies.
    pub fn expand(&mut self, tree: &Tree, amount: u64) -> Result<(), Error> {
        self.expansion = self.expansion.saturating_add(amount);
        tree.check(Limit::Expansion, self.expansion)
    }

    pub fn guard(&mut self, tree: &Tree) -> Result<Guard, Error> {
        Ok(match tree.name() {
            "and" => Guard::And(self.guards(tree)?),
            "or" => Guard::Or(self.guards(tree)?),
            "not" => !self.guard(&tree.operands::<1>()?[0])?,
            "imply" => {
                let [premise, conclusion] = tree.operands()?;
                Guard::Or(vec![!self.guard(premise)?, self.guard(conclusion)?])
            }
            "equality" => self.equality(tree)?,
            "inequality" => !self.equality(tree)?,
            "lessthan" | "ltp" => self.order(tree, Comparison::Less)?,
            "lessthanorequal" => self.order(tree, Comparison::LessOrEqual)?,
            "greaterthan" | "gtp" => !self.order(tree, Comparison::LessOrEqual)?,
            "greaterthanorequal" => !self.order(tree, Comparison::Less)?,
            "booleanconstant" | "variable" | "useroperator" => {
                let flag = self.scalar_of(tree, &self.declarations.boolean.clone())?;
                Guard::Compare(flag, Comparison::Equal, Scalar::Constant(1))
            }
            _ => return Err(tree.unsupported("a guard is built from comparisons with and, or, not and imply")),
        })
    }

    fn guards(&mut self, tree: &Tree) -> Result<Vec<Guard>, Error> {
        tree.first_and_rest()?;
        tree.children.iter().map(|child| self.guard(child)).collect()
    }

    fn equality(&mut self, tree: &Tree) -> Result<Guard, Error> {
        let [first, second] = tree.operands()?;
        let (left, right) = (self.colour(first)?, self.colour(second)?);
        if left.sorts != right.sorts {
            return Err(mismatch(second, &left.sorts, &right.sorts));
        }
        let pairs = left.scalars.into_iter().zip(right.scalars);
        let mut equalities: Vec<_> =
            pairs.map(|(left, right)| Guard::Compare(left, Comparison::Equal, right)).collect();
        Ok(if equalities.len() == 1 { equalities.remove(0) } else { Guard::And(equalities) })
    }

    fn order(&mut self, tree: &Tree, comparison: Comparison) -> Result<Guard, Error> {
        let [left, right] = tree.operands()?;
        let (left, sort) = self.ordered(left, tree)?;
        Ok(Guard::Compare(left, comparison, self.scalar_of(right, &sort)?))
    }

    pub fn colour(&mut self, tree: &Tree) -> Result<Typed, Error> {
        let single = |(scalar, sort)| Typed { scalars: vec![scalar], sorts: vec![sort] };
        match tree.name() {
            "variable" => self.variable(tree),
            "tuple" => self.tuple(tree),
            "successor" | "predecessor" => self.neighbour(tree).map(single),
            "partitionelementof" => self.class(tree).map(single),
            _ => {
                let constant = self.declarations.literal(tree)?;
                Ok(constant.map(|(value, sort)| single((Scalar::Constant(value), sort))).unwrap_or_default())
            }
        }
    }

    fn variable(&mut self, tree: &Tree) -> Result<Typed, Error> {
        let declared = self.declarations.variable(tree)?;
        let outside = || tree.ill_formed("an initial marking cannot hold a variable".into());
        let first = *self.scope.get(&declared.rank).ok_or_else(outside)?;
        let sorts = declared.domain.sorts.clone();
        self.expand(tree, (sorts.len() as u64).saturating_sub(1))?;
        let component = |(id, sort): (u32, &Sort)| Shifted { variable: VariableId(id), by: 0, size: sort.size() };
        Ok(Typed { scalars: (first.0..).zip(&sorts).map(component).map(Scalar::Variable).collect(), sorts })
    }

    fn tuple(&mut self, tree: &Tree) -> Result<Typed, Error> {
        let mut tuple = Typed::default();
        for child in &tree.children {
            let component = self.colour(child)?;
            tuple.scalars.extend(component.scalars);
            tuple.sorts.extend(component.sorts);
            tree.check(Limit::Components, tuple.sorts.len() as u64)?;
        }
        Ok(tuple)
    }

    fn neighbour(&mut self, tree: &Tree) -> Result<(Scalar, Sort), Error> {
        let (scalar, sort) = self.ordered(&tree.operands::<1>()?[0], tree)?;
        let size = u64::from(sort.size());
        let steps = if tree.name() == "successor" { 1 } else { size - 1 };
        let step = |value: Value| ((u64::from(value) + steps) % size) as Value;
        let neighbour = match scalar {
            Scalar::Constant(value) => Scalar::Constant(step(value)),
            Scalar::Variable(shifted) => Scalar::Variable(Shifted { by: step(shifted.by), ..shifted }),
            Scalar::Class(shifted, inner) => self.compose(tree, shifted, &inner, step)?,
        };
        Ok((neighbour, sort))
    }

    fn class(&mut self, tree: &Tree) -> Result<(Scalar, Sort), Error> {
        let partition = self.declarations.partition(tree)?;
        let inexact = || tree.ill_formed("the partition does not hold each colour exactly once".into());
        let classes = partition.classes.clone().ok_or_else(inexact)?;
        let (base, sort) = (partition.base.clone(), partition.sort.clone());
        let class = match self.scalar_of(&tree.operands::<1>()?[0], &base)? {
            Scalar::Constant(value) => Scalar::Constant(classes[value as usize]),
            Scalar::Variable(shifted) => Scalar::Class(shifted, classes),
            Scalar::Class(shifted, inner) => self.compose(tree, shifted, &inner, |value| classes[value as usize])?,
        };
        Ok((class, sort))
    }

    /// The term that applies `outer` to the class that `inner` gives.
    fn compose(
        &mut self,
        tree: &Tree,
        shifted: Shifted,
        inner: &[Value],
        outer: impl Fn(Value) -> Value,
    ) -> Result<Scalar, Error> {
        self.expand(tree, inner.len() as u64)?;
        Ok(Scalar::Class(shifted, inner.iter().copied().map(outer).collect()))
    }

    /// An operand of `operator`, which needs an order on its sort.
    fn ordered(&mut self, tree: &Tree, operator: &Tree) -> Result<(Scalar, Sort), Error> {
        let Typed { mut scalars, mut sorts } = self.colour(tree)?;
        if sorts.len() != 1 {
            return Err(tree.ill_formed(format!("<{}> needs an enumeration or a range", operator.name())));
        }
        Ok((scalars.remove(0), sorts.remove(0)))
    }

    fn scalar_of(&mut self, tree: &Tree, sort: &Sort) -> Result<Scalar, Error> {
        let (mut found, expected) = (self.colour(tree)?, std::slice::from_ref(sort));
        if found.sorts == expected { Ok(found.scalars.remove(0)) } else { Err(mismatch(tree, expected, &found.sorts)) }
    }
}
