//! Reduced ordered binary decision diagrams, for the labels of automata. Every step is charged to a budget.

use foldhash::{HashMap, HashSet};

use crate::budget::ALLOCATION;
use crate::{Budget, Refusal, limits};

/// A Boolean function. Equal functions have equal ids, and a node's id is greater than those of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bdd(u32);

/// Lower variables are nearer the root.
pub type Var = u32;

/// A conjunction of variables with their values, in the order of the variables.
pub type Cube = Vec<(Var, bool)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    var: Var,
    low: Bdd,
    high: Bdd,
}

pub struct Bdds<'c> {
    pub budget: Budget<'c>,
    nodes: Vec<Node>,
    ids: HashMap<Node, Bdd>,
    /// Recent results of `choose`, one for each slot. Its length is a power of two.
    recent: Vec<([Bdd; 3], Bdd)>,
    /// Their number bounds the depth of every recursion here.
    vars: HashSet<Var>,
}

impl Bdd {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }
}

const VACANT: ([Bdd; 3], Bdd) = ([Bdd::FALSE; 3], Bdd::FALSE);

impl<'c> Bdds<'c> {
    pub fn new(budget: Budget<'c>) -> Self {
        let nodes = [Bdd::FALSE, Bdd::TRUE].map(|leaf| Node { var: Var::MAX, low: leaf, high: leaf }).into();
        Self { budget, nodes, ids: HashMap::default(), recent: vec![VACANT; 1 << 10], vars: HashSet::default() }
    }

    pub fn literal(&mut self, var: Var, value: bool) -> Result<Bdd, Refusal> {
        self.vars.insert(var);
        if self.vars.len() > limits::SYMBOLS {
            return Err(Refusal::Symbols);
        }
        self.node(var, Bdd::constant(!value), Bdd::constant(value))
    }

    pub fn and(&mut self, f: Bdd, g: Bdd) -> Result<Bdd, Refusal> {
        self.choose(f.min(g), f.max(g), Bdd::FALSE)
    }

    pub fn or(&mut self, f: Bdd, g: Bdd) -> Result<Bdd, Refusal> {
        self.choose(f.min(g), Bdd::TRUE, f.max(g))
    }

    /// `f && !g`.
    pub fn without(&mut self, f: Bdd, g: Bdd) -> Result<Bdd, Refusal> {
        self.choose(g, Bdd::FALSE, f)
    }

    /// `if f { g } else { h }`.
    fn choose(&mut self, f: Bdd, g: Bdd, h: Bdd) -> Result<Bdd, Refusal> {
        self.budget.spend(1)?;
        let (g, h) = (if g == f { Bdd::TRUE } else { g }, if h == f { Bdd::FALSE } else { h });
        match (f, g, h) {
            (Bdd::TRUE, result, _) | (Bdd::FALSE, _, result) | (result, Bdd::TRUE, Bdd::FALSE) => return Ok(result),
            _ if g == h => return Ok(g),
            _ => {}
        }
        let key = [f, g, h];
        let hash =
            key.iter().fold(0, |hash: u64, operand| (hash ^ u64::from(operand.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let slot = (hash >> 32) as usize & (self.recent.len() - 1);
        if self.recent[slot].0 == key {
            return Ok(self.recent[slot].1);
        }
        let var = self.top(f).min(self.top(g)).min(self.top(h));
        let [f, g, h] = key.map(|operand| self.branches(operand, var));
        let (low, high) = (self.choose(f.0, g.0, h.0)?, self.choose(f.1, g.1, h.1)?);
        let result = self.node(var, low, high)?;
        self.recent[slot] = (key, result);
        Ok(result)
    }

    fn top(&self, f: Bdd) -> Var {
        self.nodes[f.0 as usize].var
    }

    /// `f` with `var` false and with `var` true, where no variable of `f` is lower.
    fn branches(&self, f: Bdd, var: Var) -> (Bdd, Bdd) {
        let node = self.nodes[f.0 as usize];
        if node.var == var { (node.low, node.high) } else { (f, f) }
    }

    fn node(&mut self, var: Var, low: Bdd, high: Bdd) -> Result<Bdd, Refusal> {
        let node = Node { var, low, high };
        if low == high {
            return Ok(low);
        }
        if let Some(&known) = self.ids.get(&node) {
            return Ok(known);
        }
        self.budget.spend(ALLOCATION)?;
        let id = Bdd(u32::try_from(self.nodes.len()).map_err(|_| Refusal::Work)?);
        self.nodes.push(node);
        self.ids.insert(node, id);
        if self.nodes.len() > self.recent.len() {
            self.recent = vec![VACANT; 2 * self.recent.len()];
        }
        Ok(id)
    }

    /// Splits `f` into disjoint conditions on the variables below `cut`, each with what is left of `f` under it.
    pub fn cofactors(&mut self, f: Bdd, cut: Var) -> Result<Vec<(Bdd, Bdd)>, Refusal> {
        let mut parts = Vec::new();
        // Parents leave before their children, so a node's condition is complete when it leaves.
        let mut pending = std::collections::BTreeMap::from([(f, Bdd::TRUE)]);
        while let Some((rest, condition)) = pending.pop_last().filter(|&(rest, _)| rest != Bdd::FALSE) {
            let Node { var, low, high } = self.nodes[rest.0 as usize];
            if var >= cut {
                parts.push((condition, rest));
                continue;
            }
            for (child, value) in [(low, false), (high, true)] {
                let literal = self.literal(var, value)?;
                let way = self.and(condition, literal)?;
                let ways = pending.entry(child).or_insert(Bdd::FALSE);
                *ways = self.or(*ways, way)?;
            }
        }
        Ok(parts)
    }

    /// `f` as a disjunction from which no cube and no literal can be dropped, after Minato (SASIMI 1992).
    pub fn cover(&mut self, f: Bdd) -> Result<Vec<Cube>, Refusal> {
        let mut cubes = Vec::new();
        self.cover_between(f, f, &mut Cube::new(), &mut cubes)?;
        Ok(cubes)
    }

    /// Adds the cubes of some function between `lower` and `upper`, each after `prefix`, and returns that function.
    fn cover_between(
        &mut self,
        lower: Bdd,
        upper: Bdd,
        prefix: &mut Cube,
        cubes: &mut Vec<Cube>,
    ) -> Result<Bdd, Refusal> {
        if lower == Bdd::FALSE {
            return Ok(Bdd::FALSE);
        }
        if upper == Bdd::TRUE {
            self.budget.spend(ALLOCATION + 4 * prefix.len())?;
            cubes.push(prefix.clone());
            return Ok(Bdd::TRUE);
        }
        let var = self.top(lower).min(self.top(upper));
        let (lower, upper) = (self.branches(lower, var), self.branches(upper, var));
        let mut side = |value, lower, upper, other_upper| {
            let needs_literal = self.without(lower, other_upper)?;
            prefix.push((var, value));
            let covered = self.cover_between(needs_literal, upper, prefix, cubes)?;
            prefix.pop();
            Ok((covered, self.without(lower, covered)?))
        };
        let (high, high_left) = side(true, lower.1, upper.1, upper.0)?;
        let (low, low_left) = side(false, lower.0, upper.0, upper.1)?;
        let (left, allowed) = (self.or(low_left, high_left)?, self.and(upper.0, upper.1)?);
        let (shared, split) = (self.cover_between(left, allowed, prefix, cubes)?, self.node(var, low, high)?);
        self.or(split, shared)
    }
}
