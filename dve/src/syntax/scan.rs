//! One pass over the bytes before pest sees them. pest recurses on brackets, so their depth is bounded here, and to
//! count them one has to know the comments.

use spelunk_ir::Diagnostic;

use crate::limits;
use crate::report::Report;

/// `text` with blanks for its comments, joined lines and byte-order mark. Every token keeps its offset.
pub fn code(text: &str, report: &mut Report) -> Result<String, Diagnostic> {
    if text.len() > limits::FILE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(Diagnostic::error(0..0, message));
    }
    let bytes = text.as_bytes();
    let mut code = bytes.to_vec();
    let (mut at, mut depth) = (0, 0usize);
    while at < bytes.len() {
        let blank_until = match bytes[at..] {
            [b'/', b'/', ..] => line_end(bytes, at),
            [b'/', b'*', ..] => block_comment_end(text, at, report)?,
            [b'\\', b'\n' | b'\r', ..] => at + 1,
            [0xef, 0xbb, 0xbf, ..] if at == 0 => 3,
            _ => {
                depth = nest(depth, bytes[at], at)?;
                at += 1;
                continue;
            }
        };
        code[at..blank_until].fill(b' ');
        at = blank_until;
    }
    Ok(String::from_utf8(code).expect("only whole characters were blanked"))
}

fn nest(depth: usize, byte: u8, at: usize) -> Result<usize, Diagnostic> {
    match byte {
        b'(' | b'[' if depth == limits::NESTING => {
            Err(Diagnostic::error(at..at + 1, format!("brackets nest deeper than the limit of {}", limits::NESTING)))
        }
        b'(' | b'[' => Ok(depth + 1),
        b')' | b']' => Ok(depth.saturating_sub(1)),
        // No bracket spans a `;`, so unclosed ones get their syntax error however many there are.
        b';' => Ok(0),
        _ => Ok(depth),
    }
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    bytes[from..].iter().position(|byte| matches!(byte, b'\n' | b'\r')).map_or(bytes.len(), |length| from + length)
}

/// As in DiVinE, a `//` inside the comment hides the rest of its line.
fn block_comment_end(text: &str, start: usize, report: &mut Report) -> Result<usize, Diagnostic> {
    let bytes = text.as_bytes();
    let mut at = start + 2;
    loop {
        match bytes[at..] {
            [] => return Err(Diagnostic::error(start..start + 2, "this comment is never closed with `*/`")),
            [b'*', b'/', ..] => return Ok(at + 2),
            [b'/', b'/', ..] => {
                let end = line_end(bytes, at);
                if text[at..end].contains("*/") {
                    let warning = Diagnostic::warning(at..at + 2, "this `//` hides the `*/` after it");
                    report.add(warning.with_help("move the `*/` to the next line"));
                }
                at = end;
            }
            _ => at += 1,
        }
    }
}
