//! Sloan's numbering (IJNME 1986) of the graph that has a vertex for each group and each link.
//!
//! It goes from one end of a diameter to the other, and takes next what widens the front least. Meijer and van de Pol
//! (NFM 2016) found it the best of the algorithms for sparse matrices.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use spelunk_base::Id;

use super::graph::{Arrangement, Graph, GroupId};

const UNREACHED: i64 = -1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Inactive,
    /// It has a neighbour in the front.
    Preactive,
    /// It is in the front: it has a numbered neighbour.
    Active,
    Numbered,
}

/// The groups come first among the vertices.
struct Numbering {
    neighbours: Vec<Vec<usize>>,
    distances: Vec<i64>,
    status: Vec<Status>,
    priorities: Vec<i64>,
    queue: BinaryHeap<(i64, Reverse<usize>)>,
    front_weight: i64,
}

/// One vertex less in the front is worth `front_weight` steps of distance from the end.
pub(super) fn sloan(graph: &Graph, front_weight: i64) -> Arrangement {
    let groups = graph.groups.len();
    let of_groups = graph.links.entries().map(|(_, links)| links.iter().map(|link| groups + link.index()).collect());
    let of_links = graph.members.iter().map(|own| own.iter().map(|group| group.index()).collect());
    let neighbours: Vec<Vec<usize>> = of_groups.chain(of_links).collect();
    let mut numbering = Numbering {
        distances: vec![UNREACHED; neighbours.len()],
        status: vec![Status::Inactive; neighbours.len()],
        priorities: vec![0; neighbours.len()],
        queue: BinaryHeap::new(),
        neighbours,
        front_weight,
    };
    let vertices = (0..groups).flat_map(|seed| numbering.component(seed));
    vertices.filter(|&vertex| vertex < groups).map(GroupId::new).collect()
}

impl Numbering {
    /// The vertices that are connected to `seed`, in order, unless they have their numbers already.
    fn component(&mut self, seed: usize) -> Vec<usize> {
        if self.status[seed] == Status::Numbered {
            return Vec::new();
        }
        let mut layers = self.search_from(seed);
        for _ in 0..2 {
            let end = self.far_end(&layers);
            layers.iter().for_each(|&vertex| self.distances[vertex] = UNREACHED);
            layers = self.search_from(end);
        }
        for &vertex in &layers {
            self.priorities[vertex] =
                self.distances[vertex] - self.front_weight * (self.neighbours[vertex].len() as i64 + 1);
        }
        self.raise(self.far_end(&layers));
        let mut numbered = Vec::new();
        while let Some((_, Reverse(vertex))) = self.queue.pop() {
            if self.status[vertex] != Status::Numbered {
                self.number(vertex);
                numbered.push(vertex);
            }
        }
        numbered
    }

    /// Sets the distances, and returns the vertices in their order.
    fn search_from(&mut self, start: usize) -> Vec<usize> {
        let (mut reached, mut next) = (vec![start], 0);
        self.distances[start] = 0;
        while let Some(&vertex) = reached.get(next) {
            for &neighbour in &self.neighbours[vertex] {
                if self.distances[neighbour] == UNREACHED {
                    self.distances[neighbour] = self.distances[vertex] + 1;
                    reached.push(neighbour);
                }
            }
            next += 1;
        }
        reached
    }

    fn far_end(&self, reached: &[usize]) -> usize {
        let remoteness = |&vertex: &usize| (Reverse(self.distances[vertex]), self.neighbours[vertex].len());
        reached.iter().copied().min_by_key(remoteness).expect("a search reaches its start")
    }

    fn number(&mut self, vertex: usize) {
        if self.status[vertex] == Status::Preactive {
            self.raise_neighbours(vertex);
        }
        self.status[vertex] = Status::Numbered;
        for position in 0..self.neighbours[vertex].len() {
            let neighbour = self.neighbours[vertex][position];
            if self.status[neighbour] == Status::Preactive {
                self.status[neighbour] = Status::Active;
                self.raise(neighbour);
                self.raise_neighbours(neighbour);
            }
        }
    }

    fn raise_neighbours(&mut self, vertex: usize) {
        (0..self.neighbours[vertex].len()).for_each(|position| self.raise(self.neighbours[vertex][position]));
    }

    /// Notes that numbering `vertex` would bring one vertex less into the front.
    fn raise(&mut self, vertex: usize) {
        if self.status[vertex] != Status::Numbered {
            self.status[vertex] = self.status[vertex].max(Status::Preactive);
            self.priorities[vertex] += self.front_weight;
            self.queue.push((self.priorities[vertex], Reverse(vertex)));
        }
    }
}
