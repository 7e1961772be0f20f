//! The names of the ways to reach a verdict.

macro_rules! techniques {
    (
        $($switch:ident $switch_name:literal $switch_description:literal,)*
        ;
        $($other:ident $other_name:literal $other_description:literal,)*
    ) => {
        /// A way to reach a verdict.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Technique {
            $(#[doc = $switch_description] $switch,)*
            $(#[doc = $other_description] $other,)*
        }

        impl Technique {
            /// Those that can be switched off. [`Technique::Search`] stands for all that [are plain](Self::is_plain).
            pub const SWITCHES: &[Self] = &[$(Self::$switch),*];

            /// Its name on the command line and in results.
            pub fn name(self) -> &'static str {
                match self { $(Self::$switch => $switch_name,)* $(Self::$other => $other_name,)* }
            }

            /// What it does.
            pub fn description(self) -> &'static str {
                match self { $(Self::$switch => $switch_description,)* $(Self::$other => $other_description,)* }
            }
        }
    };
}

techniques! {
    Search "search" "Search every reachable state, with or without an automaton or the edges",
    Rewriting "rewriting" "Simplify formulas by their logic, and by conditions that never change",
    Walk "walk" "Take random walks, with restarts and several biases",
    GuidedWalk "guided-walk" "Take walks by the commands that lead towards a goal",
    BestFirst "best-first" "Search first the states that are nearest to a goal",
    Lasso "lasso" "Look for a run that violates an LTL formula, in random dives",
    Realisation "realisation" "Turn a solution of the state equation into a firing sequence",
    StateEquation "state-equation" "Rule out markings by invariants and the state equation",
    Traps "traps" "Refine the state equation with traps and siphons",
    Induction "induction" "Refine the state equation by asking which step enters a goal",
    Reductions "reductions" "Slice and shrink the model, and try every technique on what is left",
    Skeleton "skeleton" "Rule out markings of a coloured net on the net without colours",
    Stubborn "stubborn" "Search with stubborn sets, which leave out orders of independent steps",
    Local "local" "Decide CTL on the fly, from the states that it needs",
    ;
    Product "product" "Search for a cycle, in a product with an automaton that is built on the fly",
    Graph "graph" "Compute on the whole state graph",
    Pump "pump" "Find a firing sequence that can be repeated for ever, and adds tokens each time",
    Structure "structure" "Look at the arcs of a net",
    InitialState "initial-state" "Look at the initial state",
}

impl Technique {
    /// Whether it is a part of the plain search.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Search | Self::Product | Self::Graph | Self::Pump | Self::Structure)
    }
}
