//! The grammar of a PNML document, one function for each kind of element.

use std::collections::BTreeSet;
use std::io::BufRead;
use std::num::IntErrorKind;

use spelunk_ir::MAX_TOKENS;
use spelunk_petri::{AnyNet, Place, Transition};

use crate::coloured::{self, Labels};
use crate::error::{excerpt, printable};
use crate::graph::{Graph, NodeKind};
use crate::nupn::Nupn;
use crate::vocabulary::TIMED_TOOLS;
use crate::xml::{Element, Xml, syntax};
use crate::{Error, ErrorKind, Reading, Warning};

pub(crate) fn read(input: &mut dyn BufRead) -> Result<Reading, Error> {
    let mut parser = Parser {
        xml: Xml::new(input),
        graph: Graph::default(),
        coloured: Labels::default(),
        nupn: None,
        warnings: Vec::new(),
        skipped_graphics: false,
        skipped_tools: BTreeSet::new(),
    };
    let name = parser.document()?;
    parser.finish(name)
}

struct Parser<'r> {
    xml: Xml<'r>,
    graph: Graph,
    coloured: Labels,
    nupn: Option<Nupn>,
    warnings: Vec<Warning>,
    skipped_graphics: bool,
    skipped_tools: BTreeSet<String>,
}

impl Parser<'_> {
    /// Returns the net's name.
    fn document(&mut self) -> Result<String, Error> {
        let root = self.xml.child()?.ok_or(ErrorKind::Empty)?;
        if root.name() != "pnml" {
            return Err(ErrorKind::NotPnml(printable(root.name())).at(root.line));
        }
        let (mut name, mut second_net) = (None, None);
        while let Some(child) = self.xml.child()? {
            match child.name() {
                "net" if name.is_none() => name = Some(self.net(&child)?),
                "net" => {
                    second_net.get_or_insert(child.line);
                    self.xml.skip()?;
                }
                "declaration" => self.coloured.declaration(&mut self.xml, &child)?,
                _ => self.decoration(&child)?,
            }
        }
        if let Some(extra) = self.xml.child()? {
            return Err(syntax("an element follows the end of <pnml>").at(extra.line));
        }
        if let Some(line) = second_net {
            self.warnings.push(Warning { line, message: "the file holds several nets; only the first is read".into() });
        }
        name.ok_or_else(|| ErrorKind::Missing("<net>".into()).at(root.line))
    }

    fn finish(mut self, name: String) -> Result<Reading, Error> {
        let (mut net, nodes) = self.graph.link()?;
        net.name = name;
        match self.nupn.map(|nupn| nupn.link(&nodes)) {
            Some(Ok(units)) => net.units = units,
            Some(Err(warning)) => self.warnings.push(warning),
            None => {}
        }
        let first_line = net.places.first().map(|place| place.line);
        let net = self.coloured.colour(net, &nodes)?;
        let is_unmarked = match &net {
            AnyNet::Plain(net) => net.places.iter().all(|place| place.initial == 0),
            AnyNet::Coloured(net) => net.places.iter().all(|place| place.initial.is_empty()),
        };
        if let Some(line) = first_line.filter(|_| is_unmarked) {
            self.warnings.push(Warning { line, message: "no place has a token at the start".into() });
        }
        let graphics = self.skipped_graphics.then(|| "graphics".to_owned());
        let tools = self.skipped_tools.iter().map(|tool| format!("toolspecific {tool:?}"));
        Ok(Reading { net, warnings: self.warnings, ignored: graphics.into_iter().chain(tools).collect() })
    }

    /// Returns its name. Its declared type is passed over: tools get that wrong, so the content decides.
    fn net(&mut self, element: &Element) -> Result<String, Error> {
        let [id, _] = element.attributes(["id", "type"])?;
        let name = self.objects()?;
        Ok(name.or(id.map(String::from)).unwrap_or_default())
    }

    /// The content of a net or a page. Returns its name.
    fn objects(&mut self) -> Result<Option<String>, Error> {
        let mut name = None;
        while let Some(child) = self.xml.child()? {
            let blame = |error| child.blame(error);
            match child.name() {
                "place" => self.place(&child).map_err(blame)?,
                "transition" => self.transition(&child).map_err(blame)?,
                "arc" => self.arc(&child).map_err(blame)?,
                "referencePlace" => self.reference(&child, NodeKind::Place).map_err(blame)?,
                "referenceTransition" => self.reference(&child, NodeKind::Transition).map_err(blame)?,
                "page" => {
                    child.attributes(["id"])?;
                    self.objects()?;
                }
                "name" => name = self.name()?,
                "declaration" => self.coloured.declaration(&mut self.xml, &child)?,
                _ => self.decoration(&child)?,
            }
        }
        Ok(name)
    }

    fn place(&mut self, element: &Element) -> Result<(), Error> {
        let [id] = element.attributes(["id"])?;
        let id = element.required("id", id)?.into_owned();
        let (name, initial) = self.labels(Some(MARKING), coloured::OF_PLACE)?;
        let name = name.filter(|name| *name != id);
        let place = Place { id, name, line: element.line, initial: initial.unwrap_or(MARKING.least), capacity: None };
        self.coloured.end_place(self.graph.add_place(place).map_err(|kind| kind.at(element.line))?);
        Ok(())
    }

    fn transition(&mut self, element: &Element) -> Result<(), Error> {
        let [id] = element.attributes(["id"])?;
        let id = element.required("id", id)?.into_owned();
        let (name, _) = self.labels(None, coloured::OF_TRANSITION)?;
        let name = name.filter(|name| *name != id);
        let transition = Transition { id, name, line: element.line, ..Transition::default() };
        self.coloured.end_transition(self.graph.add_transition(transition).map_err(|kind| kind.at(element.line))?);
        Ok(())
    }

    fn arc(&mut self, element: &Element) -> Result<(), Error> {
        let [id, source, target] = element.attributes(["id", "source", "target"])?;
        let ends = [&*element.required("source", source)?, &*element.required("target", target)?];
        let weight = self.labels(Some(WEIGHT), coloured::OF_ARC)?.1.unwrap_or(WEIGHT.least);
        let id = id.unwrap_or_default();
        let weight = self.coloured.end_arc(&id, ends, weight);
        self.graph.add_arc(&id, ends, weight, element.line).map_err(|kind| kind.at(element.line))
    }

    fn reference(&mut self, element: &Element, kind: NodeKind) -> Result<(), Error> {
        let [id, target] = element.attributes(["id", "ref"])?;
        let (id, target) = (element.required("id", id)?, element.required("ref", target)?);
        self.labels(None, &[])?;
        self.graph.add_reference(&id, kind, &target, element.line).map_err(|kind| kind.at(element.line))
    }

    /// The content of a node or an arc: its name, and the number that it may carry. `high_level` labels are kept.
    fn labels(&mut self, count: Option<Count>, high_level: &[&str]) -> Result<(Option<String>, Option<i64>), Error> {
        let (mut name, mut number) = (None, None);
        while let Some(child) = self.xml.child()? {
            match count {
                Some(count) if child.name() == count.element => once(&mut number, &child, self.count(&child, count)?)?,
                _ if high_level.contains(&child.name()) => self.coloured.label(&mut self.xml, &child)?,
                _ if child.name() == "name" => name = self.name()?,
                _ => self.decoration(&child)?,
            }
        }
        Ok((name, number.flatten()))
    }

    /// A name changes no behaviour, so anything may stand in it.
    fn name(&mut self) -> Result<Option<String>, Error> {
        let mut name = None;
        while let Some(child) = self.xml.child()? {
            match child.name() {
                "text" => name = Some(self.xml.text()?),
                _ => self.xml.skip()?,
            }
        }
        Ok(name.filter(|name| !name.is_empty()))
    }

    fn count(&mut self, element: &Element, count: Count) -> Result<Option<i64>, Error> {
        element.attributes([])?;
        let mut number = None;
        while let Some(child) = self.xml.child()? {
            if child.name() == "text" {
                once(&mut number, &child, count.parse(&self.xml.text()?).map_err(|kind| kind.at(child.line))?)?;
            } else {
                self.decoration(&child)?;
            }
        }
        Ok(number)
    }

    /// The elements that may stand anywhere. Every element that the grammar does not expect ends up here.
    fn decoration(&mut self, element: &Element) -> Result<(), Error> {
        match element.name() {
            "graphics" => {
                self.skipped_graphics = true;
                self.xml.skip()
            }
            "documentation" => self.xml.skip(),
            "toolspecific" => self.tool_specific(element),
            _ => Err(element.unsupported()),
        }
    }

    fn tool_specific(&mut self, element: &Element) -> Result<(), Error> {
        let tool = excerpt(&element.attribute("tool")?.unwrap_or_default());
        if tool == "nupn" && self.nupn.is_none() {
            self.nupn = Some(Nupn::read(&mut self.xml)?);
            return Ok(());
        }
        if TIMED_TOOLS.contains(&tool.as_str()) && !self.skipped_tools.contains(&tool) {
            let message =
                format!("the priorities and times of {tool:?} are ignored, so the net may have more behaviour");
            self.warnings.push(Warning { line: element.line, message });
        }
        self.skipped_tools.insert(tool);
        self.xml.skip()
    }
}

/// A label that holds a number of tokens.
#[derive(Clone, Copy)]
struct Count {
    element: &'static str,
    /// The least value, which is also the default.
    least: i64,
}

const MARKING: Count = Count { element: "initialMarking", least: 0 };
const WEIGHT: Count = Count { element: "inscription", least: 1 };

impl Count {
    fn parse(self, text: &str) -> Result<i64, ErrorKind> {
        match text.parse::<i64>().map_err(|error| *error.kind()) {
            Ok(number) if number > MAX_TOKENS => Err(ErrorKind::TooManyTokens(number.to_string())),
            Ok(number) if number >= self.least => Ok(number),
            Err(IntErrorKind::PosOverflow) => Err(ErrorKind::TooManyTokens(printable(text))),
            _ => Err(ErrorKind::BadNumber { text: excerpt(text), least: self.least }),
        }
    }
}

/// Fills `slot` with the value of an `element` that may occur only once.
fn once<T>(slot: &mut Option<T>, element: &Element, value: T) -> Result<(), Error> {
    match slot.replace(value) {
        Some(_) => Err(ErrorKind::Repeated(element.name().to_owned()).at(element.line)),
        None => Ok(()),
    }
}
