//! Copies of one component in a net, recognised among its automorphisms as in BreakID (Devriendt et al., 2016).
//!
//! The places of the copies are the *rows* of a table. If any two rows can be exchanged, a representative is found by
//! sorting them, however many there are. A chain of stabilisers would have to stop at about ten.

use super::Interchange;
use crate::{Model, VarId};

/// The group that interchanges the rows of each table that the `generators` show, if they show one with three rows.
pub(super) fn interchangeable(
    model: &Model,
    generators: &[&[u32]],
    is_kept: &mut dyn FnMut(&[u32]) -> bool,
) -> Option<Interchange> {
    let cells = generators.first()?.len();
    let (mut group, mut is_taken) = (Interchange::new(cells), vec![false; cells]);
    let supports = Vec::from_iter(
        generators.iter().map(|it| Vec::from_iter((0..cells as u32).filter(|&cell| it[cell as usize] != cell))),
    );
    for support in &supports {
        // Two exchanges that have one row in common both move just that row.
        let shared =
            |other: &&[u32]| Vec::from_iter(support.iter().copied().filter(|&cell| other[cell as usize] != cell));
        let is_free = support.iter().all(|&cell| !is_taken[cell as usize]);
        let Some(row) =
            generators.iter().take_while(|_| is_free).map(shared).find(|row| 2 * row.len() == support.len())
        else {
            continue;
        };
        let rows = copies(row, generators, &mut is_taken, is_kept);
        if rows.len() > 1 {
            let first =
                group.add_class(&format!("copies of `{}`", model.variables[VarId(rows[0][0])].name), rows.len());
            let dimensions = [(rows.len() as u32, Some(first)), (rows[0].len() as u32, None)];
            group.add_array(&dimensions, (0..).zip(rows.concat()))?;
        }
    }
    (!group.classes.is_empty()).then_some(group)
}

/// `first`, and the rows that the generators take it to and that it can be exchanged with.
fn copies(
    first: Vec<u32>,
    generators: &[&[u32]],
    is_taken: &mut [bool],
    is_kept: &mut dyn FnMut(&[u32]) -> bool,
) -> Vec<Vec<u32>> {
    first.iter().for_each(|&cell| is_taken[cell as usize] = true);
    let (mut rows, mut next) = (vec![first], 0);
    while next < rows.len() {
        for generator in generators {
            let row = Vec::from_iter(rows[next].iter().map(|&cell| generator[cell as usize]));
            if row.iter().all(|&cell| !is_taken[cell as usize]) && is_kept(&exchange(&rows[0], &row, is_taken.len())) {
                row.iter().for_each(|&cell| is_taken[cell as usize] = true);
                rows.push(row);
            }
        }
        next += 1;
    }
    rows
}

fn exchange(first: &[u32], second: &[u32], cells: usize) -> Vec<u32> {
    let mut image = Vec::from_iter(0..cells as u32);
    first.iter().zip(second).for_each(|(&first, &second)| image.swap(first as usize, second as usize));
    image
}
