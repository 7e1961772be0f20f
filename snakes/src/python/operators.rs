//! Python's operators on known values.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Division, Evaluation, Value, needs_python, raise};

/// The longest sequence or string.
pub(super) const MOST_ITEMS: usize = 1 << 20;

pub(super) fn foreign<T>(value: &Value) -> Evaluation<T> {
    needs_python(format!("working with {value}"))
}

/// The error for a `value` of the wrong class, of which only Python can tell if it is foreign.
pub(super) fn unfit<T>(value: &Value, complaint: &str) -> Evaluation<T> {
    match value {
        Value::Foreign(_) => foreign(value),
        _ => raise("TypeError", format!("'{}' object {complaint}", value.class_name())),
    }
}

pub(super) fn wide(number: Option<i64>) -> Evaluation<Value> {
    number.map_or_else(|| needs_python("an integer of more than 64 bits"), |number| Ok(Value::Int(number)))
}

pub(super) fn integer(value: &Value) -> Evaluation<i64> {
    value.as_int().map_or_else(|| unfit(value, "cannot be interpreted as an integer"), Ok)
}

pub(super) fn hashable(value: Value) -> Evaluation<Value> {
    value.unhashable().map_or(Ok(value), |class| raise("TypeError", format!("unhashable type: '{class}'")))
}

pub(super) fn is_true(value: &Value) -> Evaluation<bool> {
    use Value::*;
    Ok(match value {
        None => false,
        Bool(truth) => *truth,
        Int(number) => *number != 0,
        Str(text) => !text.is_empty(),
        Tuple(items) | List(items) | Set(items) | Multiset(items) => !items.is_empty(),
        Dict(entries) => !entries.is_empty(),
        Dot | Symbol(_) | Class(_) => true,
        Foreign(_) => return foreign(value),
    })
}

pub(super) fn items(value: &Value) -> Evaluation<Arc<[Value]>> {
    match value {
        Value::Tuple(items) | Value::List(items) | Value::Set(items) | Value::Multiset(items) => Ok(items.clone()),
        Value::Str(text) => Ok(text.chars().map(|character| Value::Str(character.to_string().into())).collect()),
        Value::Dict(entries) => Ok(entries.iter().map(|(key, _)| key.clone()).collect()),
        _ => unfit(value, "is not iterable"),
    }
}

pub(super) fn dictionary(pairs: impl Iterator<Item = (Value, Value)>) -> Evaluation<Value> {
    let (mut entries, mut positions) = (Vec::<(Value, Value)>::new(), std::collections::BTreeMap::new());
    for (key, value) in pairs {
        match *positions.entry(hashable(key.clone())?).or_insert(entries.len()) {
            position if position < entries.len() => entries[position].1 = value,
            _ => entries.push((key, value)),
        }
    }
    Ok(Value::Dict(entries.into()))
}

pub(super) fn unary(operator: &str, value: &Value) -> Evaluation<Value> {
    let Some(number) = value.as_int() else { return unfit(value, &format!("has no unary {operator}")) };
    wide(match operator {
        "-" => number.checked_neg(),
        "~" => Some(!number),
        _ => Some(number),
    })
}

pub(super) fn binary(operator: &str, left: &Value, right: &Value, division: Division) -> Evaluation<Value> {
    use Value::*;
    match (operator, left, right) {
        ("&", Bool(left), Bool(right)) => Ok(Bool(left & right)),
        ("|", Bool(left), Bool(right)) => Ok(Bool(left | right)),
        ("^", Bool(left), Bool(right)) => Ok(Bool(left ^ right)),
        _ if let Some((left, right)) = left.as_int().zip(right.as_int()) => arithmetic(operator, left, right, division),
        (_, value @ Foreign(_), _) | (_, _, value @ Foreign(_)) => foreign(value),
        ("+", Str(_), Str(_))
        | ("+", Tuple(_), Tuple(_))
        | ("+", List(_), List(_))
        | ("+", Multiset(_), Multiset(_)) => like(left, [items(left)?, items(right)?].concat()),
        ("*", sequence @ (Str(_) | Tuple(_) | List(_)), times)
        | ("*", times, sequence @ (Str(_) | Tuple(_) | List(_)))
            if let Some(times) = times.as_int() =>
        {
            let items = items(sequence)?;
            let length = items.len().saturating_mul(times.max(0) as usize).min(MOST_ITEMS + 1);
            like(sequence, items.iter().cycle().take(length).cloned().collect())
        }
        ("-", Multiset(all), Multiset(some)) => match without(all, some) {
            Some(rest) => Ok(Multiset(rest.into())),
            Option::None => raise("ValueError", "not enough occurrences"),
        },
        ("|" | "&" | "-" | "^", Set(one), Set(other)) => {
            let stays = |item: &&Value| match (one.binary_search(item).is_ok(), other.binary_search(item).is_ok()) {
                (true, true) => matches!(operator, "|" | "&"),
                (true, false) => operator != "&",
                (false, _) => matches!(operator, "|" | "^"),
            };
            like(left, one.iter().chain(&**other).filter(stays).cloned().collect())
        }
        ("%", Str(_), _) => needs_python("formatting a string"),
        (_, Multiset(_) | Dict(_), _) => needs_python(format!("`{operator}` on a {}", left.class_name())),
        _ => mismatch(operator, left, right),
    }
}

