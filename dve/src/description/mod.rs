//! The description of a model in the BEEM benchmarks: XML beside a template, with its instances and properties.
//!
//! Only questions are read. Whatever else a file records, such as results, is passed over. Formulas stay text, since
//! their meaning depends on the instance.

mod xml;

use std::collections::HashSet;

use spelunk_ir::Diagnostic;

use self::xml::Element;
pub use self::xml::Excerpt;
use crate::report::suggestion;
use crate::{Setting, limits};

const ROOT: &str = "model";
/// What may stand in the root. A misspelt tag would drop a property in silence, so any other gets a warning.
const TAGS: [&str; 10] = [
    "ap",
    "property",
    "instance",
    "short-description",
    "long-description",
    "parameter-description",
    "author",
    "source",
    "comment",
    "external-source-code",
];

/// What a description asks about its template, in the order of the file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// What the model is, in a line.
    pub summary: Option<String>,
    /// What it is, at length.
    pub details: Option<String>,
    /// What kind of system it is, such as `mutex` or `puzzle`.
    pub category: Option<String>,
    /// The names that formulas use.
    pub propositions: Vec<Proposition>,
    /// The questions.
    pub properties: Vec<Property>,
    /// The choices of parameters.
    pub instances: Vec<Preset>,
    /// Reasons why the file may not say what its author meant.
    pub warnings: Vec<Diagnostic>,
}

/// A name for a DVE expression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proposition {
    /// The name, which no other has.
    pub name: String,
    /// The expression.
    pub expression: Excerpt,
    /// Whether that has to be [expanded](crate::Instance::expand) first.
    pub is_parametrised: bool,
}

/// A question about every instance.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Property {
    /// Its id, which no other has.
    pub id: String,
    /// How the formula is meant.
    pub kind: Kind,
    /// The formula.
    pub formula: Excerpt,
    /// What it means, in words.
    pub comment: Option<String>,
}

/// A kind of [`Property`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Some reachable state satisfies the formula.
    Reachability,
    /// Every run satisfies it.
    Ltl,
}

/// The parameters of one instance.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preset {
    /// Its id, which no other has.
    pub id: String,
    /// Those that do not keep their defaults.
    pub settings: Vec<Setting>,
}

impl Description {
    /// Whether a file that starts with `head` is meant to be one.
    pub fn recognises(head: &str) -> bool {
        xml::root_name(head).is_some_and(|name| name == ROOT)
    }

    /// Reads a description up to its first mistake.
    pub fn read(text: &str) -> Result<Self, Diagnostic> {
        if text.len() > limits::DESCRIPTION_BYTES {
            let message = format!("the description is larger than the limit of {} bytes", limits::DESCRIPTION_BYTES);
            return Err(Diagnostic::error(0..0, message));
        }
        let root = xml::root(text)?;
        if root.name != ROOT {
            return Err(root.error(format!("a description starts with <{ROOT}>")));
        }
        Ok(Self {
            summary: root.prose("short-description"),
            details: root.prose("long-description"),
            category: root.attribute("type").map(String::from),
            propositions: distinct(root.all("ap"), proposition, |it| &it.name)?,
            properties: distinct(root.all("property"), property, |it| &it.id)?,
            instances: distinct(root.all("instance"), preset, |it| &it.id)?,
            warnings: root.children.iter().filter(|it| !TAGS.contains(&&*it.name)).take(10).map(unknown).collect(),
        })
    }
}

fn unknown(element: &Element) -> Diagnostic {
    let mut warning = Diagnostic::warning(element.span.clone(), format!("<{}> is passed over", element.name));
    warning.help = suggestion(&element.name, TAGS);
    warning
}

fn distinct<'e, T>(
    elements: impl Iterator<Item = &'e Element>,
    read: fn(&Element) -> Result<T, Diagnostic>,
    name: fn(&T) -> &String,
) -> Result<Vec<T>, Diagnostic> {
    let mut taken = HashSet::new();
    let read = |element: &Element| match read(element)? {
        item if taken.insert(name(&item).clone()) => Ok(item),
        item => Err(element.error(format!("an earlier <{}> is called `{}` too", element.name, name(&item)))),
    };
    elements.map(read).collect()
}

fn proposition(element: &Element) -> Result<Proposition, Diagnostic> {
    let is_parametrised = match element.attribute("parametrized").map(str::to_ascii_lowercase).as_deref() {
        None | Some("no") => false,
        Some("yes") => true,
        Some(_) => return Err(element.error("`parametrized` is `yes` or `no`")),
    };
    let name = element.field("ap-name")?.text().trim().to_owned();
    Ok(Proposition { name, expression: element.field("ap-expression")?, is_parametrised })
}

fn property(element: &Element) -> Result<Property, Diagnostic> {
    let kind = match element.required("prop-type")? {
        kind if kind.eq_ignore_ascii_case("reachability") => Kind::Reachability,
        kind if kind.eq_ignore_ascii_case("LTL") => Kind::Ltl,
        other => return Err(element.error(format!("`prop-type` is `reachability` or `LTL`, not `{other}`"))),
    };
    let (id, formula) = (element.required("id")?.into(), element.field("formula")?);
    Ok(Property { id, kind, formula, comment: element.prose("description") })
}

fn preset(element: &Element) -> Result<Preset, Diagnostic> {
    let list = element.field("parameters")?;
    let refuse = |message| list.locate(Diagnostic::error(0..list.text().len(), message));
    let setting = |item: &str| match item.parse::<Setting>().map_err(refuse)? {
        setting if setting.value.contains('=') => Err(refuse("expected commas between the parameters".into())),
        setting => Ok(setting),
    };
    let settings = list.text().split(',').filter(|item| !item.trim().is_empty()).map(setting);
    Ok(Preset { id: element.required("id")?.into(), settings: settings.collect::<Result<_, _>>()? })
}
