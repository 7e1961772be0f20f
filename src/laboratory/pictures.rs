//! Drawings of a model: its processes as automata, or its net.

use spelunk_dve::export::{Diagram, diagrams};
use spelunk_lab::page::{Arrow, Drawing, Head, Node, Shape, counted};
use spelunk_load::Loaded;
use spelunk_petri::coloured::ColouredNet;
use spelunk_petri::{ArcKind, Net};
use spelunk_snakes::net::{self as snakes, Input};

/// A page shows so many processes that differ.
const MOST_AUTOMATA: usize = 12;
/// An arrow has the clauses of so many of its transitions.
const MOST_PARALLEL: usize = 10;

const AUTOMATA: &str = "The initial location is bold, committed ones are shaded and accepting ones ringed. Processes of \
                        the same shape are drawn once, with the clauses of the first.";
const NETS: &str = "Places are round, and bold if they start with tokens. A dot ends a read arc, a ring an inhibitor \
                    arc, and a double point a reset arc.";
const COLOURED_NETS: &str = "The net before unfolding. Places are round.";

/// The drawings, and their legend.
pub fn of(loaded: &Loaded) -> (Vec<Drawing>, String) {
    if let Some(growing) = &loaded.growing {
        return legible(of_snakes(&growing.net), COLOURED_NETS);
    }
    match (&loaded.instance, &loaded.coloured, &loaded.net) {
        (Some(instance), ..) => automata(&diagrams(instance)),
        (_, Some(net), _) => legible(coloured(net), COLOURED_NETS),
        (_, _, Some(net)) => legible(plain(net), NETS),
        _ => Default::default(),
    }
}

fn legible(drawing: Drawing, legend: &str) -> (Vec<Drawing>, String) {
    match drawing.is_legible() {
        true => (vec![drawing], legend.into()),
        false => {
            (Vec::new(), "The net is too large to draw here. `spelunk export --to dot` writes it for Graphviz.".into())
        }
    }
}

fn automata(diagrams: &[Diagram]) -> (Vec<Drawing>, String) {
    let (mut groups, mut left_out): (Vec<(Drawing, usize)>, _) = (Vec::new(), 0);
    let ends = |drawing: &Drawing| Vec::from_iter(drawing.arrows.iter().map(|arrow| arrow.ends));
    for drawing in diagrams.iter().map(automaton) {
        match groups.iter().position(|(first, _)| first.nodes == drawing.nodes && ends(first) == ends(&drawing)) {
            Some(group) => groups[group].1 += 1,
            None if groups.len() < MOST_AUTOMATA => groups.push((drawing, 0)),
            None => left_out += 1,
        }
    }
    let titled = |(drawing, others): (Drawing, usize)| match others {
        0 => drawing,
        _ => Drawing { title: format!("{} and {}", drawing.title, counted(others, "other")), ..drawing },
    };
    let rest =
        if left_out > 0 { format!(" The page leaves out {}.", counted(left_out, "other")) } else { String::new() };
    (groups.into_iter().map(titled).collect(), format!("{AUTOMATA}{rest}"))
}

/// Transitions between the same locations share an arrow.
fn automaton(diagram: &Diagram) -> Drawing {
    let nodes = diagram.locations.iter().enumerate().map(|(position, location)| {
        let shape = match (location.is_accepting, location.is_committed) {
            (true, _) => Shape::Ringed,
            (_, true) => Shape::Shaded,
            _ => Shape::Round,
        };
        Node { label: location.name.clone(), shape, is_start: position == diagram.initial }
    });
    let mut edges = Vec::from_iter(&diagram.edges);
    edges.sort_by_key(|(from, to, _)| (from, to));
    let arrows = edges.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)).map(|parallel| Arrow {
        ends: [parallel[0].0, parallel[0].1],
        label: if parallel.len() > 1 { format!("×{}", parallel.len()) } else { String::new() },
        hint: clauses(parallel.iter().map(|edge| &*edge.2)),
        ..Arrow::default()
    });
    Drawing { title: diagram.title.clone(), nodes: nodes.collect(), arrows: arrows.collect() }
}