fn mismatch<T>(operator: &str, left: &Value, right: &Value) -> Evaluation<T> {
    raise(
        "TypeError",
        format!("'{operator}' is not supported between '{}' and '{}'", left.class_name(), right.class_name()),
    )
}

/// `items` in a collection of the same class as `pattern`.
fn like(pattern: &Value, items: Vec<Value>) -> Evaluation<Value> {
    Ok(match pattern {
        _ if items.len() > MOST_ITEMS => return needs_python("so long a sequence"),
        Value::Str(_) => {
            let texts = items.iter().filter_map(|item| if let Value::Str(text) = item { Some(&**text) } else { None });
            Value::Str(String::from_iter(texts).into())
        }
        Value::Tuple(_) => Value::Tuple(items.into()),
        Value::Set(_) => Value::set(items),
        Value::Multiset(_) => Value::multiset(items),
        _ => Value::List(items.into()),
    })
}

/// Both are sorted. There is no result unless `all` has all of `some`.
fn without(all: &[Value], some: &[Value]) -> Option<Vec<Value>> {
    let mut some = some.iter().peekable();
    let rest = all.iter().filter(|item| some.next_if_eq(item).is_none()).cloned().collect();
    some.peek().is_none().then_some(rest)
}

fn arithmetic(operator: &str, left: i64, right: i64, division: Division) -> Evaluation<Value> {
    let remainder =
        || left.checked_rem(right).map(|rest| if rest != 0 && (rest < 0) != (right < 0) { rest + right } else { rest });
    wide(match operator {
        "/" | "//" | "%" if right == 0 => return raise("ZeroDivisionError", "integer division or modulo by zero"),
        "/" if division == Division::True => return needs_python("`/`, which gives a float,"),
        "/" if division == Division::Exact && remainder() != Some(0) => {
            return raise(
                "ambiguous",
                format!("{left} / {right} is rounded by Python 2 and not by Python 3; write `//` to round"),
            );
        }
        "<<" | ">>" if right < 0 => return raise("ValueError", "negative shift count"),
        "**" if right < 0 => return needs_python("a negative power"),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" | "//" => {
            left.checked_div(right).map(|quotient| quotient - i64::from(remainder() != left.checked_rem(right)))
        }
        "%" => remainder(),
        "**" => u32::try_from(right).ok().and_then(|power| left.checked_pow(power)),
        "<<" => (i128::from(left) << right.min(64)).try_into().ok(),
        ">>" => Some(left >> right.min(63)),
        "&" => Some(left & right),
        "|" => Some(left | right),
        _ => Some(left ^ right),
    })
}

/// Whether an object of a user's class is involved, which may compare in any way.
fn has_foreign(value: &Value) -> bool {
    match value {
        Value::Foreign(_) => true,
        Value::Tuple(items) | Value::List(items) => items.iter().any(has_foreign),
        _ => false,
    }
}

