//! Counts the states of each breadth-first level, by a search of its own over the compiled successor function.

use std::collections::HashSet;

use spelunk::search::{Compiled, Halt};
use spelunk::{Model, Options};

fn levels(compiled: &Compiled) -> Result<Vec<usize>, Halt> {
    let (mut expander, words) = (compiled.expander(), compiled.initial().len());
    let mut level = compiled.initial().to_vec();
    let (mut seen, mut sizes) = (HashSet::from([level.clone()]), Vec::new());
    while !level.is_empty() {
        sizes.push(level.len() / words);
        let (mut rest, mut next) = (&level[..], Vec::new());
        while !rest.is_empty() {
            let successors = expander.expand(rest)?;
            next.extend(successors.targets.chunks(words).filter(|target| seen.insert(target.to_vec())).flatten());
            rest = &rest[successors.degrees.len() * words..];
        }
        level = next;
    }
    Ok(sizes)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut compiled = Model::load("models/conveyor.pnml")?.compile(&Options::new())?;
    let sizes = loop {
        match levels(&compiled) {
            Err(Halt::Outgrown { state, .. }) => compiled = compiled.widened(&state)?,
            outcome => break outcome?,
        }
    };
    println!("{sizes:?}");
    assert_eq!(sizes.iter().sum::<usize>(), 10_626);
    Ok(())
}
