//! PIPE's classes of tokens, as in `Default,1,Red,2`. A place that has several becomes one place for each.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use spelunk_ir::{Id, define_id};
use spelunk_petri::{Arc, Net, Place, PlaceId, TransitionId};

use crate::dialect::{Field, Owner};
use crate::document::Parser;
use crate::error::excerpt;
use crate::fields::{Value, count};
use crate::xml::Element;
use crate::{Error, ErrorKind, Limit};

define_id! {
    /// A class of tokens. Every place has the first.
    #[derive(Default)]
    pub(crate) ClassId
}

#[derive(Default)]
pub(crate) struct TokenClasses {
    /// Those of which a marking or an arc has tokens.
    used: IndexSet<String, RandomState>,
    disabled: IndexSet<String, RandomState>,
    /// The places for all classes but the first.
    parts: BTreeMap<(PlaceId, ClassId), PlaceId>,
    /// The inhibitor arcs that are about all classes of their place.
    zero_tests: Vec<(TransitionId, PlaceId)>,
}

impl TokenClasses {
    pub fn are_several(&self) -> bool {
        self.used.len() > 1
    }

    /// The class of a bare number.
    pub fn unnamed(&mut self) -> ClassId {
        self.named("Default")
    }

    fn named(&mut self, name: &str) -> ClassId {
        ClassId::new(self.used.get_index_of(name).unwrap_or_else(|| self.used.insert_full(name.into()).0))
    }

    /// The place of `net` for the tokens of this class in `place`.
    pub fn part(&mut self, net: &mut Net, place: PlaceId, class: ClassId) -> Result<PlaceId, ErrorKind> {
        if class == ClassId::default() {
            return Ok(place);
        }
        Limit::Places.check(net.places.len() as u64 + 1)?;
        Ok(*self.parts.entry((place, class)).or_insert_with(|| net.places.push(Place::default())))
    }

    pub fn add_zero_test(&mut self, transition: TransitionId, place: PlaceId) {
        self.zero_tests.push((transition, place));
    }

    /// Names the parts of each place, and lets a reset, a zero test, or with `inhibit_all` any inhibitor arc, reach them all.
    pub fn split(&self, net: &mut Net, inhibit_all: bool) -> Result<(), Error> {
        let parts_of = |place| self.parts.range((place, ClassId(0))..=(place, ClassId(u32::MAX)));
        for whole in net.places.ids().filter(|&place| parts_of(place).next().is_some()) {
            let Place { id, name, line, capacity, .. } = net.places[whole].clone();
            if capacity.is_some() {
                let (found, reason) = ("a capacity".into(), "the place holds tokens of several classes");
                return Err(ErrorKind::Unsupported { found, reason }.at(line).within("place", &id));
            }
            for (class, part) in parts_of(whole).map(|(key, &part)| (key.1, part)).chain([(ClassId(0), whole)]) {
                let with_class = |text: &String| format!("{}({})", excerpt(text), excerpt(&self.used[class.index()]));
                let part = &mut net.places[part];
                (part.id, part.name, part.line) = (with_class(&id), name.as_ref().map(with_class), line);
            }
        }
        // A file may show whose it is only after its arcs.
        let inhibitors = net.transitions.iter_mut().flat_map(|transition| &mut transition.inhibitors);
        inhibitors.filter(|_| inhibit_all).for_each(|arc| arc.weight = 1);
        let others = |place| parts_of(place).map(|(_, &part)| part);
        for transition in net.transitions.iter_mut().filter(|_| !self.parts.is_empty()) {
            transition.resets.extend(Vec::from_iter(transition.resets.iter().copied().flat_map(others)));
            let inhibiting = transition.inhibitors.iter().filter(|_| inhibit_all).flat_map(|arc| others(arc.place));
            transition.inhibitors.extend(Vec::from_iter(inhibiting.map(|place| Arc { place, weight: 1 })));
        }
        for &(transition, whole) in &self.zero_tests {
            net.transitions[transition].inhibitors.extend(others(whole).map(|place| Arc { place, weight: 1 }));
        }
        Ok(())
    }
}

impl Parser<'_> {
    pub fn token_class(&mut self, element: &Element) -> Result<(), Error> {
        let fields = self.fields(element, Owner::Setting)?;
        if fields.flag(Field::IsActive)? == Some(false) {
            self.classes.disabled.insert(fields.required(Field::Id, "id", element)?.into());
        }
        Ok(())
    }

    /// The tokens of each class that a marking or a weight has any of.
    pub fn amounts(&mut self, value: &Value<'_>) -> Result<Vec<(ClassId, i64)>, Error> {
        let items: Vec<&str> = match value.is_pipe && value.text.contains(',') {
            true => value.text.split(',').map(str::trim).collect(),
            false => vec!["Default", self.components.resolve(&value.text)],
        };
        let bad = || ErrorKind::BadNumber { text: excerpt(&value.text), least: 0 }.at(value.line);
        let mut amounts = Vec::new();
        for pair in items.chunks(2) {
            // In `1,000` the first part is no class.
            let [class, tokens] = *pair else { return Err(bad()) };
            if class.is_empty() || class.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(bad());
            }
            match count(tokens, 0).map_err(|kind| kind.at(value.line))? {
                0 => {}
                _ if self.classes.disabled.contains(class) => {
                    return Err(value.refuse("its class of tokens is disabled"));
                }
                tokens => amounts.push((self.classes.named(class), tokens)),
            }
            Limit::TokenClasses.check(self.classes.used.len() as u64).map_err(|kind| kind.at(value.line))?;
        }
        amounts.sort_unstable();
        let is_repeated = amounts.windows(2).any(|pair| pair[0].0 == pair[1].0);
        if is_repeated { Err(bad()) } else { Ok(amounts) }
    }
}
