//! A suite as TOML writes it. Values keep their places, for the mistakes that only show later.

use std::fmt;
use std::time::Duration;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::{Spanned, Value};

use super::limits;
use crate::score::Rules;
use crate::{Examination, formulas, quantity};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct File {
    pub name: Option<String>,
    pub examinations: Option<Spanned<Vec<Named>>>,
    pub time_limit: Option<Time>,
    pub memory: Option<Size>,
    pub output_limit: Option<Size>,
    pub repeats: Option<Spanned<u32>>,
    pub known: Option<Spanned<Patterns>>,
    #[serde(default)]
    pub models: Vec<Models>,
    #[serde(default)]
    pub tools: IndexMap<Spanned<String>, Tool>,
    pub formulas: Option<Spanned<formulas::Settings>>,
    pub scoring: Option<Spanned<Rules>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table that starts with `[[models]]`")]
pub struct Models {
    pub files: Spanned<Patterns>,
    pub except: Option<Spanned<Patterns>>,
    #[serde(default)]
    pub prefix: String,
    #[serde(default)]
    pub parameters: IndexMap<Spanned<String>, Sweep>,
    pub examinations: Option<Spanned<Vec<Named>>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table that starts with `[tools.NAME]`")]
pub struct Tool {
    pub flags: Option<Spanned<Words>>,
    pub command: Option<Spanned<Words>>,
    pub version: Option<Spanned<Words>>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Named(pub Examination);

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Time(pub Duration);

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Size(pub usize);

/// A command line, split as a shell would split it. No shell runs it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Words(pub Vec<String>);

/// One glob, or a list of them.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Patterns(pub Vec<String>);

/// The values of a parameter.
pub struct Sweep(pub Vec<String>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Steps {
    from: i64,
    to: i64,
    step: Option<std::num::NonZeroUsize>,
}

impl TryFrom<String> for Named {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Examination::named(&name).map(Self).ok_or_else(|| {
            let distance = |own: &&str| strsim::osa_distance(&own.to_lowercase(), &name.to_lowercase());
            let names = Examination::ALL.iter().map(|&(_, own)| own);
            let nearest = names.clone().find(|own| own.contains(&name)).or_else(|| names.min_by_key(distance));
            format!("unknown examination `{name}`; did you mean `{}`?", nearest.unwrap_or_default())
        })
    }
}

impl TryFrom<Value> for Time {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let time = quantity::time(&text(value)?).ok().filter(|it| !it.is_zero() && *it <= limits::TIME);
        time.map(Self).ok_or_else(|| "expected a time such as \"500ms\", \"60s\" or \"2h\", of at most a year".into())
    }
}

impl TryFrom<Value> for Size {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        quantity::size(&text(value)?).map(Self)
    }
}

impl TryFrom<String> for Words {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, &'static str> {
        if line.contains('\0') {
            return Err("a command cannot hold the character NUL");
        }
        shlex::split(&line).map(Self).ok_or("a quote is not closed")
    }
}

impl TryFrom<Value> for Patterns {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, &'static str> {
        let values = if let Value::Array(values) = value { values } else { vec![value] };
        let patterns: Option<Vec<_>> = values.iter().map(|it| it.as_str().map(String::from)).collect();
        let patterns = patterns.filter(|all| !all.is_empty() && !all.iter().any(String::is_empty));
        patterns.map(Self).ok_or("expected a pattern such as \"models/*.dve\", or a list of them")
    }
}

impl<'de> Deserialize<'de> for Sweep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_any(SweepVisitor)? {
            values if values.is_empty() => Err(de::Error::custom("this gives the parameter no value")),
            values => Ok(Self(values)),
        }
    }
}

struct SweepVisitor;

impl<'de> Visitor<'de> for SweepVisitor {
    type Value = Vec<String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number, a text, a list of them, or a range such as { from = 2, to = 8, step = 2 }")
    }

    fn visit_i64<E>(self, value: i64) -> Result<Vec<String>, E> {
        Ok(vec![value.to_string()])
    }

    fn visit_str<E>(self, value: &str) -> Result<Vec<String>, E> {
        Ok(vec![value.into()])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<String>, A::Error> {
        let values = std::iter::from_fn(|| list.next_element().transpose());
        values.map(|value| text(value?).map_err(de::Error::custom)).collect()
    }

    /// A range stops just past the limit on instances, which is then reported.
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<String>, A::Error> {
        let Steps { from, to, step } = Steps::deserialize(de::value::MapAccessDeserializer::new(map))?;
        let values = (from..=to).step_by(step.map_or(1, usize::from)).take(limits::INSTANCES + 1);
        Ok(values.map(|value| value.to_string()).collect())
    }
}

fn text(value: Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Integer(number) => Ok(number.to_string()),
        other => Err(format!("expected a whole number or a text, and not this {}", other.type_str())),
    }
}
