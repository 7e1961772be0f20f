//! Random formulas as text, so that a test can give them to a scope or to the command line. No atom can fault.

use fastrand::Rng;
use spelunk_ir::{Colouring, Model, Role};

use crate::syntax::{quote, spell};

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// A state formula over `model`.
pub fn state(model: &Model, seed: u64) -> String {
    Writer::new(model, seed, &["!"], &[]).formula(3)
}

/// An LTL formula over `model` with at most `operators` operators above its atoms.
pub fn ltl(model: &Model, seed: u64, operators: usize) -> String {
    Writer::new(model, seed, &["!", "X", "F", "G"], &[("(", "U", ")"), ("(", "R", ")"), ("(", "W", ")")])
        .formula(operators)
}

/// A CTL formula over `model` with at most `operators` operators above its atoms.
pub fn ctl(model: &Model, seed: u64, operators: usize) -> String {
    Writer::new(model, seed, &["!", "EX", "AX", "EF", "AF", "EG", "AG"], &[("E[", "U", "]"), ("A[", "U", "]")])
        .formula(operators)
}

/// What comes before, between and after the operands.
type Infix = (&'static str, &'static str, &'static str);

struct Writer {
    rng: Rng,
    /// Few, so that they recur in a formula.
    atoms: [String; 3],
    prefixes: &'static [&'static str],
    infixes: Vec<Infix>,
}

impl Writer {
    fn new(model: &Model, seed: u64, prefixes: &'static [&'static str], temporal: &[Infix]) -> Self {
        let mut rng = spelunk_ir::random::rng(seed);
        let atoms = std::array::from_fn(|_| atom(model, &mut rng));
        let infixes = ["&&", "||", "&&", "||", "->", "<->"].map(|infix| ("(", infix, ")"));
        Self { rng, atoms, prefixes, infixes: [&infixes, temporal, temporal].concat() }
    }

    fn formula(&mut self, operators: usize) -> String {
        if operators == 0 {
            return pick(&mut self.rng, &self.atoms).clone();
        }
        if self.rng.bool() {
            return format!("({} {})", pick(&mut self.rng, self.prefixes), self.formula(operators - 1));
        }
        let (&(open, infix, close), left) =
            (pick(&mut self.rng, &self.infixes), self.rng.u32(..operators as u32) as usize);
        format!("{open}{} {infix} {}{close}", self.formula(left), self.formula(operators - 1 - left))
    }
}

fn pick<'i, T>(rng: &mut Rng, items: &'i [T]) -> &'i T {
    &items[rng.u32(..items.len() as u32) as usize]
}

fn atom(model: &Model, rng: &mut Rng) -> String {
    if let Some(colouring) = &model.colouring {
        return coloured_atom(colouring, rng);
    }
    let data: Vec<_> = model.variables.iter().filter(|variable| !matches!(variable.role, Role::Location(_))).collect();
    match rng.u32(..12) {
        0 | 1 if !model.commands.is_empty() => format!("fireable({})", spell(&pick(rng, &model.commands).label)),
        2..=5 if !model.processes.is_empty() => {
            let process = pick(rng, &model.processes);
            let Role::Location(names) = &model.variables[process.location].role else {
                unreachable!("the model is verified")
            };
            format!("{}.{}", spell(&process.name), spell(pick::<String>(rng, names)))
        }
        ..11 if !data.is_empty() => {
            let variable = *pick(rng, &data);
            let element = rng.u32(..variable.initial.len() as u32) as usize;
            let index = if variable.is_array { format!("[{element}]") } else { String::new() };
            let value =
                variable.initial[element].saturating_add(rng.i64(-1..=1)).clamp(variable.range.min, variable.range.max);
            let comparison = pick(rng, &COMPARISONS);
            format!("({}{index} {comparison} {})", spell(&variable.name), value.max(-i64::MAX))
        }
        _ => "deadlock".to_owned(),
    }
}

/// It only names coloured nodes, so a seed gives the same text for a net and for its unfolding.
fn coloured_atom(Colouring { places, transitions }: &Colouring, rng: &mut Rng) -> String {
    let place = pick(rng, places);
    let tokens = match rng.u32(..8) {
        0 => return "deadlock".to_owned(),
        1 | 2 => return format!("fireable({})", spell(&pick(rng, transitions).name)),
        3..=5 if !place.domain.sorts.is_empty() => {
            let values = place.domain.sorts.iter().map(|sort| quote(&sort.name(rng.u32(..sort.size()))));
            format!("{}({})", quote(&place.name), Vec::from_iter(values).join(", "))
        }
        _ => spell(&place.name),
    };
    format!("({tokens} {} {})", pick(rng, &COMPARISONS), rng.u32(..3))
}
