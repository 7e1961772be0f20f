//! The automorphisms of a net, by individualisation and refinement (McKay, 1981).
//!
//! One place after another is singled out, until colours tell all places apart. Then, from the last of those *bases* to
//! the first, each place of the same colour is tried in its stead. So the generators come level by level, and when the
//! work is spent, the levels that are finished are a whole group.
//!
//! Colours are hashes. A collision only makes the search longer, since each generator is verified.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use spelunk_base::mix;

use super::forms::{Forms, Head};
use super::net::Net;
use super::{Effort, orbits};
use crate::{Id, Threshold};

/// The places come first among its vertices. Then come the commands, and the parts of the conditions to keep.
pub(super) struct Graph {
    places: usize,
    colours: Vec<u64>,
    /// Both ends of each edge, and its label.
    edges: Vec<(u32, u32, u64)>,
}

/// What is found for one base: with those of the later levels, they generate all that fixes the earlier bases.
pub(super) struct Stabiliser {
    pub base: u32,
    pub generators: Vec<Vec<u32>>,
}

struct OutOfWork;

struct Search<'a> {
    graph: &'a Graph,
    is_kept: &'a mut dyn FnMut(&[u32]) -> bool,
    effort: Effort<'a>,
    bases: Vec<u32>,
    /// The colours before each base is singled out, and after the last.
    colourings: Vec<Vec<u64>>,
}

fn hash(thing: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    thing.hash(&mut hasher);
    hasher.finish()
}

impl Graph {
    pub fn new(net: &Net, forms: &Forms<'_>) -> Self {
        let mut graph =
            Self { places: net.places.len(), colours: net.places.iter().map(hash).collect(), edges: Vec::new() };
        for arcs in &net.commands {
            let command = graph.vertex(hash(("command", arcs.kind)));
            graph
                .edges
                .extend(arcs.changes.iter().map(|&(place, needs, adds)| (command, place.0, hash((needs, adds)))));
            graph.edges.extend(arcs.resets.iter().map(|place| (command, place.0, 1)));
            for clause in &arcs.clauses {
                let vertex = graph.vertex(hash("clause"));
                graph.edges.push((command, vertex, 2));
                graph.edges.extend(clause.0.iter().map(|test| match *test {
                    Threshold::Below(place, tokens) => (vertex, place.0, hash(("below", tokens))),
                    Threshold::AtLeast(place, tokens) => (vertex, place.0, hash(("at least", tokens))),
                }));
            }
        }
        graph.add_forms(forms);
        graph
    }

    fn add_forms(&mut self, forms: &Forms<'_>) {
        let first = self.colours.len() as u32;
        for form in forms.forms.iter() {
            let place = if let Head::Cell(place) = form.head { Some(place) } else { None };
            let vertex = self.vertex(if place.is_some() { hash("cell") } else { hash(form.head) });
            self.edges.extend(place.map(|place| (vertex, place, 3)));
            let label = |position: u64| if form.is_sorted { 4 } else { 5 + position };
            self.edges.extend(
                (0..).zip(&form.operands).map(|(position, operand)| (vertex, first + operand.0, label(position))),
            );
        }
        for (nth, root) in forms.roots.iter().enumerate() {
            let colour = &mut self.colours[first as usize + root.index()];
            *colour = hash((*colour, nth));
        }
    }

    fn vertex(&mut self, colour: u64) -> u32 {
        self.colours.push(colour);
        self.colours.len() as u32 - 1
    }
}

/// The levels that could be finished with `effort`, from the first base to the last. `is_kept` verifies a permutation.
pub(super) fn search(graph: &Graph, effort: Effort<'_>, is_kept: &mut dyn FnMut(&[u32]) -> bool) -> Vec<Stabiliser> {
    let mut search = Search { graph, is_kept, effort, bases: Vec::new(), colourings: Vec::new() };
    let (mut levels, mut generators) = (Vec::new(), Vec::new());
    if search.descend().is_ok() {
        for depth in (0..search.bases.len()).rev() {
            let known = generators.len();
            if search.complete(depth, &mut generators).is_err() {
                break;
            }
            levels.push(Stabiliser { base: search.bases[depth], generators: generators[known..].to_vec() });
        }
    }
    levels.reverse();
    levels
}

