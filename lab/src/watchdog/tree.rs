//! The processes below this one.

use std::io;

use foldhash::{HashMap, HashSet};
use rustix::process::{Pid, Signal, getpid, kill_process};
use spelunk_platform::machine;

pub struct Tree {
    /// The processes that were there before the run. A sample need not read about them.
    older: HashSet<i32>,
}

impl Tree {
    /// From now on, orphans below this process become its children.
    pub fn adopt() -> io::Result<Self> {
        machine::adopt_orphans().map(|()| Self { older: machine::processes().collect() })
    }

    /// A page counts for each process that shares it.
    pub fn resident_bytes(&mut self) -> u64 {
        let all: HashSet<i32> = machine::processes().collect();
        self.older.retain(|process| all.contains(process));
        descendants(all.difference(&self.older).copied()).into_iter().map(machine::resident_bytes_of).sum()
    }

    /// Looks at every process, in case the id of an older one has been used again.
    pub fn kill(&self) {
        for process in descendants(machine::processes()).into_iter().filter_map(Pid::from_raw) {
            // It may have ended meanwhile.
            let _ = kill_process(process, Signal::KILL);
        }
    }
}

fn descendants(candidates: impl Iterator<Item = i32>) -> Vec<i32> {
    let mut children: HashMap<_, Vec<i32>> = HashMap::default();
    candidates.for_each(|process| children.entry(machine::parent(process)).or_default().push(process));
    let (mut found, mut open) = (Vec::new(), vec![getpid().as_raw_nonzero().get()]);
    while let Some(process) = open.pop() {
        let own = children.remove(&Some(process)).unwrap_or_default();
        found.extend(&own);
        open.extend(own);
    }
    found
}
