//! What a name means in a model, and what was probably meant when it means nothing.

use foldhash::HashMap;
use spelunk_ir::sort::{Colour, Sort};
use spelunk_ir::typing::{Family, Function, HOLE, Type};
use spelunk_ir::{ColouredPlace, Colouring, Diagnostic, Expr, Id, Meaning, Model, Role, TableId, Transition, VarId};

use super::typed::PROBES;
use crate::syntax::tree::{Name, Node, Selector, Tree, path};
use crate::syntax::{Usage, spell};

/// The most names that one message lists.
const LISTED: usize = 5;

#[derive(Clone, Copy, Debug)]
pub enum Value<'n> {
    Defined(&'n Expr),
    Constant(i64),
    Variable(VarId),
    Table(TableId),
    Multiset(&'n ColouredPlace),
}

/// What a name before a bracket may be.
#[derive(Clone, Copy)]
pub enum Callable<'n> {
    /// With the number of its parameters.
    Defined(usize, &'n Expr),
    Function(&'n Function),
    Probe,
}

#[derive(Clone, Debug)]
pub struct Names<'m> {
    pub model: &'m Model,
    /// An error is the reason why a definition has no value.
    pub defined: HashMap<String, Result<Expr, String>>,
    /// The definitions with parameters, and how many each has.
    pub functions: HashMap<String, (usize, Expr)>,
    /// By their paths.
    families: HashMap<&'m str, &'m Family>,
    values: Namespace<'m, Value<'m>>,
    transitions: Namespace<'m, Transition<'m>>,
    /// Each with the variable that holds its location.
    processes: HashMap<&'m str, VarId>,
}

/// A thing's own name comes before an alias of another.
#[derive(Clone, Debug)]
struct Namespace<'m, T> {
    own: HashMap<&'m str, Vec<T>>,
    aliases: HashMap<&'m str, Vec<T>>,
}

impl<'m, T> Namespace<'m, T> {
    fn new(own: impl Iterator<Item = (&'m str, T)>) -> Self {
        let mut space = Self { own: HashMap::default(), aliases: HashMap::default() };
        own.for_each(|(name, thing)| space.own.entry(name).or_default().push(thing));
        space
    }

    fn alias(&mut self, name: &'m str, thing: T) {
        self.aliases.entry(name).or_default().push(thing);
    }

    fn names(&self) -> impl Iterator<Item = &'m str> {
        self.own.keys().chain(self.aliases.keys()).copied()
    }

    /// What has this name. An alias must mean one thing.
    fn find(&self, name: &Name, own_name: impl Fn(&T) -> String) -> Result<Option<&[T]>, Diagnostic> {
        match (self.own.get(&*name.text), self.aliases.get(&*name.text)) {
            (None, Some(things)) if things.len() > 1 => {
                let error =
                    Diagnostic::error(name.span.clone(), format!("`{}` has {} meanings", name.text, things.len()));
                Err(error.with_help(did_you_mean(things.iter().map(own_name))))
            }
            (own, alias) => Ok(own.or(alias).map(Vec::as_slice)),
        }
    }
}

impl<'m> Names<'m> {
    pub fn new(model: &'m Model) -> Self {
        if let Some(colouring) = &model.colouring {
            return Self::coloured(model, colouring);
        }
        let automaton = model.property.iter().map(|automaton| (&*automaton.name, automaton.location));
        let processes: HashMap<_, _> =
            automaton.chain(model.processes.iter().map(|process| (&*process.name, process.location))).collect();
        // The variables of a family count their elements otherwise than a formula does.
        let (typed, families) = (model.memberships(), model.typing.families.iter().map(|it| (&*it.path, it)).collect());
        let variables =
            model.variables.entries().filter(|(id, it)| !matches!(it.role, Role::Location(_)) && typed[*id].is_none());
        let tables = model.tables.entries().filter(|(id, _)| !model.typing.checks.contains_key(id));
        let variables = variables.map(|(id, variable)| (&*variable.name, Value::Variable(id)));
        let mut values = Namespace::new(variables.chain(tables.map(|(id, table)| (&*table.name, Value::Table(id)))));
        let each = model.transitions();
        let mut transitions = Namespace::new(each.iter().map(|transition| (transition.name, transition.clone())));
        for alias in &model.aliases {
            match alias.meaning {
                Meaning::Constant(value) => values.alias(&alias.name, Value::Constant(value)),
                Meaning::Variable(id) => values.alias(&alias.name, Value::Variable(id)),
                Meaning::Command(id) => transitions.alias(&alias.name, each[id.index()].clone()),
            }
        }
        Self {
            model,
            defined: HashMap::default(),
            functions: HashMap::default(),
            families,
            values,
            transitions,
            processes,
        }
    }