pub(super) fn compare(operator: &str, left: &Value, right: &Value) -> Evaluation<bool> {
    use Value::*;
    if let Some(value) = [left, right].into_iter().find(|value| has_foreign(value)) {
        return foreign(value);
    }
    Ok(match (operator, left, right) {
        ("==", ..) => left == right,
        ("!=", ..) => left != right,
        ("is", None | Bool(_), _) | ("is", _, None | Bool(_)) => {
            left == right && left.class_name() == right.class_name()
        }
        ("is", ..) => return needs_python("`is`, unless with `None`, `True` or `False`,"),
        ("is not", ..) => !compare("is", left, right)?,
        ("not in", ..) => !compare("in", left, right)?,
        ("in", Str(part), Str(whole)) => whole.contains(&**part),
        ("in", _, Str(_)) => return mismatch(operator, left, right),
        ("in", _, Set(_) | Dict(_) | Multiset(_)) => items(right)?.contains(&hashable(left.clone())?),
        ("in", ..) => items(right)?.contains(left),
        ("<" | "<=", Set(some), Set(all))
        | (">" | ">=", Set(all), Set(some))
        | ("<" | "<=", Multiset(some), Multiset(all))
        | (">" | ">=", Multiset(all), Multiset(some)) => {
            without(all, some).is_some_and(|rest| operator.ends_with('=') || !rest.is_empty())
        }
        ("<", ..) => order(left, right)?.is_lt(),
        ("<=", ..) => order(left, right)?.is_le(),
        (">", ..) => order(left, right)?.is_gt(),
        _ => order(left, right)?.is_ge(),
    })
}

pub(super) fn order(left: &Value, right: &Value) -> Evaluation<Ordering> {
    use Value::*;
    match (left, right) {
        (Int(_) | Bool(_), Int(_) | Bool(_)) | (Str(_), Str(_)) => Ok(left.cmp(right)),
        (Tuple(one), Tuple(other)) | (List(one), List(other)) => {
            let difference = one.iter().zip(&**other).find(|(one, other)| one != other);
            difference.map_or(Ok(one.len().cmp(&other.len())), |(one, other)| order(one, other))
        }
        (value @ (Foreign(_) | Set(_) | Multiset(_)), _) | (_, value @ Foreign(_)) => foreign(value),
        _ => mismatch("<", left, right),
    }
}

pub(super) fn index(sequence: &Value, index: &Value) -> Evaluation<Value> {
    match sequence {
        Value::Dict(entries) => {
            let entry = entries.iter().find(|(key, _)| key == index);
            entry.map_or_else(|| raise("KeyError", index), |(_, value)| Ok(value.clone()))
        }
        Value::Str(_) | Value::Tuple(_) | Value::List(_) => {
            let (items, index) = (items(sequence)?, integer(index)?);
            let item = usize::try_from(if index < 0 { index + items.len() as i64 } else { index })
                .ok()
                .and_then(|index| items.get(index));
            item.map_or_else(
                || raise("IndexError", format!("{} index out of range", sequence.class_name())),
                |item| Ok(item.clone()),
            )
        }
        Value::Multiset(_) => foreign(sequence),
        _ => unfit(sequence, "is not subscriptable"),
    }
}

pub(super) fn slice([sequence, start, stop, step]: &[Value; 4]) -> Evaluation<Value> {
    if !matches!(sequence, Value::Str(_) | Value::Tuple(_) | Value::List(_)) {
        return unfit(sequence, "cannot be sliced");
    }
    let (items, step) = (items(sequence)?, if let Value::None = step { 1 } else { integer(step)? });
    let length = items.len() as i64;
    let (first, end) = if step > 0 { (0, length) } else { (length - 1, -1) };
    let bound = |value: &Value, default| match value {
        Value::None => Ok(default),
        _ => integer(value)
            .map(|index| (if index < 0 { index + length } else { index }).clamp(first.min(end), first.max(end))),
    };
    like(
        sequence,
        range(bound(start, first)?, bound(stop, end)?, step)?.map(|index| items[index as usize].clone()).collect(),
    )
}

pub(super) fn range(start: i64, stop: i64, step: i64) -> Evaluation<impl Iterator<Item = i64>> {
    if step == 0 {
        return raise("ValueError", "the step must not be zero");
    } else if (i128::from(stop) - i128::from(start)) / i128::from(step) > MOST_ITEMS as i128 {
        return needs_python("so long a range");
    }
    let numbers = std::iter::successors(Some(start), move |number| number.checked_add(step));
    Ok(numbers.take_while(move |&number| if step > 0 { number < stop } else { number > stop }))
}
