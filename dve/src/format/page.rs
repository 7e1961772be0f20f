//! Breaking statements into lines, after Oppen (Prettyprinting, TOPLAS 1980).
//!
//! A group that fits in the rest of its line stays on it. Otherwise its breaks become line ends, a level further in.

pub const INDENT: usize = 4;
const WIDTH: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breaking {
    /// If the group does not fit, every break is taken.
    All,
    /// Only those are taken after which the next member would not fit.
    Fill,
}

#[derive(Clone, Copy)]
pub enum Piece<'t> {
    Token(&'t str),
    /// It counts as having no width, so that code is not wrapped for the sake of a remark beside it.
    Comment(&'t str),
    Space,
    /// A space or a line end.
    Break(Depth),
    LineEnd(Depth),
    Open(Breaking),
    Close,
}

/// Where the line after a break starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Inside,
    /// As far in as the group began, for its closing brace.
    Outside,
}

struct Group {
    /// Absent if the group fits.
    breaking: Option<Breaking>,
    indent: usize,
    /// The line on which its latest member began.
    member_line: usize,
}

#[derive(Default)]
pub struct Page {
    pub text: String,
    column: usize,
    line: usize,
}

impl Page {
    pub fn end_line(&mut self, indent: usize) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n(' ', indent));
        (self.column, self.line) = (indent, self.line + 1);
    }

    /// Writes a statement whose first line is `indent` columns in.
    pub fn write(&mut self, pieces: &[Piece], indent: usize) {
        let mut groups = vec![Group { breaking: Some(Breaking::Fill), indent, member_line: self.line }];
        for (at, &piece) in pieces.iter().enumerate() {
            let (rest, group) = (&pieces[at + 1..], groups.last_mut().expect("groups are balanced"));
            match piece {
                Piece::Token(token) => self.append(token),
                Piece::Comment(comment) => self.comment(comment),
                Piece::Space => self.append(" "),
                Piece::Break(_) if !self.takes_break(group, rest) => self.append(" "),
                Piece::Break(depth) | Piece::LineEnd(depth) => {
                    self.end_line(group.indent - if depth == Depth::Outside { INDENT } else { 0 });
                    group.member_line = self.line;
                }
                Piece::Open(breaking) => {
                    let fits = group.breaking.is_none() || self.fits(rest, Breaking::All);
                    let indent = group.indent + INDENT;
                    groups.push(Group { breaking: (!fits).then_some(breaking), indent, member_line: self.line });
                }
                Piece::Close => drop(groups.pop()),
            }
        }
    }

    fn takes_break(&self, group: &Group, rest: &[Piece]) -> bool {
        match group.breaking {
            None => false,
            Some(Breaking::All) => true,
            Some(Breaking::Fill) => group.member_line < self.line || !self.fits(rest, Breaking::Fill),
        }
    }

    /// Whether the line has room for what comes before the next chance to break it. That is the rest of the group under
    /// [`Breaking::All`], and a space and one member under [`Breaking::Fill`].
    fn fits(&self, rest: &[Piece], breaking: Breaking) -> bool {
        let filling = breaking == Breaking::Fill;
        let (mut column, mut depth, mut left_group) = (self.column + usize::from(filling), 0, false);
        for piece in rest {
            let may_end = left_group || filling && depth == 0;
            match piece {
                Piece::Break(_) | Piece::LineEnd(_) if may_end => return true,
                Piece::LineEnd(_) => return false,
                Piece::Token(token) => column += token.len(),
                Piece::Space | Piece::Break(_) => column += 1,
                Piece::Comment(_) => {}
                Piece::Open(_) => depth += 1,
                Piece::Close if depth == 0 => left_group = true,
                Piece::Close => depth -= 1,
            }
            if column > WIDTH {
                return false;
            }
        }
        true
    }

    fn append(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    /// The later lines of a comment stay as they are, since they may hold a table or a drawing.
    fn comment(&mut self, comment: &str) {
        if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.append(" ");
        }
        for (nth, line) in comment.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            if nth > 0 {
                self.end_line(0);
            }
            self.append(line.trim_end_matches([' ', '\t']));
        }
    }
}
