//! Libraries that stand alone: made by `compile`, and explored without the model's file and without rustc.
//!
//! The body of such a library's manifest has the lines `code FINGERPRINT`, `disabled NAME...`, any `parameter NAME=VALUE`
//! and `layout`; then a line for each variable; then the line `ir`, and the model in the IR's text form.
//!
//! The IR is what counts. The library's code is used when this version would generate the same, and otherwise
//! the model is compiled or interpreted anew.

use std::path::{Path, PathBuf};

use spelunk_ir::Model;
use spelunk_runtime::library::{LibraryError, Manifest};
use xxhash_rust::xxh3::xxh3_128;

use super::Source;
use crate::Layout;

const SEAL: &[u8] = b"\nspelunk-seal ";
/// The hex digits of both checksums.
const SUMS: usize = 64;

/// The manifest of a library of `source` for this machine. `disabled` are the names of optimisations.
pub fn manifest(source: &Source, disabled: &[&str], layout: &Layout, model: &Model) -> Manifest {
    let disabled = String::from_iter(disabled.iter().flat_map(|name| [" ", name]));
    let (code, layout) = (source.fingerprint(), layout.describe(model));
    let parameters = model.source.parameters.iter().map(|(name, value)| format!("parameter {name}={value}\n"));
    let parameters = String::from_iter(parameters);
    Manifest::for_host(format!("code {code:032x}\ndisabled{disabled}\n{parameters}layout\n{layout}ir\n{model}"))
}

/// `library` with its checksums after it.
pub fn sealed(library: &[u8]) -> Result<Vec<u8>, LibraryError> {
    let seal = seal(library, &Manifest::read(library)?.body).concat();
    Ok([library, SEAL, seal.as_bytes()].concat())
}

/// The checksums of a library's model and of its whole file, which follow [`SEAL`] at the end of that file.
fn seal(library: &[u8], body: &str) -> [String; 2] {
    [body.as_bytes(), library].map(|bytes| format!("{:032x}", xxh3_128(bytes)))
}

/// Whether the code of `file` is as it was written. One without a seal was built from emitted source, and is trusted.
fn has_sound_code(file: &[u8], body: &str) -> Result<bool, LibraryError> {
    let mut starts = file.len().saturating_sub(SEAL.len() + SUMS)..file.len();
    let Some(start) = starts.find(|&start| file[start..].starts_with(SEAL)) else { return Ok(true) };
    let ([of_body, of_file], sums) = (seal(&file[..start], body), &file[start + SEAL.len()..]);
    if sums.len() < SUMS || !sums.starts_with(of_body.as_bytes()) {
        return Err(LibraryError::Damaged("its model does not match its checksum".into()));
    }
    Ok(sums.ends_with(of_file.as_bytes()))
}

/// A library from which a model was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Precompiled {
    /// Its file.
    pub path: PathBuf,
    /// Of its code, unless that is damaged.
    pub fingerprint: Option<u128>,
    /// The names of the optimisations that were off.
    pub disabled: Vec<String>,
}

impl Precompiled {
    /// Reads the library at `path`, whose content is `bytes`, without running any of it.
    pub fn read(path: &Path, bytes: &[u8]) -> Result<(Model, Self), LibraryError> {
        let body = Manifest::read(bytes)?.body;
        let damaged = |what: &str| LibraryError::Damaged(what.into());
        let (head, ir) =
            body.split_once("\nir\n").ok_or_else(|| damaged("it carries no model; make one with `compile`"))?;
        let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let fingerprint = u128::from_str_radix(field("code "), 16).map_err(|_| damaged("it has no fingerprint"))?;
        let fingerprint = has_sound_code(bytes, &body)?.then_some(fingerprint);
        let disabled = field("disabled").split_whitespace().map(String::from).collect();
        let mut model: Model = ir.parse().map_err(|error| damaged(&format!("its model is unreadable: {error}")))?;
        let parameters = head.lines().filter_map(|line| line.strip_prefix("parameter ")?.split_once('='));
        model.source.parameters = parameters.map(|(name, value)| (name.into(), value.into())).collect();
        Ok((model, Self { path: path.into(), fingerprint, disabled }))
    }
}
