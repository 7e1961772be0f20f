//! An expression with its constants, and who evaluates it: this crate if it can, and else Python.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use spelunk_ir::Diagnostic;

use super::evaluate::Evaluator;
use super::syntax::{self, Expr, Obstacle};
use super::{Count, Division, Evaluation, Halt, Marking, Name, Operand, Value, builtins, lexer, operators};

/// Real Python, for what cannot be evaluated without. An error is an exception, as Python prints it.
pub trait Interpreter: Debug + Send + Sync {
    /// The value of the expression `source`, which may use `names` and Python's built-ins.
    fn evaluate(&self, source: &str, names: &[(Name, Value)], division: Division) -> Result<Value, String>;

    /// Runs an `import`, and returns the names that it binds.
    fn import(&self, statement: &str) -> Result<Vec<(Name, Value)>, String>;
}

/// An expression of Python. Clones share it.
#[derive(Clone, Debug)]
pub struct Code(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    source: Arc<str>,
    /// Where that starts in its file.
    start: usize,
    tree: Result<Expr, Obstacle>,
    constants: Vec<(Name, Value)>,
}

/// What is wanted of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form {
    Value,
    Truth,
    /// The tokens that it stands for.
    Items,
}

/// The words of a text, also those within strings, where `f"{x}"` has its variables.
fn words(source: &str) -> impl Iterator<Item = &str> {
    source.split(|character| !lexer::is_word_part(character)).filter(|word| !word.is_empty())
}

impl Code {
    /// `constant` gives the value of a name that is no variable and not built in.
    pub fn new(source: &str, constant: impl FnMut(&str) -> Option<Value>) -> Self {
        Self::at(source, 0, constant)
    }

    pub(crate) fn at(source: &str, start: usize, mut constant: impl FnMut(&str) -> Option<Value>) -> Self {
        let tokens = lexer::tokens(source).map_err(|error| Obstacle::Mistake(error.span, error.message));
        let tree = tokens.and_then(|tokens| syntax::parse(&tokens, source.len()));
        let names = std::collections::BTreeSet::from_iter(words(source));
        let constants = names.into_iter().filter_map(|name| Some((name.into(), constant(name)?))).collect();
        Self(Arc::new(Parts { source: source.into(), start, tree, constants }))
    }

    /// Its text.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        words(self.source()).any(|word| word == name)
    }

    /// Refuses a mistake, and unless there is an interpreter what only that could evaluate.
    pub(crate) fn check(&self, variables: &[&Name], has_interpreter: bool) -> Result<(), Diagnostic> {
        let Parts { start, tree, constants, .. } = &*self.0;
        let place = |span: &Range<usize>| span.start + start..span.end + start;
        let is_known = |name: &Name| {
            variables.contains(&name)
                || constants.iter().any(|(own, _)| own == name)
                || builtins::FUNCTIONS.contains(&&**name)
                || builtins::constant(name).is_some()
        };
        match tree {
            Err(Obstacle::Mistake(span, message)) => Err(Diagnostic::error(place(span), message)),
            _ if has_interpreter => Ok(()),
            Err(Obstacle::Beyond(span, what)) => Err(refusal(place(span), what)),
            Ok(tree) => match tree
                .free_names()
                .into_iter()
                .filter(|(name, _)| !is_known(name))
                .min_by_key(|(_, span)| span.start)
            {
                Some((name, span)) if builtins::BEYOND.contains(&&**name) => {
                    Err(refusal(place(span), &format!("`{name}`")))
                }
                Some((name, span)) => Err(Diagnostic::error(place(span), format!("unknown name `{name}`"))
                    .with_help("a name is a constant, or a variable that an input binds")),
                None => Ok(()),
            },
        }
    }

    pub(crate) fn span(&self) -> Range<usize> {
        self.0.start..self.0.start + self.0.source.len()
    }
}

/// The error for something that only Python can do.
pub(crate) fn refusal(span: Range<usize>, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{what} needs real Python")).with_help(
        "reading a file never runs Python; in Python, `spelunk.load` takes live nets, and ABCD with `run_python=True`",
    )
}

/// Evaluates the expressions of one net. It calls Python once for each expression and values of its variables.
#[derive(Debug)]
pub(crate) struct Machine {
    division: Division,
    pub interpreter: Option<Arc<dyn Interpreter>>,
    /// If not, what Python has not answered yet is [postponed](Halt::Postponed).
    pub may_call: bool,
    answers: HashMap<Question, Result<Value, String>>,
}

#[derive(Debug)]
struct Question(Arc<str>, Form, Vec<(Name, Value)>);

/// Python can tell equal values apart, as by their class.
impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        (&self.0, self.1, &self.2) == (&other.0, other.1, &other.2)
            && self.2.iter().zip(&other.2).all(|((_, one), (_, other))| one.is_alike(other))
    }
}

impl Eq for Question {}

