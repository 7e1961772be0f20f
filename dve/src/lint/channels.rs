//! Channels over which no message can pass.

use spelunk_ir::{Diagnostic, IdVec};

use crate::report::Report;
use crate::symbols::{ChannelId, ProcessId, Symbols};
use crate::syntax::ast::{File, Item, Message, Name};

/// The uses of one channel, in the order of the text.
#[derive(Clone, Default)]
struct Uses<'a> {
    sends: Vec<(ProcessId, &'a Name<'a>)>,
    receives: Vec<(ProcessId, &'a Name<'a>)>,
}

pub fn lint(file: &File, symbols: &Symbols, report: &mut Report) {
    let mut uses: IdVec<ChannelId, Uses> = vec![Uses::default(); symbols.channels.len()].into();
    for process in file.processes() {
        for sync in process.transitions.iter().filter_map(|transition| transition.sync.as_ref()) {
            let Uses { sends, receives } = &mut uses[symbols.channel(&sync.channel)];
            let list = if matches!(sync.message, Message::Send(_)) { sends } else { receives };
            list.push((symbols.process(&process.name), &sync.channel));
        }
    }
    for item in &file.items {
        let Item::Channels(declaration) = item else { continue };
        for channel in &declaration.channels {
            let id = symbols.channel(&channel.name);
            let warning = judge(&channel.name, symbols, &uses[id]);
            warning.into_iter().for_each(|warning| report.add(warning));
        }
    }
}

fn judge(declared: &Name, symbols: &Symbols, Uses { sends, receives }: &Uses) -> Option<Diagnostic> {
    let (channel, buffered) = (declared.text, symbols.channels[symbols.channel(declared)].capacity > 0);
    let is_alone = |only| {
        symbols.processes[only].indices.is_empty() && sends.iter().chain(receives).all(|(user, _)| *user == only)
    };
    let (at, message, help) = match (sends.first(), receives.first()) {
        (None, None) => {
            return Some(Diagnostic::warning(declared.span.clone(), format!("the channel `{channel}` is never used")));
        }
        (Some((_, send)), None) => {
            let help = if buffered { "a send blocks once the buffer is full" } else { "so a send can never happen" };
            (send, format!("nobody receives from `{channel}`"), help)
        }
        (None, Some((_, receive))) => {
            (receive, format!("nobody sends on `{channel}`"), "so a receive can never happen")
        }
        (Some((only, send)), Some(_)) if !buffered && is_alone(*only) => {
            (send, format!("only this process uses `{channel}`"), "a rendezvous needs two processes")
        }
        _ => return None,
    };
    Some(Diagnostic::warning(at.span.clone(), message).with_help(help))
}
