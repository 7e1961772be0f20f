//! Priorities and final markings. They may name nodes that come later in the file.

use std::collections::BTreeMap;

use spelunk_petri::{Marking, Net, PlaceId, Priority, TransitionId};

use crate::document::Parser;
use crate::error::excerpt;
use crate::graph::Nodes;
use crate::stochastic::Level;
use crate::xml::Element;
use crate::{Error, ErrorKind, Limit};

/// The id in an `idref`, and its line.
type Mention = (String, u32);

#[derive(Default)]
pub(crate) struct Extras {
    levels: BTreeMap<Level, Vec<TransitionId>>,
    /// The line of the first transition without a distribution of its delay, and whether any has one.
    undistributed: Option<u32>,
    has_distributions: bool,
    /// The higher and the lower transitions of each rule.
    rules: Vec<[Vec<Mention>; 2]>,
    finals: Vec<Vec<(Mention, i64)>>,
    /// The final marking that the places themselves declare.
    labelled: Marking,
}

impl Extras {
    pub fn rank(&mut self, transition: TransitionId, level: Level) {
        self.levels.entry(level).or_default().push(transition);
    }

    /// Notes whether the transition on `line` has a distribution.
    pub fn note_distribution(&mut self, is_given: bool, line: u32) {
        if is_given {
            self.has_distributions = true;
        } else {
            self.undistributed.get_or_insert(line);
        }
    }

    pub fn end_with(&mut self, place: PlaceId, tokens: i64) {
        self.labelled.push((place, tokens));
    }

    pub fn link(self, net: &mut Net, nodes: &Nodes) -> Result<(), Error> {
        if let Some(line) = self.undistributed.filter(|_| self.has_distributions && self.levels.len() > 1) {
            return Err(
                ErrorKind::Missing("the distribution that ranks this transition among the others".into()).at(line)
            );
        }
        let levels: Vec<_> = self.levels.into_values().collect();
        net.priorities
            .extend(levels.windows(2).map(|pair| Priority { higher: pair[1].clone(), lower: pair[0].clone() }));
        let transition = |it: &Mention| nodes.transition(&it.0).ok_or_else(|| unknown("transition", it));
        for sides in &self.rules {
            let [higher, lower] = sides.each_ref().map(|side| side.iter().map(transition).collect::<Result<_, _>>());
            net.priorities.push(Priority { higher: higher?, lower: lower? });
        }
        for entries in &self.finals {
            let mut marking = BTreeMap::new();
            for (mention, tokens) in entries {
                let place = nodes.place(&mention.0).ok_or_else(|| unknown("place", mention))?;
                if marking.insert(place, *tokens).is_some() {
                    return Err(ErrorKind::Repeated(format!("the place {:?}", excerpt(&mention.0))).at(mention.1));
                }
            }
            net.finals.push(marking.into_iter().collect());
        }
        net.finals.push(self.labelled);
        // ProM writes a marking without tokens where none was chosen.
        net.finals.iter_mut().for_each(|marking| marking.retain(|&(_, tokens)| tokens > 0));
        net.finals.retain(|marking| !marking.is_empty());
        Ok(Limit::Finals.check(net.finals.len() as u64 * net.places.len() as u64)?)
    }
}

fn unknown(kind: &'static str, (id, line): &Mention) -> Error {
    ErrorKind::Undeclared { kind, id: excerpt(id) }.at(*line)
}

fn mention(element: &Element) -> Result<Mention, Error> {
    Ok((element.required("idref", element.attribute("idref")?)?.into_owned(), element.line))
}

impl Parser<'_> {
    /// A `<place>` in here is no place of the net.
    pub fn final_markings(&mut self) -> Result<(), Error> {
        while self.child_named(&["marking"])?.is_some() {
            let mut entries = Vec::new();
            while let Some(place) = self.child_named(&["place"])? {
                let missing = || ErrorKind::Missing("the number of tokens in a final marking".into()).at(place.line);
                entries.push((mention(&place)?, self.label(&place)?.ok_or_else(missing)?.count(0)?));
            }
            self.extras.finals.push(entries);
        }
        Ok(())
    }

    pub fn priorities(&mut self) -> Result<(), Error> {
        while self.child_named(&["rule"])?.is_some() {
            let mut sides = [Vec::new(), Vec::new()];
            while let Some(member) = self.child_named(&["higher", "lower"])? {
                sides[usize::from(member.name() == "lower")].push(mention(&member)?);
                self.child_named(&[])?;
            }
            self.extras.rules.push(sides);
        }
        Ok(())
    }

    fn child_named(&mut self, names: &[&str]) -> Result<Option<Element>, Error> {
        match self.xml.child()? {
            Some(child) if !names.contains(&child.name()) => Err(child.unsupported()),
            child => Ok(child),
        }
    }
}
