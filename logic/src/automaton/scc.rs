//! Strongly connected components, after Tarjan (1972), without recursion.

/// The components of a graph. An edge never leads to a component with a higher number.
pub struct Sccs {
    /// The component of each node.
    pub of: Vec<usize>,
    /// The nodes of each component.
    pub members: Vec<Vec<usize>>,
    /// Whether each component has a cycle.
    pub cyclic: Vec<bool>,
}

const NONE: usize = usize::MAX;

impl Sccs {
    pub fn new<I: Iterator<Item = usize>>(nodes: usize, successors: impl Fn(usize) -> I) -> Self {
        let mut sccs = Self { of: vec![NONE; nodes], members: Vec::new(), cyclic: Vec::new() };
        // A node's position on the stack of open nodes serves as its number.
        let (mut low, mut open, mut path) = (vec![NONE; nodes], Vec::new(), Vec::new());
        for root in 0..nodes {
            let mut entering = Some(root).filter(|&root| low[root] == NONE);
            loop {
                if let Some(node) = entering.take() {
                    low[node] = open.len();
                    path.push((node, open.len(), successors(node)));
                    open.push(node);
                }
                let Some((node, position, targets)) = path.last_mut() else { break };
                let (node, position) = (*node, *position);
                match targets.next() {
                    Some(target) if low[target] == NONE => entering = Some(target),
                    Some(target) if sccs.of[target] == NONE => low[node] = low[node].min(low[target]),
                    Some(_) => {}
                    None => {
                        path.pop();
                        if low[node] == position {
                            sccs.close(open.split_off(position), successors(node).any(|target| target == node));
                        } else if let Some(&(parent, ..)) = path.last() {
                            low[parent] = low[parent].min(low[node]);
                        }
                    }
                }
            }
        }
        sccs
    }

    fn close(&mut self, members: Vec<usize>, has_self_loop: bool) {
        members.iter().for_each(|&member| self.of[member] = self.members.len());
        self.cyclic.push(has_self_loop || members.len() > 1);
        self.members.push(members);
    }
}
