//! Reads and writes sorts, binders and the nodes of a coloured net.

use std::fmt::{self, Display, Formatter, from_fn};

use super::parse::{Parser, append};
use super::print::{list, name};
use super::scanner::Parsed;
use crate::sort::{Domain, Sort};
use crate::{Binders, ColouredPlace, ColouredTransition, Diagnostic, Model, Site};

/// The sorts of a model, each once. The text refers to them by their positions.
pub(super) struct Sorts<'m>(Vec<&'m Sort>);

impl<'m> Sorts<'m> {
    pub fn of(model: &'m Model) -> Self {
        let places = model.colouring.iter().flat_map(|colouring| &colouring.places).map(|place| &place.domain);
        let mut distinct = Vec::new();
        for sort in
            places.chain(model.commands.iter().map(|command| &command.binders.domain)).flat_map(|domain| &domain.sorts)
        {
            distinct.extend((!distinct.contains(&sort)).then_some(sort));
        }
        Self(distinct)
    }

    pub fn write_declarations(&self, f: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|sort| match sort {
            Sort::Enumeration(enumeration) => {
                writeln!(
                    f,
                    "sort {:?} [{}]{}",
                    enumeration.id,
                    list(enumeration.constants.iter().map(|constant| name(constant))),
                    if enumeration.is_partial { " partial" } else { "" }
                )
            }
            Sort::Range { start, size } => writeln!(f, "sort {size} from {start}"),
        })
    }

    pub fn write_binders(&self, f: &mut Formatter, binders: &Binders) -> fmt::Result {
        if binders.is_empty() {
            return Ok(());
        }
        write!(
            f,
            " for [{}] in {}",
            list(binders.names.iter().map(|binder| name(binder))),
            self.domain(&binders.domain)
        )
    }

    pub fn write_colouring(&self, f: &mut Formatter, model: &Model) -> fmt::Result {
        let Some(colouring) = &model.colouring else { return Ok(()) };
        writeln!(f, "coloured")?;
        for place in &colouring.places {
            let part = |&(colour, id)| from_fn(move |f| write!(f, "{colour}: {}", model.variable(id)));
            let (names, domain) = (names(&place.name, &place.alias), self.domain(&place.domain));
            writeln!(f, "multiset {names} of {domain} = [{}]", list(place.parts.iter().map(part)))?;
        }
        colouring.transitions.iter().try_for_each(|transition| {
            writeln!(
                f,
                "transition {} = {} to {}",
                names(&transition.name, &transition.alias),
                transition.commands.start,
                transition.commands.end
            )
        })
    }

    fn domain(&self, domain: &Domain) -> String {
        let positions = domain.sorts.iter().filter_map(|sort| self.0.iter().position(|known| *known == sort));
        format!("[{}]", list(positions))
    }
}

fn names(own: &str, alias: &Option<String>) -> impl Display {
    from_fn(move |f| write!(f, "{own:?}").and_then(|()| alias.iter().try_for_each(|alias| write!(f, " or {alias:?}"))))
}

impl Parser<'_> {
    pub fn sort(&mut self) -> Parsed<()> {
        let sort = if self.input.peek() == Some('"') {
            let id = self.input.string()?;
            let constants = self.after("[")?.list("]", Self::owned_name)?;
            if self.input.eat("partial") { Sort::partial(id, constants) } else { Sort::enumeration(id, constants) }
        } else {
            Sort::Range { size: self.input.number()?, start: self.after("from")?.input.number()? }
        };
        self.sorts.push(sort);
        Ok(())
    }

    pub fn binders(&mut self) -> Parsed<Binders> {
        if !self.input.eat("for") {
            return Ok(Binders::default());
        }
        Ok(Binders { names: self.after("[")?.list("]", Self::owned_name)?, domain: self.after("in")?.domain()? })
    }

    pub fn coloured_place(&mut self) -> Parsed<Site> {
        let ((name, alias), domain) = (self.names()?, self.after("of")?.domain()?);
        let parts = self
            .after("=")?
            .after("[")?
            .list("]", |parser| Ok((parser.input.number()?, parser.after(":")?.variable()?)))?;
        let places = &mut self.model.colouring.get_or_insert_default().places;
        Ok(Site::ColouredPlace(append(places, ColouredPlace { name, alias, domain, parts })))
    }

    pub fn coloured_transition(&mut self) -> Parsed<Site> {
        let (name, alias) = self.names()?;
        let commands = self.after("=")?.input.number()?..self.after("to")?.input.number()?;
        let transitions = &mut self.model.colouring.get_or_insert_default().transitions;
        Ok(Site::ColouredTransition(append(transitions, ColouredTransition { name, alias, commands })))
    }

    fn names(&mut self) -> Parsed<(String, Option<String>)> {
        Ok((self.input.string()?, self.input.eat("or").then(|| self.input.string()).transpose()?))
    }

    fn owned_name(&mut self) -> Parsed<String> {
        Ok(self.input.name("a name")?.into_owned())
    }

    fn domain(&mut self) -> Parsed<Domain> {
        let sort = |parser: &mut Self| {
            let (start, number) = (parser.input.position(), parser.input.number::<usize>()?);
            let unknown = || Diagnostic::error(parser.input.since(start), format!("there is no sort {number}"));
            parser.sorts.get(number).cloned().ok_or_else(unknown)
        };
        Ok(Domain { sorts: self.after("[")?.list("]", sort)? })
    }
}
