//! Loading compiled libraries. A library's manifest is read from the file, and checked, before any of its code runs.

#![allow(unsafe_code)]

use std::fmt::{self, Display};
use std::path::Path;

use object::{Object, ObjectSegment};
use spelunk_platform::cpu;

use crate::abi::{self, EvaluateFn, RawBatch, RawShape, SuccessorsFn};
use crate::batch::{Batch, Expansion, Query, Successors};
use crate::{Shape, System};

const ANY_TARGET: &str = "any";

/// Why a library cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum LibraryError {
    #[error("the library is truncated or damaged: {0}")]
    Damaged(String),
    #[error("this library was not compiled by spelunk, nor with SPELUNK_MODEL: it has no `spelunk_manifest`")]
    Foreign,
    #[error("the library has ABI version {0}, and this spelunk reads up to version {max}; upgrade spelunk, or compile the model again", max = abi::VERSION)]
    Newer(u32),
    #[error("the library was compiled for another ABI version or processor")]
    Incompatible,
    #[error("the library cannot be loaded: {0}")]
    Unloadable(String),
}

/// What a library says about itself. As text it has a line for each field, an empty line, the body and a zero byte.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of the ABI.
    pub version: u32,
    /// The architecture and the operating system.
    pub target: String,
    /// The processor features that the code needs.
    pub features: Vec<String>,
    /// What the compiler has to say; the runtime does not read it.
    pub body: String,
}

impl Manifest {
    /// The manifest of a library for this machine.
    pub fn for_host(body: String) -> Self {
        let target = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        Self {
            version: abi::VERSION,
            target,
            features: cpu::features().iter().map(|&feature| feature.into()).collect(),
            body,
        }
    }

    /// The same for source that may be compiled anywhere, and so needs nothing.
    #[must_use]
    pub fn portable(self) -> Self {
        Self { target: ANY_TARGET.into(), features: Vec::new(), ..self }
    }

    /// Whether a file that starts with these bytes is a dynamic library of some kind.
    pub fn recognises(first_bytes: &[u8]) -> bool {
        first_bytes.starts_with(b"\x7fELF") || first_bytes.starts_with(b"\xcf\xfa\xed\xfe")
    }

    /// Finds the manifest in the bytes of a library.
    pub fn read(library: &[u8]) -> Result<Self, LibraryError> {
        let damaged = |error: object::Error| LibraryError::Damaged(error.to_string());
        let file = object::File::parse(library).map_err(damaged)?;
        let is_manifest = |name: &[u8]| name.strip_prefix(b"_").unwrap_or(name) == b"spelunk_manifest";
        let export = file.exports().map_err(damaged)?.into_iter().find(|export| is_manifest(export.name()));
        let address = export.ok_or(LibraryError::Foreign)?.address();
        let mut text = None;
        for segment in file.segments() {
            let rest = address.checked_sub(segment.address()).zip(Some(segment.data().map_err(damaged)?));
            text = text.or(rest.and_then(|(offset, data)| data.get(offset as usize..)).filter(|rest| !rest.is_empty()));
        }
        let text = text.and_then(|bytes| std::ffi::CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok());
        Self::parse(text.unwrap_or_default())
    }

    fn parse(text: &str) -> Result<Self, LibraryError> {
        let unreadable = || LibraryError::Damaged("its manifest is unreadable".into());
        let (head, body) = text.split_once("\n\n").unwrap_or((text, ""));
        let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name)).ok_or_else(unreadable);
        let version = field("spelunk-abi ")?.parse().map_err(|_| unreadable())?;
        if version > abi::VERSION {
            return Err(LibraryError::Newer(version));
        }
        let features = field("features")?.split_whitespace().map(String::from).collect();
        Ok(Self { version, target: field("target ")?.into(), features, body: body.into() })
    }

    /// Whether the library was written by hand against `spelunk.h`, and so is nothing but its code.
    pub fn is_handwritten(&self) -> bool {
        self.body.lines().next() == Some("handwritten")
    }

    /// Whether this machine can call the library's code.
    pub fn runs_here(&self) -> bool {
        let host = Self::for_host(String::new());
        let has_features = self.features.iter().all(|feature| host.features.contains(feature));
        self.version == host.version && [&host.target, ANY_TARGET].contains(&&self.target[..]) && has_features
    }
}

