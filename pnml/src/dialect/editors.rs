//! One entry for each editor. Where the marks of several fit a file, the first of them names it.

use super::Clue::{Comment, NetId, NetType, TokenInBareNet, Tool};
use super::Form::{Attribute, Element};
use super::Mark::{At, Words};
use super::Meaning::{Field as Gives, Idle, Ignored, Only, Part as Is, Refused};
use super::Owner::{Arc, Net, Place, Root, Setting, Transition};
use super::{Aside, Dialect, Field, PLAIN, Part, Quirk, Word};
use crate::graph::{ArcType, NodeKind};

pub(super) const EDITORS: &[Dialect] =
    &[RENEW, PIPE_5, PIPE, TAPAAL, WOPED, YASPER, PETRI_NET, PROM, GREATSPN, TINA, LOLA, SEPIA, SPELUNK];

const TIME: &str = "it belongs to nets with time";
const DATA: &str = "it belongs to nets with guards and data";

const RENEW: Dialect = Dialect {
    name: "Renew",
    marks: &[At(NetType, "RefNet")],
    quirk: Some(Quirk::Foreign("its tokens and inscriptions are terms in Java, even those that look like counts")),
    ..PLAIN
};

const PIPE_5: Dialect =
    Dialect { name: "PIPE 5", marks: &[At(TokenInBareNet, "")], quirk: Some(Quirk::InhibitsAtOne), ..PLAIN };

const PIPE: Dialect = Dialect {
    name: "PIPE",
    marks: &[Words],
    words: &[
        Word(Element, &[Net], &["token", "tokenclass"], Is(Part::TokenClass)),
        Word(Attribute, &[Setting], &["enabled"], Gives(Field::IsActive)),
        Word(Attribute, &[Setting], &["red", "green", "blue"], Ignored("graphics")),
        Word(Element, &[Net], &["definition"], Is(Part::Definition)),
        Word(Element, &[Net], &["stategroup"], Ignored("queries")),
        Word(Element, &[Transition], &["timed"], Gives(Field::IsTimed)),
        Word(Element, &[Transition], &["priority"], Gives(Field::Priority)),
        Word(Element, &[Transition], &["rate"], Gives(Field::Rate)),
        Word(Element, &[Transition], &["infiniteServer"], Ignored("rates")),
        Word(Element, &[Transition], &["orientation"], Ignored("graphics")),
        Word(Element, &[Arc], &["tagged"], Only(&["", "false"], "it follows one token among others")),
    ],
    ..PLAIN
};

/// Its own files, what it hands to its engines, and its export.
const TAPAAL: Dialect = Dialect {
    name: "TAPAAL",
    marks: &[Words, At(NetId, "ComposedModel")],
    words: &[
        Word(Attribute, &[Net], &["active"], Gives(Field::IsActive)),
        Word(Element, &[Root], &["shared-place"], Is(Part::Shared(NodeKind::Place))),
        Word(Element, &[Root], &["shared-transition"], Is(Part::Shared(NodeKind::Transition))),
        Word(Element, &[Root], &["constant"], Is(Part::Constant)),
        Word(Attribute, &[Setting], &["value"], Gives(Field::Value)),
        Word(Element, &[Root], &["feature"], Is(Part::Features)),
        Word(Attribute, &[Setting], &["isTimed", "isGame", "isColored"], Ignored("settings")),
        Word(Attribute, &[Setting], &["isStochastic"], Only(&["false"], TIME)),
        Word(Element, &[Root], &["k-bound"], Ignored("settings")),
        Word(Element, &[Root], &["query"], Ignored("queries")),
        Word(Attribute, &[Place], &["initialMarking"], Gives(Field::Marking)),
        Word(Attribute, &[Place], &["invariant"], Only(&["<inf"], TIME)),
        // Who owns a transition matters only to questions about strategies.
        Word(Attribute, &[Transition], &["player"], Ignored("players")),
        Word(Element, &[Transition], &["player"], Ignored("players")),
        // Where every token may be of any age, it makes no difference whether time can pass.
        Word(Attribute, &[Transition], &["urgent"], Ignored("urgency")),
        Word(Attribute, &[Transition], &["timed", "priority", "infiniteServer"], Idle),
        Word(Attribute, &[Transition], &["distribution", "value", "weight", "firingMode"], Idle),
        Word(Element, &[Net], &["inputArc", "outputArc", "transportArc"], Is(Part::Arc(ArcType::Ordinary))),
        Word(Element, &[Net], &["inhibitorArc"], Is(Part::Arc(ArcType::Inhibitor))),
        Word(Attribute, &[Arc], &["transition"], Gives(Field::Through)),
        Word(Attribute, &[Arc], &["weight"], Gives(Field::Weight)),
        Word(Attribute, &[Arc], &["inscription"], Only(&["1", "[0,inf)", "[0,inf):*"], TIME)),
        Word(Attribute, &[Place, Transition, Arc], &["nameOffsetX", "nameOffsetY"], Ignored("graphics")),
        Word(Attribute, &[Place, Transition], &["positionX", "positionY", "displayName", "angle"], Ignored("graphics")),
        Word(Attribute, &[Place], &["markingOffsetX", "markingOffsetY"], Ignored("graphics")),
    ],
    arc_types: &[("timed", ArcType::Ordinary), ("transport", ArcType::Ordinary), ("tapnInhibitor", ArcType::Inhibitor)],
    ..PLAIN
};

