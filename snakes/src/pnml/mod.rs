//! The PNML that SNAKES writes. Nothing in it is run: a statement has to be one that can be evaluated here.

mod tree;
mod values;

use foldhash::HashMap;
use spelunk_ir::Diagnostic;

use self::tree::Element;
use self::values::Conditions;
use crate::Reading;
use crate::net::{Input, Net, Output, Place, PlaceId, TOKEN, Term, Transition, TransitionId};
use crate::python::{Code, Division, Machine, Name, NoMarking, Value, lexer, refusal};

/// What plugins add, and what says nothing about behaviour.
const IGNORED: [&str; 5] = ["status", "label", "clusters", "graphics", "name"];

type Read<T> = Result<T, Diagnostic>;

/// Whether a file that starts like this may be one of SNAKES, whose root and net have no namespace and no type.
pub fn may_be(start: &str) -> bool {
    let net = start.split_once("<net ").and_then(|(_, rest)| rest.split_once('>'));
    start.contains("<pnml>")
        && (start.contains("<snakes ") || net.is_some_and(|(attributes, _)| !attributes.contains("type=")))
}

/// Whether such a `text` has more than a place/transition net has.
pub fn recognises(text: &str) -> bool {
    ["<snakes ", "<type domain=", "<variable>", "<expression>", "<flush>", "<test>", "<inhibitor>"]
        .iter()
        .any(|mark| text.contains(mark))
}

/// Reads the first net of `text`.
pub fn read(text: &str) -> Read<Reading> {
    crate::check_size(text)?;
    let document = tree::read(text)?;
    let (root, mut reader) = (document.child("pnml")?, Reader::default());
    let (net, plugins) = (root.child("net")?, root.find("snakes").and_then(|header| header.find("plugins")));
    check_plugins(plugins)?;
    reader.net.division = Division::Exact;
    let (arcs, others): (Vec<_>, Vec<_>) = net.children.iter().partition(|element| element.name == "arc");
    others.into_iter().chain(arcs).try_for_each(|element| reader.element(element))?;
    let mut warnings = Vec::new();
    for (transition, element) in
        reader.net.transitions.iter().zip(net.children.iter().filter(|child| child.name == "transition"))
    {
        let (variables, name) = (transition.variables(), &transition.name);
        for code in transition.expressions() {
            check(code, &variables, element)?;
        }
        if let Some(flaw) = transition.flaw() {
            return Err(element.error(format!("the transition `{name}` has no meaning: {flaw}")));
        }
        let reason =
            transition.idleness().or(transition.inputs.is_empty().then(|| "in SNAKES, that takes an input".into()));
        warnings.extend(
            reason.map(|reason| Diagnostic::warning(element.span.clone(), format!("`{name}` never fires: {reason}"))),
        );
    }
    Ok(Reading { net: reader.net, warnings })
}

/// Others change what firing means, as those for time and for processes do.
fn check_plugins(plugins: Option<&Element>) -> Read<()> {
    const HARMLESS: [&str; 9] = ["ops", "labels", "status", "clusters", "pos", "gv", "synchro", "hello", "modules"];
    let names = plugins.iter().flat_map(|list| &list.children).flat_map(|tuple| &tuple.children);
    match names.into_iter().find(|name| !HARMLESS.contains(&name.text().rsplit('.').next().unwrap_or_default())) {
        Some(name) => {
            Err(name.error(format!("the plugin `{}` may change how the net fires, and is not known", name.text())))
        }
        None => Ok(()),
    }
}

/// An expression has lost its place when its entities were replaced, so an error is put at `element`.
fn check(code: &Code, variables: &[&Name], element: &Element) -> Read<()> {
    code.check(variables, false).map_err(|mut error| {
        (error.span, error.message) = (element.span.clone(), format!("in `{}`: {}", code.source(), error.message));
        error
    })
}

#[derive(Default)]
struct Reader<'a> {
    net: Net,
    globals: HashMap<&'a str, Read<Value>>,
    places: HashMap<&'a str, PlaceId>,
    transitions: HashMap<&'a str, TransitionId>,
}

impl<'a> Reader<'a> {
    fn element(&mut self, element: &'a Element) -> Read<()> {
        let known: &[&str] = match &*element.name {
            "declare" => return element.text().lines().try_for_each(|line| self.statement(line.trim(), element)),
            // Most that cannot be read are never used.
            "global" => {
                self.globals.insert(element.attribute("name")?, element.only().and_then(values::value));
                return Ok(());
            }
            "place" => self.place(element).map(|()| &["type", "initialMarking"])?,
            "transition" => self.transition(element).map(|()| &["guard", "multiaction"])?,
            "arc" => self.arc(element).map(|()| &["inscription"])?,
            name if IGNORED.contains(&name) => return Ok(()),
            _ => return Err(element.unknown()),
        };
        let stranger =
            element.children.iter().find(|child| !known.contains(&&*child.name) && !IGNORED.contains(&&*child.name));
        stranger.map_or(Ok(()), |child| Err(child.unknown()))
    }

    fn statement(&mut self, line: &'a str, element: &Element) -> Read<()> {
        let is_name = |name: &&str| !name.is_empty() && name.chars().all(lexer::is_word_part);
        if line.is_empty() || line.starts_with('#') || line.starts_with("from snakes.") && !line.contains(';') {
            return Ok(());
        }
        let Some((name, source)) =
            line.split_once('=').map(|(name, source)| (name.trim(), source)).filter(|(name, _)| is_name(name))
        else {
            return Err(refusal(element.span.clone(), &format!("the statement `{line}`")));
        };
        let code = self.code(source.trim())?;
        check(&code, &[], element)?;
        let value = Machine::new(self.net.division, None).value(&code, &[], &mut NoMarking);
        self.globals.insert(name, Ok(value.map_err(|halt| element.error(format!("in `{line}`: {halt}")))?));
        Ok(())
    }