fn clauses<'a>(parallel: impl ExactSizeIterator<Item = &'a str>) -> String {
    let rest = parallel.len().saturating_sub(MOST_PARALLEL);
    let rest = (rest > 0).then(|| format!("and {}", counted(rest, "other")));
    Vec::from_iter(parallel.take(MOST_PARALLEL).map(String::from).chain(rest)).join("\n\n")
}

fn plain(net: &Net) -> Drawing {
    let places = net.places.iter().map(|place| {
        let name = place.name.as_ref().unwrap_or(&place.id);
        let label = match place.initial {
            0 => name.clone(),
            1 => format!("{name} •"),
            tokens => format!("{name} •{tokens}"),
        };
        Node { label, shape: Shape::Round, is_start: place.initial > 0 }
    });
    let nodes = places.chain(net.transitions.iter().map(|node| transition(node.name.as_ref().unwrap_or(&node.id))));
    let arrows = net.transitions.iter().zip(net.places.len()..).flat_map(|(transition, node)| {
        transition.arcs().map(move |(kind, end)| {
            let label = if end.weight == 1 { String::new() } else { end.weight.to_string() };
            Arrow { label, ..arc(kind, end.place.0, node) }
        })
    });
    Drawing { title: String::new(), nodes: nodes.collect(), arrows: arrows.collect() }
}

fn coloured(net: &ColouredNet) -> Drawing {
    let place = |name: &String| Node { label: name.clone(), shape: Shape::Round, is_start: false };
    let places = net.places.iter().map(|node| place(node.name.as_ref().unwrap_or(&node.id)));
    let nodes = places.chain(net.transitions.iter().map(|node| transition(node.name.as_ref().unwrap_or(&node.id))));
    let arrows = net.transitions.iter().zip(net.places.len()..).flat_map(|(transition, node)| {
        let sides = [(ArcKind::Input, &transition.inputs), (ArcKind::Output, &transition.outputs)];
        sides.into_iter().flat_map(move |(kind, arcs)| arcs.iter().map(move |end| arc(kind, end.place.0, node)))
    });
    Drawing { title: String::new(), nodes: nodes.collect(), arrows: arrows.collect() }
}

fn of_snakes(net: &snakes::Net) -> Drawing {
    let place =
        |own: &snakes::Place| Node { label: own.name.clone(), shape: Shape::Round, is_start: !own.initial.is_empty() };
    let nodes = net.places.iter().map(place).chain(net.transitions.iter().map(|node| transition(&node.name)));
    let kind = |input: &Input| match input {
        Input::Take(..) => ArcKind::Input,
        Input::Test(_) | Input::Flush { keeps: true, .. } => ArcKind::Read,
        Input::Flush { .. } => ArcKind::Reset,
        Input::Inhibit { .. } => ArcKind::Inhibitor,
    };
    let arrows = net.transitions.iter().zip(net.places.len()..).flat_map(|(transition, node)| {
        let inputs = transition.inputs.iter().map(move |(place, input)| arc(kind(input), place.0, node));
        inputs.chain(transition.outputs.iter().map(move |(place, _)| arc(ArcKind::Output, place.0, node)))
    });
    Drawing { title: String::new(), nodes: nodes.collect(), arrows: arrows.collect() }
}

fn transition(name: &str) -> Node {
    Node { label: name.into(), shape: Shape::Box, is_start: false }
}

fn arc(kind: ArcKind, place: u32, transition: usize) -> Arrow {
    let head = match kind {
        ArcKind::Input | ArcKind::Output => Head::Point,
        ArcKind::Read => Head::Dot,
        ArcKind::Inhibitor => Head::Ring,
        ArcKind::Reset => Head::Double,
    };
    let ends = if kind == ArcKind::Output { [transition, place as usize] } else { [place as usize, transition] };
    Arrow { ends, head, ..Arrow::default() }
}
