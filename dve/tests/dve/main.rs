//! Tests of the DVE front end, judged by the reference semantics.

mod expectations;
mod expressions;
#[cfg(feature = "judges")]
mod judges;
mod limits;
mod messages;
mod questions;
mod shape;
mod templates;

use std::path::{Path, PathBuf};

use spelunk_dve::{Options, Reading};
use spelunk_ir::Model;

fn read_with(text: &str, options: &Options) -> Reading {
    let reading = spelunk_dve::read("test.dve", text, options);
    reading.model.iter().for_each(|model| spelunk_ir::verify(model).unwrap());
    assert!(reading.diagnostics.iter().all(|diagnostic| text.get(diagnostic.span.clone()).is_some()));
    reading
}

fn read(text: &str) -> Reading {
    read_with(text, &Options::default())
}

fn model(text: &str) -> Model {
    let reading = read(text);
    reading.model.unwrap_or_else(|| panic!("{:?}", reading.diagnostics))
}

/// A model whose one process `P` has one transition, from `a` to `b`.
fn one_step(globals: &str, body: &str) -> String {
    format!("{globals}\nprocess P {{ state a, b; init a; trans a -> b {{ {body} }}; }}\nsystem async;")
}

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The name and the text of each DVE file in `folder`.
fn files(folder: &str) -> Vec<(String, String)> {
    let paths = std::fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let models = paths.filter(|path| path.extension().is_some_and(|extension| extension == "dve"));
    let files: Vec<_> = models.map(|it| (it.display().to_string(), std::fs::read_to_string(it).unwrap())).collect();
    assert!(!files.is_empty());
    files
}