    fn code(&self, source: &str) -> Read<Code> {
        let mut unread = None;
        let code = Code::new(source, |name| self.globals.get(name)?.clone().map_err(|error| unread = Some(error)).ok());
        unread.map_or(Ok(code), Err)
    }

    fn id(&self, element: &'a Element) -> Read<&'a str> {
        let id = element.attribute("id")?;
        let is_taken = self.places.contains_key(id) || self.transitions.contains_key(id);
        if is_taken { Err(element.error(format!("two nodes have the id `{id}`"))) } else { Ok(id) }
    }

    fn place(&mut self, element: &'a Element) -> Read<()> {
        let (id, mut conditions) = (self.id(element)?, Conditions::default());
        let source =
            element.find("type").map_or_else(|| Ok(format!("{TOKEN} == dot")), |ty| conditions.of(ty, TOKEN))?;
        let ty = Code::new(&source, |name| {
            conditions.constants.get(name.strip_prefix('_')?.parse::<usize>().ok()?).cloned()
        });
        let initial = match element.find("initialMarking").map(Element::only).transpose()? {
            Some(count) if count.name == "text" => vec![(Value::Dot, values::number(count)?)],
            Some(multiset) => values::tokens(multiset)?,
            None => Vec::new(),
        };
        self.places.insert(id, self.net.places.push(Place { name: id.into(), ty: Some(ty), initial }));
        Ok(())
    }

    fn transition(&mut self, element: &'a Element) -> Read<()> {
        let guard = element.find("guard").map(|guard| self.code(guard.child("expression")?.text())).transpose()?;
        let id = self.id(element)?;
        self.transitions
            .insert(id, self.net.transitions.push(Transition { name: id.into(), guard, ..Transition::default() }));
        Ok(())
    }

    fn arc(&mut self, element: &Element) -> Read<()> {
        let (source, target) = (element.attribute("source")?, element.attribute("target")?);
        let ends = |place, transition| self.places.get(place).copied().zip(self.transitions.get(transition).copied());
        let inscription = element.child("inscription")?.only()?;
        if let Some((place, transition)) = ends(source, target) {
            let inputs =
                parts(inscription).into_iter().map(|part| Ok((place, self.input(part)?))).collect::<Read<Vec<_>>>()?;
            self.net.transitions[transition].inputs.extend(inputs);
        } else if let Some((place, transition)) = ends(target, source) {
            let outputs = parts(inscription).into_iter().map(|part| self.outputs(part)).collect::<Read<Vec<_>>>()?;
            self.net.transitions[transition]
                .outputs
                .extend(outputs.into_iter().flatten().map(|output| (place, output)));
        } else {
            return Err(
                element.error(format!("`{source}` and `{target}` are not a place and a transition of this net"))
            );
        }
        Ok(())
    }

    fn input(&self, part: &Element) -> Read<Input> {
        let terms = |element| parts(element).into_iter().map(|part| self.term(part)).collect::<Read<Vec<_>>>();
        Ok(match &*part.name {
            "text" => match values::number(part)? {
                0 => return Err(part.error("an input arc must take at least one token")),
                copies => Input::Take(Term::Value(Value::Dot), copies),
            },
            "flush" => Input::Flush { variable: part.text().into(), keeps: false },
            "test" if part.only()?.name == "flush" => {
                Input::Flush { variable: part.only()?.text().into(), keeps: true }
            }
            "test" => Input::Test(terms(part.only()?)?),
            "inhibitor" => {
                let patterns = terms(part.child("annotation")?.only()?)?;
                let condition = self.code(part.child("condition")?.child("expression")?.text())?;
                check(&condition, &Vec::from_iter(patterns.iter().flat_map(Term::variables)), part)?;
                Input::inhibitor(patterns, Some(condition)).map_err(|reason| part.error(reason))?
            }
            _ => Input::Take(self.term(part)?, 1),
        })
    }

    fn outputs(&self, part: &Element) -> Read<Vec<Output>> {
        Ok(match &*part.name {
            "text" => vec![Output::Give(Term::Value(Value::Dot), values::number(part)?)],
            "flush" => vec![Output::Fill(self.code(part.text())?)],
            "test" => parts(part.only()?)
                .into_iter()
                .map(|part| Ok(Output::Give(self.term(part)?, 0)))
                .collect::<Read<_>>()?,
            _ => vec![Output::Give(self.term(part)?, 1)],
        })
    }

    fn term(&self, element: &Element) -> Read<Term> {
        Ok(match &*element.name {
            "value" => Term::Value(values::token(element.only()?)?),
            "variable" => Term::Variable(element.text().into()),
            "expression" => Term::Expression(self.code(element.text())?),
            "tuple" => Term::Tuple(element.children.iter().map(|part| self.term(part)).collect::<Read<_>>()?),
            _ => return Err(element.unknown()),
        })
    }
}

fn parts(inscription: &Element) -> Vec<&Element> {
    if inscription.name == "multiarc" {
        inscription.children.iter().flat_map(parts).collect()
    } else {
        vec![inscription]
    }
}
