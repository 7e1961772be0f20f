//! Files of known answers, in the form in which the contest publishes its own: a heading with an instance and an
//! examination, and then what a tool would print.

use std::collections::BTreeMap;

use foldhash::HashMap;
use spelunk_ir::Diagnostic;
use toml::Spanned;

use super::syntax::Patterns;
use super::{Error, Suite, expand, limits, mistake, read_text};
use crate::Examination;
use crate::protocol::{self, Statement};
use crate::results::Answer;

/// The values for each instance of the suite, by examination and question.
type Table = HashMap<String, BTreeMap<(Examination, String), String>>;

/// Answers about other instances are passed over, so that one collection serves many suites.
pub fn add(
    suite: &mut Suite,
    patterns: &Spanned<Patterns>,
    in_suite: &dyn Fn(Diagnostic) -> Error,
) -> Result<(), Error> {
    let refuse = |message: String| in_suite(Diagnostic::error(patterns.span(), message));
    let mut table = Table::from_iter(suite.subjects.iter().map(|it| (it.instance.name.clone(), BTreeMap::new())));
    for path in expand(patterns, &suite.folder).map_err(in_suite)? {
        let text = read_text(&path, limits::KNOWN_BYTES).map_err(|it| refuse(format!("{}: {it}", path.display())))?;
        read(&text, &mut table).map_err(|diagnostic| mistake(&path, &text, diagnostic))?;
    }
    if table.values().all(BTreeMap::is_empty) {
        let example = &suite.subjects[0].instance.name;
        return Err(refuse(format!("none of these answers is about an instance of the suite, such as `{example}`")));
    }
    for subject in &mut suite.subjects {
        let values = table.remove(&subject.instance.name).into_iter().flatten();
        subject.known =
            values.map(|((examination, question), value)| (examination, Answer { question, value })).collect();
    }
    Ok(())
}

fn read(text: &str, table: &mut Table) -> Result<(), Diagnostic> {
    let mut section = None;
    for line in text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let refuse = |message: String| Err(Diagnostic::error(start..start + line.len(), message));
        let statement = section.and_then(|(_, examination)| protocol::statement(line, examination));
        match (section, statement, heading(line)) {
            (Some((instance, examination)), Some(Statement::Answer(Answer { question, value })), _) => {
                let earlier = table.get_mut(instance).and_then(|it| it.insert((examination, question), value.clone()));
                if let Some(earlier) = earlier.filter(|earlier| *earlier != value) {
                    return refuse(format!("this was already given as {earlier}"));
                }
            }
            (_, Some(_), _) => {}
            (_, None, Some(next)) => section = Some(next),
            (Some((_, examination)), None, None) => {
                return refuse(format!("expected an answer to {examination}, or an instance and an examination"));
            }
            (None, None, None) => return refuse("expected an instance and an examination: `hanoi StateSpace`".into()),
        }
    }
    Ok(())
}

fn heading(line: &str) -> Option<(&str, Examination)> {
    let (instance, examination) = line.rsplit_once(char::is_whitespace).filter(|_| !line.starts_with("FORMULA "))?;
    Some((instance.trim_end(), Examination::named(examination)?))
}
