//! Lowering, and the facts that come with it.

mod algebra;
mod classes;
mod facts;
mod lowering;
mod random;
mod scout;
mod skeleton;
mod special;
mod unfolding;

use spelunk_petri::{Arc, Net, Place, PlaceId, Transition};

/// Builds nets, with ids made up from the nodes' numbers.
#[derive(Default)]
struct Builder(Net);

impl Builder {
    fn place(&mut self, initial: i64) -> PlaceId {
        self.0.places.push(Place { id: format!("p{}", self.0.places.len()), initial, ..Place::default() })
    }

    /// `length` places, with `tokens` in the first.
    fn places(&mut self, length: usize, tokens: i64) -> Vec<PlaceId> {
        (0..length).map(|index| self.place(if index == 0 { tokens } else { 0 })).collect()
    }

    /// Places that pass `tokens` round in a circle.
    fn ring(&mut self, length: usize, tokens: i64) -> Vec<PlaceId> {
        let ring = self.places(length, tokens);
        (0..length).for_each(|index| self.step(&[ring[index]], &[ring[(index + 1) % length]]));
        ring
    }

    /// A transition. A place that is listed several times gets an arc of that weight.
    fn step(&mut self, inputs: &[PlaceId], outputs: &[PlaceId]) {
        let arcs = |places: &[PlaceId]| {
            let mut places = places.to_vec();
            places.sort();
            places.chunk_by(PartialEq::eq).map(|same| Arc { place: same[0], weight: same.len() as i64 }).collect()
        };
        let id = format!("t{}", self.0.transitions.len());
        self.0.transitions.push(Transition {
            id,
            inputs: arcs(inputs),
            outputs: arcs(outputs),
            ..Transition::default()
        });
    }
}