/// Its times, like Yasper's, only feed estimates of performance. The editor's own token game does not look at them.
const WOPED: Dialect = Dialect { name: "WoPeD", marks: &[At(Tool, "WoPeD"), At(Comment, "woped.org")], ..PLAIN };

const YASPER: Dialect = Dialect {
    name: "Yasper",
    marks: &[At(Tool, "Yasper"), At(NetType, "yasper.org")],
    words: &[Word(Element, &[Transition], &["type"], Only(&["AND"], "it gives the transition another firing rule"))],
    arc_types: &[("biflow", ArcType::Both)],
    asides: &[
        ("Yasper", Transition, "emitor", Aside::EmitsCases),
        ("Yasper", Place, "tokenCaseSensitive", Aside::TellsCasesApart),
    ],
    ..PLAIN
};

const PETRI_NET: Dialect = Dialect {
    name: "Petri.NET",
    marks: &[At(Tool, "Petri.NET")],
    asides: &[("Petri.NET", Arc, "weight", Aside::Field(Field::Weight))],
    ..PLAIN
};

const PORTS: &str =
    "the net is open, and what it can do depends on its partners; without its ports they are always ready";

/// pm4py writes what ProM 6 writes.
const PROM: Dialect = Dialect {
    name: "ProM or pm4py",
    marks: &[Words, At(Tool, "ProM"), At(NetType, "pnmlcoremodel"), At(NetType, "basicPNML")],
    words: &[
        Word(Element, &[Root], &["module"], Is(Part::Module)),
        Word(Element, &[Root], &["ports"], Ignored("ports")),
        Word(Element, &[Transition], &["send", "receive", "synchronize"], Refused(PORTS)),
        Word(Element, &[Place], &["finalMarking"], Gives(Field::FinalMarking)),
        Word(Attribute, &[Transition], &["invisible"], Ignored("visibility")),
        Word(Attribute, &[Transition], &["guard"], Only(&["", "true"], DATA)),
        // Whatever uses a variable is refused.
        Word(Element, &[Net], &["variables"], Ignored("variables")),
    ],
    asides: &[
        ("StochasticPetriNet", Transition, "distributionType", Aside::Field(Field::Distribution)),
        ("StochasticPetriNet", Transition, "priority", Aside::Field(Field::Priority)),
        ("StochasticPetriNet", Transition, "weight", Aside::Field(Field::Probability)),
    ],
    ..PLAIN
};

const GREATSPN: Dialect = Dialect { name: "GreatSPN", marks: &[At(Comment, "GreatSPN")], ..PLAIN };

const TINA: Dialect = Dialect {
    name: "Tina",
    marks: &[Words, At(NetId, "n-")],
    words: &[Word(Element, &[Place, Transition], &["label"], Ignored("labels"))],
    arc_types: &[("test", ArcType::Read)],
    ..PLAIN
};

const LOLA: Dialect = Dialect { name: "LoLA", marks: &[At(NetId, "LoLA")], ..PLAIN };

const SEPIA: Dialect = Dialect { name: "SEPIA", marks: &[At(NetType, "process-security.de")], ..PLAIN };

/// What [`write`](crate::write) adds to the standard. It is no `<toolspecific>`, which other tools would pass over.
const SPELUNK: Dialect = Dialect {
    name: "spelunk",
    marks: &[Words],
    words: &[Word(Element, &[Net], &["priorities"], Is(Part::Priorities))],
    ..PLAIN
};