    /// Only the coloured nodes have names, so that a formula means the same whether or not the net is unfolded.
    fn coloured(model: &'m Model, Colouring { places, transitions: each }: &'m Colouring) -> Self {
        let mut values = Namespace::new(places.iter().map(|place| (&*place.name, Value::Multiset(place))));
        places
            .iter()
            .for_each(|place| place.alias.iter().for_each(|alias| values.alias(alias, Value::Multiset(place))));
        let mut transitions = Namespace::new(each.iter().map(|transition| (&*transition.name, transition.plain())));
        each.iter().for_each(|transition| {
            transition.alias.iter().for_each(|alias| transitions.alias(alias, transition.plain()))
        });
        let (defined, functions, families, processes) = Default::default();
        Self { model, defined, functions, families, values, transitions, processes }
    }

    /// The variable that holds the location of the process `name`.
    pub fn process(&self, name: &str) -> Option<VarId> {
        self.processes.get(name).copied().filter(|_| !self.defined.contains_key(name))
    }

    /// Whether the cells of `family` are the locations of an array of processes.
    pub fn is_process(&self, family: &Family) -> bool {
        matches!(self.model.variables[family.variables[0]].role, Role::Location(_))
    }

    pub fn usage(&self, name: &str) -> Usage {
        let is_process = |family: &&Family| self.is_process(family);
        let is_array = |family: &Family| family.path.strip_prefix(name).is_some_and(|rest| rest.starts_with(HOLE));
        match self.process(name) {
            Some(_) => Usage::Process,
            None if self.callable(name).is_some() => Usage::Function,
            None if self.model.typing.families.iter().filter(is_process).any(is_array) => Usage::ArrayOfProcesses,
            None => Usage::Value,
        }
    }

