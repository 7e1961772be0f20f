//! Who gets which message. Channels keep their order, so a receive takes the oldest send that is still under way.

use std::collections::{HashMap, VecDeque};

use spelunk::trace::TraceStep;

/// A process in the step with some index.
#[derive(Clone, Copy)]
pub struct Event<'t> {
    pub step: usize,
    pub process: &'t str,
}

/// One message. In a rendezvous both ends are in one step.
pub struct Arrow<'t> {
    pub send: Event<'t>,
    /// `None` while it waits in its channel.
    pub receive: Option<Event<'t>>,
    channel: &'t str,
    step: &'t TraceStep,
}

impl Arrow<'_> {
    pub fn label(&self) -> String {
        format!("{}!{}", self.channel, self.step.spell_message())
    }
}

/// The messages of `steps`, in the order in which they are sent.
pub fn arrows(steps: &[TraceStep]) -> Vec<Arrow<'_>> {
    let mut arrows: Vec<Arrow<'_>> = Vec::new();
    let mut under_way: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (index, step) in steps.iter().enumerate() {
        for mover in step.movers.iter() {
            let event = Event { step: index, process: &mover.process };
            if let Some(channel) = mover.sends.as_deref() {
                under_way.entry(channel).or_default().push_back(arrows.len());
                arrows.push(Arrow { send: event, receive: None, channel, step });
            }
            if let Some(oldest) = mover.receives.as_deref().and_then(|channel| under_way.get_mut(channel)?.pop_front())
            {
                arrows[oldest].receive = Some(event);
            }
        }
    }
    arrows
}
