//! Reads the place/transition nets of LoLA 1 and 2.
//!
//! ```text
//! net        = "PLACE" {["SAFE" [NUMBER] ":"] names ";"} "MARKING" amounts {transition} [task]
//! transition = "TRANSITION" NAME "CONSUME" amounts "PRODUCE" amounts
//! amounts    = [NAME [":" NUMBER] {"," NAME [":" NUMBER]}] ";"
//! ```

mod scanner;

use std::collections::BTreeSet;

use spelunk_ir::{Diagnostic, MAX_TOKENS};
use spelunk_petri::{Arc, ArcKind};

use self::scanner::Scanner;
use crate::nodes::Nodes;
use crate::text::{self, Name};
use crate::{Parsed, Reading};

/// The words with which a high-level net starts.
const DEFINITIONS: [&str; 2] = ["SORT", "FUNCTION"];
/// The words with which LoLA 1 appends a question to a net.
const TASKS: [&str; 3] = ["FORMULA", "ANALYSE", "AUTOMATON"];

/// Whether a text that starts like this is a net for LoLA.
pub fn recognises(start: &str) -> bool {
    Scanner::new(start).is_ok_and(|input| input.peek() == "PLACE" || DEFINITIONS.contains(&input.peek()))
}

/// Reads a net. High-level nets and assumptions of fairness are refused.
pub fn read(text: &str) -> Result<Reading, Diagnostic> {
    text::check_size(text)?;
    let mut parser = Parser { input: Scanner::new(text)?, nodes: Nodes::default(), ignored: BTreeSet::new() };
    parser.places()?;
    parser.marking()?;
    while parser.input.eat("TRANSITION")? {
        parser.transition()?;
    }
    parser.end()?;
    let ignored = parser.ignored.iter().map(|&kind| kind.into()).collect();
    Ok(Reading { net: parser.nodes.finish()?, ignored, warnings: Vec::new() })
}

struct Parser<'t> {
    input: Scanner<'t>,
    nodes: Nodes<'t>,
    ignored: BTreeSet<&'static str>,
}

impl<'t> Parser<'t> {
    fn places(&mut self) -> Parsed<()> {
        self.refuse_high_level(&DEFINITIONS)?;
        self.input.expect("PLACE")?;
        while !self.input.eat("MARKING")? {
            self.bound()?;
            self.list(|parser| {
                let name = parser.input.word("the name of a place, or `MARKING`")?;
                parser.refuse_high_level(&[":"])?;
                parser.nodes.add_place(name).map(drop)
            })?;
        }
        Ok(())
    }

    /// `SAFE` tells LoLA how many bits to give a place. Unlike a capacity, it never keeps a transition from firing.
    fn bound(&mut self) -> Parsed<()> {
        if self.input.eat("SAFE")? {
            self.ignored.insert("bounds");
            if self.input.peek() != ":" {
                self.count()?;
            }
            self.input.expect(":")?;
        }
        Ok(())
    }

    /// A place that is listed twice gets the sum.
    fn marking(&mut self) -> Parsed<()> {
        self.list(|parser| {
            let (name, Arc { place, weight }) = parser.amount()?;
            let tokens = &mut parser.nodes.net.places[place].initial;
            *tokens += weight;
            if *tokens > MAX_TOKENS {
                return Err(name.error(format!("this place gets more than the limit of {MAX_TOKENS} tokens")));
            }
            Ok(())
        })
    }

    fn transition(&mut self) -> Parsed<()> {
        let transition = self.nodes.add_transition(self.input.word("the name of a transition")?)?;
        if matches!(self.input.peek(), "WEAK" | "STRONG") {
            let error = self.input.error("the fairness of a single transition is not supported");
            return Err(error.with_help("remove it, and put the assumption into the LTL formula"));
        }
        self.refuse_high_level(&["VAR", "GUARD"])?;
        for (keyword, kind) in [("CONSUME", ArcKind::Input), ("PRODUCE", ArcKind::Output)] {
            self.input.expect(keyword)?;
            self.list(|parser| {
                let (_, arc) = parser.amount()?;
                if arc.weight > 0 {
                    parser.nodes.net.transitions[transition].add(kind, arc);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn end(&mut self) -> Parsed<()> {
        let rest = self.input.rest();
        // A task is skipped to the end of the file, so no transition may hide behind it.
        if TASKS.contains(&self.input.peek()) && !rest.contains("CONSUME") {
            self.ignored.insert("queries");
        } else if !rest.is_empty() {
            return Err(self.input.expected("`TRANSITION`"));
        }
        Ok(())
    }

    /// Any number of items with commas between them, and a semicolon.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        while !self.input.eat(";")? {
            item(self)?;
            if self.input.peek() != ";" && !self.input.eat(",")? {
                return Err(self.input.expected("`,` or `;`"));
            }
        }
        Ok(())
    }

    /// A place with a number of tokens, which is 1 unless it is given.
    fn amount(&mut self) -> Parsed<(Name<'t>, Arc)> {
        let name = self.input.word("the name of a place, or `;`")?;
        let place = self.nodes.place(&name.text).ok_or_else(|| name.error("no place has this name"))?;
        let weight = if self.input.eat(":")? { self.count()? } else { 1 };
        Ok((name, Arc { place, weight }))
    }

    fn count(&mut self) -> Parsed<i64> {
        let word = self.input.word("a whole number")?;
        text::count(&word.text, word.span, 0)
    }

    /// Refuses the net if one of `tokens` comes next.
    fn refuse_high_level(&self, tokens: &[&str]) -> Parsed<()> {
        if tokens.contains(&self.input.peek()) {
            let error = self.input.error("LoLA's high-level nets are not supported");
            return Err(error.with_help("LoLA 1 writes the unfolded net with `lola FILE -n`"));
        }
        Ok(())
    }
}
