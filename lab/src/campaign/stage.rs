//! The files that a tool finds in its folder: those of a contest instance, or one of plain DVE.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use spelunk_logic::contest;
use tempfile::TempDir;
use xxhash_rust::xxh3::Xxh3;

use super::Error;
use super::launch::Launcher;
use crate::Examination;
use crate::results::Instance;
use crate::suite::{Host, Input};

const DVE: &str = "model.dve";
const PNML: &str = "model.pnml";
/// What else a contest instance may say about itself. Its published verdicts are not among these.
const NOTES: [&str; 6] = ["iscolored", "instance", "equiv_col", "equiv_pt", "large_marking", "unfinite"];
/// The results keep so much of a formula. One of the contest may list thousands of transitions.
const MOST_CHARACTERS: usize = 2000;

/// The files of one line. Each run gets copies, so none can spoil those of the next.
pub struct Stage {
    pub instance: String,
    pub examination: Examination,
    /// The name of the model's file.
    pub model: &'static str,
    /// The questions.
    pub asked: BTreeSet<String>,
    /// The texts of those that are formulas.
    pub formulas: Vec<(String, String)>,
    folder: TempDir,
}

impl Stage {
    /// The inner error is about this line alone.
    pub fn new(
        launcher: &Launcher<'_>,
        instance: &Instance,
        examination: Examination,
    ) -> Result<Result<Self, String>, Error> {
        let folder = launcher.folder.scratch()?;
        let model = match write_model(launcher, instance, examination, folder.path()) {
            Ok(model) => model,
            Err(cause) => return Ok(Err(cause.to_string())),
        };
        let formulas = folder.path().join(format!("{examination}.xml"));
        if examination.needs_file()
            && !formulas.exists()
            && let Err(cause) = launcher.formulas(&instance.name, examination, PNML, folder.path())?
        {
            return Ok(Err(cause));
        }
        let questions = match examination {
            Examination::StateSpace => Examination::FIGURES[..if model == DVE { 2 } else { 4 }]
                .iter()
                .map(|&name| (name.into(), None))
                .collect(),
            _ if formulas.exists() => {
                let texts = contest::texts(BufReader::new(File::open(&formulas)?), examination.time());
                texts.into_iter().map(|(id, text)| (id.replace(char::is_whitespace, "_"), text)).collect()
            }
            _ => vec![(examination.name().to_owned(), None)],
        };
        let asked = BTreeSet::from_iter(questions.iter().map(|(id, _)| id.clone()));
        let formulas = questions.into_iter().filter_map(|(id, text)| Some((id, abridged(text?)))).collect();
        Ok(match asked.is_empty() {
            true => Err(format!("its {examination}.xml has no formula that can be read")),
            false => Ok(Self { instance: instance.name.clone(), examination, model, asked, formulas, folder }),
        })
    }

    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        fs::read_dir(&self.folder)?
            .try_for_each(|entry| entry.and_then(|it| fs::copy(it.path(), folder.join(it.file_name()))).map(drop))
    }
}

fn abridged(text: String) -> String {
    text.char_indices().nth(MOST_CHARACTERS).map(|(end, _)| format!("{}…", &text[..end])).unwrap_or(text)
}

/// Returns the name of the model's file.
fn write_model(
    launcher: &Launcher<'_>,
    instance: &Instance,
    examination: Examination,
    folder: &Path,
) -> Result<&'static str, Box<dyn std::error::Error>> {
    let (xml, text) = (format!("{examination}.xml"), format!("{examination}.txt"));
    let formulas: &[&str] = if examination.may_have_file() { &[&xml, &text] } else { &[] };
    match launcher.host.input(instance)? {
        Input::Dve(text) => return Ok(fs::write(folder.join(DVE), text).map(|()| DVE)?),
        Input::Pnml => spelunk_pnml::unpack(&instance.path, &[&NOTES, formulas].concat(), folder)?,
        Input::Net(text) => {
            fs::write(folder.join(PNML), text)?;
            for name in formulas.iter().filter(|name| instance.path.with_file_name(name).is_file()) {
                fs::copy(instance.path.with_file_name(name), folder.join(name))?;
            }
        }
    }
    // The scripts of the contest's tools begin by reading this.
    if !folder.join(NOTES[0]).exists() {
        let mut head = Vec::new();
        File::open(folder.join(PNML))?.take(1 << 16).read_to_end(&mut head)?;
        let head = String::from_utf8_lossy(&head);
        let is_coloured = head.contains("/symmetricnet") || head.contains("/highlevelnet");
        fs::write(folder.join(NOTES[0]), if is_coloured { "TRUE\n" } else { "FALSE\n" })?;
    }
    Ok(PNML)
}

/// Of all that decides what tools are asked about `instance`.
pub fn fingerprint(launcher: &Launcher<'_>, instance: &Instance) -> io::Result<String> {
    let (model, is_net) = model_hash(launcher.host, instance)?;
    if !is_net {
        return Ok(model);
    }
    let mut hash = Xxh3::new();
    absorb_formulas(instance, Examination::needs_file, &mut hash)?;
    hash.update(launcher.suite.formulas.flags().join(" ").as_bytes());
    Ok(format!("{model}/{:016x}", hash.digest()))
}

/// Whether the file of `instance` can be read, and is no longer the model that was run.
pub fn is_edited(host: &dyn Host, instance: &Instance) -> bool {
    let recorded = instance.fingerprint.split('/').next().unwrap_or_default();
    !recorded.is_empty() && model_hash(host, instance).is_ok_and(|(now, _)| now != recorded)
}

/// With whether it is a net.
fn model_hash(host: &dyn Host, instance: &Instance) -> io::Result<(String, bool)> {
    let mut hash = Xxh3::new();
    match host.input(instance).map_err(io::Error::other)? {
        Input::Dve(text) => return Ok((format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&text)), false)),
        Input::Net(text) => hash.update(&text),
        Input::Pnml => absorb(&model_file(instance), &mut hash)?,
    }
    absorb_formulas(instance, |it| it.may_have_file() && !it.needs_file(), &mut hash)?;
    Ok((format!("{:016x}", hash.digest()), true))
}

fn model_file(instance: &Instance) -> PathBuf {
    if instance.path.is_dir() { instance.path.join(PNML) } else { instance.path.clone() }
}

fn absorb_formulas(instance: &Instance, counts: fn(Examination) -> bool, hash: &mut Xxh3) -> io::Result<()> {
    let names = Examination::ALL.into_iter().filter(|it| counts(it.0)).map(|(_, name)| format!("{name}.xml"));
    let files = names.map(|name| model_file(instance).with_file_name(name));
    files.filter(|file| file.is_file()).try_for_each(|file| absorb(&file, hash))
}

fn absorb(file: &Path, hash: &mut Xxh3) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(file)?);
    while let bytes @ [_, ..] = reader.fill_buf()? {
        let count = bytes.len();
        hash.update(bytes);
        reader.consume(count);
    }
    Ok(())
}
