//! One pass over the text before pest sees it. It bounds the depth of brackets, on which pest recurses, and settles
//! what a grammar cannot know: whether an arrow follows a process, whether a bracket follows a function, and whether
//! `X` is an operator.

use spelunk_ir::Diagnostic;

use crate::limits;

/// What words such as `X`, `G` and `AF` are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Words {
    Operators,
    Names,
}

/// What a name is, as far as that decides how the signs after it are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Value,
    Process,
    ArrayOfProcesses,
    Function,
}

pub fn is_letter(c: char) -> bool {
    c.is_alphabetic() || c.is_ascii_digit() || matches!(c, '_' | '$' | '#')
}

pub fn check_length(text: &str) -> Result<(), Diagnostic> {
    if text.len() > limits::TEXT_BYTES {
        return Err(Diagnostic::error(
            0..0,
            format!("the text is longer than the limit of {} MiB", limits::TEXT_BYTES >> 20),
        ));
    }
    Ok(())
}

/// `text` as the grammar wants it. Every token keeps its offset, and names are later read from `text` itself.
pub fn code(text: &str, words: Words, usage: &dyn Fn(&str) -> Usage) -> Result<String, Diagnostic> {
    check_length(text)?;
    let mut code = text.as_bytes().to_vec();
    // For each open bracket, whether it has an index of a process.
    let (mut at, mut open, mut after_dot, mut after_processes) = (0, Vec::new(), false, false);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let mut length = c.len_utf8();
        match c {
            '"' => {
                length =
                    string_length(rest).ok_or_else(|| Diagnostic::error(at..at + 1, "this `\"` is never closed"))?
            }
            '(' | '[' if open.len() == limits::NESTING => {
                return Err(Diagnostic::error(
                    at..at + 1,
                    format!("brackets nest deeper than the limit of {}", open.len()),
                ));
            }
            '(' | '[' => open.push(std::mem::take(&mut after_processes)),
            ')' | ']' if open.pop() == Some(true) => {
                after_processes = rest[1..].trim_start().starts_with('[');
                mark(&mut code, text, at + 1, "->", b". ");
            }
            _ if is_letter(c) => {
                length = rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
                let (usage, end) = (if after_dot { Usage::Value } else { usage(&rest[..length]) }, at + length);
                after_processes = usage == Usage::ArrayOfProcesses && text[end..].trim_start().starts_with('[');
                let is_name = match usage {
                    Usage::Process => mark(&mut code, text, end, "->", b". "),
                    Usage::Function => mark(&mut code, text, end, "(", b"\x01"),
                    Usage::Value | Usage::ArrayOfProcesses => after_processes,
                };
                if (is_name || words == Words::Names) && matches!(c, 'A' | 'E' | 'F' | 'G' | 'X') {
                    code[at] = b'_';
                }
            }
            _ => {}
        }
        if !c.is_whitespace() && code[at] != b' ' {
            after_dot = code[at] == b'.';
        }
        at += length;
    }
    Ok(String::from_utf8(code).expect("only ASCII was replaced"))
}

/// Writes `replacement` over `sign` if that is the next token from `at` on, and says whether it is.
fn mark(code: &mut [u8], text: &str, at: usize, sign: &str, replacement: &[u8]) -> bool {
    let next = text[at..].trim_start();
    if next.starts_with(sign) {
        code[text.len() - next.len()..][..sign.len()].copy_from_slice(replacement);
    }
    next.starts_with(sign)
}

/// The length of the quoted string that starts `text`, if it is closed.
pub fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\\') => _ = bytes.next(),
            _ => {}
        }
    }
}

/// What a closed quoted string stands for.
pub fn unquote(string: &str) -> String {
    let mut chars = string[1..string.len() - 1].chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}
