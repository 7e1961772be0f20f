//! From globs and sweeps to named instances.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use spelunk_ir::Diagnostic;
use toml::Spanned;

use super::syntax::{Models, Named};
use super::{Host, Input, Subject, expand, limits};
use crate::Examination;
use crate::results::Instance;

type Examinations = Spanned<Vec<Named>>;

pub fn read(
    groups: &[Models],
    usual: Option<&Examinations>,
    folder: &Path,
    host: &dyn Host,
) -> Result<Vec<Subject>, Diagnostic> {
    if groups.is_empty() {
        let help = "add a table `[[models]]`, with a key such as `files = \"*.dve\"`";
        return Err(Diagnostic::error(0..0, "the suite has no models").with_help(help));
    }
    let (mut subjects, mut owners) = (Vec::new(), HashMap::default());
    for group in groups {
        let asked = examinations(group.examinations.as_ref().or(usual))?;
        let (before, span) = (subjects.len(), group.files.span());
        for instance in instances(group, folder, limits::INSTANCES - owners.len())? {
            let (name, path) = (&instance.name, &instance.path);
            if let Some(other) = owners.insert(name.clone(), path.clone()) {
                return Err(twins(name, [&other, path], group));
            }
            let refuse = |cause| Diagnostic::error(span.clone(), format!("`{name}` cannot be read: {cause}"));
            let is_net = !matches!(host.input(&instance).map_err(refuse)?, Input::Dve(_));
            let examinations = Vec::from_iter(asked.iter().copied().filter(|it| is_net || !it.is_about_nets()));
            subjects.extend((!examinations.is_empty()).then_some(Subject {
                instance,
                examinations,
                known: Vec::new(),
            }));
        }
        if subjects.len() == before {
            return Err(Diagnostic::error(span, "the examinations are about nets, and none of these models is one"));
        }
    }
    Ok(subjects)
}

fn examinations(list: Option<&Examinations>) -> Result<BTreeSet<Examination>, Diagnostic> {
    match list {
        None => Ok([Examination::StateSpace].into()),
        Some(list) if list.get_ref().is_empty() => Err(Diagnostic::error(list.span(), "expected some examination")),
        Some(list) => Ok(list.get_ref().iter().map(|named| named.0).collect()),
    }
}

fn twins(name: &str, [first, second]: [&Path; 2], group: &Models) -> Diagnostic {
    let help = match first == second {
        true => "name a model once with the same parameters; `except` leaves files out".into(),
        false => format!("give {} and {} tables with different `prefix`", first.display(), second.display()),
    };
    Diagnostic::error(group.files.span(), format!("two instances are called `{name}`")).with_help(help)
}

/// Each file with each combination of values, if those are no more than `room`.
fn instances(group: &Models, folder: &Path, room: usize) -> Result<Vec<Instance>, Diagnostic> {
    let refuse = |message: String| Diagnostic::error(group.files.span(), message);
    let left_out = group.except.as_ref().map_or(Ok(Vec::new()), |patterns| expand(patterns, folder))?;
    let mut paths = expand(&group.files, folder)?;
    paths.retain(|path| left_out.binary_search(path).is_err());
    match group.parameters.values().fold(paths.len(), |count, sweep| count.saturating_mul(sweep.0.len())) {
        0 => return Err(refuse("`except` leaves none of these files".into())),
        count if count > room => {
            return Err(refuse(format!("the suite has more than {} instances", limits::INSTANCES)));
        }
        _ => {}
    }
    let (combinations, mut instances) = (combinations(group), Vec::new());
    for path in paths {
        let path = resolve(&path).map_err(|error| refuse(format!("{}: {error}", path.display())))?;
        let stem = format!("{}{}", group.prefix, instance_name(&path));
        instances.extend(combinations.iter().map(|parameters| Instance {
            name:
                parameters.iter().fold(stem.clone(), |name, (parameter, value)| format!("{name}-{parameter}={value}")),
            model: family(&stem).into(),
            path: path.clone(),
            parameters: parameters.clone(),
            fingerprint: String::new(),
        }));
    }
    Ok(instances)
}

fn combinations(group: &Models) -> Vec<Vec<(String, String)>> {
    group.parameters.iter().fold(vec![Vec::new()], |partial, (name, sweep)| {
        let extend = |earlier: &[_], value: &String| [earlier, &[(name.get_ref().clone(), value.clone())]].concat();
        partial.iter().flat_map(|earlier| sweep.0.iter().map(|value| extend(earlier, value))).collect()
    })
}

/// An absolute path without `..`. A link to a model keeps its name.
fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

/// What a suite calls the model at `path`: the name of its file without extensions. The model of a contest instance has
/// the name of its folder.
pub fn instance_name(path: &Path) -> String {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let path = &resolve(&Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    match name(path) {
        folder if path.is_dir() => folder,
        model if model == "model.pnml" => name(path.parent().unwrap_or(path)),
        file => {
            let file = file.strip_suffix(".gz").unwrap_or(&file);
            file.rsplit_once('.').map_or(file, |(stem, _)| stem).into()
        }
    }
}

/// The model of an instance that is named as in BEEM, `peterson.3`, or as in the contest, `Kanban-PT-00005`.
pub fn family(stem: &str) -> &str {
    let numbered = stem.rsplit_once('.').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(model, _)| model);
    let typed = ["-PT-", "-COL-"].iter().find_map(|kind| Some(&stem[..stem.find(kind)? + kind.len() - 1]));
    typed.or(numbered).unwrap_or(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_give_names_to_instances_and_models() {
        let cases = [
            ("/a/peterson.3.dve", "peterson.3", "peterson"),
            ("/a/Kanban-PT-00005.tgz", "Kanban-PT-00005", "Kanban-PT"),
            ("/a/Sudoku-COL-AN01/model.pnml", "Sudoku-COL-AN01", "Sudoku-COL"),
            ("/a/v1.x.pnml.gz", "v1.x", "v1.x"),
            ("/a/plain", "plain", "plain"),
        ];
        for (path, instance, model) in cases {
            assert_eq!((instance_name(path.as_ref()).as_str(), family(instance)), (instance, model));
        }
    }
}
