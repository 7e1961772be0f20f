//! The processes below this one, as Linux shows them in `/proc`.

use std::{fs, io};

use foldhash::{HashMap, HashSet};
use rustix::process::{Pid, Signal, getpid, kill_process};
use spelunk_checker::machine;

pub struct Tree {
    /// The processes that were there before the run. A sample need not read about them.
    older: HashSet<i32>,
}

impl Tree {
    /// From now on, orphans below this process become its children.
    pub fn adopt() -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(getpid()))?;
        match processes() {
            older if older.is_empty() => Err(io::Error::other("benchmarks need the /proc of Linux")),
            older => Ok(Self { older }),
        }
    }

    /// A page counts for each process that shares it.
    pub fn resident_bytes(&mut self) -> u64 {
        let all = processes();
        self.older.retain(|process| all.contains(process));
        descendants(all.difference(&self.older)).into_iter().map(machine::resident_bytes_of).sum()
    }

    /// Looks at every process, in case the id of an older one has been used again.
    pub fn kill(&self) {
        for process in descendants(processes().iter()).into_iter().filter_map(Pid::from_raw) {
            // It may have ended meanwhile.
            let _ = kill_process(process, Signal::KILL);
        }
    }
}

fn processes() -> HashSet<i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect()
}

fn descendants<'a>(candidates: impl Iterator<Item = &'a i32>) -> Vec<i32> {
    let mut children: HashMap<_, Vec<i32>> = HashMap::default();
    candidates.for_each(|&process| children.entry(parent(process)).or_default().push(process));
    let (mut found, mut open) = (Vec::new(), vec![getpid().as_raw_nonzero().get()]);
    while let Some(process) = open.pop() {
        let own = children.remove(&Some(process)).unwrap_or_default();
        found.extend(&own);
        open.extend(own);
    }
    found
}

/// `stat` reads `id (name) state parent ...`, where the name may hold any bytes.
fn parent(process: i32) -> Option<i32> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}
