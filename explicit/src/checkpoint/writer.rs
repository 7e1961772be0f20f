//! Appending blocks to a file, on a thread of its own, so that a search does not wait for the disk.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use spelunk_platform::machine::bypass_cache;

use super::block::{Block, Format};

enum Errand {
    Append(Block),
    Sync(SyncSender<Result<u64, String>>),
}

/// A new file, which is made when its first block comes.
pub struct Writer {
    pub name: String,
    errands: Option<SyncSender<Errand>>,
    spare: Arc<Mutex<Vec<Block>>>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    /// A search does wait when `backlog` blocks are yet to be written.
    pub fn new(folder: &Path, name: String, backlog: usize) -> Self {
        let ((errands, inbox), spare) = (mpsc::sync_channel(backlog), Arc::<Mutex<Vec<Block>>>::default());
        let output = Output { path: folder.join(&name), name: name.clone(), file: None, written: 0, synced: 0 };
        let returned = spare.clone();
        let thread = thread::Builder::new().spawn(move || output.serve(&inbox, &returned)).ok();
        Self { name, errands: Some(errands), spare, thread }
    }

    /// Adds `states` to `block`, which is sent off whenever it is full.
    pub fn write(&self, block: &mut Block, format: Format<'_>, mut states: &[u64], mut via: &[u32]) {
        loop {
            let count = block.fill(format, states, via);
            (states, via) = (&states[count * format.word_bytes.len()..], &via[count..]);
            if via.is_empty() {
                return;
            }
            self.flush(block);
            *block = self.blank();
        }
    }

    pub fn blank(&self) -> Block {
        self.spare.lock().expect("no panic").pop().unwrap_or_default()
    }

    pub fn flush(&self, block: &mut Block) {
        if !block.is_empty() {
            self.send(Errand::Append(std::mem::take(block)));
        }
    }

    /// Waits until all blocks so far are on the disk, and returns their size. After one failure it always fails.
    pub fn sync(&self) -> Result<u64, String> {
        let (reply, answer) = mpsc::sync_channel(1);
        self.send(Errand::Sync(reply));
        answer.recv().unwrap_or_else(|_| Err("there is no thread to write it".into()))
    }

    /// If the thread is gone, the next sync says so.
    fn send(&self, errand: Errand) {
        let _ = self.errands.as_ref().map(|errands| errands.send(errand));
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.errands = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Output {
    path: PathBuf,
    name: String,
    file: Option<File>,
    written: u64,
    synced: u64,
}

impl Output {
    fn serve(mut self, errands: &Receiver<Errand>, spare: &Mutex<Vec<Block>>) {
        let mut health = Ok(());
        for errand in errands {
            match errand {
                Errand::Append(mut block) if health.is_ok() => {
                    health = self.append(&mut block).map_err(|error| self.give_up(&error));
                    spare.lock().expect("no panic").push(block);
                }
                Errand::Append(_) => {}
                Errand::Sync(reply) => {
                    health = health.and_then(|()| self.sync().map_err(|error| self.give_up(&error)));
                    let _ = reply.send(health.clone().map(|()| self.synced));
                }
            }
        }
    }

    fn append(&mut self, block: &mut Block) -> io::Result<()> {
        let bytes = block.finish(&self.name, self.written);
        let file = match &mut self.file {
            Some(file) => file,
            absent => absent.insert(File::create_new(&self.path).inspect(|file| bypass_cache(file, true))?),
        };
        match file.write_all_at(bytes, self.written) {
            Err(error) if error.kind() == ErrorKind::InvalidInput => {
                bypass_cache(file, false);
                file.write_all_at(bytes, self.written)?;
            }
            outcome => outcome?,
        }
        self.written += bytes.len() as u64;
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.iter().try_for_each(File::sync_data).map(|()| self.synced = self.written)
    }

    /// Frees the space that no checkpoint needs.
    fn give_up(&self, error: &io::Error) -> String {
        let _ = self.file.as_ref().map(|file| file.set_len(self.synced));
        error.to_string()
    }
}
