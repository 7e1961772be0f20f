//! Formats of other tools that are not read, so that a refusal can name them and say what to do.
//!
//! They are only considered once a file has been refused, so a wrong guess never costs a model that could be read.

use std::fmt;
use std::path::Path;

use crate::has_ending;

/// A format that is known, but not read.
#[derive(Debug)]
pub struct Foreign {
    /// What such a file is.
    kind: &'static str,
    endings: &'static [&'static str],
    /// Whether a text that starts like this is in the format.
    recognises: fn(&str) -> bool,
    advice: &'static str,
}

static FORMATS: [Foreign; 7] = [
    Foreign {
        kind: "a net in PEP's format",
        endings: &["ll_net", "hl_net"],
        recognises: |start| start.split_whitespace().next() == Some("PEP"),
        advice: "export it from PEP as PNML, or write each transition as `tr t a b -> c` in a .net file",
    },
    Foreign {
        kind: "a net in APT's format",
        endings: &["apt"],
        recognises: |start| has_line(start, &[".type LPN", ".type PN"]),
        advice: "convert it with `apt pn_convert apt pnml FILE`",
    },
    Foreign {
        kind: "a net in GreatSPN's format",
        endings: &["pnpro"],
        recognises: |start| start.trim_start().starts_with("|0|") || has_tag(start, "<gspn"),
        advice: "open it in GreatSPN's editor and export it as PNML",
    },
    Foreign {
        kind: "a net in the format of CPN Tools",
        endings: &["cpn"],
        recognises: |start| has_tag(start, "<workspaceElements"),
        advice: "export a place/transition net from there as PNML; inscriptions in Standard ML have to be rewritten",
    },
    Foreign {
        kind: "a net in Snoopy's format",
        endings: &["spped", "spept"],
        recognises: |start| has_tag(start, "<Snoopy"),
        advice: "open it in Snoopy and export it as PNML",
    },
    Foreign {
        kind: "a BPMN diagram",
        endings: &["bpmn"],
        recognises: |start| has_tag(start, "omg.org/spec/BPMN"),
        advice: "convert it with pm4py's `read_bpmn`, `convert_to_petri_net` and `write_pnml`",
    },
    Foreign {
        kind: "a model in Promela",
        endings: &["pml", "prom", "promela"],
        recognises: |start| has_line(start, &["proctype ", "active proctype ", "active [", "mtype = {"]),
        advice: "check it with Spin, or rewrite each `proctype` as a `process` of DVE",
    },
];

impl Foreign {
    /// The format of the file at `path`, whose text starts with `start`.
    pub(crate) fn of(path: &Path, start: &str) -> Option<&'static Self> {
        // Its author meant it as PNML, whatever it mentions, and needs the reader's own message.
        if start.contains("<pnml") {
            return None;
        }
        let by_content = FORMATS.iter().find(|format| (format.recognises)(start));
        by_content.or_else(|| FORMATS.iter().find(|format| has_ending(path, format.endings)))
    }
}

impl fmt::Display for Foreign {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "this is {}, which is not read; {}", self.kind, self.advice)
    }
}

fn has_line(text: &str, starts: &[&str]) -> bool {
    text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}

fn has_tag(text: &str, part: &str) -> bool {
    text.trim_start().starts_with('<') && text.contains(part)
}
