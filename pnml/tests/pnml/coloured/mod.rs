//! Symmetric nets. Terms are written in a short notation, and results are read off the unfolded net.

mod notation;
mod operators;
mod pruning;
mod refusals;
mod terms;

use spelunk_petri::coloured::{ColouredNet, Limits, unfold};
use spelunk_petri::{Arc, Net};

use self::notation::xml;
use crate::{accepted, document};

/// What every net here declares, after its page.
const DECLARATIONS: &str = "
    namedsort:id=Pair(productsort(@Abc @Num))
    namedsort:id=Abc(cyclicenumeration(feconstant:id=a:name=a feconstant:id=b:name=b feconstant:id=c:name=c))
    namedsort:id=Num(finiteintrange:start=1:end=3)
    namedsort:id=Dot(dot)
    partition:id=Kind(@Abc partitionelement:id=vowel('a) partitionelement:id=consonant('b 'c))
    variabledecl:id=x:name=x(@Abc) variabledecl:id=y:name=y(@Abc) variabledecl:id=n:name=n(@Num)";

fn label(tag: &str, term: &str) -> String {
    if term.is_empty() {
        return String::new();
    }
    format!("<{tag}><text>not read</text><structure>{}</structure></{tag}>", xml(term))
}

fn declare(declarations: &str) -> String {
    label("declaration", &format!("declarations({declarations})"))
}

fn place(id: &str, sort: &str, marking: &str) -> String {
    format!("<place id='{id}'>{}{}</place>", label("type", sort), label("hlinitialMarking", marking))
}

fn transition(id: &str, guard: &str) -> String {
    format!("<transition id='{id}'>{}</transition>", label("condition", guard))
}

fn arc(source: &str, target: &str, term: &str) -> String {
    let inscription = label("hlinscription", term);
    format!("<arc id='{source}-{target}' source='{source}' target='{target}'>{inscription}</arc>")
}

/// One object on each line, and then the common declarations.
fn lines(objects: &[String]) -> String {
    format!("{}\n{}", objects.join("\n"), declare(DECLARATIONS))
}

fn coloured(objects: &[String]) -> ColouredNet {
    accepted(&lines(objects)).net.coloured().unwrap()
}

fn unfolded(objects: &[String]) -> Net {
    unfold(&coloured(objects), &Limits::default()).unwrap().net
}

/// The first object is on line 2.
#[track_caller]
fn assert_refused(objects: &[String], start: &str) {
    crate::assert_refused(document(&lines(objects)), start);
}

fn tokens<'n>(tokens: impl Iterator<Item = (&'n String, i64)>) -> String {
    let token = |(place, count): (&String, i64)| if count == 1 { place.clone() } else { format!("{count}*{place}") };
    tokens.filter(|&(_, count)| count != 0).map(token).collect::<Vec<_>>().join(" ")
}

/// Such as `P(a) 2*P(b)`.
fn marking(net: &Net) -> String {
    tokens(net.places.iter().map(|place| (&place.id, place.initial)))
}

/// Such as `t(x=a): P(a) -> 2*Q`.
fn steps(net: &Net) -> Vec<String> {
    let side = |arcs: &[Arc]| tokens(arcs.iter().map(|arc| (&net.places[arc.place].id, arc.weight)));
    let steps =
        net.transitions.iter().map(|step| format!("{}: {} -> {}", step.id, side(&step.inputs), side(&step.outputs)));
    steps.map(|step| step.replace("  ", " ").trim().to_owned()).collect()
}
