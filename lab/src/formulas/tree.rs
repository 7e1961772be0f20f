//! Formulas in the vocabulary that the contest uses today, and their XML.

use std::fmt::Write;

use quick_xml::escape::escape;
use spelunk_ir::{Model, Place, Transition};
use spelunk_logic::ctl::Quantifier;

/// Formulas name nodes by their positions here.
pub struct Net<'m> {
    pub model: &'m Model,
    pub places: Vec<Place<'m>>,
    pub transitions: Vec<Transition<'m>>,
}

pub enum Question {
    /// The greatest value of a sum of places.
    Bound(Vec<usize>),
    /// About the initial marking.
    Branching(Formula),
    /// About every run.
    Linear(Formula),
}

pub enum Formula {
    Fireable(Vec<usize>),
    AtMost(Number, Number),
    Not(Box<Self>),
    And(Box<[Self; 2]>),
    Or(Box<[Self; 2]>),
    /// In LTL there is no quantifier.
    Temporal(Option<Quantifier>, Box<Path>),
}

pub enum Path {
    Next(Formula),
    Finally(Formula),
    Globally(Formula),
    Until(Formula, Formula),
}

pub enum Number {
    Constant(i64),
    Tokens(Vec<usize>),
    Bound(Vec<usize>),
}

struct Writer<'n> {
    net: &'n Net<'n>,
    text: String,
    depth: usize,
}

impl<'m> Net<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, places: model.places(), transitions: model.transitions() }
    }

    /// What stands in `<formula>`.
    pub fn xml(&self, question: &Question) -> String {
        let mut writer = Writer { net: self, text: String::new(), depth: 3 };
        match question {
            Question::Bound(places) => writer.places("place-bound", places),
            Question::Branching(formula) => writer.formula(formula),
            Question::Linear(formula) => writer.operator("all-paths", [formula]),
        }
        writer.text
    }
}

impl Writer<'_> {
    fn formula(&mut self, formula: &Formula) {
        match formula {
            Formula::Fireable(transitions) => self.element("is-fireable", |this| {
                transitions.iter().for_each(|&it| this.leaf("transition", this.net.transitions[it].name));
            }),
            Formula::AtMost(left, right) => {
                self.element("integer-le", |this| [left, right].into_iter().for_each(|it| this.number(it)));
            }
            Formula::Not(operand) => self.operator("negation", [&**operand]),
            Formula::And(operands) => self.operator("conjunction", operands.each_ref()),
            Formula::Or(operands) => self.operator("disjunction", operands.each_ref()),
            Formula::Temporal(None, path) => self.path(path),
            Formula::Temporal(Some(Quantifier::All), path) => self.element("all-paths", |this| this.path(path)),
            Formula::Temporal(Some(Quantifier::Exists), path) => self.element("exists-path", |this| this.path(path)),
        }
    }

    fn path(&mut self, path: &Path) {
        match path {
            Path::Next(operand) => self.operator("next", [operand]),
            Path::Finally(operand) => self.operator("finally", [operand]),
            Path::Globally(operand) => self.operator("globally", [operand]),
            Path::Until(before, reach) => self.element("until", |this| {
                this.operator("before", [before]);
                this.operator("reach", [reach]);
            }),
        }
    }

    fn number(&mut self, number: &Number) {
        match number {
            Number::Constant(value) => self.leaf("integer-constant", &value.to_string()),
            Number::Tokens(places) => self.places("tokens-count", places),
            Number::Bound(places) => self.places("place-bound", places),
        }
    }

    fn places(&mut self, name: &str, places: &[usize]) {
        self.element(name, |this| places.iter().for_each(|&it| this.leaf("place", this.net.places[it].name)));
    }

    fn operator<const N: usize>(&mut self, name: &str, operands: [&Formula; N]) {
        self.element(name, |this| operands.into_iter().for_each(|operand| this.formula(operand)));
    }

    fn element(&mut self, name: &str, content: impl FnOnce(&mut Self)) {
        self.line(format_args!("<{name}>"));
        self.depth += 1;
        content(self);
        self.depth -= 1;
        self.line(format_args!("</{name}>"));
    }

    fn leaf(&mut self, name: &str, text: &str) {
        self.line(format_args!("<{name}>{}</{name}>", escape(text)));
    }

    fn line(&mut self, content: std::fmt::Arguments<'_>) {
        writeln!(self.text, "{:1$}{content}", "", 2 * self.depth).expect("a string takes any text");
    }
}
