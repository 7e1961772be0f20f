//! `spelunk export`: writes a model in another notation. Each family of notations has a file.

mod dot;
mod dve;
mod graph;
mod net;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spelunk_checker::{Monitor, Options};
use spelunk_runtime::Cutoff;

use super::draft::{Comment, Draft, Product};
use super::flags::{ModelFlags, SearchFlags};
use super::supervisor::supervise;
use super::{Exit, Failed, messages};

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
            Self::Dve | Self::Promela | Self::Dot => Some(Comment::C),
            Self::Json | Self::Aut => None,
        }
    }
}

/// Why an export is not whole.
enum Setback {
    /// The cause has been reported.
    Refused,
    /// The model is why, as has been reported.
    Explained(Exit),
    Output(io::Error),
    Limit(Cutoff),
}

impl From<Failed> for Setback {
    fn from(_: Failed) -> Self {
        Self::Refused
    }
}

impl From<io::Error> for Setback {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let path = arguments.output.clone().filter(|path| path != "-");
    let draft = path.as_ref().map(|path| Draft::new(path, Product::Export, &arguments.model.path)).transpose()?;
    let signature = arguments.to.comment().map(|comment| Product::Export.signature(comment)).unwrap_or_default();
    let file = draft.as_ref().map(|draft| draft.file().try_clone()).transpose().map_err(messages::error)?;
    let (monitor, options) = (Monitor::default(), arguments.search.options());
    let (watched, own) = (monitor.clone(), options.clone());
    let work = move || {
        let sink: Box<dyn Write> = file.map_or_else(|| Box::new(io::stdout()) as _, |file| Box::new(file) as _);
        let mut out = BufWriter::with_capacity(1 << 16, sink);
        write(&arguments, own, &watched, &mut out)?;
        Ok(out.flush()?)
    };
    match supervise(&options, &monitor, |_, _| {}, work).unwrap_or_else(|cutoff| Err(Setback::Limit(cutoff))) {
        Ok(()) => draft.map_or(Ok(()), |draft| draft.finish(signature.as_bytes())).map(|()| Exit::Finished),
        Err(Setback::Refused) => Err(Failed),
        Err(Setback::Explained(exit)) => Ok(exit),
        // A reader that has seen enough and closed the pipe is no error.
        Err(Setback::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Exit::Finished),
        Err(Setback::Output(error)) => Err(messages::error(match path {
            Some(path) => format!("cannot write {}: {error}", path.display()),
            None => format!("cannot print: {error}"),
        })),
        Err(Setback::Limit(cutoff)) => {
            let outcome = if draft.is_some() { "nothing was written" } else { "the output is not whole" };
            messages::error(format!("{outcome}: {cutoff}"));
            Ok(Exit::NoAnswer)
        }
    }
}

/// Reads the model, and streams it to `out`. A file only takes its place if this succeeds.
fn write(arguments: &Arguments, mut options: Options, monitor: &Monitor, out: &mut dyn Write) -> Result<(), Setback> {
    let loaded = arguments.model.load(&mut options)?;
    match arguments.to {
        notation if arguments.graph => graph::write(&loaded.model, notation, options, monitor, out),
        Notation::Pnml => net::pnml(&loaded, out),
        Notation::Net => net::tina(&loaded, out),
        Notation::Dot if loaded.instance.is_some() => dve::picture(&loaded, out),
        Notation::Dot => net::picture(&loaded, out),
        Notation::Dve => dve::dve(&loaded, out),
        Notation::Promela => dve::promela(&loaded, out),
        Notation::Json | Notation::Aut => Err(messages::error("this notation needs `--graph`").into()),
    }
}
