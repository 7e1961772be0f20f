//! One pass over the text before pest sees it. It bounds the depth of brackets, on which pest recurses, and settles
//! what a grammar cannot know: whether an arrow follows a process, and whether `X` is an operator.

use spelunk_ir::Diagnostic;

use crate::limits;

/// What words such as `X`, `G` and `AF` are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Words {
    Operators,
    Names,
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
pub fn code(text: &str, words: Words, is_process: &dyn Fn(&str) -> bool) -> Result<String, Diagnostic> {
    check_length(text)?;
    let mut code = text.as_bytes().to_vec();
    let (mut at, mut depth, mut after_dot) = (0, 0usize, false);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let mut length = c.len_utf8();
        match c {
            '"' => {
                length =
                    string_length(rest).ok_or_else(|| Diagnostic::error(at..at + 1, "this `\"` is never closed"))?
            }
            '(' | '[' if depth == limits::NESTING => {
                return Err(Diagnostic::error(at..at + 1, format!("brackets nest deeper than the limit of {depth}")));
            }
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ if is_letter(c) => {
                length = rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
                let next = rest[length..].trim_start();
                let owns = !after_dot && next.starts_with("->") && is_process(&rest[..length]);
                if owns {
                    code[text.len() - next.len()..][..2].copy_from_slice(b". ");
                }
                if (owns || words == Words::Names) && matches!(c, 'A' | 'E' | 'F' | 'G' | 'X') {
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
