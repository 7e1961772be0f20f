//! Libraries with the interface of DiVinE 2's `.dve2C` files, which Spot and LTSmin load.
//!
//! A state there is a vector of `int`s, its slots. Such a library is one of ours with `dve2c_exports.rs` on top, which
//! packs a vector, calls the kernel and unpacks the targets. LTSmin fires single commands on vectors of which only the
//! slots that they read are meaningful, so the layout assumes nothing about which states are reachable.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use spelunk_ir::access::{Access, Cell};
use spelunk_ir::{Expr, IdVec, Model, Role, VarId, Variable};

use super::Source;
use super::routine::decimal;
use super::tables::Statics;
use crate::{Guesses, Layout, Program, Reading, TooLarge, Tuning};

const EXPORTS: &str = include_str!("dve2c_exports.rs");

/// Why a model has no `.dve2C`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Inexpressible {
    #[error("a .dve2C cannot be made of a coloured net that stays folded")]
    Binders,
    #[error("a .dve2C keeps values in 32 bits, and `{0}` needs more")]
    Wide(String),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

impl Source {
    /// The source of such a library for `model` without its property.
    pub fn dve2c(model: &Model) -> Result<Self, Inexpressible> {
        let model = &Model { property: None, ..model.clone() };
        if model.commands.iter().any(|command| !command.binders.is_empty()) {
            return Err(Inexpressible::Binders);
        } else if let Some(variable) = model.variables.iter().find(|variable| !fits_an_int(variable)) {
            return Err(Inexpressible::Wide(variable.name.clone()));
        }
        let tuning = Tuning { ranges: false, invariants: false, units: false, ..Tuning::default() };
        let layout = Layout::new(model, &[], &Guesses::uniform(model, i32::BITS as u8 - 1), tuning);
        let guards = Vec::from_iter(model.commands.iter().map(|command| Expr::And(command.guard.clone())));
        let mut statics = Statics::default();
        let interface = interface(model, &layout, &mut statics);
        Ok(Self::new(&Program::new(model, &layout, &guards, tuning)?, model).with(interface, statics, EXPORTS))
    }
}

/// A place is held to that by the library.
fn fits_an_int(variable: &Variable) -> bool {
    let ends = [variable.range.min, variable.range.max];
    let values = if variable.role == Role::Tokens { &variable.initial[..] } else { &ends };
    values.iter().all(|&value| i32::try_from(value).is_ok())
}

fn interface(model: &Model, layout: &Layout, statics: &mut Statics) -> TokenStream {
    let (mut slot_types, mut types, mut fields) = (Vec::new(), vec![("int", &[][..])], Vec::new());
    let (counts, readings) = (slot_counts(model), layout.readings());
    let mut readings = readings.iter();
    for (variable, &count) in model.variables.iter().zip(counts.iter()) {
        let mut own_type = 0;
        if let (Role::Location(locations), 1..) = (&variable.role, count) {
            own_type = types.len() as u32;
            types.push((&variable.name, locations));
        }
        slot_types.resize(slot_types.len() + count, own_type);
        fields.extend(&Vec::from_iter(readings.by_ref().take(variable.initial.len()).map(field))[..count]);
    }
    let names = Vec::from_iter(slot_names(model, &counts).iter().map(|name| c_string(name)));
    let types = types.into_iter().map(|(name, values)| {
        let (name, values) = (c_string(name), values.iter().map(|value| c_string(value)));
        quote! { (#name, &[#(#values),*]) }
    });
    let fields = statics.numbers("SLOT_FIELDS", fields.as_flattened());
    let (slots, slot_types) = (decimal(names.len() as u64), statics.numbers("SLOT_TYPES", &slot_types));
    let (first_spans, spans) = spans(model, &counts);
    let (first_spans, spans) = (statics.numbers("FIRST_SPANS", &first_spans), statics.numbers("SPANS", &spans));
    quote! {
        const SLOTS: usize = #slots;
        static INTERFACE: extension::Interface = extension::Interface {
            names: &[#(#names),*], types: &[#(#types),*], slot_types: #slot_types, fields: #fields,
            first_spans: #first_spans, spans: #spans,
        };
    }
}

/// The slots of each variable: one for each element, unless it belongs to the property process.
fn slot_counts(model: &Model) -> IdVec<VarId, usize> {
    let idle = model.property_variables();
    model
        .variables
        .entries()
        .map(|(id, variable)| if idle.binary_search(&id).is_ok() { 0 } else { variable.initial.len() })
        .collect()
}

/// Names that Spot reads as they are meant. It drops blanks, ends a name at a comparison, and takes `P.x` for a slot
/// rather than for a location. A name that needs no change keeps it.
fn slot_names(model: &Model, counts: &IdVec<VarId, usize>) -> Vec<String> {
    let (mut names, mut taken) = (Vec::new(), HashSet::new());
    for (variable, &count) in model.variables.iter().zip(counts.iter()) {
        let own = (0..count).map(|element| variable.element_name(element));
        names.extend(own.map(|name| if model.is_net() { name } else { name.replacen("->", ".", 1) }));
        if let Role::Location(locations) = &variable.role {
            taken.extend(locations.iter().map(|location| format!("{}.{location}", variable.name)));
        }
    }
    let is_odd = |character: char| character.is_whitespace() || "=<>!".contains(character);
    let clashing =
        Vec::from_iter(names.iter_mut().filter(|name| name.contains(is_odd) || !taken.insert((**name).clone())));
    for name in clashing {
        *name = name.replace(is_odd, "_");
        while !taken.insert(name.clone()) {
            name.push('_');
        }
    }
    names
}

fn c_string(text: &str) -> Literal {
    Literal::c_string(&std::ffi::CString::new(text.replace('\0', "\\0")).expect("it has no zero left"))
}

/// Without invariants and units, a value is a constant plus at most one field.
fn field(reading: &Reading) -> [u32; 4] {
    let [word, shift, bits] =
        reading.terms.first().map_or([0; 3], |term| [term.word, term.shift.into(), term.bits.into()]);
    [word, shift, bits, reading.constant as u32]
}

/// The slots that each command touches and those that it writes, as `Interface` has them.
fn spans(model: &Model, counts: &IdVec<VarId, usize>) -> (Vec<u32>, Vec<u32>) {
    let next = |end: &mut u32, &count: &usize| {
        let start = std::mem::replace(end, *end + count as u32);
        Some([start, *end])
    };
    let whole: IdVec<VarId, [u32; 2]> = counts.iter().scan(0, next).collect();
    let span = |cell: &Cell| {
        let [start, end] = whole[cell.variable];
        cell.element
            .filter(|&element| element < end - start)
            .map_or([start, end], |element| [start + element, start + element + 1])
    };
    let (mut firsts, mut spans) = (vec![0], Vec::new());
    for Access { reads, writes } in model.commands.iter().map(Access::of) {
        // A write may not happen, and the slot then keeps the value that it had.
        for cells in [[reads, writes.clone()].concat(), writes] {
            spans.extend(cells.iter().flat_map(span));
            firsts.push(spans.len() as u32);
        }
    }
    (firsts, spans)
}
