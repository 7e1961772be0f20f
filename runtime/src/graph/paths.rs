//! Shortest paths. Of equally short ones, that with the lowest commands wins, so ids do not show in the result.

use super::Graph;
use crate::Cutoff;
use crate::memory::Array;
use crate::store::StateId;

impl Graph<'_> {
    /// A shortest path of at least one step from `start` to a `goal`, with only states that are `passable` in between.
    /// It is given as the state after each step.
    pub fn path(
        &self,
        start: StateId,
        passable: impl Fn(StateId) -> bool,
        goal: impl Fn(StateId) -> bool,
    ) -> Result<Option<Array<StateId>>, Cutoff> {
        // Each state in the order of finding, with the position of the one that it was found from.
        let (mut found, mut seen) = (self.array::<[u32; 2]>(0)?, self.empty_set()?);
        found.push([start, 0])?;
        seen.insert(start);
        let mut position = 0;
        while let Some(&[state, _]) = found.get(position) {
            self.pace(position)?;
            for &next in self.successors(state) {
                if goal(next) {
                    return self.way_back(&found, [next, position as u32]).map(Some);
                } else if !seen.contains(next) && passable(next) {
                    seen.insert(next);
                    found.push([next, position as u32])?;
                }
            }
            position += 1;
        }
        Ok(None)
    }

    fn way_back(&self, found: &[[u32; 2]], last: [u32; 2]) -> Result<Array<StateId>, Cutoff> {
        let mut path = self.array(0)?;
        let before = |&[_, parent]: &[u32; 2]| (parent > 0).then(|| found[parent as usize]);
        std::iter::successors(Some(last), before).try_for_each(|[state, _]| path.push(state))?;
        path.reverse();
        Ok(path)
    }
}
