//! A net of SNAKES as plain data.

use std::collections::BTreeMap;

use spelunk_ir::{IdVec, define_id};

use crate::python::{Code, Division, Name, Value};

define_id! {
    /// A place of a net.
    pub PlaceId
}
define_id! {
    /// A transition of a net.
    pub TransitionId
}

/// The variable of a place's type.
pub const TOKEN: &str = "_token";

/// A net. No two nodes of a kind share a name.
#[derive(Clone, Debug, Default)]
pub struct Net {
    /// The places.
    pub places: IdVec<PlaceId, Place>,
    /// The transitions.
    pub transitions: IdVec<TransitionId, Transition>,
    /// What is claimed of every reachable marking.
    pub assertions: Vec<Assertion>,
    /// What `/` means in its expressions.
    pub division: Division,
    /// The text of the lines that transitions and assertions stand on.
    pub lines: BTreeMap<u32, String>,
    /// The values that its constants were given from outside.
    pub parameters: BTreeMap<String, String>,
}

/// A multiset of values.
#[derive(Clone, Debug)]
pub struct Place {
    /// What formulas and traces call it.
    pub name: String,
    /// Whether it accepts [`TOKEN`]. Without this it accepts everything.
    pub ty: Option<Code>,
    /// Its first tokens, with how many there are of each.
    pub initial: Vec<(Value, u32)>,
}

/// A transition, which fires in each *mode*: values for its variables that its inputs find, and that its guard and the types
/// of its outputs accept.
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// What formulas and traces call it.
    pub name: String,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// Without any, it never fires.
    pub inputs: Vec<(PlaceId, Input)>,
    /// What has to be true of a mode.
    pub guard: Option<Code>,
    /// What it gives.
    pub outputs: Vec<(PlaceId, Output)>,
}

/// One part of an arc from a place.
#[derive(Clone, Debug)]
pub enum Input {
    /// Takes so many tokens that are equal and match.
    Take(Term, u32),
    /// Needs tokens that match, all together, and leaves them. They may be those that another part takes.
    Test(Vec<Term>),
    /// Gives a name to the whole multiset.
    Flush {
        /// The name, which no other input of the transition binds.
        variable: Name,
        /// Whether it leaves the tokens there.
        keeps: bool,
    },
    /// Blocks the transition while there are equal tokens that match. Its variables are its own.
    Inhibit {
        /// What they match.
        pattern: Term,
        /// How many of them it takes.
        copies: u32,
        /// What has to be true of them too.
        condition: Option<Code>,
    },
}

/// One part of an arc to a place.
#[derive(Clone, Debug)]
pub enum Output {
    /// Gives so many copies of a value. Even with none, the value has to be of the place's type.
    Give(Term, u32),
    /// Gives each item of an iterable.
    Fill(Code),
}

/// A pattern or a value to build.
#[derive(Clone, Debug)]
pub enum Term {
    /// A constant.
    Value(Value),
    /// In an input it is bound. In an output, one that no input binds keeps the transition from firing.
    Variable(Name),
    /// It matches nothing, so only outputs have it.
    Expression(Code),
    /// A tuple of this length.
    Tuple(Vec<Term>),
}

/// A claim about every reachable marking.
#[derive(Clone, Debug)]
pub struct Assertion {
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// The claim.
    pub condition: Code,
    /// The places whose multisets are its variables.
    pub places: Vec<(Name, PlaceId)>,
}

impl Term {
    /// Its variables, outside expressions.
    pub fn variables(&self) -> Vec<&Name> {
        match self {
            Self::Variable(name) => vec![name],
            Self::Tuple(terms) => terms.iter().flat_map(Self::variables).collect(),
            Self::Value(_) | Self::Expression(_) => Vec::new(),
        }
    }

    fn expressions(&self) -> Vec<&Code> {
        match self {
            Self::Expression(code) => vec![code],
            Self::Tuple(terms) => terms.iter().flat_map(Self::expressions).collect(),
            Self::Value(_) | Self::Variable(_) => Vec::new(),
        }
    }
}

