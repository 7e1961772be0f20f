//! The kernel's tables as Rust constants.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::routine::{decimal, hex};
use crate::kernel::index::Index;
use crate::kernel::sieve::Sieve;
use crate::kernel::vm::Code;
use crate::kernel::{NONE, Tables};

/// rustc includes a file a thousand times faster than it reads a list of numbers, so only short tables are lists.
const LONGEST_LIST: usize = 2048;

/// Collects the definitions of arrays while an expression that refers to them is built.
#[derive(Default)]
pub(super) struct Statics {
    pub definitions: TokenStream,
    /// The names and the contents of the files that they include.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Statics {
    pub fn words(&mut self, name: &str, values: &[u64]) -> TokenStream {
        let list = || values.iter().map(|&value| hex(value)).map(|value| quote! { #value }).collect();
        self.define(name, quote! { u64 }, values.len(), list, || {
            values.iter().flat_map(|value| value.to_ne_bytes()).collect()
        })
    }

    pub fn numbers(&mut self, name: &str, values: &[u32]) -> TokenStream {
        let list = || values.iter().map(|&value| routine(value)).collect();
        self.define(name, quote! { u32 }, values.len(), list, || {
            values.iter().flat_map(|value| value.to_ne_bytes()).collect()
        })
    }

    fn define(
        &mut self,
        name: &str,
        element: TokenStream,
        length: usize,
        list: impl FnOnce() -> Vec<TokenStream>,
        bytes: impl FnOnce() -> Vec<u8>,
    ) -> TokenStream {
        if length == 0 {
            return quote! { &[] };
        }
        let value = if length <= LONGEST_LIST {
            let values = list();
            quote! { [#(#values),*] }
        } else {
            self.files.push((name.into(), bytes()));
            quote! { unsafe { core::mem::transmute(*include_bytes!(#name)) } }
        };
        let (name, length) = (format_ident!("{name}"), decimal(length as u64));
        self.definitions.extend(quote! { static #name: [#element; #length] = #value; });
        quote! { &#name }
    }

    /// An expression for `tables`.
    pub fn tables(&mut self, tables: &Tables<'_>) -> TokenStream {
        let (words, commands) = (decimal(tables.words as u64), decimal(tables.commands as u64));
        let (sieve, index, code) = (self.sieve(&tables.sieve), self.index(&tables.index), self.code(&tables.code));
        let (guards, effects) = (self.numbers("GUARDS", tables.guards), self.numbers("EFFECTS", tables.effects));
        let (first_levels, levels) =
            (self.numbers("FIRST_LEVELS", tables.first_levels), self.numbers("LEVELS", tables.levels));
        let (moves, tops) = (self.words("MOVES", tables.moves), self.words("TOPS", tables.tops));
        let (location, edges) = (self.numbers("LOCATION", tables.location), self.numbers("EDGES", tables.edges));
        let ends = self.numbers("ENDS", tables.ends);
        let (first_edges, probes) =
            (self.numbers("FIRST_EDGES", tables.first_edges), self.numbers("PROBES", tables.probes));
        quote! {
            Tables {
                words: #words, commands: #commands, sieve: #sieve, index: #index, guards: #guards, effects: #effects,
                moves: #moves, tops: #tops, location: #location, first_edges: #first_edges, edges: #edges, ends: #ends,
                probes: #probes, first_levels: #first_levels, levels: #levels, code: #code,
            }
        }
    }

    fn sieve(&mut self, sieve: &Sieve<'_>) -> TokenStream {
        let (lanes, shared) = (decimal(sieve.lanes as u64), routine(sieve.shared));
        let (blocks, windows) =
            (self.numbers("SIEVE_BLOCKS", sieve.blocks), self.numbers("SIEVE_WINDOWS", sieve.windows));
        let rows = self.words("SIEVE_ROWS", sieve.rows);
        quote! { sieve::Sieve { lanes: #lanes, shared: #shared, blocks: #blocks, windows: #windows, rows: #rows } }
    }

    fn index(&mut self, index: &Index<'_>) -> TokenStream {
        let (nodes, scans) = (self.numbers("INDEX_NODES", index.nodes), self.words("INDEX_SCANS", index.scans));
        let candidates = self.numbers("INDEX_CANDIDATES", index.candidates);
        let branches = self.numbers("INDEX_BRANCHES", index.branches);
        let children = self.numbers("INDEX_CHILDREN", index.children);
        quote! {
            index::Index { nodes: #nodes, candidates: #candidates, scans: #scans, branches: #branches, children: #children }
        }
    }

    fn code(&mut self, code: &Code<'_>) -> TokenStream {
        let instructions = self.words("CODE_INSTRUCTIONS", code.instructions);
        let entries = self.numbers("CODE_ENTRIES", if code.instructions.is_empty() { &[] } else { code.entries });
        let (constants, registers) = (self.words("CODE_CONSTANTS", code.constants), decimal(code.registers as u64));
        quote! { vm::Code { instructions: #instructions, entries: #entries, constants: #constants, registers: #registers } }
    }
}

fn routine(number: u32) -> TokenStream {
    let literal = decimal(number);
    if number == NONE {
        quote! { NONE }
    } else {
        quote! { #literal }
    }
}
