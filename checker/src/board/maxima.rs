//! The two maxima of tokens in a count, as goals. Walks and algebra often settle them long before the states are counted.

use spelunk_ir::{Expr, IdVec, Model};

use super::goals::Goals;
use crate::Figure;
use crate::facts::GoalId;

/// With more places that may be the fullest, proving a bound for each would take longer than counting.
const MOST_PLACES: usize = 4096;

#[derive(Clone)]
pub(super) struct Maxima {
    total: GoalId,
    /// The most tokens that a place is known to get.
    fullest: i64,
    /// The places that may get more, each with its proved bound.
    rivals: Option<Vec<(GoalId, i64)>>,
}

impl Maxima {
    /// Those of a place/transition net.
    pub fn new(model: &Model, goals: &mut Goals<'_>) -> Option<Self> {
        let initial = model.analyses().net()?.initial;
        let (fullest, mut bounds) = (initial.iter().copied().max()?, IdVec::from(vec![i64::MAX; initial.len()]));
        model.facts.bounds.iter().for_each(|&(place, bound)| bounds[place] = bound);
        let rivals = Vec::from_iter(bounds.entries().filter(|&(_, &bound)| bound > fullest));
        let rival = |&(place, &bound)| Some((goals.value(&Expr::Var(place))?, bound));
        let rivals = if rivals.len() <= MOST_PLACES { rivals.iter().map(rival).collect() } else { None };
        Some(Self { total: goals.value(&Expr::Sum(initial.ids().map(Expr::Var).collect()))?, fullest, rivals })
    }

    /// Takes in what is known of the goals, and returns the figures that are settled.
    pub fn settled(&mut self, goals: &Goals<'_>) -> Vec<(Figure, i64)> {
        let mut figures = Vec::new();
        if let Some(rivals) = &mut self.rivals {
            self.fullest = rivals.iter().map(|&(goal, _)| goals[goal].known.min).fold(self.fullest, i64::max);
            rivals.retain(|&(goal, bound)| bound.min(goals[goal].known.max) > self.fullest);
            figures.extend(rivals.is_empty().then_some((Figure::MaxTokenInPlace, self.fullest)));
        }
        figures.extend(goals[self.total].known.as_single().map(|total| (Figure::MaxTokenPerMarking, total)));
        // That stands for a value without end.
        figures.retain(|&(_, tokens)| tokens < i64::MAX);
        figures
    }

    pub fn goals(&self) -> impl Iterator<Item = GoalId> {
        [self.total].into_iter().chain(self.rivals.iter().flatten().map(|&(goal, _)| goal))
    }
}
