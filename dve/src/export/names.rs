//! Names that mean nothing to Spin, to the C preprocessor, or to the C that Spin writes.
//!
//! A variable becomes a member of a C structure, among hundreds of macros that differ between systems. No list of words
//! to avoid could be complete, so variables and processes get prefixes instead.

use std::collections::HashMap;

use spelunk_ir::{IdVec, Model, ProcessId, Role, TableId, VarId};

/// The words of Promela that `process_location` can spell.
const KEYWORDS: &str = "c_code c_decl c_expr c_state c_track d_step D_proctype get_priority set_priority pc_value \
                        NO_ASSERTIONS";

pub struct Names {
    pub variables: IdVec<VarId, String>,
    pub tables: IdVec<TableId, String>,
    pub processes: IdVec<ProcessId, String>,
    /// For a variable that holds a location, the macro for each of its values.
    pub locations: IdVec<VarId, Vec<String>>,
    /// For each name that is taken, the last number that was tried after it.
    taken: HashMap<String, u32>,
}

impl Names {
    pub fn new(model: &Model) -> Self {
        let (variables, tables, processes, locations) = Default::default();
        let taken = KEYWORDS.split(' ').map(|word| (word.into(), 1)).collect();
        let mut names = Self { variables, tables, processes, locations, taken };
        for variable in model.variables.iter() {
            let (prefix, locations) = match &variable.role {
                Role::Location(locations) => ("at", &locations[..]),
                _ => ("v", &[][..]),
            };
            let name = names.fresh(prefix, &variable.name);
            let locations = locations.iter().map(|location| names.fresh(&variable.name, location)).collect();
            names.variables.push(name);
            names.locations.push(locations);
        }
        names.tables = model.tables.iter().map(|table| names.fresh("v", &table.name)).collect();
        names.processes = model.processes.iter().map(|process| names.fresh("p", &process.name)).collect();
        names
    }

    /// `prefix_name`, or something like it that has not been given out.
    pub fn fresh(&mut self, prefix: &str, name: &str) -> String {
        let joined = format!("{prefix}_{name}").replace("->", "_").replace(']', "");
        let mut wanted = joined.replace(|char: char| !char.is_ascii_alphanumeric(), "_");
        if !wanted.starts_with(|first: char| first.is_ascii_alphabetic()) {
            wanted.insert(0, 'u');
        }
        let (mut name, mut number) = (wanted.clone(), self.taken.get(&wanted).copied().unwrap_or(1));
        while self.taken.contains_key(&name) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        self.taken.insert(wanted, number);
        name
    }
}

/// `text` as a comment, which it cannot end.
pub fn comment(text: &str) -> String {
    let harmless = |char: char| if char == ' ' || (char.is_ascii_graphic() && char != '\\') { char } else { '_' };
    format!("/* {} */", String::from_iter(text.chars().map(harmless)).replace("*/", "* /").replace("/*", "/ *"))
}
