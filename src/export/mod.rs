//! Writing a model, or its state graph, in another notation. Each family of notations has a file.

mod dot;
mod dve;
mod graph;
mod net;
mod prefix;

use std::io::{self, Write};

use crate::{Error, Model, Run, Stop};

/// A way to write a model or a state graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// A net as standard PNML. A coloured one is unfolded.
    Pnml,
    /// A net in Tina's textual format.
    Net,
    /// Plain DVE, with macros expanded, parameters filled in and types written out.
    Dve,
    /// A DVE model for Spin, with the same states.
    Promela,
    /// A picture of a net, of DVE processes or of a state graph, for Graphviz.
    Dot,
    /// A picture of a complete prefix of a safe net's unfolding, for Graphviz.
    Prefix,
    /// A state graph with the values of each state.
    Json,
    /// A state graph in the Aldebaran format.
    Aut,
}

impl Run {
    /// Writes `model` to `out`, which should have a buffer.
    pub fn export(&self, model: &Model, notation: Notation, out: &mut (dyn Write + Send)) -> Result<(), Error> {
        let loaded = &*model.loaded;
        let written = self.supervise(|| {
            Ok(match notation {
                Notation::Pnml => net::pnml(loaded, self, out),
                Notation::Net => net::tina(loaded, self, out),
                Notation::Dot if loaded.instance.is_some() => dve::picture(loaded, out),
                Notation::Dot => net::picture(loaded, out),
                Notation::Prefix => prefix::picture(&prefix::build(&loaded.model, self)?, &loaded.model, self, out),
                Notation::Dve => dve::dve(loaded, out),
                Notation::Promela => dve::promela(loaded, out),
                Notation::Json | Notation::Aut => Err(refusal("this notation needs `--graph`")),
            })
        });
        written?.map_err(of_writer)
    }

    /// Writes the state graph of `model` to `out`, and returns why it is not whole if it is not. After a fault or the proof
    /// that a net is unbounded, nothing has been written.
    pub fn export_graph(
        &self,
        model: &Model,
        notation: Notation,
        out: &mut (dyn Write + Send),
    ) -> Result<Option<Stop>, Error> {
        self.widening(model, |model| graph::write(self, model, notation, out), |stop| stop)
    }
}

/// How a writer says that its notation cannot hold the model.
fn refusal(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

fn of_writer(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::InvalidData { Error::unsupported(error) } else { Error::Output(error) }
}
