//! One process's record of one search, on one layout.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use spelunk_compiler::Guesses;
use spelunk_runtime::Cutoff;
use spelunk_runtime::memory::Lease;
use spelunk_runtime::search::{Archive, Counts, Load, Observer, Origin, Visit, Watcher};

use super::block::{self, Block, Format};
use super::encoding::Encoding;
use super::folder::{Folder, KINDS};
use super::manifest::{Manifest, Part};
use super::reader::Reader;
use super::writer::Writer;
use crate::Error;
use crate::Unusable;
use crate::engine::Engine;
use crate::notes::Notes;

/// A longer interval is none, and could not be added to the time.
const FOR_EVER: Duration = Duration::from_secs(1 << 32);

/// Where a search is saved, and the guesses behind its layout.
#[derive(Clone, Copy)]
pub struct Saving<'a> {
    pub folder: &'a Folder,
    pub guesses: &'a Guesses,
}

pub struct Journal<'a> {
    engine: &'a Engine<'a>,
    guesses: &'a Guesses,
    folder: &'a Folder,
    encoding: Encoding,
    earlier: Option<(Reader<'a>, Origin)>,
    log: Writer,
    backlog: usize,
    next: Mutex<Next>,
    damage: OnceLock<Unusable>,
    _buffers: Lease,
}

/// The checkpoint to come.
struct Next {
    due: Instant,
    waiting: Option<(Writer, Block)>,
    depths: BTreeSet<u64>,
    /// Why the last one failed, if it did.
    failure: Option<String>,
}

/// One process's files for a checkpoint, each with its size on the disk.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sealed {
    expanded: (String, u64),
    waiting: Option<(String, u64)>,
    depths: BTreeSet<u64>,
    failure: Option<String>,
    /// Whether expanded states have been lost, so that no later checkpoint can be whole.
    has_gap: bool,
}

impl<'a> Journal<'a> {
    pub fn new(engine: &'a Engine<'a>, Saving { folder, guesses }: Saving<'a>) -> Result<Self, Error> {
        let (rank, ranks) = (engine.context.executor.rank(), engine.context.executor.ranks());
        let earlier = folder.latest()?.map(|manifest| {
            let origin = manifest.origin();
            (Reader::new(folder.path(), manifest, &engine.layout, rank, ranks), origin)
        });
        // Disks stall now and then, and a backlog that memory can spare lets the search go on meanwhile.
        let backlog = (engine.budget.limit() / 128 / block::USUAL_BYTES).clamp(2, 256);
        let mut buffers = engine.budget.lease();
        // Where even these do not fit, the store will be the one to say so.
        let _ = buffers.resize((2 * engine.threads + 2 * backlog) * block::USUAL_BYTES);
        Ok(Self {
            engine,
            guesses,
            folder,
            encoding: Encoding::of(&engine.layout),
            earlier,
            log: Writer::new(folder.path(), Folder::new_name(KINDS[0]), backlog),
            backlog,
            next: Next { due: due(folder), waiting: None, depths: BTreeSet::new(), failure: None }.into(),
            damage: OnceLock::new(),
            _buffers: buffers,
        })
    }

