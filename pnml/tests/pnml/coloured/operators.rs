//! Named operators.

use super::{arc, declare, lines, marking, place, steps, transition, unfolded};
use crate::document;

const OPERATORS: &str = "
    namedoperator:id=first(parameter def('a))
    namedoperator:id=next(parameter(variabledecl:id=x(@Abc)) def(successor($x)))
    namedoperator:id=follows(parameter(variabledecl:id=u(@Abc) variabledecl:id=v(@Abc))
        def(equality($u useroperator:declaration=next($v))))
    namedoperator:id=twice(parameter(variabledecl:id=u(@Abc)) def(add($u $u)))";

#[test]
fn a_call_means_its_body_with_the_operands_in_place() {
    let net = unfolded(&[
        place("P", "@Abc", "useroperator:declaration=twice(useroperator:declaration=next('first))"),
        place("Q", "@Abc", ""),
        transition("t", "useroperator:declaration=follows($x $y)"),
        arc("P", "t", "$x"),
        arc("t", "Q", "useroperator:declaration=twice($y)"),
        declare(OPERATORS),
    ]);
    assert_eq!(marking(&net), "2*P(b)");
    assert_eq!(steps(&net), ["t(x=b, y=a): P(b) -> 2*Q(a)"]);
}

#[test]
fn a_bad_operator_or_call_is_refused() {
    let doubling = (0..40).map(|n| format!("namedoperator:id=d{n}(def(add('d{0} 'd{0}))) ", n + 1));
    let doubling = String::from_iter(doubling) + "namedoperator:id=d40(def('a))";
    for (declarations, term, part) in [
        ("", "'next", "gets 0 operands, not 1"),
        ("", "useroperator:declaration=next(#1)", "expected a term of the sort"),
        ("namedoperator:id=f(def('g)) namedoperator:id=g(def('f))", "'f", "defined through itself"),
        ("namedoperator:id=f", "'a", "its <def> is missing"),
        ("namedoperator:id=first(def('b))", "'a", "already used"),
        (&doubling, "'d0", "exceeds the limit"),
    ] {
        let text = document(&lines(&[place("P", "@Abc", term), declare(&format!("{OPERATORS} {declarations}"))]));
        let message = spelunk_pnml::read(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(part), "{term}: {message}");
    }
}
