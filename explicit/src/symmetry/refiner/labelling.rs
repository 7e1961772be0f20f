//! The search among the orders of the points, for one state.

use spelunk_base::mix;
use spelunk_ir::symmetry::{Interchange, Point};

use super::{Fact, Refiner};
use crate::symmetry::factorial;

/// Blocks of points, in an order.
#[derive(Clone)]
pub(super) struct Partition {
    /// The points of all classes.
    pub order: Vec<Point>,
    /// For each point, the position at which its block starts.
    pub ranks: Vec<u32>,
}

pub(super) struct Labelling<'a> {
    pub refiner: &'a Refiner,
    pub state: &'a [u64],
    /// Each moved cell that is not among them is zero.
    pub facts: Vec<Fact>,
}

/// The greatest image that a partition allows.
pub(super) struct Leaf {
    pub image: Vec<u64>,
    /// Numbers whose product is how many permutations keep both the state and the partition.
    pub stabiliser: Vec<u64>,
}

/// Some points of a block, each of which gives the same images when it is put first.
struct Branch {
    first_image: Vec<u64>,
    greatest: Leaf,
    points: u64,
}

impl Partition {
    pub fn of_classes(group: &Interchange) -> Self {
        let mut partition = Self { order: Vec::new(), ranks: vec![0; group.points] };
        for class in &group.classes {
            class.points.iter().for_each(|&point| partition.ranks[point as usize] = partition.order.len() as u32);
            partition.order.extend(&class.points);
        }
        partition
    }

    pub fn blocks(&self) -> impl Iterator<Item = &[Point]> {
        self.order.chunk_by(|&first, &second| self.ranks[first as usize] == self.ranks[second as usize])
    }

    /// Cuts each block into the points with equal `hashes`, and returns how many blocks there then are.
    fn split(&mut self, hashes: &[u64]) -> usize {
        let Self { order, ranks } = self;
        order.sort_unstable_by_key(|&point| (ranks[point as usize], hashes[point as usize]));
        let (mut blocks, mut start, mut last) = (0, 0, None);
        for (position, &point) in (0..).zip(&*order) {
            let key = Some((ranks[point as usize], hashes[point as usize]));
            if key != last {
                (blocks, start, last) = (blocks + 1, position, key);
            }
            ranks[point as usize] = start;
        }
        blocks
    }
}

impl Labelling<'_> {
    /// If the run is cut off, it may be any image.
    pub fn greatest(&self) -> Leaf {
        self.greatest_under(&self.refined(self.refiner.classes.clone()))
    }

    /// A partition whose blocks are twins.
    pub fn twins(&self) -> Partition {
        let mut partition = self.refined(self.refiner.classes.clone());
        let mut names = vec![0; partition.ranks.len()];
        for &point in partition.blocks().filter(|block| !self.are_twins(block)).flatten() {
            names[point as usize] = point.into();
        }
        partition.split(&names);
        partition
    }

    /// Splits the blocks by the facts that their points are in, and by the blocks of the other points in those.
    fn refined(&self, mut partition: Partition) -> Partition {
        let (mut hashes, mut blocks) = (vec![0u64; partition.ranks.len()], partition.blocks().count());
        while blocks < partition.order.len() {
            for fact in &self.facts {
                let points = || self.refiner.points(fact).map(|point| point as usize);
                let whole = points().fold(fact.kind, |hash, point| mix(hash ^ u64::from(partition.ranks[point])));
                (0..)
                    .zip(points())
                    .for_each(|(role, point)| hashes[point] = hashes[point].wrapping_add(whole.rotate_left(role)));
            }
            if std::mem::replace(&mut blocks, partition.split(&hashes)) == blocks {
                break;
            }
        }
        partition
    }

    /// An exchange and a rotation generate all the permutations of a block.
    fn are_twins(&self, block: &[Point]) -> bool {
        let keeps_state = |cycle: &[Point]| {
            let image = self.refiner.group.cycle(cycle);
            let mut moved = self.facts.iter().map(|fact| self.refiner.moved(fact, &image));
            moved.all(|(cell, raw)| self.refiner.slots.of(cell).read(self.state) == raw)
        };
        block.len() < 2 || keeps_state(&block[..2]) && (block.len() == 2 || keeps_state(block))
    }

    /// The first block whose order matters.
    fn crux<'p>(&self, partition: &'p Partition) -> Option<&'p [Point]> {
        partition.blocks().find(|block| !self.are_twins(block))
    }

    fn singled_out(&self, mut partition: Partition, point: Point) -> Partition {
        partition.split(&Vec::from_iter((0..partition.ranks.len() as Point).map(|other| (other != point).into())));
        self.refined(partition)
    }

    /// Two points that lead to one image are mapped to each other by a permutation that keeps the state. So a point whose
    /// first image is known needs no search.
    fn greatest_under(&self, partition: &Partition) -> Leaf {
        let (Some(block), mut branches) = (self.crux(partition), Vec::<Branch>::new()) else {
            return self.leaf(partition);
        };
        for &point in block {
            if self.refiner.control.check().is_err() {
                return self.leaf(partition);
            }
            let child = self.singled_out(partition.clone(), point);
            let first_image = self.first_image(child.clone());
            match branches.iter_mut().find(|branch| branch.first_image == first_image) {
                Some(branch) => branch.points += 1,
                None => branches.push(Branch { first_image, greatest: self.greatest_under(&child), points: 1 }),
            }
        }
        branches.sort_unstable_by(|first, second| first.greatest.image.cmp(&second.greatest.image));
        let Branch { mut greatest, points, .. } = branches.pop().expect("a block has points");
        let equals = branches.iter().filter(|branch| branch.greatest.image == greatest.image);
        greatest.stabiliser.push(points + equals.map(|branch| branch.points).sum::<u64>());
        greatest
    }

    fn first_image(&self, mut partition: Partition) -> Vec<u64> {
        while let Some(&[point, ..]) = self.crux(&partition) {
            partition = self.singled_out(partition, point);
        }
        self.leaf(&partition).image
    }

    /// Renames the points of each class in the order of `partition`.
    fn leaf(&self, partition: &Partition) -> Leaf {
        let Refiner { group, slots, classes, .. } = self.refiner;
        let (mut names, mut image) = (group.cycle(&[]), self.state.to_vec());
        partition.order.iter().zip(&classes.order).for_each(|(&point, &name)| names[point as usize] = name);
        slots.clear(&mut image);
        for (cell, raw) in self.facts.iter().map(|fact| self.refiner.moved(fact, &names)) {
            slots.of(cell).flip(&mut image, raw);
        }
        Leaf { image, stabiliser: partition.blocks().flat_map(|block| factorial(block.len())).collect() }
    }
}
