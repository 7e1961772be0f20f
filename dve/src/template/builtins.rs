//! The macros that are not written in m4. None of them reaches outside the text.

use super::Parameter;
use super::eval;
use super::expander::{Error, Expander};
use super::input::Delimiters;
use super::macros::{self, Call, Macro};
use super::text::{self, Letter, Text};

/// The most characters in a quote or in the delimiter of a comment.
const DELIMITER_CHARACTERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Changecom,
    Changequote,
    Decr,
    Default,
    Define,
    Defn,
    Divert,
    Divnum,
    Dnl,
    Eval,
    Ifdef,
    Ifelse,
    Incr,
    Index,
    Indir,
    Len,
    Popdef,
    Pushdef,
    Shift,
    Substr,
    Undefine,
    Undivert,
    /// One of m4 that runs a command or touches a file.
    Forbidden,
    /// Any other of m4.
    Missing,
}

const SUPPORTED: [(&str, Builtin); 22] = [
    ("changecom", Builtin::Changecom),
    ("changequote", Builtin::Changequote),
    ("decr", Builtin::Decr),
    ("default", Builtin::Default),
    ("define", Builtin::Define),
    ("defn", Builtin::Defn),
    ("divert", Builtin::Divert),
    ("divnum", Builtin::Divnum),
    ("dnl", Builtin::Dnl),
    ("eval", Builtin::Eval),
    ("ifdef", Builtin::Ifdef),
    ("ifelse", Builtin::Ifelse),
    ("incr", Builtin::Incr),
    ("index", Builtin::Index),
    ("indir", Builtin::Indir),
    ("len", Builtin::Len),
    ("popdef", Builtin::Popdef),
    ("pushdef", Builtin::Pushdef),
    ("shift", Builtin::Shift),
    ("substr", Builtin::Substr),
    ("undefine", Builtin::Undefine),
    ("undivert", Builtin::Undivert),
];
const FORBIDDEN: &str = "debugfile esyscmd include maketemp mkstemp sinclude syscmd";
const MISSING: &str =
    "builtin debugmode dumpdef errprint format m4exit m4wrap patsubst regexp traceoff traceon translit";

impl Builtin {
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let all = |names: &'static str, builtin| names.split(' ').map(move |name| (name, builtin));
        SUPPORTED.into_iter().chain(all(FORBIDDEN, Self::Forbidden)).chain(all(MISSING, Self::Missing))
    }

    /// Whether its name is a plain word unless `(` follows.
    pub fn needs_arguments(self) -> bool {
        !matches!(self, Self::Changecom | Self::Changequote | Self::Divert | Self::Divnum | Self::Dnl | Self::Undivert)
    }

    /// Does what `call` asks, and returns its expansion.
    pub fn run(self, expander: &mut Expander, call: Call) -> Result<Text, Error> {
        let number = |value: i32| Ok(text::made(&value.to_string(), call.site));
        let names = call.arguments.iter().map(|name| text::string(name));
        self.check_arguments(call)?;
        match self {
            Self::Ifelse => return Ok(choose(call.arguments).to_vec()),
            Self::Ifdef => {
                return Ok(call.argument(if expander.look_up(&call.string(1)).is_some() { 2 } else { 3 }).into());
            }
            Self::Eval => return number(evaluate(call)?),
            Self::Incr => return number(call.number(1)?.wrapping_add(1)),
            Self::Decr => return number(call.number(1)?.wrapping_sub(1)),
            Self::Len => return number(call.argument(1).len() as i32),
            Self::Index => return number(index(&call.string(1), &call.string(2))),
            Self::Divnum => return number(expander.output.current),
            Self::Substr => return substring(call),
            Self::Shift => return Ok(macros::list(&call.arguments[1..], &expander.input.quotes, call.site)),
            Self::Defn => return definition(expander, call),
            Self::Default => declare(expander, call),
            Self::Define => {
                expander.macros.pop(&call.string(1));
                define(expander, call);
            }
            Self::Pushdef if call.number(1).is_ok() => {
                let error =
                    Error::new(call.site, format!("the name of the loop's variable has become `{}`", call.string(1)));
                return Err(error.with_help("it is a macro already: choose another name, or put it in quotes"));
            }
            Self::Pushdef => define(expander, call),
            Self::Popdef => names.for_each(|name| _ = expander.macros.pop(&name)),
            Self::Undefine => names.for_each(|name| while expander.macros.pop(&name) {}),
            Self::Dnl => expander.input.skip_line(),
            Self::Divert => expander.output.current = if call.arguments.is_empty() { 0 } else { call.number(1)? },
            Self::Undivert => undivert(expander, call)?,
            Self::Changequote if call.arguments.is_empty() => expander.input.quotes = Delimiters::usual_quotes(),
            Self::Changequote => expander.input.quotes = delimiters(call, "'")?,
            Self::Changecom => expander.input.comments = delimiters(call, "\n")?,
            Self::Indir => unreachable!("the expander follows `indir` to its macro"),
            Self::Forbidden => return Err(call.error("is refused: a template runs no command and opens no file")),
            Self::Missing => return Err(call.error("is a macro of m4 that templates do not have")),
        }
        Ok(Text::new())
    }

    fn check_arguments(self, call: Call) -> Result<(), Error> {
        let least = match self {
            // With one argument it is a comment.
            Self::Ifelse if call.arguments.len() != 1 => 3,
            Self::Ifdef | Self::Index | Self::Substr => 2,
            _ => usize::from(self.needs_arguments()),
        };
        if call.arguments.len() < least {
            let plural = if least == 1 { "" } else { "s" };
            return Err(call.error(&format!("needs at least {least} argument{plural}")));
        }
        if matches!(self, Self::Eval | Self::Defn) && call.arguments.len() > 1 {
            return Err(call.error("takes one argument"));
        }
        Ok(())
    }
}

