//! The file that makes a checkpoint of the others: a line with the format and a checksum, and then JSON.

use serde::{Deserialize, Serialize};
use spelunk_ir::{Model, VarId};
use spelunk_runtime::search::{Counts, Origin};
use xxhash_rust::xxh3::xxh3_64;

use super::encoding::Encoding;
use crate::Unusable;
use crate::notes::Notes;

pub const FILE: &str = "manifest";
const MAGIC: &str = "spelunk-checkpoint";
const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub states: u64,
    pub transitions: u64,
    pub deadlocks: u64,
    pub depth: u64,
    /// The depths at which states wait.
    pub depths: Vec<u64>,
    pub lossy: bool,
    pub expanded: Vec<Part>,
    pub waiting: Vec<Part>,
    /// What the search is for, and what it has seen of that in the expanded states.
    pub question: String,
    pub notes: Notes,
    /// What a layout must have room for: the greatest value of each variable, and no units but these.
    pub most: Vec<i64>,
    pub units: Vec<Vec<u32>>,
    pub widenings: u32,
    pub encodings: Vec<Encoding>,
    /// In the text form of the IR.
    pub model: String,
}

/// The start of a file of blocks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub file: String,
    pub bytes: u64,
    /// Its position among the encodings.
    pub encoding: usize,
}

impl Manifest {
    pub fn to_bytes(&self) -> Vec<u8> {
        let json = serde_json::to_string(self).expect("it is plain data") + "\n";
        format!("{MAGIC} {VERSION} {:016x}\n{json}", xxh3_64(json.as_bytes())).into()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Unusable> {
        let damaged = |flaw: &str| Unusable::damaged(FILE, flaw);
        let (line, json) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let line = String::from_utf8_lossy(line);
        let mut fields = line.split_whitespace();
        match (fields.next(), fields.next().and_then(|version| version.parse().ok())) {
            (Some(MAGIC), Some(VERSION)) => {}
            (Some(MAGIC), Some(later)) if later > VERSION => return Err(Unusable::Version(later)),
            _ => return Err(damaged("does not start as one does")),
        }
        if fields.next() != Some(&format!("{:016x}", xxh3_64(json))) {
            return Err(damaged("fails its checksum"));
        }
        serde_json::from_slice(json).map_err(|error| damaged(&format!("cannot be read: {error}")))
    }

    /// Refuses the checkpoint unless its states are those of `model`. Names of files, comments and lines may differ.
    pub fn compare(&self, model: &Model) -> Result<(), Unusable> {
        let own: Model = self.model.parse().map_err(|_| Unusable::damaged(FILE, "has no readable model"))?;
        let parts = [
            ("variables", own.variables == model.variables),
            ("constants", own.tables == model.tables),
            ("transitions", commands(&own).eq(commands(model))),
            ("property processes", edges(&own).eq(edges(model))),
        ];
        if let Some((part, _)) = parts.into_iter().find(|(_, is_same)| !is_same) {
            return Err(Unusable::Model { name: own.source.name, part: part.into() });
        }
        let values = model.cell_count();
        let is_sound = |part: &Part| part.encoding < self.encodings.len() && !part.file.contains('/');
        let is_sound = self.expanded.iter().chain(&self.waiting).all(is_sound)
            && self.encodings.iter().all(|encoding| encoding.is_sound(values))
            && self.notes.shown.iter().all(|(_, state)| state.len() == values);
        if is_sound { Ok(()) } else { Err(Unusable::damaged(FILE, "does not fit its own model")) }
    }

    pub fn units(&self) -> Vec<Vec<VarId>> {
        self.units.iter().map(|unit| unit.iter().copied().map(VarId).collect()).collect()
    }

    pub fn origin(&self) -> Origin {
        let mut counts = Counts::default();
        (counts.states, counts.transitions) = (self.states, self.transitions);
        (counts.deadlocks, counts.depth) = (self.deadlocks, self.depth);
        Origin { counts, depths: self.depths.clone() }
    }
}

fn commands(model: &Model) -> impl Iterator<Item = (&spelunk_ir::Binders, &[spelunk_ir::Expr], &[spelunk_ir::Stmt])> {
    model.commands.iter().map(|command| (&command.binders, &command.guard[..], &command.effect[..]))
}

fn edges(model: &Model) -> impl Iterator<Item = spelunk_ir::Edge> {
    model.property.iter().flat_map(|property| &property.edges).map(|edge| spelunk_ir::Edge { line: 0, ..edge.clone() })
}
