//! A live net of SNAKES, as `_from_snakes.py` writes it.

use std::collections::HashMap;

use serde::Deserialize;
use spelunk::snakes::net::{self, Input, Output, PlaceId, Term};
use spelunk::snakes::python::{Code, Value};

use crate::values::Wire;

#[derive(Deserialize)]
pub struct Net {
    places: Vec<Place>,
    transitions: Vec<Transition>,
}

#[derive(Deserialize)]
struct Place {
    name: String,
    accepts: Option<Expression>,
    tokens: Vec<(Wire, u32)>,
}

#[derive(Deserialize)]
struct Transition {
    name: String,
    guard: Expression,
    inputs: Vec<(u32, Taking)>,
    outputs: Vec<(u32, Giving)>,
}

#[derive(Deserialize)]
struct Expression {
    source: String,
    constants: HashMap<String, Wire>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Taking {
    Take(Pattern),
    Test(Vec<Pattern>),
    Flush { variable: String, keeps: bool },
    Inhibit { patterns: Vec<Pattern>, condition: Expression },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Giving {
    Give(Pattern, u32),
    Fill(Expression),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pattern {
    Value(Wire),
    Variable(String),
    Expression(Expression),
    Tuple(Vec<Pattern>),
}

impl Net {
    /// The error says what has no meaning here.
    pub fn build(self) -> Result<net::Net, String> {
        let places = self.places.into_iter().map(|Place { name, accepts, tokens }| net::Place {
            name,
            ty: accepts.map(Expression::code),
            initial: tokens.into_iter().map(|(token, copies)| (token.into(), copies)).collect(),
        });
        let transitions = self.transitions.into_iter().map(Transition::build).collect::<Result<_, _>>()?;
        Ok(net::Net { places: places.collect(), transitions, ..net::Net::default() })
    }
}

impl Transition {
    fn build(self) -> Result<net::Transition, String> {
        let inputs = self.inputs.into_iter().map(|(place, taking)| Ok((PlaceId(place), taking.input()?)));
        let inputs =
            inputs.collect::<Result<_, &str>>().map_err(|reason| format!("transition `{}`: {reason}", self.name))?;
        let outputs = self.outputs.into_iter().map(|(place, giving)| match giving {
            Giving::Give(pattern, copies) => (PlaceId(place), Output::Give(pattern.term(), copies)),
            Giving::Fill(expression) => (PlaceId(place), Output::Fill(expression.code())),
        });
        Ok(net::Transition {
            name: self.name,
            line: 0,
            inputs,
            guard: Some(self.guard.code()),
            outputs: outputs.collect(),
        })
    }
}

impl Taking {
    fn input(self) -> Result<Input, &'static str> {
        Ok(match self {
            Self::Take(pattern) => Input::Take(pattern.term(), 1),
            Self::Test(patterns) => Input::Test(terms(patterns)),
            Self::Flush { variable, keeps } => Input::Flush { variable: variable.into(), keeps },
            Self::Inhibit { patterns, condition } => Input::inhibitor(terms(patterns), Some(condition.code()))?,
        })
    }
}

impl Expression {
    fn code(mut self) -> Code {
        Code::new(&self.source, |name| self.constants.remove(name).map(Value::from))
    }
}

impl Pattern {
    fn term(self) -> Term {
        match self {
            Self::Value(value) => Term::Value(value.into()),
            Self::Variable(name) => Term::Variable(name.into()),
            Self::Expression(expression) => Term::Expression(expression.code()),
            Self::Tuple(parts) => Term::Tuple(terms(parts)),
        }
    }
}

fn terms(patterns: Vec<Pattern>) -> Vec<Term> {
    patterns.into_iter().map(Pattern::term).collect()
}