impl Hash for Question {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.0, self.1, &self.2).hash(state);
    }
}

impl Machine {
    pub fn new(division: Division, interpreter: Option<Arc<dyn Interpreter>>) -> Self {
        Self { division, interpreter, may_call: true, answers: HashMap::default() }
    }

    pub fn value(
        &mut self,
        code: &Code,
        variables: &[(Name, Operand)],
        marking: &mut dyn Marking,
    ) -> Evaluation<Value> {
        self.run(code, Form::Value, variables, marking)?.known(marking)
    }

    /// The same for a value that is to be a token.
    pub fn token(
        &mut self,
        code: &Code,
        variables: &[(Name, Operand)],
        marking: &mut dyn Marking,
    ) -> Evaluation<Value> {
        self.value(code, variables, marking).and_then(operators::hashable)
    }

    pub fn holds(&mut self, code: &Code, variables: &[(Name, Operand)], marking: &mut dyn Marking) -> Evaluation<bool> {
        self.run(code, Form::Truth, variables, marking)?.is_true(marking)
    }

    /// The items of an iterable, of which a string has only itself.
    pub fn items(
        &mut self,
        code: &Code,
        variables: &[(Name, Operand)],
        marking: &mut dyn Marking,
    ) -> Evaluation<Vec<(Value, Count)>> {
        let items = match self.run(code, Form::Items, variables, marking)? {
            Operand::Bag { items, .. } => items.to_vec(),
            other => {
                operators::items(&other.known(marking)?)?.iter().map(|item| (item.clone(), Count::of(1))).collect()
            }
        };
        items.into_iter().map(|(item, count)| Ok((operators::hashable(item)?, count))).collect()
    }

    fn run(
        &mut self,
        code: &Code,
        form: Form,
        variables: &[(Name, Operand)],
        marking: &mut dyn Marking,
    ) -> Evaluation<Operand> {
        match self.run_here(code, form, variables, marking) {
            // Python has the last word on an exception too, since iterators here are lists, which are not lazy.
            Err(Halt::NeedsPython(_) | Halt::Raised(_)) if self.interpreter.is_some() => {
                self.ask(code, form, variables, marking)
            }
            outcome => outcome,
        }
    }

    fn run_here(
        &self,
        code: &Code,
        form: Form,
        variables: &[(Name, Operand)],
        marking: &mut dyn Marking,
    ) -> Evaluation<Operand> {
        // Here these give lists, and sets have one class, which Python 3 would tell apart.
        let differs = |name: &&str| self.division == Division::True && code.mentions(name);
        if let Some(name) = ["enumerate", "frozenset", "range", "reversed", "set", "zip"].into_iter().find(differs) {
            return Err(Halt::NeedsPython(format!("`{name}`")));
        }
        let tree = code
            .0
            .tree
            .as_ref()
            .map_err(|(Obstacle::Beyond(_, what) | Obstacle::Mistake(_, what))| Halt::NeedsPython(what.clone()))?;
        let constants = code.0.constants.iter().map(|(name, value)| (name.clone(), value.clone().into()));
        let names = constants.chain(variables.iter().cloned()).collect();
        let operand = Evaluator { names, marking, division: self.division, steps: 0 }.operand(tree)?;
        Ok(match (form, operand) {
            (Form::Truth, operand) => Value::Bool(operand.is_true(marking)?).into(),
            (Form::Items, Operand::Known(text @ Value::Str(_))) => Value::tuple([text]).into(),
            (Form::Items, Operand::Known(value)) => Value::Tuple(operators::items(&value)?).into(),
            (_, operand) => operand,
        })
    }

    fn ask(
        &mut self,
        code: &Code,
        form: Form,
        variables: &[(Name, Operand)],
        marking: &mut dyn Marking,
    ) -> Evaluation<Operand> {
        let mut names = code.0.constants.clone();
        for (name, operand) in variables.iter().filter(|(name, _)| code.mentions(name)) {
            names.push((name.clone(), operand.clone().known(marking)?));
        }
        let question = Question(code.0.source.clone(), form, names);
        let answer = match (self.answers.get(&question), &self.interpreter) {
            (Some(answer), _) => answer.clone(),
            (None, Some(interpreter)) if self.may_call => {
                let answer = interpreter.evaluate(&form.around(code.source()), &question.2, self.division);
                self.answers.entry(question).or_insert(answer).clone()
            }
            _ => return Err(Halt::Postponed),
        };
        answer.map(Operand::Known).map_err(Halt::Raised)
    }
}

impl Form {
    /// The line ends keep a comment from swallowing a bracket.
    fn around(self, source: &str) -> String {
        match self {
            Self::Value => format!("({source}\n)"),
            Self::Truth => format!("not not ({source}\n)"),
            Self::Items => {
                format!("(lambda items: (items,) if items.__class__ is ''.__class__ else (*items,))(({source}\n))")
            }
        }
    }
}
