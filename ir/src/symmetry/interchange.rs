//! Groups that interchange values freely, as Murphi's scalarsets do (Ip and Dill, 1996).
//!
//! The values of all symmetric types are *points*, numbered one type after another. A cell has points as its indices,
//! and may hold one. A permutation of the points moves the cell as it moves its indices, and renames what it holds.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::net::{Arcs, Net};
use super::{Effort, Permutation};
use crate::sort::Sort;
use crate::{Id, Model, Range};

/// A symmetric value.
pub type Point = u32;

/// A cell that holds one of more values than this would not fit the tables that rename it.
const MOST_HELD_VALUES: usize = 255;
/// The most positions in all arrays together, with those that have no cell.
const MOST_POSITIONS: u64 = 1 << 22;
/// In place of a cell: a colour that never has a token.
const ABSENT: u32 = u32::MAX;

/// All permutations that keep each point within its class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interchange {
    /// Each has at least two points. Any other point stays where it is.
    pub classes: Vec<Class>,
    /// How many points there are.
    pub points: usize,
    /// One for each cell.
    pub sites: Vec<Site>,
    /// The cell at each position. The positions of an array are in a row.
    cells: Vec<u32>,
}

/// Points that may take each other's places.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    /// What they are: the values of a type or of a colour class, or copies of a part of a net.
    pub name: String,
    /// In rising order.
    pub points: Vec<Point>,
}

/// Where a cell is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    position: u32,
    /// Those of its indices that can move, each with how far the position moves when the point grows by one.
    pub indices: Vec<(Point, u32)>,
    /// Present if it holds symmetric values.
    pub holds: Option<Holding>,
}

/// The points that a cell may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holding {
    /// The numbers that stand for them.
    pub values: Range,
    /// The point for the least of those.
    pub first: Point,
}

/// An index of an array: how many values it has, and the first of their points if they are symmetric.
pub(super) type Dimension = (u32, Option<Point>);

impl Holding {
    /// The point that `value` stands for, unless that is `none`.
    #[inline]
    pub fn point(self, value: i64) -> Option<Point> {
        self.values.contains(value).then(|| self.first + (value - self.values.min) as Point)
    }

    /// All of them.
    pub fn points(self) -> std::ops::RangeInclusive<Point> {
        self.first..=self.first + (self.values.max - self.values.min) as Point
    }

    /// The number that stands for `point`.
    #[inline]
    pub fn value(self, point: Point) -> i64 {
        self.values.min + i64::from(point) - i64::from(self.first)
    }
}

impl Interchange {
    /// One for so many cells, none of which moves yet.
    pub(super) fn new(cells: usize) -> Self {
        let sites = (0..cells as u32).map(|position| Site { position, ..Site::default() }).collect();
        Self { sites, cells: (0..cells as u32).collect(), ..Self::default() }
    }

    /// Adds a class of new points, and returns the first.
    pub(super) fn add_class(&mut self, name: &str, size: usize) -> Point {
        let first = self.points as Point;
        self.points += size;
        self.classes.push(Class { name: name.to_owned(), points: (first..self.points as Point).collect() });
        first
    }

    /// Adds an array, whose `cells` each come with their position in it. Nothing, if it is too large.
    pub(super) fn add_array(
        &mut self,
        dimensions: &[Dimension],
        cells: impl Iterator<Item = (u64, u32)>,
    ) -> Option<()> {
        let (start, size) = (self.cells.len(), dimensions.iter().map(|&(size, _)| u64::from(size)).product::<u64>());
        if dimensions.iter().all(|(_, first)| first.is_none()) {
            return Some(());
        }
        (start as u64 + size <= MOST_POSITIONS).then(|| self.cells.resize(start + size as usize, ABSENT))?;
        for (position, cell) in cells {
            let (site, mut stride) = (&mut self.sites[cell as usize], size as u32);
            site.position = start as u32 + position as u32;
            self.cells[site.position as usize] = cell;
            for &(size, first) in dimensions {
                stride /= size;
                site.indices.extend(first.map(|first| (first + position as u32 / stride % size, stride)));
            }
        }
        Some(())
    }

    /// That of the symmetric types of `model`.
    pub(super) fn of_types(model: &Model) -> Option<Self> {
        let (typing, starts) = (&model.typing, starts(model));
        let mut group = Self::new(starts[model.variables.len()] as usize);
        let is_usable = |ty: &crate::typing::Type| ty.is_symmetric && (2..=MOST_HELD_VALUES).contains(&ty.size());
        let firsts = Vec::from_iter(
            typing
                .types
                .iter()
                .map(|ty| is_usable(ty).then(|| group.add_class(&format!("values of `{}`", ty.name), ty.size()))),
        );
        for family in typing.families.iter().take_while(|_| firsts.iter().any(Option::is_some)) {
            let cells = family.variables.iter().flat_map(|id| starts[id.index()]..starts[id.index() + 1]);
            let dimensions =
                family.indices.iter().map(|index| (typing.types[index.ty].size() as u32, firsts[index.ty.index()]));
            group.add_array(&Vec::from_iter(dimensions), (0..).zip(cells.clone()))?;
            let holds =
                firsts[family.value.index()].map(|first| Holding { values: typing.types[family.value].values, first });
            cells.for_each(|cell| group.sites[cell as usize].holds = holds);
        }
        (!group.classes.is_empty()).then_some(group)
    }

