//! From a path to a model, whatever kind of file it is. The content decides, but only a name can make a file code.

#![forbid(unsafe_code)]

mod described;
mod foreign;
mod marking;
mod notation;
mod polled;
mod snakes;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spelunk_compiler::native::package::Precompiled;
use spelunk_dve::description::Description;
use spelunk_dve::{Instance, Overflow, Setting};
use spelunk_ir::{Diagnostic, Model};
use spelunk_logic::Scope;
use spelunk_petri::coloured::{self, ColouredNet, Oversized, TooLarge};
use spelunk_petri::{AnyNet, Net};
use spelunk_runtime::library::{LibraryError, Manifest};
use spelunk_runtime::{Control, Cutoff};

pub use crate::described::{Described, kind_of, template_of};
pub use crate::foreign::Foreign;
use crate::notation::Notation;
use crate::polled::Polled;
pub use crate::snakes::{Growing, snakes_net};

/// Enough of a file to tell what it is.
const HEAD_BYTES: u64 = 4096;
/// No library that rustc can build from a model is larger.
const LIBRARY_BYTES: u64 = 4 << 30;
/// Only a file with one of these endings is loaded as a library.
const LIBRARY_ENDINGS: [&str; 3] = ["so", "dylib", "dve2C"];

/// How a model is to be read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// What an out-of-range value does in DVE, if that is to be chosen.
    pub overflow: Option<Overflow>,
    /// Places of a place/transition net, by id or unique name, with the tokens that they are to start with.
    pub initial: Vec<(String, u64)>,
    /// Whether a coloured net keeps its binders even if it could be unfolded.
    pub keep_folded: bool,
    /// Values for the parameters of a template, or for the global constants of plain DVE and of ABCD. Later ones win.
    pub settings: Vec<Setting>,
    /// By name, the expressions of Python that ABCD takes in place of the values of `settings`.
    pub expressions: BTreeMap<String, String>,
    /// The id of an instance in a BEEM description. Its parameters come before `settings`.
    pub instance: Option<String>,
    /// The limits, which are polled with each piece of input and between the phases of reading.
    pub control: Control,
    /// Real Python, for ABCD that needs it. The model is then code, and must be trusted like a program.
    pub interpreter: Option<Arc<dyn spelunk_snakes::python::Interpreter>>,
}

/// A verified model, and what its reader had to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The model.
    pub model: Arc<Model>,
    /// The place/transition net that it was lowered from, if it was.
    pub net: Option<Arc<Net>>,
    /// The coloured net that it stands for, if it was read from one. Then `net` is its unfolding.
    pub coloured: Option<Arc<ColouredNet>>,
    /// Why a coloured net could not be unfolded, and so has kept its binders.
    pub not_unfolded: Option<TooLarge>,
    /// The net with Python's values that it is an unfolding of, if it is.
    pub growing: Option<Arc<Growing>>,
    /// Whether that unfolding may have to be [widened](Self::widened).
    pub has_horizon: bool,
    /// The DVE that it was lowered from, if it was.
    pub instance: Option<Arc<Instance>>,
    /// The BEEM description that led to it, if one did.
    pub described: Option<Arc<Described>>,
    /// What kind of file it came from.
    pub format: Format,
    /// Reasons why it may not be what its author meant.
    pub warnings: Vec<Remark>,
}

impl Loaded {
    /// A model of which nothing else is known.
    pub fn new(model: Arc<Model>, format: Format) -> Self {
        Self {
            model,
            net: None,
            coloured: None,
            not_unfolded: None,
            growing: None,
            has_horizon: false,
            instance: None,
            described: None,
            format,
            warnings: Vec::new(),
        }
    }
}

/// A kind of file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// DVE.
    Dve,
    /// A Petri net.
    Net {
        /// The notation and, for PNML, the editor that seems to have written it.
        dialect: String,
        /// The number of arcs.
        arcs: usize,
        /// The kinds of content that were skipped.
        ignored: Vec<String>,
    },
    /// A compiled library.
    Library(Precompiled),
}

/// A warning or an error about a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Remark {
    /// One that points into a text.
    #[error("{diagnostic}")]
    At {
        /// The finding.
        diagnostic: Diagnostic,
        /// The text that its span counts in.
        text: Arc<str>,
    },
    /// One that names its place itself, if it has one.
    #[error("{0}")]
    Plain(String),
    /// One about another file, to which this one leads.
    #[error("{}: {remark}", path.display())]
    Within {
        /// That file.
        path: PathBuf,
        /// The remark.
        remark: Box<Remark>,
    },
}

