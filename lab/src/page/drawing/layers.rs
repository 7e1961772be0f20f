//! The nodes of a drawing in ordered layers, by the method of Sugiyama, Tagawa and Toda.
//!
//! A node's layer is its distance along the longest path, once the arrows that close cycles are turned round. An arrow
//! gets a **bend** in each layer that it passes. Sweeps by barycentre then order each layer.

use super::Drawing;

const SWEEPS: usize = 12;

/// The nodes keep their positions as ids, and bends come after them.
pub(super) struct Layers {
    pub rows: Vec<Vec<usize>>,
    pub layer: Vec<usize>,
    /// For each id, its neighbours in the layer above and in the one below.
    pub neighbours: Vec<[Vec<usize>; 2]>,
    /// For each arrow, the ids from its source to its target.
    pub chains: Vec<Vec<usize>>,
}

impl Layers {
    pub fn new(drawing: &Drawing) -> Self {
        let layer = layering(drawing);
        let mut all = Self { rows: Vec::new(), layer: Vec::new(), neighbours: Vec::new(), chains: Vec::new() };
        for &layer in &layer {
            all.add(layer);
        }
        for arrow in &drawing.arrows {
            let [from, to] = arrow.ends;
            let [upper, lower] = if layer[from] <= layer[to] { [from, to] } else { [to, from] };
            let bends = Vec::from_iter((layer[upper] + 1..layer[lower]).map(|layer| all.add(layer)));
            let mut chain = [vec![upper], bends, vec![lower]].concat();
            for link in chain.windows(2).filter(|_| from != to) {
                all.neighbours[link[0]][1].push(link[1]);
                all.neighbours[link[1]][0].push(link[0]);
            }
            if upper != from {
                chain.reverse();
            }
            all.chains.push(chain);
        }
        all.untangle();
        all
    }

    fn add(&mut self, layer: usize) -> usize {
        self.rows.resize(self.rows.len().max(layer + 1), Vec::new());
        self.rows[layer].push(self.layer.len());
        self.neighbours.push(Default::default());
        self.layer.push(layer);
        self.layer.len() - 1
    }

    /// Sweeps down and up in turn, and keeps the order with the fewest crossings.
    fn untangle(&mut self) {
        let mut position = vec![0; self.layer.len()];
        let number =
            |row: &[usize], position: &mut [usize]| row.iter().enumerate().for_each(|(at, &id)| position[id] = at);
        self.rows.iter().for_each(|row| number(row, &mut position));
        let mut best = (self.crossings(&position), self.rows.clone());
        for side in (0..SWEEPS).map(|sweep| sweep % 2) {
            for step in 0..self.rows.len() {
                let layer = if side == 0 { step } else { self.rows.len() - 1 - step };
                self.rows[layer].sort_by_cached_key(|&id| {
                    let others = &self.neighbours[id][side];
                    let sum: usize = others.iter().map(|&other| position[other]).sum();
                    (1024 * sum).checked_div(others.len()).unwrap_or(1024 * position[id])
                });
                number(&self.rows[layer], &mut position);
            }
            best = best.min((self.crossings(&position), self.rows.clone()));
        }
        self.rows = best.1;
    }

    fn crossings(&self, position: &[usize]) -> usize {
        let below = |row: &Vec<usize>| -> usize {
            let links =
                row.iter().flat_map(|&id| self.neighbours[id][1].iter().map(move |&to| (position[id], position[to])));
            let links = Vec::from_iter(links);
            links.iter().map(|one| links.iter().filter(|other| one.0 < other.0 && one.1 > other.1).count()).sum()
        };
        self.rows.iter().map(below).sum()
    }
}

/// The layer of each node. The ends of an arrow never share one, unless it is a loop.
fn layering(drawing: &Drawing) -> Vec<usize> {
    let order = order(drawing);
    let ends = || drawing.arrows.iter().flat_map(|arrow| [arrow.ends, [arrow.ends[1], arrow.ends[0]]]);
    let mut layer = vec![0; order.len()];
    let others = |node: usize, among: &[usize]| -> Vec<usize> {
        ends().filter(|ends| ends[0] == node && among.contains(&ends[1])).map(|ends| ends[1]).collect()
    };
    for (index, &node) in order.iter().enumerate() {
        layer[node] = others(node, &order[..index]).iter().map(|&above| layer[above] + 1).max().unwrap_or(0);
    }
    // A node with more arrows below than above it sinks as far as it can, which shortens them.
    for (index, &node) in order.iter().enumerate().rev() {
        let below = others(node, &order[index + 1..]);
        if below.len() > others(node, &order[..index]).len() {
            layer[node] = below.iter().map(|&below| layer[below] - 1).min().expect("there is one");
        }
    }
    layer
}

/// The nodes in an order that most arrows follow.
///
/// The next is one that all its sources have come before, as when a net fires. Only where there is none does an arrow
/// have to point up, and then it is one into the node that was reached first.
fn order(drawing: &Drawing) -> Vec<usize> {
    let all = 0..drawing.nodes.len();
    let mut order = Vec::from_iter(all.clone().filter(|&node| drawing.nodes[node].is_start));
    let mut waiting = Vec::from_iter(all.filter(|&node| !drawing.nodes[node].is_start));
    let mut rank = vec![None; drawing.nodes.len()];
    order.iter().for_each(|&node| rank[node] = Some(0));
    while !waiting.is_empty() {
        let urgency = |&index: &usize| {
            let into = drawing.arrows.iter().filter(|it| it.ends[1] == waiting[index] && it.ends[0] != it.ends[1]);
            let sources = into.map(|arrow| rank[arrow.ends[0]]);
            (sources.clone().any(|rank| rank.is_none()), sources.flatten().min().unwrap_or(usize::MAX))
        };
        let next = waiting.remove((0..waiting.len()).min_by_key(urgency).expect("one is waiting"));
        rank[next] = Some(order.len());
        order.push(next);
    }
    order
}
