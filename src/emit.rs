//! A model as code, for other programs and later runs.

use spelunk_explicit::Compilation;

use crate::{Diagnostic, Error, Model, Run};

/// What a model can be compiled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Artifact {
    /// A dynamic library, which can be [loaded](Model::load) and run without the model and without rustc.
    Library,
    /// The source of that library.
    Rust,
    /// The model as guarded commands.
    Ir,
    /// A library with the interface of DiVinE 2, for Spot and LTSmin. It leaves out a property process.
    Dve2c,
}

impl Run {
    /// The content of the file for `artifact`.
    pub fn emit(&self, model: &Model, artifact: Artifact) -> Result<Vec<u8>, Error> {
        if let (Artifact::Dve2c, Some(property)) = (artifact, &model.ir().property) {
            let name = &property.name;
            self.say(Diagnostic::note(format!("the property process `{name}` is left out, since Spot refuses one")));
        }
        self.warn_of_horizon(model);
        let content = self.drive(Some(model), |context| {
            let compilation = || Compilation::new(model.ir(), context);
            match artifact {
                Artifact::Library => compilation()?.library(),
                Artifact::Rust => Ok(compilation()?.rust().into()),
                Artifact::Ir => Ok(model.ir().to_string().into()),
                Artifact::Dve2c => compilation()?.dve2c(),
            }
        });
        self.control.check()?;
        content
    }
}