impl Search<'_> {
    fn spend(&mut self, work: usize) -> Result<(), OutOfWork> {
        self.effort.spend(work).then_some(()).ok_or(OutOfWork)
    }

    /// Gives each vertex the colours of its neighbours too, for as long as that tells more of them apart.
    fn refined(&mut self, mut colours: Vec<u64>) -> Result<Vec<u64>, OutOfWork> {
        let mut distinct = 0;
        loop {
            self.spend(self.graph.edges.len() + 6 * colours.len())?;
            let mut next = Vec::from_iter(colours.iter().map(|&colour| mix(colour)));
            for &(from, to, label) in &self.graph.edges {
                let (from, to) = (from as usize, to as usize);
                next[from] = next[from].wrapping_add(mix(colours[to] ^ label));
                next[to] = next[to].wrapping_add(mix(!colours[from] ^ label));
            }
            colours = next;
            let before = std::mem::replace(&mut distinct, HashSet::<_>::from_iter(&colours).len());
            if distinct <= before {
                return Ok(colours);
            }
        }
    }

    fn singled_out(&mut self, mut colours: Vec<u64>, place: u32) -> Result<Vec<u64>, OutOfWork> {
        colours[place as usize] = mix(!colours[place as usize]);
        self.refined(colours)
    }

    /// Chooses the bases, each from the fewest places that still share a colour.
    fn descend(&mut self) -> Result<(), OutOfWork> {
        let mut colours = self.refined(self.graph.colours.clone())?;
        loop {
            self.colourings.push(colours.clone());
            let Some(alike) = by_colour(&colours, 0..self.graph.places)
                .into_values()
                .filter(|it| it.len() > 1)
                .min_by_key(|it| (it.len(), it[0]))
            else {
                return Ok(());
            };
            self.bases.push(alike[0]);
            colours = self.singled_out(colours, alike[0])?;
        }
    }

    /// Adds to `generators` until they take the base at `depth` to every place that it can go to.
    fn complete(&mut self, depth: usize, generators: &mut Vec<Vec<u32>>) -> Result<(), OutOfWork> {
        let (base, places) = (self.bases[depth], self.graph.places);
        let (mut leaders, mut tried) = (orbits(places, generators), vec![base]);
        self.spend(places * generators.len())?;
        for place in self.like(depth, &self.colourings[depth]) {
            if tried.iter().any(|&other| leaders[other as usize] == leaders[place as usize]) {
                continue;
            }
            let colours = self.singled_out(self.colourings[depth].clone(), place)?;
            let wanted = [&self.bases[..depth], &[place]].concat();
            match self.extend(depth + 1, colours, &wanted)? {
                Some(generator) => {
                    leaders = orbits(places, &[leaders, generator.clone()]);
                    generators.push(generator);
                }
                None => tried.push(place),
            }
        }
        Ok(())
    }

    /// The places that have in `colours` the colour of the base at `depth`.
    fn like(&self, depth: usize, colours: &[u64]) -> Vec<u32> {
        let colour = self.colourings[depth][self.bases[depth] as usize];
        (0..self.graph.places as u32).filter(|&place| colours[place as usize] == colour).collect()
    }

    /// An automorphism that turns the colours at `depth` into `colours`, and takes the first bases to `wanted`.
    fn extend(&mut self, depth: usize, colours: Vec<u64>, wanted: &[u32]) -> Result<Option<Vec<u32>>, OutOfWork> {
        let sum = |colours: &[u64]| colours.iter().fold(0u64, |sum, &colour| sum.wrapping_add(colour));
        if sum(&colours) != sum(&self.colourings[depth]) {
            return Ok(None);
        }
        self.spend(8 * self.graph.places + self.graph.edges.len())?;
        let guess = guess(&self.colourings[depth][..self.graph.places], &colours);
        let fits =
            |guess: &Vec<u32>| self.bases.iter().zip(wanted).all(|(&base, &image)| guess[base as usize] == image);
        if let Some(guess) = guess.filter(fits).filter(|guess| (self.is_kept)(guess)) {
            return Ok(Some(guess));
        }
        for place in if depth < self.bases.len() { self.like(depth, &colours) } else { Vec::new() } {
            let next = self.singled_out(colours.clone(), place)?;
            if let Some(found) = self.extend(depth + 1, next, wanted)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

fn by_colour(colours: &[u64], places: impl Iterator<Item = usize>) -> HashMap<u64, Vec<u32>> {
    let mut alike = HashMap::<_, Vec<_>>::new();
    places.for_each(|place| alike.entry(colours[place]).or_default().push(place as u32));
    alike
}

/// A permutation that turns the colours `from` into `to` and moves as few places as it can. Most automorphisms of nets
/// move few, so this mostly ends the search long before all places are told apart (Darga, Sakallah and Markov, 2008).
fn guess(from: &[u64], to: &[u64]) -> Option<Vec<u32>> {
    let mut free = by_colour(to, (0..from.len()).rev().filter(|&place| from[place] != to[place]));
    (0..from.len())
        .map(|place| if from[place] == to[place] { Some(place as u32) } else { free.get_mut(&from[place])?.pop() })
        .collect()
}
