//! Values and types.

use spelunk_ir::Diagnostic;

use super::tree::Element;
use crate::python::{Class, Value, refusal};

/// A multiset that is one value has no more items.
const MOST_ITEMS: u64 = 1 << 20;

type Read<T> = Result<T, Diagnostic>;

pub fn value(element: &Element) -> Read<Value> {
    let items = || element.children.iter().map(value).collect::<Read<Vec<_>>>();
    match &*element.name {
        "token" => Ok(Value::Dot),
        "symbol" => Ok(Value::Symbol(element.attribute("name")?.into())),
        "multiset" => {
            let tokens = tokens(element)?;
            if tokens.iter().map(|&(_, copies)| u64::from(copies)).sum::<u64>() > MOST_ITEMS {
                return Err(element.error(format!("a multiset that is a value may have at most {MOST_ITEMS} items")));
            }
            Ok(Value::multiset(
                tokens.into_iter().flat_map(|(token, copies)| std::iter::repeat_n(token, copies as usize)).collect(),
            ))
        }
        "object" => match (element.attribute("type")?, element.text()) {
            ("int", digits) if let Ok(number) = digits.parse() => Ok(Value::Int(number)),
            ("bool", truth @ ("True" | "False")) => Ok(Value::Bool(truth == "True")),
            ("str", text) => Ok(Value::Str(text.into())),
            ("NoneType", _) => Ok(Value::None),
            ("tuple", _) => items().map(Value::tuple),
            ("list", _) => items().map(|items| Value::List(items.into())),
            ("set", _) => items().map(Value::set),
            ("class", _) if let Some(class) = class(element.attribute("name")?) => Ok(Value::Class(class)),
            ("pickle", _) => {
                Err(element.error("this is a pickle, which is not opened, since that could run any code").with_help(
                    "if you trust the file, load it with SNAKES, and hand the net to the module `spelunk` for Python",
                ))
            }
            (kind, _) => Err(refusal(element.span.clone(), &format!("this `{kind}`"))),
        },
        _ => Err(element.unknown()),
    }
}

fn class(path: &str) -> Option<Class> {
    let (module, name) = path.rsplit_once('.').unwrap_or(("", path));
    Class::named(name).filter(|_| module.is_empty() || module.starts_with("snakes."))
}

pub fn number(element: &Element) -> Read<u32> {
    element.text().parse().map_err(|_| element.error(format!("expected a number of tokens, of at most {}", u32::MAX)))
}

pub fn token(element: &Element) -> Read<Value> {
    let token = value(element)?;
    token.unhashable().map_or(Ok(token), |class| Err(element.error(format!("a {class} cannot be a token"))))
}

pub fn tokens(multiset: &Element) -> Read<Vec<(Value, u32)>> {
    let item = |item: &Element| Ok((token(item.child("value")?.only()?)?, number(item.child("multiplicity")?)?));
    multiset.children.iter().map(item).collect()
}

/// Writes types as the text of conditions, in which `_0`, `_1` and so on are its constants.
#[derive(Default)]
pub struct Conditions {
    pub constants: Vec<Value>,
}

impl Conditions {
    fn constant(&mut self, element: &Element) -> Read<String> {
        self.constants.push(value(element)?);
        Ok(format!("_{}", self.constants.len() - 1))
    }

    /// That the value of the expression `subject` is of the type `ty`.
    pub fn of(&mut self, ty: &Element, subject: &str) -> Read<String> {
        let part = |name| ty.child(name)?.only();
        let text = match ty.attribute("domain")? {
            "universal" => "True".into(),
            "empty" => "False".into(),
            "instance" => format!("isinstance({subject}, {})", self.constant(ty.only()?)?),
            "enum" => format!(
                "{subject} in [{}]",
                ty.children.iter().map(|item| self.constant(item)).collect::<Read<Vec<_>>>()?.join(", ")
            ),
            "complement" => format!("not {}", self.of(ty.only()?, subject)?),
            domain @ ("union" | "intersection" | "difference" | "xor") => {
                let operator = [("union", "or"), ("intersection", "and"), ("difference", "and not"), ("xor", "!=")];
                let operator = operator.iter().find(|(own, _)| *own == domain).map_or("", |(_, operator)| operator);
                format!("{} {operator} {}", self.of(part("left")?, subject)?, self.of(part("right")?, subject)?)
            }
            domain @ ("greater" | "greatereq") => {
                let (bound, operator) = (self.constant(ty.only()?)?, if domain == "greater" { ">" } else { ">=" });
                // SNAKES takes a value that cannot be compared for one outside the type.
                format!("isinstance({subject}, int) == isinstance({bound}, int) and {subject} {operator} {bound}")
            }
            "less" => format!("{subject} < {}", self.constant(ty.only()?)?),
            "lesseq" => format!("{subject} <= {}", self.constant(ty.only()?)?),
            "range" => {
                let [first, last, step] =
                    [self.constant(part("first")?)?, self.constant(part("last")?)?, self.constant(part("step")?)?];
                format!("{first} <= {subject} < {last} and ({subject} - {first}) % {step} == 0")
            }
            "crossproduct" => {
                let parts = ty
                    .children
                    .iter()
                    .enumerate()
                    .map(|(nth, part)| Ok(format!(" and {}", self.of(part, &format!("{subject}[{nth}]"))?)));
                format!(
                    "isinstance({subject}, tuple) and len({subject}) == {}{}",
                    ty.children.len(),
                    parts.collect::<Read<String>>()?
                )
            }
            "collection" => {
                let [least, most] = [self.constant(part("min")?)?, self.constant(part("max")?)?];
                let item = format!("_item{}", self.constants.len());
                let (whole, each) = (self.of(part("container")?, subject)?, self.of(part("items")?, &item)?);
                let lengths = format!(
                    "({least} is None or len({subject}) >= {least}) and ({most} is None or len({subject}) <= {most})"
                );
                format!("{whole} and {lengths} and all({each} for {item} in {subject})")
            }
            domain => return Err(refusal(ty.span.clone(), &format!("the type `{domain}`"))),
        };
        Ok(format!("({text})"))
    }
}
