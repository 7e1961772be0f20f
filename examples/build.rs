//! Measures four litres with jugs of three and five, in a model that is made in code.

use spelunk::build::Builder;
use spelunk::{Options, Property};

fn main() -> Result<(), spelunk::Error> {
    let mut builder = Builder::new("jugs");
    let jugs = [("small", 3), ("large", 5)].map(|(name, size)| (name, size, builder.variable(name, 0..=size, 0)));
    for ((name, size, jug), (_, room, other)) in [(&jugs[0], &jugs[1]), (&jugs[1], &jugs[0])] {
        builder.command(&format!("fill {name}"), jug.lt(*size), [jug.set(*size)]);
        builder.command(&format!("empty {name}"), jug.gt(0), [jug.set(0)]);
        let both = jug + other;
        builder.command(&format!("pour all of {name}"), both.le(*room), [other.set(&both), jug.set(0)]);
        builder.command(&format!("pour some of {name}"), both.gt(*room), [jug.set(&both - *room), other.set(*room)]);
    }

    let report = builder.build()?.check(&[Property::Reach("large == 4")], &Options::new().shortest(true))?;
    let steps = &report.results[0].trace.as_ref().expect("it can be done").steps;
    steps.iter().for_each(|step| println!("{}", step.label));
    assert_eq!(steps.len(), 6);
    Ok(())
}
