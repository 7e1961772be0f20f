//! The places and transitions of a net as its author sees them.
//!
//! In a coloured net a place is many counters and a transition may be many commands. Questions and answers are about
//! the coloured nodes, and so they do not depend on whether the net was unfolded.

use std::ops;

use crate::sort::{Colour, Domain};
use crate::{CommandId, Expr, Model, Role, VarId};

/// How the variables and the commands of a model make up a coloured net. It never changes the state graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Colouring {
    /// The places. Each variable with [`Role::Tokens`] is part of one.
    pub places: Vec<ColouredPlace>,
    /// The transitions. In their order they divide up the commands.
    pub transitions: Vec<ColouredTransition>,
}

/// A place that holds a multiset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColouredPlace {
    /// Its id.
    pub name: String,
    /// Another name for formulas.
    pub alias: Option<String>,
    /// Its colours.
    pub domain: Domain,
    /// Its variables in the order of their colours, each with the colour that its first element counts. The further
    /// elements count the colours that follow. A colour without a counter never has a token.
    pub parts: Vec<(Colour, VarId)>,
}

/// A transition with a step for each binding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColouredTransition {
    /// What traces call it.
    pub name: String,
    /// Another name for formulas.
    pub alias: Option<String>,
    /// The numbers of its commands.
    pub commands: ops::Range<u32>,
}

/// A place of a net, coloured or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place<'m> {
    /// Its id.
    pub name: &'m str,
    /// Its tokens of all colours.
    pub tokens: Expr,
}

/// A transition of a net, coloured or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition<'m> {
    /// What messages call it.
    pub name: &'m str,
    commands: ops::Range<u32>,
}

impl ColouredPlace {
    /// The tokens of all colours.
    pub fn tokens(&self, model: &Model) -> Expr {
        if let [(_, array)] = self.parts[..]
            && model.variables[array].is_array
            && model.is_vast()
        {
            return Expr::Total(array);
        }
        Expr::Sum(self.parts.iter().flat_map(|&(_, variable)| model.elements(variable)).collect())
    }

    /// The tokens of one colour.
    pub fn tokens_of(&self, model: &Model, colour: Colour) -> Expr {
        let before = &self.parts[..self.parts.partition_point(|&(first, _)| first <= colour)];
        let counter = |&(first, variable): &(Colour, VarId)| model.elements(variable).nth((colour - first) as usize);
        before.last().and_then(counter).unwrap_or(Expr::Const(0))
    }
}

impl Transition<'_> {
    /// Its commands. It is enabled if one of them is.
    pub fn commands(&self) -> impl Iterator<Item = CommandId> + use<> {
        self.commands.clone().map(CommandId)
    }

    /// Whether `command` is one of them.
    pub fn has(&self, command: CommandId) -> bool {
        self.commands.contains(&command.0)
    }
}

impl ColouredTransition {
    /// The transition without its colours.
    pub fn plain(&self) -> Transition<'_> {
        Transition { name: &self.name, commands: self.commands.clone() }
    }
}

impl Model {
    /// The places of a net.
    pub fn places(&self) -> Vec<Place<'_>> {
        let Some(colouring) = &self.colouring else {
            let counters = self.variables.entries().filter(|(_, variable)| variable.role == Role::Tokens);
            return counters.map(|(id, variable)| Place { name: &variable.name, tokens: Expr::Var(id) }).collect();
        };
        colouring.places.iter().map(|place| Place { name: &place.name, tokens: place.tokens(self) }).collect()
    }

    /// The transitions of a net. In any other model, each command is one.
    pub fn transitions(&self) -> Vec<Transition<'_>> {
        let Some(colouring) = &self.colouring else {
            let numbered = self.commands.iter().zip(0..);
            return numbered.map(|(command, id)| Transition { name: &command.label, commands: id..id + 1 }).collect();
        };
        colouring.transitions.iter().map(ColouredTransition::plain).collect()
    }

    /// For each command, the position of its transition among the [transitions](Self::transitions).
    pub fn transition_of_each_command(&self) -> Vec<u32> {
        self.transitions()
            .iter()
            .zip(0..)
            .flat_map(|(transition, position)| transition.commands().map(move |_| position))
            .collect()
    }

    /// The name of the tokens that `expr` reads, if it reads one counter: `p`, or with a colour `Fork(3)`.
    pub fn counter_name(&self, expr: &Expr) -> Option<String> {
        let (variable, element) = match *expr {
            Expr::Var(variable) => (variable, None),
            Expr::Element(array, ref index) if let Expr::Const(index) = **index => (array, u32::try_from(index).ok()),
            Expr::Element(array, _) => (array, None),
            _ => return None,
        };
        if self.variables[variable].role != Role::Tokens {
            return None;
        }
        if !self.variables[variable].is_array {
            return Some(self.variables[variable].name.clone());
        }
        self.colouring.as_ref()?.places.iter().find_map(|place| {
            let (first, _) = place.parts.iter().find(|&&(_, part)| part == variable)?;
            Some(format!("{}({})", place.name, place.domain.name(first + u64::from(element?))))
        })
    }

    /// What reads each element of a variable.
    pub fn elements(&self, id: VarId) -> impl Iterator<Item = Expr> + use<> {
        let (is_array, length) = (self.variables[id].is_array, self.variables[id].initial.len() as i64);
        (0..length)
            .map(move |index| if is_array { Expr::Element(id, Expr::Const(index).into()) } else { Expr::Var(id) })
    }
}
