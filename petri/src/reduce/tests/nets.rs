//! Seeded random nets in which the rules find work, and near misses of it.
//!
//! A small net is refined by the inverses of the rules, and then disturbed by stray arcs.

use fastrand::Rng;
use spelunk_ir::{BinaryOp, Expr, Id, Model, VarId};

use crate::{Arc, ArcKind, Net, Place, PlaceId, Transition, TransitionId, lower};

struct Builder {
    net: Net,
    rng: Rng,
}

/// A net, and some observations of it.
pub fn case(seed: u64) -> (Model, Vec<Expr>) {
    let mut builder = Builder { net: Net::default(), rng: spelunk_ir::random::rng(seed) };
    if seed.is_multiple_of(4) {
        builder.net = crate::random::net(seed);
    } else {
        builder.sparse();
    }
    (0..builder.rng.usize(..5)).for_each(|_| builder.refine());
    (0..builder.rng.usize(..5).saturating_sub(2)).for_each(|_| builder.stray_arc());
    builder.net.normalise().expect("it has no flaw");
    let mut model = lower(&builder.net);
    if builder.rng.bool() {
        model.facts = Default::default();
    }
    let observed = (0..builder.rng.usize(..3)).map(|_| observation(&model, &mut builder.rng)).collect();
    (model, observed)
}

fn observation(model: &Model, rng: &mut Rng) -> Expr {
    let place = |rng: &mut Rng| Expr::Var(VarId::new(rng.usize(..model.variables.len())));
    let sum = |rng: &mut Rng| Expr::Sum((0..rng.usize(1..5)).map(|_| place(rng)).collect());
    match rng.u8(..20) {
        0 => Expr::Deadlock,
        1..4 => model.commands[spelunk_ir::CommandId::new(rng.usize(..model.commands.len()))].enabled(),
        4..7 => sum(rng),
        7..9 => Expr::binary(BinaryOp::Le, sum(rng), sum(rng)),
        9 => Expr::Or(vec![place(rng), observation(model, rng)]),
        10..14 => Expr::binary(BinaryOp::Ge, place(rng), Expr::Const(rng.i64(1..3))),
        _ => place(rng),
    }
}

impl Builder {
    fn place(&mut self, initial: i64) -> PlaceId {
        self.net.places.push(Place { id: format!("p{}", self.net.places.len()), initial, ..Place::default() })
    }

    fn transition(&mut self, transition: Transition) -> TransitionId {
        self.net.transitions.push(Transition { id: format!("t{}", self.net.transitions.len()), ..transition })
    }

    fn step(&mut self, inputs: Vec<Arc>, outputs: Vec<Arc>) -> TransitionId {
        self.transition(Transition { inputs, outputs, ..Transition::default() })
    }

    fn any_place(&mut self) -> PlaceId {
        PlaceId::new(self.rng.usize(..self.net.places.len()))
    }

    fn any_transition(&mut self) -> TransitionId {
        TransitionId::new(self.rng.usize(..self.net.transitions.len()))
    }

    fn arc(&mut self, place: PlaceId) -> Arc {
        Arc { place, weight: if self.rng.u8(..8) == 0 { 2 } else { 1 } }
    }

    fn arcs(&mut self, count: usize) -> Vec<Arc> {
        Vec::from_iter((0..count).map(|_| self.any_place())).into_iter().map(|place| self.arc(place)).collect()
    }

    fn few_tokens(&mut self) -> i64 {
        [0, 0, 0, 0, 0, 1, 1, 2][self.rng.usize(..8)]
    }

    fn sparse(&mut self) {
        for index in 0..self.rng.usize(2..7) {
            let initial = self.few_tokens() + i64::from(index == 0);
            self.place(initial);
        }
        let is_ring = self.rng.bool();
        for index in 0..self.net.places.len() + self.rng.usize(..3) {
            let extra = usize::from(self.rng.u8(..4) == 0);
            let (mut inputs, mut outputs) = (self.arcs(extra), self.arcs(extra + usize::from(!is_ring)));
            let [here, next] = [index, index + 1].map(|number| PlaceId::new(number % self.net.places.len()));
            inputs.push(Arc { place: here, weight: 1 });
            outputs.extend(is_ring.then_some(Arc { place: next, weight: 1 }));
            self.step(inputs, outputs);
        }
    }

