//! What a tool says, in the protocol of the Model Checking Contest.

use std::collections::{BTreeMap, BTreeSet};

use crate::Examination;
use crate::results::{Answer, Outcome};

/// No count of states that anybody has computed is longer.
const MOST_DIGITS: usize = 100_000;

/// One line of the protocol.
#[derive(Debug, PartialEq, Eq)]
pub enum Statement {
    Answer(Answer),
    /// About one question, or about all.
    CannotCompute,
    DoNotCompete,
}

/// What `line` says in `examination`, if it is in the protocol.
pub fn statement(line: &str, examination: Examination) -> Option<Statement> {
    let is_figure = examination == Examination::StateSpace;
    let keyword = if is_figure { "STATE_SPACE" } else { "FORMULA" };
    let (question, value) = match Vec::from_iter(line.split_whitespace().take(4))[..] {
        ["DO_NOT_COMPETE"] => return Some(Statement::DoNotCompete),
        ["CANNOT_COMPUTE"] => return Some(Statement::CannotCompute),
        [first, question, value] | [first, question, value, "TECHNIQUES"] if first == keyword => (question, value),
        _ => return None,
    };
    let is_number = value.len() <= MOST_DIGITS && value.bytes().all(|byte| byte.is_ascii_digit());
    let value = match (value, examination.asks_for_numbers()) {
        _ if is_figure && !Examination::FIGURES.contains(&question) => return None,
        // The contest's published answers have `?` where there was no consensus.
        ("CANNOT_COMPUTE" | "?", _) | ("-1", true) => return Some(Statement::CannotCompute),
        ("TRUE" | "FALSE", false) => value,
        ("+inf" | "inf", true) => "+inf",
        (_, true) if is_number => Some(value.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0"),
        _ => return None,
    };
    Some(Statement::Answer(Answer { question: question.into(), value: value.into() }))
}

/// The answers in `stdout`, and the outcome of a run that ended well with them.
///
/// An answer to a question that was not `asked` is noise, or else a tool could earn points for making formulas up.
pub fn read(stdout: &str, examination: Examination, asked: &BTreeSet<String>) -> (Vec<Answer>, Outcome) {
    let (mut values, mut excuse) = (BTreeMap::<_, BTreeSet<_>>::new(), Outcome::Nonsense);
    for statement in stdout.lines().filter_map(|line| statement(line, examination)) {
        match statement {
            Statement::Answer(it) if asked.contains(&it.question) => {
                values.entry(it.question).or_default().insert(it.value);
            }
            Statement::Answer(_) => {}
            Statement::CannotCompute => excuse = Outcome::GaveUp,
            Statement::DoNotCompete => excuse = Outcome::Declined,
        }
    }
    let outcome = match values.values().map(BTreeSet::len).max() {
        None => excuse,
        Some(1) => Outcome::Answered,
        Some(_) => Outcome::Nonsense,
    };
    let firm = values.into_iter().filter(|(_, values)| values.len() == 1);
    (firm.filter_map(|(question, mut values)| Some(Answer { question, value: values.pop_first()? })).collect(), outcome)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Examination::{CTLFireability, StateSpace, UpperBounds};

    #[test]
    fn output_becomes_answers_and_an_outcome() {
        let cases = [
            (CTLFireability, "hello\r\nFORMULA b FALSE TECHNIQUES X\r\n FORMULA a TRUE", "a=TRUE b=FALSE", "answered"),
            (CTLFireability, "FORMULA a TRUE\nFORMULA a TRUE\nFORMULA b CANNOT_COMPUTE", "a=TRUE", "answered"),
            (CTLFireability, "FORMULA a TRUE\nFORMULA a FALSE\nFORMULA b TRUE", "b=TRUE", "nonsense"),
            (CTLFireability, "FORMULA c TRUE\nFORMULA a 7\nFORMULA b TRUE or not\nSTATE_SPACE a TRUE", "", "nonsense"),
            (CTLFireability, "", "", "nonsense"),
            (CTLFireability, "FORMULA a CANNOT_COMPUTE", "", "gave up"),
            (CTLFireability, "DO_NOT_COMPETE", "", "declined"),
            (UpperBounds, "FORMULA a inf\nFORMULA b 000", "a=+inf b=0", "answered"),
            (UpperBounds, "FORMULA a TRUE\nFORMULA b 1e9", "", "nonsense"),
            (StateSpace, "STATE_SPACE STATES 099999999999999999999", "STATES=99999999999999999999", "answered"),
            (StateSpace, "STATE_SPACE STATES -1\nSTATE_SPACE a 1", "", "gave up"),
        ];
        let asked = ["a", "b", "STATES"].map(String::from).into();
        for (examination, stdout, expected, name) in cases {
            let (answers, outcome) = read(stdout, examination, &asked);
            let answers = Vec::from_iter(answers.iter().map(|it| format!("{}={}", it.question, it.value))).join(" ");
            assert_eq!((answers.as_str(), outcome.name()), (expected, name), "{stdout}");
        }
    }
}