/// Why a file gives no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A limit was reached first.
    #[error(transparent)]
    Cutoff(#[from] Cutoff),
    /// It is DVE, or a BEEM description, with errors. Warnings are among the remarks too.
    #[error("{}", .0.iter().map(Remark::to_string).collect::<Vec<_>>().join("; "))]
    Dve(Vec<Remark>),
    /// It is a description whose template gives no model.
    #[error("its template {}: {cause}", path.display())]
    Template {
        /// The template.
        path: PathBuf,
        /// What is wrong with that.
        cause: Box<LoadError>,
    },
    /// It is a description without the chosen instance.
    #[error("it has no instance `{id}`; it has {}", if known.is_empty() { "none".into() } else { known.join(", ") })]
    NoInstance {
        /// The choice.
        id: String,
        /// The ids that it has.
        known: Vec<String>,
    },
    /// An instance was chosen, but it is no description.
    #[error("it has no instances to choose from; those are in a BEEM description, such as `peterson.xml`")]
    NoDescription,
    /// It is no net that can be read.
    #[error(transparent)]
    Pnml(#[from] spelunk_pnml::Error),
    /// It is a net in a textual notation, with an error.
    #[error(transparent)]
    Notation(Remark),
    /// It is in the format of another tool.
    #[error("{0}")]
    Foreign(&'static Foreign),
    /// The [initial marking](LoadOptions::initial) does not fit it.
    #[error("cannot set the initial marking: {0}")]
    Marking(String),
    /// It is a coloured net that is too large, unfolded or not.
    #[error(transparent)]
    Coloured(#[from] Oversized),
    /// It is a net with too many of Python's values.
    #[error(transparent)]
    Unfolding(spelunk_snakes::Unfinished),
    /// It [is written in C](is_handwritten).
    #[error(
        "a model that is written in C has nothing but its successor function, so only the command `spelunk explore` takes it"
    )]
    Handwritten,
    /// It is a program or a library, but its name [does not say so](has_library_ending).
    #[error(
        "this is machine code, which is only run from a file whose name ends in .so, .dylib or .dve2C; rename it if you trust it"
    )]
    Disguised,
    /// It is a library, and the options ask for another model than the one that was compiled.
    #[error("{0}; compile the model again to change that")]
    AlreadyCompiled(String),
    /// It is no library that can be used.
    #[error(transparent)]
    Library(#[from] LibraryError),
}

/// Reads a DVE file or template, a BEEM description, ABCD, a net for Tina or LoLA, a PNML file (plain or gzipped), a contest
/// instance (folder or `.tgz`) or a compiled library.
pub fn load(path: &Path, options: &LoadOptions) -> Result<Loaded, LoadError> {
    if is_handwritten(path) {
        return Err(LoadError::Handwritten);
    }
    // A reader takes input that has been cut short for a damaged file.
    match read(path, options).map_err(|error| options.control.check().map_or_else(LoadError::Cutoff, |()| error))? {
        Loaded { described: None, .. } if options.instance.is_some() => Err(LoadError::NoDescription),
        loaded => Ok(loaded),
    }
}

/// Whether `path` is the source of a model in C. Exploring that runs it, so here the name has to say so.
pub fn is_c_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "c") && path.is_file()
}

/// Whether the name of `path` says that it is a library. Exploring one runs it, so nothing else may pass for one.
pub fn has_library_ending(path: &Path) -> bool {
    has_ending(path, &LIBRARY_ENDINGS)
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}

/// Whether `path` is a model in C, as source or as a library.
pub fn is_handwritten(path: &Path) -> bool {
    let start = |bytes| File::open(path).and_then(|file| read_up_to(file, bytes)).unwrap_or_default();
    let is_library = has_library_ending(path) && path.is_file() && Manifest::recognises(&start(HEAD_BYTES));
    is_c_source(path)
        || is_library && Manifest::read(&start(LIBRARY_BYTES)).is_ok_and(|manifest| manifest.is_handwritten())
}

/// The line and the column, in characters, that come after `text`. Both count from 1.
pub fn place_after(text: &str) -> (usize, usize) {
    let line_ends = text.matches(['\n', '\r']).count() - text.matches("\r\n").count();
    (line_ends + 1, text.chars().rev().take_while(|character| !matches!(character, '\n' | '\r')).count() + 1)
}

/// Whether [`load`] would read `path` as PNML, be it plain, gzipped or in a contest instance. Only its start is read.
pub fn is_pnml(path: &Path) -> Result<bool, LoadError> {
    if path.is_dir() {
        let has_model = path.join("model.pnml").is_file();
        return has_model
            .then_some(true)
            .ok_or(spelunk_pnml::Error::from(spelunk_pnml::ErrorKind::NotAnInstance).into());
    }
    let head = read_up_to(File::open(path)?, HEAD_BYTES)?;
    Ok(spelunk_pnml::recognises(&head) && !Description::recognises(&encoding_rs::UTF_8.decode(&head).0))
}