    pub fn callable(&self, name: &str) -> Option<Callable<'_>> {
        let defined = self.functions.get(name).map(|(count, body)| Callable::Defined(*count, body));
        let function = || self.model.typing.functions.iter().find(|it| it.name == name).map(Callable::Function);
        let has_channels = !self.model.outline.channels.is_empty();
        defined.or_else(function).or((has_channels && PROBES.contains(&name)).then_some(Callable::Probe))
    }

    /// The family whose cells a reference names, unless a definition hides it.
    pub fn family(&self, name: &Name, selectors: &[Selector]) -> Option<&'m Family> {
        if self.families.is_empty() || self.defined.contains_key(&name.text) {
            return None;
        }
        self.families.get(&*path(name, selectors)).copied()
    }

    /// The type of the cell that `tree` reads, or of the function that it calls.
    pub fn declared_type(&self, tree: &Tree) -> Option<&'m Type> {
        let ty = match &tree.node {
            Node::Reference(name, selectors) => self.family(name, selectors)?.value,
            Node::Call(name) if let Some(Callable::Function(function)) = self.callable(&name.text) => function.result,
            _ => return None,
        };
        Some(&self.model.typing.types[ty])
    }

    /// The same, or the enumeration that `tree` is a name of.
    pub fn type_of(&self, tree: &Tree) -> Option<&'m Type> {
        self.declared_type(tree).or_else(|| {
            let Node::Reference(name, selectors) = &tree.node else { return None };
            let is_plain = selectors.is_empty() && !self.defined.contains_key(&name.text);
            self.model.typing.types.iter().find(|ty| is_plain && ty.names.contains(&name.text))
        })
    }

    /// A variable that a reference may read.
    pub fn variable_at(&self, name: &Name, selectors: &[Selector]) -> Option<VarId> {
        self.family(name, selectors).map(|family| family.variables[0]).or_else(|| {
            let Some([Value::Variable(id)]) = self.values.own.get(&*path(name, selectors)).map(Vec::as_slice) else {
                return None;
            };
            Some(*id)
        })
    }

    /// Whether the path of a family starts with `name`, and goes on.
    pub fn starts_path(&self, name: &str) -> bool {
        self.families.keys().any(|path| path.strip_prefix(name).is_some_and(|rest| rest.starts_with(['[', '.'])))
    }

    pub fn is_value(&self, name: &str) -> bool {
        self.families.contains_key(name)
            || self.defined.contains_key(name)
            || self.values.own.contains_key(name)
            || self.values.aliases.contains_key(name)
    }

    pub fn value(&self, name: &Name) -> Result<Value<'_>, Diagnostic> {
        if let Some(definition) = self.defined.get(&name.text) {
            let refuse =
                |reason| Diagnostic::error(name.span.clone(), format!("`{}` has no meaning: {reason}", name.text));
            return definition.as_ref().map(Value::Defined).map_err(refuse);
        }
        let own_name = |value: &Value| match *value {
            Value::Variable(id) => spell(&self.model.variables[id].name),
            Value::Multiset(place) => spell(&place.name),
            _ => spell(&name.text),
        };
        if self.families.contains_key(&*name.text) {
            return Err(Diagnostic::error(name.span.clone(), format!("`{}` is not an array", name.text)));
        }
        self.values.find(name, own_name)?.map(|values| values[0]).ok_or_else(|| self.unknown_value(name))
    }

    /// The coloured place `name`, and its colour with these components, unless that has not been found.
    pub fn colour(&self, name: &Name, values: &[Name]) -> Result<(&ColouredPlace, Option<Colour>), Diagnostic> {
        let error = |problem: String| Diagnostic::error(name.span.clone(), format!("`{}` {problem}", name.text));
        let place = match self.value(name)? {
            Value::Multiset(place) if !place.domain.sorts.is_empty() => place,
            _ => return Err(error("has no colours".into())),
        };
        if let Some(sort) = place.domain.partial() {
            let position = |parts: Vec<&str>| sort.constants.iter().position(|constant| *constant == parts.join(","));
            let as_written = position(values.iter().map(|value| &*value.text).collect());
            let found =
                as_written.or_else(|| position(values.iter().map(|value| without_quotes(&value.text)).collect()));
            return Ok((place, found.map(|position| position as Colour)));
        }
        if values.len() != place.domain.sorts.len() {
            return Err(error(format!("has colours such as `({})`", place.domain.name(0))));
        }
        let values = place.domain.sorts.iter().zip(values).map(|(sort, value)| position(sort, value));
        Ok((place, Some(place.domain.colour(values.collect::<Result<Vec<_>, _>>()?))))
    }

    /// Several commands may have one label.
    pub fn transitions(&self, name: &Name) -> Result<&[Transition<'m>], Diagnostic> {
        let found = self.transitions.find(name, |transition| spell(transition.name))?;
        found.ok_or_else(|| {
            unknown(name, format!("unknown transition `{}`", name.text), self.transitions.names(), spell)
        })
    }

    /// The number of a location of `process`, whose variable is `variable`.
    pub fn location(&self, process: &Name, variable: VarId, name: &Name) -> Result<i64, Diagnostic> {
        let locations = self.locations(variable);
        locations.iter().position(|location| *location == name.text).map(|number| number as i64).ok_or_else(|| {
            let message = format!("process `{}` has no location `{}`", process.text, name.text);
            let mut error = unknown(name, message, locations.iter().map(String::as_str), spell);
            let local = format!("{}->{}", process.text, name.text);
            if self.is_value(&local) {
                error.help = Some(did_you_mean([local]));
            }
            error
        })
    }

    pub fn unknown_process(&self, name: &Name) -> Diagnostic {
        unknown(name, format!("unknown process `{}`", name.text), self.processes.keys().copied(), spell)
    }

    /// Such a colour may be unreachable, or else misspelt.
    pub fn warn_of_colours(&self, tree: &Tree, warnings: &mut Vec<Diagnostic>) {
        if let Node::Colour(name, values) = &tree.node
            && let Ok((place, None)) = self.colour(name, values)
        {
            let warning =
                Diagnostic::warning(tree.span.clone(), format!("no such token has been found in `{}`", name.text));
            let example = place
                .parts
                .first()
                .map(|&(colour, _)| format!("one that has is `{}({})`", spell(&name.text), place.domain.name(colour)));
            warnings.push(example.into_iter().fold(warning, Diagnostic::with_help));
        }
        tree.operands.iter().for_each(|operand| self.warn_of_colours(operand, warnings));
    }

    /// `p-1` is a difference, even in a net that has a place of that name.
    pub fn warn_of_hyphens(&self, text: &str, tree: &Tree, warnings: &mut Vec<Diagnostic>) {
        if let Node::Sum(_) = tree.node {
            let pairs = tree.operands.windows(2).map(|pair| pair[0].span.start..pair[1].span.end);
            let whole = tree.operands[0].span.start..tree.operands[tree.operands.len() - 1].span.end;
            if let Some(span) = pairs.chain([whole]).find(|span| self.is_value(&text[span.clone()])) {
                let name = &text[span.clone()];
                let warning = Diagnostic::warning(span, format!("`{name}` is read as arithmetic, but is also a name"));
                warnings.push(warning.with_help(format!("write `{}` for the name, or add spaces", spell(name))));
            }
        }
        tree.operands.iter().for_each(|operand| self.warn_of_hyphens(text, operand, warnings));
    }

    /// `deadlock`, `true` and `false` keep their meaning, even where something has that name.
    pub fn warn_of_keywords(&self, text: &str, tree: &Tree, warnings: &mut Vec<Diagnostic>) {
        if let Node::Deadlock | Node::Truth(_) = tree.node {
            let word = &text[tree.operator.clone()];
            if self.is_value(word) {
                let message = format!("`{word}` is read as the keyword, but is also a name");
                let help = format!("write `\"{word}\"` for the name");
                warnings.push(Diagnostic::warning(tree.operator.clone(), message).with_help(help));
            }
        }
        tree.operands.iter().for_each(|operand| self.warn_of_keywords(text, operand, warnings));
    }

    fn locations(&self, variable: VarId) -> &'m [String] {
        if let Role::Location(names) = &self.model.variables[variable].role { names } else { &[] }
    }

    fn unknown_value(&self, name: &Name) -> Diagnostic {
        let text = &name.text;
        let error = |message, help: String| Diagnostic::error(name.span.clone(), message).with_help(help);
        if self.processes.contains_key(&**text) {
            let help = format!("`{text}.location` tests where it is, and `{text}->variable` reads a variable of it");
            return error(format!("`{text}` is a process, not a value"), help);
        }
        if self.transitions.names().any(|command| command == text) {
            return error(
                format!("`{text}` is a transition, not a value"),
                did_you_mean([format!("fireable({})", spell(text))]),
            );
        }
        let message = format!("unknown name `{text}`");
        let is_coloured = |place: &String| self.model.colouring.is_some() && self.is_value(place);
        if let Some(place) = ["U", "R", "W"].map(|last| format!("{text}{last}")).into_iter().find(is_coloured) {
            let help = format!("before a bracket, the last letter of `{place}` is an operator; write `\"{place}\"`");
            return error(message, help);
        }
        let mut elsewhere = Vec::new();
        for (&process, &variable) in &self.processes {
            elsewhere.extend(self.locations(variable).contains(text).then(|| format!("{process}.{text}")));
            elsewhere.extend(Some(format!("{process}->{text}")).filter(|local| self.is_value(local)));
        }
        let operand = text.trim_start_matches(['A', 'E', 'F', 'G', 'X']);
        elsewhere.extend(self.is_value(operand).then(|| format!("{} {operand}", &text[..text.len() - operand.len()])));
        elsewhere.sort();
        if !elsewhere.is_empty() {
            return error(message, did_you_mean(elsewhere));
        }
        let is_local = |name: &str| name.split_once("->").is_some_and(|(owner, _)| self.process(owner).is_some());
        let candidates =
            self.values.names().chain(self.defined.keys().map(String::as_str)).chain(self.families.keys().copied());
        unknown(name, message, candidates, |candidate| {
            if is_local(candidate) || self.families.contains_key(candidate) {
                candidate.to_owned()
            } else {
                spell(candidate)
            }
        })
    }
}

