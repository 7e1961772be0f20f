//! The commands that `simulate` understands.

/// The most steps that one command takes, so that a slip of the finger does not fill the memory.
pub const MOST_STEPS: usize = 1_000_000;

pub const HELP: &str = "  N                take the step listed as [N]
  step TEXT        take the one step whose label is TEXT, or contains it
  random [N]       take N random steps, or one
  undo [N]         take N steps back, or one
  redo [N]         take again what was undone
  reset            undo every step
  list             list all that is enabled
  state            show the values
  trace            show the steps so far
  print EXPR       show the value of an expression or a state formula
  watch EXPR       show it after every command that moves
  unwatch [N]      drop watch N, or all
  seed N           start the random choices afresh
  save FILE        save the steps, for `replay` or `--from`
  help, quit       r, u, l, s, t, p, w, h and q are short for the commands above
";

#[derive(Clone, Copy)]
pub enum Request<'a> {
    Step(&'a str),
    Random(usize),
    Undo(usize),
    Redo(usize),
    List,
    State,
    Trace,
    Print(&'a str),
    Watch(&'a str),
    Unwatch(Option<usize>),
    Seed(u64),
    Save(&'a str),
    Help,
    Quit,
}

impl<'a> Request<'a> {
    /// `None` for an empty line or a comment.
    pub fn parse(line: &'a str) -> Result<Option<Self>, String> {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            return Ok(None);
        }
        let (word, rest) = line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()));
        let needs = |what: &str| format!("`{word}` needs {what}");
        let bare = |request| if rest.is_empty() { Ok(request) } else { Err(needs("nothing after it")) };
        let text = |what| if rest.is_empty() { Err(needs(what)) } else { Ok(rest) };
        let count = || {
            let count = if rest.is_empty() { Some(1) } else { rest.parse().ok() };
            count
                .filter(|steps| (1..=MOST_STEPS).contains(steps))
                .ok_or(needs(&format!("a number from 1 to {MOST_STEPS}")))
        };
        let request = match &*word.to_ascii_lowercase() {
            _ if line.bytes().all(|byte| byte.is_ascii_digit()) => Ok(Self::Step(line)),
            "step" => text("a number or a label").map(Self::Step),
            "random" | "r" => count().map(Self::Random),
            "undo" | "u" => count().map(Self::Undo),
            "redo" => count().map(Self::Redo),
            "reset" => bare(Self::Undo(usize::MAX)),
            "list" | "l" => bare(Self::List),
            "state" | "s" => bare(Self::State),
            "trace" | "t" => bare(Self::Trace),
            "print" | "p" => text("an expression").map(Self::Print),
            "watch" | "w" => text("an expression").map(Self::Watch),
            "unwatch" if rest.is_empty() => Ok(Self::Unwatch(None)),
            "unwatch" => count().map(|number| Self::Unwatch(Some(number))),
            "seed" => rest.parse().map(Self::Seed).map_err(|_| needs("a number")),
            "save" => text("the name of a file").map(Self::Save),
            "help" | "h" | "?" => Ok(Self::Help),
            "quit" | "q" | "exit" => bare(Self::Quit),
            _ => Err(format!("there is no command `{word}`; `help` lists them")),
        };
        request.map(Some)
    }
}