    /// What the group of an unfolded net would be if all colours of a class were alike.
    pub(super) fn of_colours(model: &Model) -> Option<Self> {
        let (mut group, mut firsts) = (Self::new(model.variables.len()), HashMap::<&Sort, Point>::new());
        for place in &model.colouring.as_ref()?.places {
            let dimension = |sort| {
                let first = *firsts.entry(sort).or_insert_with(|| {
                    group.add_class(&format!("colours of `{}`", sort_name(sort)), sort.size() as usize)
                });
                (sort.size(), Some(first))
            };
            let is_small = place.domain.size() <= MOST_POSITIONS;
            let dimensions = Vec::from_iter(is_small.then_some(&place.domain.sorts)?.iter().map(dimension));
            group.add_array(&dimensions, place.parts.iter().map(|&(colour, variable)| (colour, variable.0)))?;
        }
        Some(group)
    }

    /// The subgroup of the exchanges of two points that pass `is_kept`. Those fall into classes, since two exchanges with a
    /// point in common give the third. Once `effort` is spent, the remaining points stay where they are.
    pub(super) fn restricted(
        mut self,
        mut effort: Effort<'_>,
        mut is_kept: impl FnMut(&Permutation) -> bool,
    ) -> Option<Self> {
        let mut classes = Vec::new();
        for Class { name, points } in std::mem::take(&mut self.classes) {
            let mut parts = Vec::<Vec<Point>>::new();
            for point in points {
                let mut is_like = |part: &Vec<Point>| {
                    effort.spend(self.sites.len() + 64)
                        && self.permutation(&self.cycle(&[part[0], point])).is_some_and(|exchange| is_kept(&exchange))
                };
                match parts.iter_mut().take(MOST_HELD_VALUES).find(|part| is_like(part)) {
                    Some(part) => part.push(point),
                    None => parts.push(vec![point]),
                }
            }
            classes.extend(
                parts.into_iter().filter(|part| part.len() > 1).map(|points| Class { name: name.clone(), points }),
            );
        }
        let mut moves = vec![false; self.points];
        classes.iter().flat_map(|class| &class.points).for_each(|&point| moves[point as usize] = true);
        for site in &mut self.sites {
            site.indices.retain(|&(point, _)| moves[point as usize]);
            site.holds.take_if(|holding| !holding.points().any(|it| moves[it as usize]));
        }
        (!classes.is_empty()).then_some(Self { classes, ..self })
    }

    /// The cell that `cell` goes to when each point goes to its `image`.
    #[inline]
    pub fn image(&self, cell: u32, image: &[Point]) -> u32 {
        let site = &self.sites[cell as usize];
        let step = |position: u32, &(point, stride): &(Point, u32)| {
            position.wrapping_add(image[point as usize].wrapping_sub(point).wrapping_mul(stride))
        };
        self.cells[site.indices.iter().fold(site.position, step) as usize]
    }

    /// For each command of a net, the points that are indices of its places. Nothing, if `model` is no net.
    pub fn points_of_transitions(&self, model: &Model) -> Option<Vec<BTreeSet<Point>>> {
        let points = |arcs: &Arcs| {
            arcs.places().flat_map(|place| &self.sites[place.index()].indices).map(|&(point, _)| point).collect()
        };
        Some(model.is_net().then(|| Net::new(model))??.commands.iter().map(points).collect())
    }

    /// The image of each point when each of `points` goes to the next, and the last to the first.
    pub fn cycle(&self, points: &[Point]) -> Vec<Point> {
        let mut image = Vec::from_iter(0..self.points as Point);
        points.iter().zip(points.iter().cycle().skip(1)).for_each(|(&point, &next)| image[point as usize] = next);
        image
    }

    /// Nothing, if some cell would go where there is none.
    fn permutation(&self, image: &[Point]) -> Option<Permutation> {
        let cells =
            (0..self.sites.len() as u32).map(|cell| Some(self.image(cell, image)).filter(|&cell| cell != ABSENT));
        let mut renamings = HashMap::<Point, Arc<[i64]>>::new();
        let mut renaming = |holding: Holding| {
            let images = holding.points().map(|point| holding.value(image[point as usize]));
            (holding.values, renamings.entry(holding.first).or_insert_with(|| images.collect()).clone())
        };
        let values = (0..).zip(&self.sites).filter_map(|(cell, site)| Some((cell, renaming(site.holds?)))).collect();
        Some(Permutation { cells: cells.collect::<Option<_>>()?, values })
    }

    fn element(&self, image: &[Point]) -> Permutation {
        self.permutation(image).expect("each exchange within a class has been tried")
    }

    /// An exchange and a rotation of each class.
    pub(super) fn generators(&self) -> Vec<Permutation> {
        let cycles = self.classes.iter().flat_map(|class| [&class.points[..2], &class.points[..]]);
        cycles.map(|points| self.element(&self.cycle(points))).collect()
    }

    /// Each point in turn is exchanged with itself or an earlier one of its class, as in the shuffle of Fisher and Yates.
    pub(super) fn elements(&self) -> Vec<Permutation> {
        let mut images = vec![self.cycle(&[])];
        for points in self.classes.iter().flat_map(|class| (1..=class.points.len()).map(|count| &class.points[..count]))
        {
            let exchanged = |image: &Vec<Point>, &earlier: &Point| {
                let mut image = image.clone();
                image.swap(earlier as usize, points[points.len() - 1] as usize);
                image
            };
            images =
                images.iter().flat_map(|image| points.iter().rev().map(move |point| exchanged(image, point))).collect();
        }
        images.iter().map(|image| self.element(image)).collect()
    }
}

/// The first cell of each variable, and then the number of cells.
pub(super) fn starts(model: &Model) -> Vec<u32> {
    let mut starts = vec![0];
    model.variables.iter().for_each(|variable| starts.push(starts[starts.len() - 1] + variable.initial.len() as u32));
    starts
}

fn sort_name(sort: &Sort) -> String {
    match sort {
        Sort::Enumeration(enumeration) => enumeration.id.clone(),
        Sort::Range { start, size } => format!("{start}..{}", sort.name(size - 1)),
    }
}
