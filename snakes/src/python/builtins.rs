//! Python's built-in functions on known values.

use std::cmp::Ordering;

use super::operators::{self, foreign, hashable, integer, is_true, items, order, unfit};
use super::{Class, Division, Evaluation, Value, needs_python, raise};

pub(super) const FUNCTIONS: [&str; 17] = [
    "abs",
    "all",
    "any",
    "chr",
    "divmod",
    "enumerate",
    "isinstance",
    "len",
    "max",
    "min",
    "ord",
    "pow",
    "range",
    "reversed",
    "sorted",
    "sum",
    "zip",
];

/// The others that an expression might use.
pub(super) const BEYOND: [&str; 25] = [
    "bin", "bytes", "callable", "cmp", "complex", "eval", "filter", "format", "getattr", "hasattr", "hash", "hex",
    "id", "iter", "map", "next", "oct", "open", "print", "reduce", "repr", "round", "slice", "type", "xrange",
];

/// The value of a name that nothing else defines, unless it is one of the [`FUNCTIONS`].
pub(super) fn constant(name: &str) -> Option<Value> {
    if name == "dot" { Some(Value::Dot) } else { Class::named(name).map(Value::Class) }
}

fn list(items: impl Iterator<Item = Value>) -> Evaluation<Value> {
    Ok(Value::List(items.collect()))
}

pub(super) fn call(name: &str, arguments: &[Value]) -> Evaluation<Value> {
    use Value::{Bool, Int};
    let binary = |operator, left, right| operators::binary(operator, left, right, Division::Floor);
    match (name, arguments) {
        ("abs", [number]) => operators::wide(integer(number)?.checked_abs()),
        ("all", [values]) => Ok(Bool(!has_any(values, false)?)),
        ("any", [values]) => Ok(Bool(has_any(values, true)?)),
        ("chr", [code]) => match u32::try_from(integer(code)?).ok().and_then(char::from_u32) {
            Some(character) => Ok(Value::Str(character.to_string().into())),
            None => needs_python(format!("`chr({code})`")),
        },
        ("divmod", [left, right]) => Ok(Value::tuple([binary("//", left, right)?, binary("%", left, right)?])),
        ("enumerate", [values]) => {
            list((0..).zip(&*items(values)?).map(|(nth, item)| Value::tuple([Int(nth), item.clone()])))
        }
        ("isinstance", [value, classes]) => is_instance(value, classes).map(Bool),
        ("len", [values]) => Ok(Int(items(values)?.len() as i64)),
        ("max" | "min", [values]) => extreme(name, &items(values)?),
        ("max" | "min", [_, _, ..]) => extreme(name, arguments),
        ("ord", [Value::Str(text)]) if let [character] = Vec::from_iter(text.chars())[..] => {
            Ok(Int(u32::from(character).into()))
        }
        ("pow", [base, power]) => binary("**", base, power),
        ("range", [stop]) => call(name, &[Int(0), stop.clone(), Int(1)]),
        ("range", [start, stop]) => call(name, &[start.clone(), stop.clone(), Int(1)]),
        ("range", [start, stop, step]) => {
            list(operators::range(integer(start)?, integer(stop)?, integer(step)?)?.map(Int))
        }
        ("reversed", [values @ (Value::Str(_) | Value::Tuple(_) | Value::List(_))]) => {
            list(items(values)?.iter().rev().cloned())
        }
        ("sorted", [values]) => sorted(items(values)?.to_vec()),
        ("sum", [values]) => call(name, &[values.clone(), Int(0)]),
        ("sum", [values, start]) if !matches!(start, Value::Str(_)) => items(values)?
            .iter()
            .try_fold(start.clone(), |sum, item| operators::binary("+", &sum, item, Division::Floor)),
        ("zip", _) => {
            let all = arguments.iter().map(items).collect::<Evaluation<Vec<_>>>()?;
            let length = all.iter().map(|items| items.len()).min().unwrap_or(0);
            list((0..length).map(|nth| Value::tuple(all.iter().map(|items| items[nth].clone()))))
        }
        _ => needs_python(format!("`{name}` with these arguments")),
    }
}

