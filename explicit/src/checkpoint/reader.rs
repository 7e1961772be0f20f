//! Reading the states of a checkpoint, on any number of threads, into the present layout.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use spelunk_compiler::Layout;
use spelunk_ir::semantics::State;
use spelunk_runtime::search::Load;

use super::block::{self, Format, HEADER_BYTES};
use super::encoding::Encoding;
use super::manifest::{Manifest, Part};
use crate::Unusable;

pub struct Reader<'a> {
    folder: &'a Path,
    pub manifest: Manifest,
    layout: &'a Layout,
    /// The position of the layout's encoding among those of the manifest, if it is there.
    native: Option<usize>,
    /// This process reads every so many of the files, from this one on.
    ranks: usize,
    rank: usize,
    cursor: Mutex<Cursor>,
}

/// How far one list has been read.
#[derive(Default)]
struct Cursor {
    depth: Option<u64>,
    files_done: usize,
    file: Option<Arc<File>>,
    offset: u64,
}

/// A block that is one thread's to read.
struct Claim<'a> {
    part: &'a Part,
    file: Arc<File>,
    offset: u64,
    bytes: usize,
}

impl<'a> Reader<'a> {
    pub fn new(folder: &'a Path, manifest: Manifest, layout: &'a Layout, rank: usize, ranks: usize) -> Self {
        let own = Encoding::of(layout);
        let native = manifest.encodings.iter().position(|encoding| *encoding == own);
        Self { folder, manifest, layout, native, ranks, rank, cursor: Mutex::default() }
    }

    /// As [`Archive::read`](spelunk_runtime::search::Archive::read).
    pub fn read(&self, depth: Option<u64>, load: &mut Load) -> Result<bool, Unusable> {
        let Some(Claim { part, file, offset, bytes }) = self.claim(depth)? else { return Ok(false) };
        let mut block = vec![0; bytes + 8];
        file.read_exact_at(&mut block[..bytes], offset).map_err(|error| Unusable::unreadable(&part.file, &error))?;
        if block[..8] != block::checksum(&block[..bytes], &part.file, offset) {
            return Err(Unusable::damaged(&part.file, format!("fails its checksum at byte {offset}")));
        }
        let encoding = &self.manifest.encodings[part.encoding];
        Format { word_bytes: &encoding.word_bytes, depth }.decode(&block, load);
        if self.native != Some(part.encoding) {
            let mut state = State(Vec::new());
            for words in std::mem::take(&mut load.states).chunks_exact(encoding.word_bytes.len()) {
                encoding.read(words, &mut state);
                load.states.extend(self.layout.pack(&state).map_err(|_| Unusable::Layout)?);
            }
        }
        Ok(true)
    }

    /// Blocks of another depth are passed over. Each is read in its turn, so none escapes its checksum.
    fn claim(&self, depth: Option<u64>) -> Result<Option<Claim<'_>>, Unusable> {
        let Manifest { expanded, waiting, encodings, depths, .. } = &self.manifest;
        let (parts, cursor) =
            (if depth.is_some() { waiting } else { expanded }, &mut *self.cursor.lock().expect("no panic"));
        if cursor.depth != depth {
            *cursor = Cursor { depth, ..Cursor::default() };
        }
        while let Some(part) = parts.get(self.rank + cursor.files_done * self.ranks) {
            if cursor.offset >= part.bytes {
                *cursor = Cursor { depth, files_done: cursor.files_done + 1, ..Cursor::default() };
                continue;
            }
            let unreadable = |error| Unusable::unreadable(&part.file, &error);
            let file = match &mut cursor.file {
                Some(file) => file.clone(),
                absent => absent.insert(File::open(self.folder.join(&part.file)).map_err(unreadable)?.into()).clone(),
            };
            let (mut header, offset) = ([0; HEADER_BYTES], cursor.offset);
            file.read_exact_at(&mut header, offset).map_err(unreadable)?;
            let (own_depth, count) = block::header(&header);
            let is_expected = own_depth.map_or(depth.is_none(), |own| depth.is_some() && depths.contains(&own));
            let bytes = Format { word_bytes: &encodings[part.encoding].word_bytes, depth }.block_bytes(count);
            let bytes = bytes.filter(|_| is_expected);
            let bytes = bytes.ok_or_else(|| Unusable::damaged(&part.file, format!("has no block at byte {offset}")))?;
            cursor.offset += bytes as u64;
            if own_depth == depth {
                return Ok(Some(Claim { part, file, offset, bytes }));
            }
        }
        Ok(None)
    }
}
