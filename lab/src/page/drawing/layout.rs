//! Coordinates for the layers of a drawing.

use super::layers::Layers;
use super::{Arrow, Drawing, LOOP, LOOP_LABEL, NODE_HEIGHT};

/// From the middle of one layer to that of the next.
const PITCH: f64 = NODE_HEIGHT + 36.0;
/// Between neighbours in a layer, and around the whole.
const GAP: f64 = 14.0;
const ROUNDS: usize = 40;

pub(super) type Point = (f64, f64);

pub(super) struct Layout {
    pub size: Point,
    /// The middle of each node.
    pub centres: Vec<Point>,
    /// For each arrow, two points or more from its source to its target.
    pub routes: Vec<Vec<Point>>,
}

impl Layout {
    pub fn new(drawing: &Drawing) -> Self {
        let layers = Layers::new(drawing);
        // How far each reaches to its left and right.
        let mut reach = Vec::from_iter(drawing.nodes.iter().map(|node| [node.width() / 2.0; 2]));
        for Arrow { ends: [node, _], label, .. } in drawing.arrows.iter().filter(|it| it.ends[0] == it.ends[1]) {
            reach[*node][1] = reach[*node][0] + LOOP + if label.is_empty() { 0.0 } else { LOOP_LABEL };
        }
        reach.resize(layers.layer.len(), [0.0; 2]);
        let mut x = balance(&layers, &reach);
        let left = x.iter().zip(&reach).map(|(x, reach)| x - reach[0]).fold(f64::INFINITY, f64::min);
        x.iter_mut().for_each(|x| *x += GAP / 2.0 - left);
        let width = x.iter().zip(&reach).map(|(x, reach)| x + reach[1]).fold(0.0, f64::max) + GAP / 2.0;
        let middle = |layer: usize| (GAP + NODE_HEIGHT) / 2.0 + PITCH * layer as f64;
        let mut centres = Vec::from_iter(x.iter().zip(&layers.layer).map(|(&x, &layer)| (x, middle(layer))));
        let routes = (0..layers.chains.len()).map(|arrow| route(arrow, &layers.chains, &centres, &reach)).collect();
        centres.truncate(drawing.nodes.len());
        Self { size: (width, middle(layers.rows.len().max(1) - 1) + middle(0)), centres, routes }
    }
}

/// Moves everything towards the mean of its neighbours, as far as the order and the widths in its layer allow.
fn balance(layers: &Layers, reach: &[[f64; 2]]) -> Vec<f64> {
    let mut x = vec![0.0; reach.len()];
    for row in (0..ROUNDS).flat_map(|_| layers.rows.iter().chain(layers.rows.iter().rev())) {
        let wish = |id: usize| {
            let others = layers.neighbours[id].iter().flatten();
            (x[id] + others.clone().map(|&other| x[other]).sum::<f64>()) / (1 + others.count()) as f64
        };
        // With the room of all to the left taken off, positions only have to rise.
        let offsets = Vec::from_iter(row.iter().scan(0.0, |taken, &id| {
            *taken += GAP + reach[id][0] + reach[id][1];
            Some(*taken - reach[id][1])
        }));
        let fitted = rising(row.iter().zip(&offsets).map(|(&id, offset)| wish(id) - offset));
        row.iter().zip(offsets).zip(fitted).for_each(|((&id, offset), fit)| x[id] = fit + offset);
    }
    x
}

/// The rising sequence that is closest to `values`, by pooling adjacent violators.
fn rising(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for value in values {
        let (mut sum, mut count) = (value, 1);
        while let Some(pool) = pools.pop_if(|pool| pool.0 / pool.1 as f64 > sum / count as f64) {
            (sum, count) = (sum + pool.0, count + pool.1);
        }
        pools.push((sum, count));
    }
    pools.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count)).collect()
}

fn route(arrow: usize, chains: &[Vec<usize>], centres: &[Point], reach: &[[f64; 2]]) -> Vec<Point> {
    let chain = &chains[arrow];
    let (first, last) = (chain[0], chain[chain.len() - 1]);
    if first == last {
        let (x, y) = centres[first];
        return [-5.0, 5.0].map(|rise| (x + reach[first][0] - 1.0, y + rise)).into();
    }
    // Arrows share the upper or lower side of a node, in the order of where they go.
    let port = |node: usize, towards: usize| {
        let ((x, y), is_below) = (centres[node], centres[towards].1 > centres[node].1);
        let ends = chains.iter().enumerate().flat_map(|(arrow, it)| {
            [(it[0], it[1]), (it[it.len() - 1], it[it.len() - 2])].map(|(end, next)| (end, next, arrow))
        });
        let rivals = ends.filter(|&(end, next, _)| end == node && next != node && (centres[next].1 > y) == is_below);
        let rivals = Vec::from_iter(rivals.map(|(_, next, arrow)| (centres[next].0, arrow)));
        let index = rivals.iter().filter(|&&rival| rival < (centres[towards].0, arrow)).count();
        let spacing = ((2.0 * reach[node][0] - 12.0) / rivals.len() as f64).min(14.0);
        let shift = spacing * (index as f64 - (rivals.len() - 1) as f64 / 2.0);
        (x + shift, y + if is_below { NODE_HEIGHT / 2.0 } else { -NODE_HEIGHT / 2.0 })
    };
    // It passes a layer straight, so that it keeps clear of the nodes there.
    let half = (NODE_HEIGHT / 4.0).copysign(centres[last].1 - centres[first].1);
    let bends =
        chain[1..chain.len() - 1].iter().flat_map(|&id| [-half, half].map(|it| (centres[id].0, centres[id].1 + it)));
    [port(first, chain[1])].into_iter().chain(bends).chain([port(last, chain[chain.len() - 2])]).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::page::{Node, Shape};

    fn random(rng: &mut Rng) -> Drawing {
        let count = rng.usize(1..15);
        let node = |_| Node { label: "x".repeat(rng.usize(..30)), shape: Shape::Round, is_start: rng.u8(..5) == 0 };
        let nodes = (0..count).map(node).collect();
        let arrow = |_| Arrow { ends: [rng.usize(..count), rng.usize(..count)], ..Arrow::default() };
        Drawing { title: String::new(), nodes, arrows: (0..2 * count).map(arrow).collect() }
    }

    #[test]
    fn nodes_keep_apart_and_arrows_touch_only_their_ends() {
        for seed in 0..200 {
            let drawing = random(&mut Rng::with_seed(seed));
            let Layout { size, centres, routes } = Layout::new(&drawing);
            let touches = |node: usize, (x, y): Point, room: f64| {
                (x - centres[node].0).abs() <= drawing.nodes[node].width() / 2.0 + room
                    && (y - centres[node].1).abs() <= NODE_HEIGHT / 2.0
            };
            let touched = |point, room| Vec::from_iter((0..centres.len()).filter(|&node| touches(node, point, room)));
            for (index, (node, &(x, y))) in drawing.nodes.iter().zip(&centres).enumerate() {
                assert_eq!(touched((x, y), node.width() / 2.0), [index], "seed {seed}");
                assert!(x > node.width() / 2.0 && x + node.width() / 2.0 < size.0 && y < size.1, "seed {seed}");
            }
            for (arrow, route) in drawing.arrows.iter().zip(&routes) {
                assert_eq!(
                    Vec::from_iter(route.iter().flat_map(|&point| touched(point, 0.0))),
                    arrow.ends,
                    "seed {seed}"
                );
            }
        }
    }
}