fn read(path: &Path, options: &LoadOptions) -> Result<Loaded, LoadError> {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    if path.is_dir() && is_pnml(path)? {
        return pnml(&name, Polled::open(&path.join("model.pnml"), &options.control)?, options);
    }
    // The file is opened once, so that a pipe can stand for it.
    read_content(path, Polled::open(path, &options.control)?, options)
}

/// Reads a model from a `text`, as if that were the file `name`.
pub fn load_text(name: &str, text: &str, options: &LoadOptions) -> Result<Loaded, LoadError> {
    read_content(name.as_ref(), text.as_bytes(), options)
}

fn read_content(path: &Path, mut file: impl Read, options: &LoadOptions) -> Result<Loaded, LoadError> {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let head = read_up_to(&mut file, HEAD_BYTES)?;
    let (content, start) = (Cursor::new(&head).chain(file), encoding_rs::UTF_8.decode(&head).0);
    let outcome = if Manifest::recognises(&head) {
        return library(path, content, options);
    } else if Description::recognises(&start) {
        return described::load(path, content, options);
    } else if spelunk_snakes::pnml::may_be(&start) {
        let mut content = content;
        let bytes = read_past_limit(&mut content, spelunk_snakes::MAX_BYTES)?;
        match spelunk_snakes::pnml::recognises(&encoding_rs::UTF_8.decode(&bytes).0) {
            true => snakes::pnml(&name, &bytes, options),
            false => pnml(&name, bytes.chain(content), options),
        }
    } else if spelunk_pnml::recognises(&head) || has_ending(path, &["pnml"]) {
        pnml(&name, content, options)
    } else if has_ending(path, &["abcd"])
        || !has_ending(path, &["dve", "mdve", "net"]) && spelunk_snakes::abcd::recognises(&start)
    {
        snakes::abcd(&name, &read_past_limit(content, spelunk_snakes::MAX_BYTES)?, options)
    } else if let Some(notation) = Notation::of(path, &start) {
        notation.load(&name, content, options)
    } else {
        dve(&name, content, options, &[])
    };
    outcome.map_err(|error| match error {
        LoadError::Io(_) => error,
        _ => Foreign::of(path, &start).map_or(error, LoadError::Foreign),
    })
}

/// A warning for each of the `options` that only DVE has.
fn idle_options(options: &LoadOptions) -> impl Iterator<Item = Remark> {
    let idle = "what an overflow does can only be chosen when DVE is read, so that choice has no effect here";
    let unused =
        |setting: &Setting| format!("only DVE and ABCD have parameters, so `{}` has no effect here", setting.name);
    options.overflow.map(|_| idle.into()).into_iter().chain(options.settings.iter().map(unused)).map(Remark::Plain)
}

/// Reads the right side of a definition, and adds that to `scope` unless a diagnostic is an error.
///
/// It is a state formula. But in a DVE model, one that is an expression of plain DVE means what it does there.
pub fn define(name: &str, parameters: &[&str], text: &str, model: &Model, scope: &mut Scope<'_>) -> Vec<Diagnostic> {
    let plain = (!model.is_net() && model.colouring.is_none() && parameters.is_empty())
        .then(|| spelunk_dve::read_expression(text, model));
    let (value, diagnostics) = match (plain, scope.definition(text, parameters)) {
        (Some((Some(value), warnings)), _) => (value, warnings),
        (_, Ok(formula)) => (formula.value, formula.warnings),
        // The reader that has got further has more likely seen what was meant.
        (Some((_, errors)), Err(error)) if model.typing.types.is_empty() && error.span.start <= errors[0].span.end => {
            return errors;
        }
        (_, Err(error)) => return vec![error],
    };
    match parameters.len() {
        0 => scope.define(name, value),
        count => scope.define_function(name, count, value),
    }
    diagnostics
}

fn pnml(name: &str, content: impl Read, options: &LoadOptions) -> Result<Loaded, LoadError> {
    let reading = spelunk_pnml::read(BufReader::with_capacity(1 << 16, content))?;
    let kind = if matches!(reading.net, AnyNet::Plain(_)) { "place/transition net" } else { "coloured net" };
    let editor = if reading.dialect == "standard" { String::new() } else { format!(" from {}", reading.dialect) };
    let mut loaded = net(name, reading.net, format!("PNML{editor}, {kind}"), reading.ignored, options)?;
    loaded.warnings.splice(..0, reading.warnings.iter().map(|warning| Remark::Plain(warning.to_string())));
    Ok(loaded)
}