pub(super) fn construct(class: Class, arguments: &[Value]) -> Evaluation<Value> {
    let keys = |values| items(values)?.iter().cloned().map(hashable).collect::<Evaluation<Vec<_>>>();
    match (class, arguments) {
        (Class::Tuple | Class::List | Class::Set | Class::Frozenset | Class::Dict | Class::MultiSet, []) => {
            construct(class, &[Value::tuple([])])
        }
        (Class::BlackToken, []) => Ok(Value::Dot),
        (Class::Bool, [value]) => is_true(value).map(Value::Bool),
        (Class::Int, [Value::Str(text)]) if let Ok(number) = text.parse() => Ok(Value::Int(number)),
        (Class::Int, [number @ (Value::Int(_) | Value::Bool(_))]) => integer(number).map(Value::Int),
        (Class::Str, [text @ Value::Str(_)]) => Ok(text.clone()),
        (Class::Str, [value @ (Value::Int(_) | Value::Bool(_) | Value::None)]) => {
            Ok(Value::Str(value.to_string().into()))
        }
        (Class::Tuple, [values]) => items(values).map(Value::Tuple),
        (Class::List, [values]) => items(values).map(Value::List),
        (Class::Set | Class::Frozenset, [values]) => keys(values).map(Value::set),
        (Class::MultiSet, [values @ (Value::Tuple(_) | Value::List(_) | Value::Set(_) | Value::Multiset(_))]) => {
            keys(values).map(Value::multiset)
        }
        (Class::Dict, [Value::Tuple(pairs) | Value::List(pairs)]) => {
            let pair = |pair: &Value| match &*items(pair)? {
                [key, value] => Ok((key.clone(), value.clone())),
                _ => raise("ValueError", "a dictionary is made of pairs"),
            };
            operators::dictionary(pairs.iter().map(pair).collect::<Evaluation<Vec<_>>>()?.into_iter())
        }
        _ => needs_python(format!("`{}` with these arguments", class.name())),
    }
}

fn has_any(values: &Value, truth: bool) -> Evaluation<bool> {
    let found = items(values)?.iter().map(is_true).find(|own| *own != Ok(!truth));
    found.transpose().map(|found| found.is_some())
}

fn extreme(name: &str, values: &[Value]) -> Evaluation<Value> {
    let Some((first, rest)) = values.split_first() else {
        return raise("ValueError", format!("{name}() arg is an empty sequence"));
    };
    let better = if name == "max" { Ordering::Greater } else { Ordering::Less };
    rest.iter().try_fold(first, |best, value| Ok(if order(value, best)? == better { value } else { best })).cloned()
}

/// Where Python can compare neighbours at all, its order is that of values here.
fn sorted(mut values: Vec<Value>) -> Evaluation<Value> {
    values.sort();
    values.windows(2).try_for_each(|pair| order(&pair[0], &pair[1]).map(drop))?;
    Ok(Value::List(values.into()))
}

fn is_instance(value: &Value, classes: &Value) -> Evaluation<bool> {
    match (value, classes) {
        (_, Value::Class(Class::Object)) | (Value::Bool(_), Value::Class(Class::Int)) => Ok(true),
        (Value::Foreign(_), _) => foreign(value),
        // Which of the two kinds of sets it is has not been kept.
        (Value::Set(_), Value::Class(Class::Set | Class::Frozenset)) => Ok(true),
        (_, Value::Class(class)) => Ok(class.name() == value.class_name()),
        (_, Value::Tuple(all)) => all.iter().try_fold(false, |is, class| Ok(is || is_instance(value, class)?)),
        _ => unfit(classes, "is no class"),
    }
}
