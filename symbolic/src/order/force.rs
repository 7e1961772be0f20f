//! FORCE, after Aloul, Markov and Sakallah (GLSVLSI 2003): each group moves to the mean centre of its links.

use spelunk_base::IdVec;

use super::graph::{Arrangement, Graph, GroupId, LinkId, positions};

/// It ends after so many rounds without a better arrangement.
const PATIENCE: usize = 8;
const MOST_ROUNDS: usize = 200;

/// The arrangement with the least total span among those that it comes across, within so many visits to memberships.
pub(super) fn force(graph: &Graph, mut arrangement: Arrangement, work: usize) -> Arrangement {
    let (mut best, mut least, mut idle) = (arrangement.clone(), graph.total_span(&arrangement), 0);
    for _ in 0..MOST_ROUNDS.min(work / (1 + 3 * graph.size() + 8 * arrangement.len())) {
        let targets = targets(graph, &arrangement);
        arrangement.sort_by(|&one, &other| targets[one].total_cmp(&targets[other]));
        let span = graph.total_span(&arrangement);
        if span < least {
            (best, least, idle) = (arrangement.clone(), span, 0);
        } else if idle == PATIENCE {
            break;
        } else {
            idle += 1;
        }
    }
    best
}

fn targets(graph: &Graph, arrangement: &Arrangement) -> IdVec<GroupId, f64> {
    let positions = positions(arrangement);
    let centre =
        |own: &Vec<GroupId>| own.iter().map(|&group| positions[group]).sum::<usize>() as f64 / own.len() as f64;
    let centres: IdVec<LinkId, f64> = graph.members.iter().map(centre).collect();
    let target = |(group, links): (GroupId, &[LinkId])| {
        let weight = |&link: &LinkId| graph.weights[link] as f64;
        match links {
            [] => positions[group] as f64,
            _ => {
                links.iter().map(|link| weight(link) * centres[*link]).sum::<f64>()
                    / links.iter().map(weight).sum::<f64>()
            }
        }
    };
    graph.links.entries().map(target).collect()
}
