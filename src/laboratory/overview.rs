//! What can be seen of a model without running it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use spelunk_lab::portal::Overview;
use spelunk_load::{Format, Loaded};
use spelunk_petri::Class;

use super::pictures;
use crate::Model;

/// A page shows so much of a source.
const SOURCE_BYTES: usize = 64 << 10;
/// Of these classes, the first that a net is in is its kind.
const CLASSES: [(Class, &str); 4] = [
    (Class::StateMachine, "state machine"),
    (Class::MarkedGraph, "marked graph"),
    (Class::ExtendedFreeChoice, "free-choice net"),
    (Class::Ordinary, "ordinary net"),
];

/// The source of the instance at `path`, which may be `described_in` a file, and what its `model` shows if it was read.
pub fn overview(path: &Path, described_in: Option<&Path>, model: Option<&Model>) -> Overview {
    let file = match described_in {
        Some(description) => spelunk_load::template_of(description),
        None if path.is_dir() => path.join("model.pnml"),
        None => path.into(),
    };
    let mut overview = Overview::default();
    (overview.source, overview.origin) = excerpt(&file);
    overview.description = opening_comment(&overview.source);
    overview.keywords.extend(file.file_name().map(|name| name.display().to_string()));
    if let Some(loaded) = model.map(|model| &*model.loaded) {
        let described = loaded.described.as_ref().map(|described| &described.description);
        let own = Vec::from_iter(described.iter().flat_map(|text| text.summary.iter().chain(&text.details)).cloned());
        overview.description.splice(..0, own);
        overview.language = language(loaded).into();
        if let Format::Net { dialect, .. } = &loaded.format {
            overview.keywords.push(format!("Petri {dialect}"));
        }
        overview.kind = described.and_then(|text| text.category.clone()).unwrap_or_else(|| kind(loaded).into());
        (overview.drawings, overview.legend) = pictures::of(loaded);
    }
    overview
}

/// The first `bytes` of a plain file, if they are text.
pub fn head(path: &Path, bytes: usize) -> Option<String> {
    let mut head = Vec::new();
    path.is_file().then(|| File::open(path)?.take(bytes as u64).read_to_end(&mut head))?.ok()?;
    Some(encoding_rs::UTF_8.decode(&head).0.into_owned()).filter(|text| !text.contains('\0'))
}

/// The text, and a sentence about it.
fn excerpt(file: &Path) -> (String, String) {
    let (text, name) = (head(file, SOURCE_BYTES).unwrap_or_default(), file.file_name().unwrap_or_default().display());
    match file.metadata().is_ok_and(|metadata| metadata.len() > SOURCE_BYTES as u64) {
        true => (text, format!("The first {} KiB of {name}", SOURCE_BYTES >> 10)),
        false => (text, name.to_string()),
    }
}

/// The paragraphs of the comment with which a DVE file, a `.net` file or a PNML file starts.
fn opening_comment(source: &str) -> Vec<String> {
    let text = source.trim_start();
    let text =
        text.strip_prefix("<?xml").and_then(|rest| rest.split_once("?>")).map_or(text, |(_, rest)| rest.trim_start());
    let block = |(open, close)| Some(text.strip_prefix(open)?.split_once(close)?.0);
    let lines: Vec<&str> = match [("<!--", "-->"), ("/*", "*/")].into_iter().find_map(block) {
        Some(block) => block.lines().map(|line| line.trim_start().trim_start_matches('*')).collect(),
        None => text.lines().map_while(|line| line.strip_prefix("//").or(line.strip_prefix('#'))).collect(),
    };
    // A line such as `expect: states=5` is meant for a program.
    let is_directive = |line: &str| line.split_once(": ").is_some_and(|(word, _)| word == "expect");
    let lines = Vec::from_iter(lines.into_iter().map(str::trim).filter(|line| !is_directive(line)));
    let is_blank = |line: &&str| !line.contains(char::is_alphanumeric);
    lines.split(is_blank).filter(|lines| !lines.is_empty()).map(|lines| lines.join(" ")).collect()
}

fn language(loaded: &Loaded) -> &'static str {
    match loaded.format {
        Format::Dve => "DVE",
        Format::Net { .. } if loaded.coloured.is_some() || loaded.growing.is_some() => "coloured net",
        Format::Net { .. } => "P/T net",
        _ => "compiled library",
    }
}

fn kind(Loaded { model, net, .. }: &Loaded) -> &'static str {
    let classes = Vec::from_iter(net.iter().flat_map(|net| net.classes()));
    match model.is_net() {
        true if spelunk_explicit::branching::is_workflow_net(model) => "workflow net",
        true => CLASSES.iter().find(|(class, _)| classes.contains(class)).map_or("general net", |(_, name)| name),
        false if !model.outline.channels.is_empty() => "message passing",
        false if model.processes.len() > 1 => "shared variables",
        false => "sequential",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_its_opening_comment() {
        let sources = [
            "// One\r\n// line.\r\n//\r\n// Two.\r\n// expect: states=1\r\nbyte x;\r\n// Not this.",
            "/*\n * One line.\n *\n * Two.\n */ byte x; /* Not this. */",
            "# One line.\n# -----\n# Two.\nnet n",
            "<?xml version='1.0'?>\n<!--\n  One\n  line.\n\n  Two.\n-->\n<!-- Not this. --><pnml/>",
        ];
        sources.iter().for_each(|source| assert_eq!(opening_comment(source), ["One line.", "Two."]));
        assert!(opening_comment("byte x; // Not this.").is_empty());
    }
}