fn net(
    name: &str,
    net: AnyNet,
    dialect: String,
    ignored: Vec<String>,
    options: &LoadOptions,
) -> Result<Loaded, LoadError> {
    options.control.check()?;
    let (arcs, (mut model, net, not_unfolded), coloured) = match net {
        AnyNet::Plain(mut net) => {
            marking::set(&mut net, &options.initial).map_err(LoadError::Marking)?;
            (net.arc_count(), (spelunk_petri::lower(&net), Some(net), None), None)
        }
        AnyNet::Coloured(net) => {
            keep_marking(options, "a coloured net")?;
            (net.arc_count(), lower_coloured(&net, options)?, Some(net))
        }
    };
    model.source.name = name.into();
    let unmarked = marking::missing(&model, net.as_ref().filter(|_| model.colouring.is_none()));
    let warnings = unmarked.map(Remark::Plain).into_iter().chain(idle_options(options)).collect();
    let loaded = Loaded::new(model.into(), Format::Net { dialect, arcs, ignored });
    Ok(Loaded { net: net.map(Arc::new), coloured: coloured.map(Arc::new), not_unfolded, warnings, ..loaded })
}

/// Refuses another initial marking for this `kind` of model.
fn keep_marking(options: &LoadOptions, kind: &str) -> Result<(), LoadError> {
    let refusal = || LoadError::Marking(format!("that takes a place/transition net, and this is {kind}"));
    options.initial.is_empty().then_some(()).ok_or_else(refusal)
}

/// The model, and either the unfolding or, if that was tried, why there is none.
fn lower_coloured(
    net: &ColouredNet,
    options: &LoadOptions,
) -> Result<(Model, Option<Net>, Option<TooLarge>), LoadError> {
    let unfolded = (!options.keep_folded).then(|| coloured::unfold(net, &coloured::Limits::default())).transpose();
    options.control.check()?;
    match unfolded {
        Ok(Some(unfolding)) => Ok((coloured::lower(net, &unfolding), Some(unfolding.net), None)),
        folded => Ok((coloured::fold(net)?, None, folded.err())),
    }
}

fn library(path: &Path, content: impl Read, options: &LoadOptions) -> Result<Loaded, LoadError> {
    if !has_library_ending(path) {
        return Err(LoadError::Disguised);
    }
    keep_marking(options, "a compiled library")?;
    let (model, library) = Precompiled::read(path, &read_up_to(content, LIBRARY_BYTES)?)?;
    if !options.settings.is_empty() {
        let values = model.source.spell_parameters().map(|values| format!(", here {values}")).unwrap_or_default();
        return Err(LoadError::AlreadyCompiled(format!(
            "a library keeps the parameters that it was compiled with{values}"
        )));
    }
    if options.overflow.is_some() {
        return Err(LoadError::AlreadyCompiled("what an overflow does is compiled into a library".into()));
    }
    Ok(Loaded::new(model.into(), Format::Library(library)))
}

/// Reads DVE or a template. A setting that only the texts of `appendix` use gets no warning.
pub fn dve(name: &str, content: impl Read, options: &LoadOptions, appendix: &[&str]) -> Result<Loaded, LoadError> {
    keep_marking(options, "DVE")?;
    let bytes = read_past_limit(content, spelunk_dve::limits::FILE_BYTES)?;
    let text: Arc<str> = encoding_rs::UTF_8.decode(&bytes).0.into();
    let at = |diagnostic| Remark::At { diagnostic, text: text.clone() };
    let mut instance =
        Instance::new(name, &text, &options.settings).map_err(|error| LoadError::Dve(vec![at(error)]))?;
    appendix.iter().for_each(|text| instance.count_uses(text));
    options.control.check()?;
    let reading = instance.read(&spelunk_dve::Options::default().with_overflow(options.overflow.unwrap_or_default()));
    let unused = instance.warnings().into_iter().map(Remark::Plain);
    let remarks = unused.chain(reading.diagnostics.into_iter().map(at)).collect();
    let Some(mut model) = reading.model else { return Err(LoadError::Dve(remarks)) };
    model.source.parameters = parameters(&instance, &options.settings);
    Ok(Loaded { instance: Some(instance.into()), warnings: remarks, ..Loaded::new(model.into(), Format::Dve) })
}

/// The values that made `instance`: of its declared parameters, and of the other `settings` that it looked at.
fn parameters(instance: &Instance, settings: &[Setting]) -> BTreeMap<String, String> {
    let used = settings.iter().filter(|setting| instance.uses(setting)).map(|setting| (&setting.name, &setting.value));
    let declared = instance.parameters().iter().map(|parameter| (&parameter.name, &parameter.value));
    used.chain(declared).map(|(name, value)| (one_line(name), one_line(value))).collect()
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.replace(char::is_control, " ").split_whitespace()).join(" ")
}

/// The input for a reader that takes a text of at most `limit` bytes. Whatever its encoding, what is cut off here is
/// still too long for that reader, which then says so.
pub fn read_past_limit(content: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    read_up_to(content, 2 * limit as u64 + 8)
}

fn read_up_to(content: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    content.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