    fn refine(&mut self) {
        let (transition, place, tokens) = (self.any_transition(), self.any_place(), self.few_tokens());
        let old = self.net.transitions[transition].clone();
        match self.rng.u8(..13) {
            0..4 => self.split(transition, tokens),
            4 | 5 => {
                let (twin, is_cycle) = (self.place(tokens), self.rng.bool());
                self.share(place, twin, is_cycle);
            }
            6 | 7 => self.shadow(place, tokens),
            8 => {
                let reads = self.rng.usize(..2);
                let reads = self.arcs(reads);
                self.transition(Transition { reads, ..old });
            }
            9 => {
                let (start, outputs) = (self.place(tokens + 1), self.arcs(1));
                let input = self.arc(start);
                self.step(vec![input], outputs);
            }
            11 => {
                let place = if self.rng.bool() { self.place(0) } else { place };
                let by_way_of = Arc { place, weight: 1 };
                self.step(old.inputs, vec![by_way_of]);
                self.step(vec![by_way_of], old.outputs);
            }
            10 => _ = self.step(old.inputs.clone(), old.inputs),
            _ => {
                let (supply, reads) = (self.place(tokens), self.rng.usize(..2));
                let (reads, output, input) = (self.arcs(reads), self.arc(supply), self.arc(supply));
                self.transition(Transition { reads, outputs: vec![output], ..Transition::default() });
                self.net.transitions[transition].inputs.push(input);
            }
        }
    }

    /// Puts a place in the middle of `transition`.
    fn split(&mut self, transition: TransitionId, tokens: i64) {
        let middle = self.place(tokens);
        let (given, taken) = (self.arc(middle), self.arc(middle));
        let first = &mut self.net.transitions[transition];
        let mut inputs = first.inputs.split_off(self.rng.usize(1..3).min(first.inputs.len()));
        let outputs = first.outputs.split_off(usize::from(self.rng.u8(..4) == 0).min(first.outputs.len()));
        first.outputs.push(given);
        inputs.push(taken);
        if self.rng.u8(..3) == 0 {
            let elsewhere = self.arcs(outputs.len());
            self.step(inputs.clone(), elsewhere);
        }
        self.step(inputs, outputs);
    }

    /// Lets `twin` get some of the tokens of `place`, and either pass them to and fro or use them alike.
    fn share(&mut self, place: PlaceId, twin: PlaceId, is_cycle: bool) {
        for id in self.net.transitions.ids() {
            let mut copy = self.net.transitions[id].clone();
            if let Some(arc) = copy.inputs.iter_mut().find(|arc| arc.place == place) {
                arc.place = twin;
                if !is_cycle || self.rng.bool() {
                    self.transition(copy);
                }
            }
            let outputs = self.net.transitions[id].outputs.iter_mut();
            outputs.filter(|arc| arc.place == place && self.rng.bool()).for_each(|arc| arc.place = twin);
        }
        for (from, to) in [(place, twin), (twin, place)].into_iter().filter(|_| is_cycle) {
            self.step(vec![Arc { place: from, weight: 1 }], vec![Arc { place: to, weight: 1 }]);
        }
    }

    /// Adds a place that follows `place`, or the sum of it and another, with about as many tokens.
    fn shadow(&mut self, place: PlaceId, tokens: i64) {
        let followed = [place, if self.rng.bool() { place } else { self.any_place() }];
        let held: i64 = followed.iter().map(|&place| self.net.places[place].initial).sum();
        let initial = (held + tokens - i64::from(self.rng.u8(..4) == 0)).max(0);
        let shadow = self.place(initial);
        for arcs in
            self.net.transitions.iter_mut().flat_map(|transition| [&mut transition.inputs, &mut transition.outputs])
        {
            let weight = followed
                .iter()
                .flat_map(|&place| arcs.iter().filter(move |arc| arc.place == place))
                .map(|arc| arc.weight);
            let weight: i64 = weight.sum();
            arcs.extend((weight > 0).then_some(Arc { place: shadow, weight }));
        }
    }

    fn stray_arc(&mut self) {
        use ArcKind::{Inhibitor, Input, Output, Read, Reset};
        let kind = [Input, Output, Read, Read, Inhibitor, Reset][self.rng.usize(..6)];
        let (transition, arc) = (self.any_transition(), self.arcs(1)[0]);
        self.net.transitions[transition].add(kind, arc);
    }
}
