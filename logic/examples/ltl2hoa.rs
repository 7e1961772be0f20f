//! Prints the automaton of each LTL formula among the arguments, as HOA.
//!
//! Spot's `ltlcross` calls it as `ltl2hoa %s>%O`. That passes Spin's syntax, which is ours but for `V` in place of `R`.

use std::error::Error;
use std::process::ExitCode;

use spelunk_logic::{Budget, hoa, ltl, parse_ltl};

fn automaton(text: &str) -> Result<String, Box<dyn Error>> {
    let (formula, propositions) = parse_ltl(&text.replace(" V ", " R "))?;
    Ok(hoa::write(&ltl::translate(&formula, Budget::default())?, &propositions))
}

fn main() -> ExitCode {
    for text in std::env::args().skip(1) {
        match automaton(&text) {
            Ok(automaton) => print!("{automaton}"),
            Err(error) => {
                eprintln!("{text}: {error}");
                return ExitCode::from(2);
            }
        }
    }
    ExitCode::SUCCESS
}