fn position(sort: &Sort, value: &Name) -> Result<u32, Diagnostic> {
    let message = format!("unknown colour `{}`", value.text);
    match sort {
        Sort::Enumeration(enumeration) => enumeration
            .constants
            .iter()
            .position(|constant| *constant == value.text)
            .map(|position| position as u32)
            .ok_or_else(|| unknown(value, message, enumeration.constants.iter().map(String::as_str), spell)),
        &Sort::Range { start, size } => {
            let offset =
                value.text.parse::<i64>().ok().and_then(|number| u32::try_from(number.checked_sub(start)?).ok());
            let help = format!("the colours here are {start} to {}", sort.name(size - 1));
            offset
                .filter(|&offset| offset < size)
                .ok_or_else(|| Diagnostic::error(value.span.clone(), message).with_help(help))
        }
    }
}

/// A string that is a word is a colour without Python's quotes.
fn without_quotes(text: &str) -> &str {
    let word = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let is_word = |word: &&str| {
        !word.starts_with(char::is_numeric) && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    word.filter(is_word).unwrap_or(text)
}

/// An error that lists the candidates which a slip of the fingers, or missing quotes, can explain.
pub fn unknown<'c>(
    name: &Name,
    message: String,
    candidates: impl Iterator<Item = &'c str>,
    spell: impl Fn(&str) -> String,
) -> Diagnostic {
    let (word, tolerance) = (name.text.to_lowercase(), (name.text.len() + 1) / 3);
    let distance = |candidate: &str| match candidate.strip_prefix(&name.text) {
        Some(rest) if rest.starts_with(|c: char| !c.is_alphanumeric()) => Some(0),
        _ if candidate.len().abs_diff(word.len()) > tolerance || word.len() > 200 => None,
        _ => Some(strsim::osa_distance(&word, &candidate.to_lowercase())).filter(|&distance| distance <= tolerance),
    };
    let mut near: Vec<_> = candidates.filter_map(|candidate| Some((distance(candidate)?, candidate))).collect();
    near.sort_unstable();
    near.dedup();
    let mut error = Diagnostic::error(name.span.clone(), message);
    error.help = (!near.is_empty()).then(|| did_you_mean(near.iter().map(|(_, candidate)| spell(candidate))));
    error
}

/// Asks after the first few of `paths`, if there are any.
pub fn one_of<'p>(paths: impl Iterator<Item = &'p str>) -> Option<String> {
    let paths = Vec::from_iter(paths.map(str::to_owned));
    (!paths.is_empty()).then(|| did_you_mean(paths))
}

fn did_you_mean(spellings: impl IntoIterator<Item = String>) -> String {
    let listed: Vec<_> = spellings.into_iter().take(LISTED).map(|spelling| format!("`{spelling}`")).collect();
    format!("did you mean {}?", listed.join(" or "))
}