    fn next(&self) -> MutexGuard<'_, Next> {
        self.next.lock().expect("no panic")
    }

    /// What logs the expanded states, unless nothing is saved.
    pub fn observer(&self) -> Option<&dyn Observer> {
        (!self.folder.is_read_only).then_some(self)
    }

    /// What the earlier search had seen.
    pub fn notes(&self) -> Option<&Notes> {
        self.earlier.as_ref().map(|(reader, _)| &reader.manifest.notes)
    }

    /// Why the search cannot go on with this folder, if it cannot. All ranks must have opened it.
    pub fn damage(&self) -> Option<&Unusable> {
        if !self.folder.is_owned() && !self.folder.is_shared() {
            self.damage.get_or_init(|| Unusable::Unshared);
        }
        self.damage.get()
    }

    /// Puts on the disk what this process adds to the next checkpoint. No watcher may be left.
    pub fn seal(&self) -> Sealed {
        let mut next = self.next();
        let sync = |writer: &Writer| (writer.name.clone(), writer.sync());
        let waiting = next.waiting.take().map(|(writer, mut block)| {
            writer.flush(&mut block);
            sync(&writer)
        });
        let expanded = sync(&self.log);
        let failure = [&expanded].into_iter().chain(&waiting).find_map(|(_, size)| size.clone().err());
        let (has_gap, sized) = (expanded.1.is_err(), |(file, size): (_, Result<u64, _>)| (file, size.unwrap_or(0)));
        let depths = std::mem::take(&mut next.depths);
        Sealed { expanded: sized(expanded), waiting: waiting.map(sized), depths, failure, has_gap }
    }

    /// Makes a checkpoint of what all processes have sealed. If that fails, the search goes on with a warning.
    pub fn commit(&self, all: &[Sealed], notes: Notes) {
        let (monitor, mut next) = (&self.engine.context.monitor, self.next());
        if self.folder.is_owned() && !self.folder.is_read_only {
            let manifest = self.manifest(all, monitor.progress().snapshot().counts, notes);
            let failure = all.iter().find_map(|sealed| sealed.failure.clone());
            let failure = failure.or_else(|| self.folder.commit(&manifest).err().map(|error| error.to_string()));
            let outlook =
                if all.iter().any(|sealed| sealed.has_gap) { ", nor can any later one of this run be" } else { "" };
            let folder = self.folder.path().display();
            let failure = failure
                .map(|cause| format!("no checkpoint was saved in {folder}{outlook}; any earlier one stays: {cause}"));
            match &failure {
                None => monitor.update(|status| status.checkpoints += 1),
                Some(warning) => {
                    all.iter().flat_map(|sealed| &sealed.waiting).for_each(|(file, _)| self.folder.remove(file));
                    if next.failure != failure {
                        monitor.warn(warning.clone());
                    }
                }
            }
            next.failure = failure;
        }
        next.due = due(self.folder);
    }

    fn manifest(&self, all: &[Sealed], counts: Counts, notes: Notes) -> Manifest {
        let (Engine { model, layout, context, .. }, guesses) = (self.engine, self.guesses);
        let earlier = self.earlier.as_ref().map(|(reader, _)| &reader.manifest);
        let (mut expanded, mut encodings) =
            earlier.map(|saved| (saved.expanded.clone(), saved.encodings.clone())).unwrap_or_default();
        let encoding = encodings.iter().position(|other| *other == self.encoding).unwrap_or_else(|| {
            encodings.push(self.encoding.clone());
            encodings.len() - 1
        });
        let part =
            |(file, bytes): &(String, u64)| (*bytes > 0).then(|| Part { file: file.clone(), bytes: *bytes, encoding });
        expanded.extend(all.iter().filter_map(|sealed| part(&sealed.expanded)));
        let units = guesses.units(model).filter(|_| context.settings.compiler_tuning().units);
        Manifest {
            states: counts.states,
            transitions: counts.transitions,
            deadlocks: counts.deadlocks,
            depth: counts.depth,
            depths: BTreeSet::from_iter(all.iter().flat_map(|sealed| &sealed.depths).copied()).into_iter().collect(),
            lossy: self.folder.is_lossy,
            expanded,
            waiting: all.iter().flat_map(|sealed| &sealed.waiting).filter_map(part).collect(),
            question: self.folder.question.clone(),
            notes,
            most: model.variables.ids().map(|variable| layout.range(variable).max).collect(),
            units: units.map(|unit| unit.iter().map(|place| place.0).collect()).collect(),
            widenings: guesses.widenings(),
            encodings,
            model: model.to_string(),
        }
    }

    fn format(&self, depth: Option<u64>) -> Format<'_> {
        Format { word_bytes: &self.encoding.word_bytes, depth }
    }
}

fn due(folder: &Folder) -> Instant {
    Instant::now() + if folder.is_read_only { FOR_EVER } else { folder.settings.interval.min(FOR_EVER) }
}

impl Archive for Journal<'_> {
    fn origin(&self) -> Option<&Origin> {
        self.earlier.as_ref().map(|(_, origin)| origin)
    }

    fn read(&self, depth: Option<u64>, load: &mut Load) -> Result<bool, Cutoff> {
        let (Some((reader, _)), None) = (&self.earlier, self.damage.get()) else { return Err(Cutoff::Interrupt) };
        reader.read(depth, load).map_err(|damage| {
            self.damage.get_or_init(|| damage);
            Cutoff::Interrupt
        })
    }

    fn due(&self) -> Instant {
        self.next().due
    }

    fn keep(&self, depth: u64, states: &[u64], via: &[u32]) {
        if self.folder.is_read_only {
            return;
        }
        let mut next = self.next();
        next.depths.extend(via.first().map(|_| depth));
        let open = || (Writer::new(self.folder.path(), Folder::new_name(KINDS[1]), self.backlog), Block::default());
        let (writer, block) = next.waiting.get_or_insert_with(open);
        writer.write(block, self.format(Some(depth)), states, via);
    }
}

impl Observer for Journal<'_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(Scribe { log: &self.log, format: self.format(None), block: self.log.blank() })
    }
}

struct Scribe<'a> {
    log: &'a Writer,
    format: Format<'a>,
    block: Block,
}

impl Watcher for Scribe<'_> {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        self.log.write(&mut self.block, self.format, visit.states, visit.via);
        ControlFlow::Continue(())
    }
}

impl Drop for Scribe<'_> {
    fn drop(&mut self) {
        self.log.flush(&mut self.block);
    }
}
