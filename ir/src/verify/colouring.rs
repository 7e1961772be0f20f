//! The rules for sorts, binders and the nodes of a coloured net.

use super::{Flaw, Site, VerifyError, at, require, variable};
use crate::sort::{Domain, Sort};
use crate::{ColouredPlace, Id, Model, Role};

pub(super) fn verify_domain(domain: &Domain) -> Result<(), Flaw> {
    let times = |product: i64, sort: &Sort| product.checked_mul(sort.size().into()).filter(|&product| product > 0);
    let fits = |sort: &Sort| !matches!(*sort, Sort::Range { start, size } if start.checked_add(size.into()).is_none());
    require(domain.sorts.iter().try_fold(1, times).is_some() && domain.sorts.iter().all(fits), Flaw::BadDomain)
}

pub(super) fn verify_colouring(model: &Model) -> Result<(), VerifyError> {
    let mut is_part = vec![false; model.variables.len()];
    if let Some(colouring) = &model.colouring {
        for (index, place) in colouring.places.iter().enumerate() {
            at(Site::ColouredPlace(index), verify_place(model, place, &mut is_part))?;
        }
        let mut next = 0;
        for (index, transition) in colouring.transitions.iter().enumerate() {
            let commands = &transition.commands;
            let follows = std::mem::replace(&mut next, commands.end) == commands.start && commands.start <= next;
            let is_last = index + 1 == colouring.transitions.len();
            let divides = follows && (!is_last || next as usize == model.commands.len());
            at(Site::ColouredTransition(index), require(divides, Flaw::BadTransitions))?;
        }
        if let (Some(first), []) = (model.commands.ids().next(), &colouring.transitions[..]) {
            return at(Site::Command(first), Err(Flaw::BadTransitions));
        }
    }
    model.variables.entries().try_for_each(|(id, variable)| {
        let needs_place = variable.role == Role::Tokens && (variable.is_array || model.colouring.is_some());
        at(Site::Variable(id), require(is_part[id.index()] || !needs_place, Flaw::BadParts))
    })
}

fn verify_place(model: &Model, place: &ColouredPlace, is_part: &mut [bool]) -> Result<(), Flaw> {
    verify_domain(&place.domain)?;
    let mut next = 0;
    for &(first, id) in &place.parts {
        let part = variable(model, id)?;
        require(part.role == Role::Tokens, Flaw::NotTokens(id))?;
        require(first >= next && !std::mem::replace(&mut is_part[id.index()], true), Flaw::BadParts)?;
        next = first.saturating_add(part.initial.len() as u64);
    }
    require(next <= place.domain.size(), Flaw::BadParts)
}