impl Call<'_> {
    fn string(&self, number: usize) -> String {
        text::string(self.argument(number))
    }

    fn number(&self, number: usize) -> Result<i32, Error> {
        let argument = self.string(number);
        argument.trim().parse().map_err(|_| match text::excerpt(&argument).as_str() {
            "" => self.error("needs a number, but got nothing"),
            other => self
                .error(&format!("needs a number, but got `{other}`"))
                .with_help("a parameter needs a `default` or `-D`, and arithmetic needs `eval`"),
        })
    }

    fn error(&self, predicate: &str) -> Error {
        Error::new(self.site, format!("`{}` {predicate}", self.name))
    }
}

fn define(expander: &mut Expander, call: Call) {
    expander.macros.push(call.string(1), Macro::Defined(call.argument(2).into()));
}

/// `default(N, 3)`
fn declare(expander: &mut Expander, call: Call) {
    let (name, default) = (call.string(1), call.string(2).trim().to_owned());
    let given = match expander.look_up(&name) {
        Some(Macro::Given(value)) => Some(text::string(&value)),
        Some(_) => return,
        None => {
            define(expander, call);
            None
        }
    };
    if expander.declared.insert(name.clone()) {
        expander.parameters.push(Parameter { name, value: given.unwrap_or_else(|| default.clone()), default });
    }
}

fn definition(expander: &mut Expander, call: Call) -> Result<Text, Error> {
    let Some(definition) = expander.look_up(&call.string(1)) else { return Ok(Text::new()) };
    let body = definition.body().ok_or_else(|| call.error("cannot copy a built-in macro"))?;
    let placed = |it: &Letter| if it.origin.place.is_empty() { Letter { origin: call.site, ..*it } } else { *it };
    Ok(macros::list(&[Text::from_iter(body.iter().map(placed))], &expander.input.quotes, call.site))
}

fn choose(mut arguments: &[Text]) -> &[Letter] {
    loop {
        match arguments {
            [left, right, then, ..] if left.iter().map(|it| it.char).eq(right.iter().map(|it| it.char)) => return then,
            [_, _, _, otherwise] | [_, _, _, otherwise, _] => return otherwise,
            [_, _, _, rest @ ..] => arguments = rest,
            _ => return &[],
        }
    }
}

fn evaluate(call: Call) -> Result<i32, Error> {
    let expression = call.string(1);
    eval::evaluate(&expression).map_err(|problem| {
        let error = Error::new(call.site, format!("cannot compute `{}`: {problem}", text::excerpt(&expression)));
        match problem {
            eval::Problem::Name(_) => error.with_help("a parameter needs a `default` or `-D`"),
            _ => error,
        }
    })
}

fn index(haystack: &str, needle: &str) -> i32 {
    haystack.find(needle).map_or(-1, |at| haystack[..at].chars().count() as i32)
}

fn substring(call: Call) -> Result<Text, Error> {
    let (from, length) = (call.number(2)?, if call.arguments.len() > 2 { call.number(3)? } else { i32::MAX });
    let (Ok(from), Ok(length)) = (usize::try_from(from), usize::try_from(length)) else { return Ok(Text::new()) };
    Ok(call.argument(1).iter().skip(from).take(length).copied().collect())
}

fn undivert(expander: &mut Expander, call: Call) -> Result<(), Error> {
    let numbers = match call.arguments.len() {
        0 => expander.output.waiting(),
        count => (1..=count).map(|number| call.number(number)).collect::<Result<_, _>>()?,
    };
    numbers.into_iter().for_each(|number| expander.work += 1 + expander.output.undivert(number));
    Ok(())
}

fn delimiters(call: Call, usual_close: &str) -> Result<Delimiters, Error> {
    if call.arguments.iter().any(|it| it.len() > DELIMITER_CHARACTERS) {
        return Err(call.error(&format!("takes delimiters of at most {DELIMITER_CHARACTERS} characters")));
    }
    let (open, close) = (call.string(1), call.string(2));
    Ok(Delimiters::new(&open, if close.is_empty() && !open.is_empty() { usual_close } else { &close }))
}
