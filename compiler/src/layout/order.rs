//! An order of the fields in which those that a command uses together are close, and the best place to cut it in two.
//! Then a step changes few words, and the halves of a state vary nearly independently, as tree compression likes it.

use super::space::Item;
use super::{Field, Grid};

/// How many pairs of a command and a field the search for an order may look at.
const EFFORT: usize = 4_000_000;

/// The FORCE heuristic (Aloul, Markov and Sakallah, GLSVLSI 2003): move each item to the mean of the centres of the
/// commands that use it, and keep the order in which commands span least.
pub(super) fn by_affinity(items: usize, uses: &[Vec<u32>]) -> Vec<usize> {
    let rounds = (EFFORT / (uses.iter().map(Vec::len).sum::<usize>() + 8 * items + 1)).min(24);
    let mut sequence: Vec<usize> = (0..items).collect();
    let mut best = (usize::MAX, sequence.clone());
    let mut position = vec![0; items];
    for _ in 0..rounds {
        sequence.iter().enumerate().for_each(|(index, &item)| position[item] = index);
        let (mut pulls, mut span) = (vec![(0.0, 0.0); items], 0);
        for used in uses.iter().filter(|used| used.len() > 1) {
            let positions = used.iter().map(|&item| position[item as usize]);
            span += positions.clone().max().unwrap_or(0) - positions.clone().min().unwrap_or(0);
            let (centre, weight) = (positions.sum::<usize>() as f64 / used.len() as f64, 1.0 / used.len() as f64);
            for &item in used {
                let (sum, weights) = &mut pulls[item as usize];
                (*sum, *weights) = (*sum + weight * centre, *weights + weight);
            }
        }
        if span < best.0 {
            best = (span, sequence.clone());
        }
        let goal =
            |item: usize| if pulls[item].1 > 0.0 { pulls[item].0 / pulls[item].1 } else { position[item] as f64 };
        sequence.sort_by(|&left, &right| goal(left).total_cmp(&goal(right)));
    }
    best.1
}

/// The bit of the state, near its middle, that the fewest commands reach across.
pub(super) fn best_cut(items: &[Item], fields: &[Field], uses: &[Vec<u32>]) -> usize {
    let position = |field: Field| 64 * field.word as usize + usize::from(field.shift);
    let grid = |item: usize| Grid { first: fields[item], length: items[item].count };
    let last = |item: usize| position(grid(item).field(items[item].count - 1));
    let mut starts: Vec<Field> =
        (0..items.len()).flat_map(|item| (0..items[item].count).map(move |nth| grid(item).field(nth))).collect();
    starts.sort_unstable();

    let mut changes = vec![0i64; starts.last().map_or(0, |&field| position(field)) + 2];
    for used in uses.iter().filter(|used| !used.is_empty()) {
        changes[used.iter().map(|&item| position(fields[item as usize])).min().unwrap_or(0) + 1] += 1;
        changes[used.iter().map(|&item| last(item as usize)).max().unwrap_or(0) + 1] -= 1;
    }
    let running = |sum: &mut i64, change: &i64| {
        *sum += change;
        Some(*sum)
    };
    let crossing: Vec<i64> = changes.iter().scan(0, running).collect();

    let total = items.iter().map(|item| item.total_bits()).sum::<usize>() as f64;
    let (mut before, mut best) = (0.0, (f64::INFINITY, 0));
    for field in starts {
        let imbalance = (before / total - 0.5f64).abs();
        let cost =
            (crossing[position(field)] as f64 + 1.0 + uses.len() as f64 / 8.0) * (1.0 + 50.0 * imbalance * imbalance);
        if cost < best.0 {
            best = (cost, position(field));
        }
        before += f64::from(field.bits);
    }
    best.1
}
