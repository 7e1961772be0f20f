//! `spelunk export`: writes a model in another notation.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use spelunk::{Error, Model, Run, Stop};

use super::draft::{Comment, Draft, Product};
use super::flags::{ModelFlags, SearchFlags};
use super::watchdog::{Setback, watch};
use super::{Exit, Failed, explain, messages};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// The notation to write
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Notation,
    /// Write the state graph instead of the model
    #[arg(long)]
    graph: bool,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: SearchFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Notation {
    /// A net as standard PNML; a coloured one is unfolded
    Pnml,
    /// A net in Tina's textual format
    Net,
    /// Plain DVE, with macros expanded and parameters filled in
    Dve,
    /// A DVE model for Spin, with the same states
    Promela,
    /// A picture of a net, of DVE processes or of a state graph, for Graphviz
    Dot,
    /// A picture of a complete prefix of a safe net's unfolding, for Graphviz
    Prefix,
    /// A state graph with the values of each state
    Json,
    /// A state graph in the Aldebaran format
    Aut,
}

impl Notation {
    fn comment(self) -> Option<Comment> {
        match self {
            Self::Pnml => Some(Comment::Xml),
            Self::Net => Some(Comment::Hash),
            Self::Dve | Self::Promela | Self::Dot | Self::Prefix => Some(Comment::C),
            Self::Json | Self::Aut => None,
        }
    }
}

impl From<Notation> for spelunk::Notation {
    fn from(flag: Notation) -> Self {
        match flag {
            Notation::Pnml => Self::Pnml,
            Notation::Net => Self::Net,
            Notation::Dve => Self::Dve,
            Notation::Promela => Self::Promela,
            Notation::Dot => Self::Dot,
            Notation::Prefix => Self::Prefix,
            Notation::Json => Self::Json,
            Notation::Aut => Self::Aut,
        }
    }
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let path = arguments.output.clone().filter(|path| path != "-");
    let draft = path.as_ref().map(|path| Draft::new(path, Product::Export, &arguments.model.path)).transpose()?;
    let signature = arguments.to.comment().map(|comment| Product::Export.signature(comment)).unwrap_or_default();
    let file = draft.as_ref().map(|draft| draft.file().try_clone()).transpose().map_err(messages::error)?;
    let run = arguments.model.apply(arguments.search.options()).start();
    let work = move |run: &Run| {
        let model = arguments.model.load_whole(run)?;
        conclude(write(&arguments, run, &model, file), &model, path.as_deref())
    };
    match watch(&run, work)? {
        Ok(Exit::Finished) => draft.map_or(Ok(()), |draft| draft.finish(signature.as_bytes())).map(|()| Exit::Finished),
        Ok(exit) => Ok(exit),
        Err(cutoff) => {
            let outcome = if draft.is_some() { "nothing was written" } else { "the output is not whole" };
            messages::error(format!("{outcome}: {cutoff}"));
            Ok(Exit::NoAnswer)
        }
    }
}

/// Streams to `file` or else to stdout, and returns why a graph is not whole if it is not.
fn write(arguments: &Arguments, run: &Run, model: &Model, file: Option<File>) -> Result<Option<Stop>, Error> {
    let sink: Box<dyn Write + Send> = file.map_or_else(|| Box::new(io::stdout()) as _, |file| Box::new(file) as _);
    let mut out = BufWriter::with_capacity(1 << 16, sink);
    let stopped = match arguments.graph {
        true => run.export_graph(model, arguments.to.into(), &mut out)?,
        false => run.export(model, arguments.to.into(), &mut out).map(|()| None)?,
    };
    out.flush().map_err(Error::Output)?;
    Ok(stopped)
}

fn conclude(written: Result<Option<Stop>, Error>, model: &Model, path: Option<&Path>) -> Result<Exit, Setback> {
    match (written, path) {
        (Ok(None), _) => Ok(Exit::Finished),
        (Ok(Some(Stop::Cutoff(cutoff))), _) => Err(Setback::Limit(cutoff)),
        (Ok(Some(Stop::Fault(fault))), _) => Ok(no_graph(&explain::fault(&fault, model.source()), Exit::Violated)),
        (Ok(Some(Stop::Unbounded(proof))), _) => Ok(no_graph(&explain::unbounded(&proof), Exit::NoAnswer)),
        (Ok(Some(stop)), _) => unreachable!("a lossless search does not stop with {stop:?}"),
        // A reader that has seen enough and closed the pipe is no error.
        (Err(Error::Output(error)), _) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Exit::Finished),
        (Err(Error::Output(error)), Some(path)) => {
            Err(messages::error(format!("cannot write {}: {error}", path.display())).into())
        }
        (Err(Error::Output(error)), None) => Err(messages::error(format!("cannot print: {error}")).into()),
        (Err(error), _) => Err(error.into()),
    }
}

fn no_graph(explanation: &str, exit: Exit) -> Exit {
    messages::error("nothing was written, because the search cannot visit every state");
    // With stderr gone there is nobody left to tell.
    let _ = io::stderr().write_all(explanation.as_bytes());
    exit
}