impl Input {
    /// Those that bind variables of the transition.
    pub(crate) fn patterns(&self) -> &[Term] {
        match self {
            Self::Take(pattern, _) => std::slice::from_ref(pattern),
            Self::Test(patterns) => patterns,
            Self::Flush { .. } | Self::Inhibit { .. } => &[],
        }
    }

    /// An inhibitor that blocks while tokens match all of `patterns` together. The error says why there is none.
    pub fn inhibitor(mut patterns: Vec<Term>, condition: Option<Code>) -> Result<Self, &'static str> {
        let are_equal = |pair: &[Term]| matches!(pair, [Term::Value(one), Term::Value(other)] if one == other);
        let copies = patterns.len() as u32;
        match patterns.windows(2).all(are_equal).then(|| patterns.pop()).flatten() {
            Some(pattern) if pattern.expressions().is_empty() => Ok(Self::Inhibit { pattern, copies, condition }),
            _ => Err("an inhibitor takes one pattern, or several copies of one value"),
        }
    }
}

impl Transition {
    /// The patterns that bind its variables, each with its place.
    pub(crate) fn patterns(&self) -> impl Iterator<Item = (PlaceId, &Term)> {
        self.inputs.iter().flat_map(|(place, input)| input.patterns().iter().map(|pattern| (*place, pattern)))
    }

    /// The places whose multisets it names, each with the name and whether it keeps its tokens.
    pub(crate) fn flushes(&self) -> impl Iterator<Item = (PlaceId, &Name, bool)> {
        self.inputs.iter().filter_map(|(place, input)| match input {
            Input::Flush { variable, keeps } => Some((*place, variable, *keeps)),
            _ => None,
        })
    }

    /// The variables that its inputs bind.
    pub(crate) fn variables(&self) -> Vec<&Name> {
        let matched = self.patterns().flat_map(|(_, pattern)| pattern.variables());
        matched.chain(self.flushes().map(|(_, variable, _)| variable)).collect()
    }

    /// Its guard and the expressions of its outputs.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Code> {
        self.guard.iter().chain(self.outputs.iter().flat_map(|(_, output)| match output {
            Output::Give(term, _) => term.expressions(),
            Output::Fill(code) => vec![code],
        }))
    }

    /// What makes it meaningless here, if anything does.
    pub fn flaw(&self) -> Option<String> {
        let (variables, flushes) = (self.variables(), Vec::from_iter(self.flushes()));
        let is_shared = |name: &Name| variables.iter().filter(|&&other| other == name).count() > 1;
        let emptied = Vec::from_iter(flushes.iter().filter(|(.., keeps)| !keeps).map(|&(place, ..)| place));
        if let Some((_, name, _)) = flushes.iter().find(|(_, name, _)| is_shared(name)) {
            Some(format!("`{name}` names the tokens of a flush, and so no other input may bind it"))
        } else if (1..emptied.len()).any(|nth| emptied[..nth].contains(&emptied[nth])) {
            Some("it flushes one place twice".into())
        } else if self.patterns().any(|(_, pattern)| !pattern.expressions().is_empty()) {
            Some("an input takes a pattern, and not an expression".into())
        } else {
            None
        }
    }

    /// Why it never fires even if it has an input, if its form shows that.
    pub fn idleness(&self) -> Option<String> {
        let takes = |place| self.inputs.iter().any(|input| matches!(input, (own, Input::Take(..)) if *own == place));
        let given = self.outputs.iter().flat_map(|(_, output)| match output {
            Output::Give(term, _) => term.variables(),
            Output::Fill(_) => Vec::new(),
        });
        let variables = self.variables();
        if self.flushes().any(|(place, _, keeps)| !keeps && takes(place)) {
            Some("it takes a token from a place that it also flushes".into())
        } else {
            given.into_iter().find(|name| !variables.contains(name)).map(|name| format!("no input binds `{name}`"))
        }
    }
}

impl Net {
    /// The number of the parts of all arcs.
    pub fn arc_count(&self) -> usize {
        self.transitions.iter().map(|transition| transition.inputs.len() + transition.outputs.len()).sum()
    }
}
