//! From paths and results to named instances, by model.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use spelunk::dve::Setting;
use spelunk::laboratory::{self, description};
use spelunk::{Error, Model, files};
use spelunk_lab::campaign::is_edited;
use spelunk_lab::portal::Portal;
use spelunk_lab::results::{Instance, InstanceId};
use spelunk_lab::suite::{family, instance_name};

use crate::cli::bench::Spelunk;
use crate::cli::{Failed, flags, messages};

/// In a folder, these are taken for models.
const ENDINGS: [&str; 9] = [".dve", ".mdve", ".abcd", ".net", ".ndr", ".lola", ".pnml", ".pnml.gz", ".tgz"];

/// An instance that is to be shown.
#[derive(Clone)]
pub struct Source {
    pub instance: Instance,
    /// What it is in the results, and the states that those give it.
    pub id: Option<InstanceId>,
    pub states: Option<f64>,
    /// The BEEM description of its template, if that has one.
    pub described_in: Option<PathBuf>,
    /// Whether the command line names its very file, so that it has to be readable.
    pub is_named: bool,
}

impl Source {
    pub fn load(&self) -> Result<Model, Error> {
        let refuse = |cause: String| laboratory::io_error(self.file(), io::Error::other(cause));
        if Spelunk::new().is_ok_and(|host| is_edited(&host, &self.instance)) {
            return Err(refuse("its file has changed since the runs".into()));
        }
        let setting = |(name, value): &(String, String)| format!("{name}={value}").parse::<Setting>();
        let settings: Vec<_> =
            self.instance.parameters.iter().map(setting).collect::<Result<_, _>>().map_err(refuse)?;
        Model::load_with(self.file(), &flags::parameters(&settings))
    }

    /// What is loaded.
    pub fn file(&self) -> &Path {
        self.described_in.as_ref().unwrap_or(&self.instance.path)
    }
}

/// The instances of the results and those under `paths`, each once. Models and their instances are in natural order.
pub fn gather(paths: &[&Path], portal: &Portal) -> Result<Vec<Vec<Source>>, Failed> {
    let mut sources = Vec::from_iter(portal.results().instances.entries().map(|(id, instance)| Source {
        instance: instance.clone(),
        id: Some(id),
        states: portal.states(id),
        described_in: description_of(&instance.path),
        is_named: false,
    }));
    let mut known = HashSet::<_>::from_iter(sources.iter().map(identity));
    let mut owners =
        HashMap::<_, _>::from_iter(sources.iter().map(|source| (source.instance.name.clone(), identity(source).0)));
    for path in paths {
        let refuse = |error| messages::unreadable(path, &error);
        let files = files(path).map_err(refuse)?;
        if files.is_empty() {
            return Err(messages::error(format!("{}: it has no models", path.display())));
        }
        for mut source in files.iter().flat_map(|file| instances(file)).filter(|source| known.insert(identity(source)))
        {
            source.is_named = files == [*path];
            let (file, instance) = (identity(&source).0, &mut source.instance);
            // Files of the same name are told apart by their paths.
            if *owners.entry(instance.name.clone()).or_insert_with(|| file.clone()) != file {
                for name in [&mut instance.model, &mut instance.name] {
                    *name += &format!(" in {}", instance.path.display());
                }
            }
            sources.push(source);
        }
    }
    sources.sort_by_cached_key(|source| natural(&source.instance.name));
    let mut models = BTreeMap::<_, Vec<_>>::new();
    for source in sources {
        models.entry((natural(&source.instance.model), source.instance.model.clone())).or_default().push(source);
    }
    Ok(models.into_values().collect())
}

/// A description and its template are the same file, and the order of parameters does not matter.
fn identity(source: &Source) -> (PathBuf, BTreeMap<String, String>) {
    let file = if source.file().is_dir() { source.file().join("model.pnml") } else { source.file().into() };
    (file.canonicalize().unwrap_or(file), source.instance.parameters.iter().cloned().collect())
}

/// `path` if it is a model, or else the models below it. Links to folders are not followed.
fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.metadata()?.is_dir() || path.join("model.pnml").is_file() {
        return Ok(vec![path.into()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') {
            continue;
        } else if entry.file_type()?.is_dir() {
            found.extend(files(&entry.path())?);
        } else if ENDINGS.iter().any(|ending| name.ends_with(ending)) && entry.path().is_file() {
            found.push(entry.path());
        }
    }
    found.sort();
    Ok(found)
}

/// Those that its description lists, or else the one with its own parameters.
fn instances(file: &Path) -> Vec<Source> {
    let described_in = description_of(file);
    let source =
        |instance| Source { instance, id: None, states: None, described_in: described_in.clone(), is_named: false };
    let presets = described_in.as_deref().and_then(description).map(|found| found.instances).unwrap_or_default();
    let name = instance_name(file);
    let plain = Instance { model: family(&name).into(), name, path: file.into(), ..Instance::default() };
    let of_preset = presets.iter().map(|preset| Instance {
        name: format!("{}.{}", plain.name, preset.id),
        parameters: preset.settings.iter().map(|setting| (setting.name.clone(), setting.value.clone())).collect(),
        ..plain.clone()
    });
    of_preset.chain(presets.is_empty().then(|| plain.clone())).map(source).collect()
}

fn description_of(file: &Path) -> Option<PathBuf> {
    let xml = file.with_extension("xml");
    ((file == xml || files::template_of(&xml) == file) && description(&xml).is_some()).then_some(xml)
}

/// A key by which `N=9` comes before `N=10`.
fn natural(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|one, other| one.is_ascii_digit() && other.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_ascii_lowercase())).collect()
}
