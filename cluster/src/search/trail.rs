//! Paths through a wave that has kept its levels.
//!
//! No state knows its parent, which would have to be sent with every edge. Instead all workers expand the level before
//! once more, and whoever meets the state tells the others from where. That costs at most one more pass of the
//! successor function for all paths together, and one epoch for each step unless one worker owns all states.

use std::time::{Duration, Instant};

use spelunk_runtime::batch::Batch;
use spelunk_runtime::search::Hop;
use spelunk_runtime::{BatchSize, Cutoff, Expander};

use super::member::Member;
use super::queue::Queue;
use super::wave::Keeper;

/// Short paths are still given when the search that found their ends has run out of time.
const GRACE: Duration = Duration::from_millis(150);

/// A state, and the level at which a wave has met it.
#[derive(Clone, Debug)]
pub struct Target {
    pub state: Vec<u64>,
    pub depth: u64,
}

/// For each of `targets`, which all workers agree on, a path to it from the first level of `queue`.
pub fn paths(
    member: &mut Member<'_>,
    keeper: &mut impl Keeper,
    queue: &Queue,
    targets: Vec<Target>,
) -> Result<Vec<Vec<Hop>>, Cutoff> {
    let (words, mut lease) = (member.search.system.shape().words(), member.search.budget.lease());
    let steps: u64 = targets.iter().map(|target| target.depth).sum();
    member.agree(lease.resize(steps as usize * (size_of::<Hop>() + 16 + 8 * words)).map_err(Cutoff::from))?;
    if !member.post.partition().is_sole() {
        return walk_back(member, keeper, queue, targets, pool);
    }
    let alone = |_: &mut Member<'_>, found| found;
    let own = if member.index == 0 { walk_back(member, keeper, queue, targets.clone(), alone) } else { Ok(Vec::new()) };
    let own =
        own.map(|paths| paths.into_iter().flatten().flat_map(|hop| [vec![hop.command.into()], hop.target].concat()));
    let all = pool(member, own.map(Vec::from_iter))?;
    let mut hops = all.chunks(1 + words).map(|hop| Hop::new(hop[0] as u32, hop[1..].to_vec()));
    Ok(targets.iter().map(|target| hops.by_ref().take(target.depth as usize).collect()).collect())
}

/// Words that a worker has found, unless it has reached a limit.
type Found = Result<Vec<u64>, Cutoff>;

/// What all workers have found, one after the other.
fn pool(member: &mut Member<'_>, found: Found) -> Found {
    let all = member.gather([&[found.is_err().into()], found.as_deref().unwrap_or_default()].concat())?;
    if all.iter().any(|words| words[0] != 0) {
        return Err(member.agree(found).expect_err("some worker has failed"));
    }
    Ok(all.iter().flat_map(|words| &words[1..]).copied().collect())
}

/// At each level, `complete` adds to the steps that this worker has found those of the others.
fn walk_back(
    member: &mut Member<'_>,
    keeper: &mut impl Keeper,
    queue: &Queue,
    mut targets: Vec<Target>,
    complete: impl Fn(&mut Member<'_>, Found) -> Found,
) -> Result<Vec<Vec<Hop>>, Cutoff> {
    let (search, mut paths) = (member.search, vec![Vec::new(); targets.len()]);
    let words = search.system.shape().words();
    let mut scanner = Scanner { expander: Expander::new(search.system, &search.budget), started: Instant::now() };
    for depth in (1..=targets.iter().map(|target| target.depth).max().unwrap_or(0)).rev() {
        let mut wanted = Vec::from_iter(targets.iter().filter(|it| it.depth == depth).map(|it| it.state.clone()));
        wanted.sort_unstable();
        wanted.dedup();
        let found = scanner.scan(member, keeper, queue, depth - 1, &wanted);
        let all = complete(member, found)?;
        let mut steps = vec![None; wanted.len()];
        for step in all.chunks(2 + words) {
            steps[step[0] as usize].get_or_insert(&step[1..]);
        }
        for (target, path) in targets.iter_mut().zip(&mut paths).filter(|(target, _)| target.depth == depth) {
            let step = wanted.binary_search(&target.state).ok().and_then(|it| steps[it]).expect("a state has a parent");
            path.push(Hop::new(step[0] as u32, std::mem::replace(&mut target.state, step[1..].to_vec())));
            target.depth -= 1;
        }
    }
    paths.iter_mut().for_each(|path| path.reverse());
    Ok(paths)
}

struct Scanner<'a> {
    expander: Expander<'a>,
    started: Instant,
}

impl Scanner<'_> {
    /// For each of `wanted` that follows from this worker's states at `depth`: its number, the command and the parent.
    fn scan(
        &mut self,
        member: &Member<'_>,
        keeper: &mut impl Keeper,
        queue: &Queue,
        depth: u64,
        wanted: &[Vec<u64>],
    ) -> Result<Vec<u64>, Cutoff> {
        let (search, words) = (member.search, wanted[0].len());
        let (mut rest, mut is_found) = (queue.level(depth), vec![false; wanted.len()]);
        let (mut states, mut found, mut batch_size) = (Vec::new(), Vec::new(), BatchSize::new(words));
        while !rest.is_empty() && is_found.contains(&false) {
            member.cluster.check()?;
            if self.started.elapsed() > GRACE {
                search.control.check()?;
            }
            let (handles, via) = queue.first(rest.clone(), batch_size.get());
            states.resize(via.len() * words, 0);
            keeper.fetch(handles, &mut states);
            let batch = Batch { states: &states, skip_rows: via, skip_sets: search.skip_sets };
            // These states have been expanded before, so none faults.
            let expansion = self.expander.expand(batch)?;
            batch_size.follow(expansion);
            rest.start += expansion.states.max(1) as usize;
            for (target, edge) in self.expander.targets().chunks_exact(words).zip(self.expander.edges()) {
                if let Ok(number) = wanted.binary_search_by(|it| it[..].cmp(target))
                    && !std::mem::replace(&mut is_found[number], true)
                {
                    found.extend([number as u64, edge.command.into()]);
                    found.extend(&states[edge.parent as usize * words..][..words]);
                }
            }
        }
        Ok(found)
    }
}