impl Display for Manifest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, target, features, body } = self;
        write!(out, "spelunk-abi {version}\ntarget {target}\nfeatures {}\n\n{body}", features.join(" "))
    }
}

/// A loaded library. It is code, and is trusted as a program would be.
#[derive(Debug)]
pub struct Library {
    shape: Shape,
    successors: SuccessorsFn,
    evaluate: EvaluateFn,
    _code: libloading::Library,
}

impl Library {
    /// Loads the library at `path`, if its manifest says that it runs here.
    pub fn load(path: &Path) -> Result<Self, LibraryError> {
        let unloadable = |error: &dyn Display| LibraryError::Unloadable(error.to_string());
        // A bare file name would be looked up among the system's libraries.
        let path = path.canonicalize().map_err(|error| unloadable(&error))?;
        if !Manifest::read(&std::fs::read(&path).map_err(|error| unloadable(&error))?)?.runs_here() {
            return Err(LibraryError::Incompatible);
        }
        // SAFETY: the manifest promises this ABI and a processor like this one.
        let library = unsafe { Self::bind(&path) }.map_err(|error| unloadable(&error))?;
        if library.shape.is_sound() {
            Ok(library)
        } else {
            Err(unloadable(&"its initial state must be an array of uint64_t, and bits and middle at most 64 * words"))
        }
    }

    /// # Safety
    /// The library must follow [`abi`].
    unsafe fn bind(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: the symbols have the types that the ABI gives them, and `_code` keeps them loaded.
        unsafe {
            let code = libloading::Library::new(path)?;
            let raw = **code.get::<*const RawShape>(b"spelunk_shape")?;
            // Not even an empty slice may start at such a pointer. A shape without words is refused by `load`.
            let is_array = !raw.initial.is_null() && raw.initial.is_aligned();
            let initial = if is_array { std::slice::from_raw_parts(raw.initial, raw.words as usize) } else { &[] };
            let shape = Shape {
                initial: initial.to_vec(),
                bits: raw.bits as usize,
                middle: raw.middle as usize,
                commands: raw.commands as usize,
                scratch_words: raw.scratch_words as usize,
            };
            let (successors, evaluate) = (*code.get(b"spelunk_successors")?, *code.get(b"spelunk_evaluate")?);
            Ok(Self { shape, successors, evaluate, _code: code })
        }
    }
}

impl System for Library {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let (words, count, capacity) = (self.shape.words(), batch.skip_rows.len(), out.edges.len());
        assert!(batch.states.len() == count * words && out.degrees.len() >= count);
        assert!(out.targets.len() >= capacity * words && out.bindings.len() >= capacity);
        assert!(scratch.len() >= self.shape.scratch_words);
        let raw = RawBatch {
            states: batch.states.as_ptr(),
            skip_rows: batch.skip_rows.as_ptr(),
            degrees: out.degrees.as_mut_ptr(),
            count,
            skip_sets: batch.skip_sets.as_ptr(),
            skip_words: batch.skip_sets.len(),
            targets: out.targets.as_mut_ptr(),
            edges: out.edges.as_mut_ptr(),
            bindings: out.bindings.as_mut_ptr(),
            capacity,
            scratch: scratch.as_mut_ptr(),
        };
        // SAFETY: each pointer has the length that the ABI asks for, as asserted above.
        unsafe { (self.successors)(&raw) }
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        assert!(scratch.len() >= self.shape.scratch_words);
        let count = states.len() / self.shape.words();
        // SAFETY: each pointer has the length that goes with it.
        unsafe { (self.evaluate)(states.as_ptr(), count, queries.as_mut_ptr(), queries.len(), scratch.as_mut_ptr()) }
    }
}
