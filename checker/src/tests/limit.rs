//! The limit on tokens is no fact about a net. Multiplying all numbers of a net keeps its state graph, so a verdict must
//! not change when that takes the net past the limit.

use spelunk_ir::{MAX_TOKENS, Role, Transfer, VarId};

use super::*;

/// Places with more than three tokens pass the limit.
const FACTOR: i64 = MAX_TOKENS / 3;

/// `net` with every marking and weight multiplied, unless one would pass the limit.
fn scaled(net: &Model) -> Option<Model> {
    let times = |tokens: i64| (tokens.abs() <= 3).then(|| tokens * FACTOR);
    let mut scaled = Model { facts: Default::default(), ..net.clone() };
    for place in scaled.variables.iter_mut().filter(|place| place.role == Role::Tokens) {
        place.initial[0] = times(place.initial[0])?;
    }
    for command in scaled.commands.iter_mut() {
        let mut transfer = Transfer::of(command)?;
        for change in &mut transfer.changes {
            (change.needs, change.adds) = (times(change.needs)?, times(change.adds)?);
        }
        (command.guard, command.effect) = (transfer.guard(), transfer.effect());
    }
    Some(scaled)
}

fn request(net: &Model, factor: i64, traces: usize) -> Request {
    let scope = Scope::new(net);
    let mut claims = vec![Claim::from(Property::DeadlockFree)];
    for place in net.variables.ids().take(4) {
        let (name, most) = (&net.variables[place].name, 3 * factor);
        claims.push(Property::Invariant(Expr::with_constant(BinaryOp::Le, place, most)).into());
        claims.push(Property::Reach(Expr::with_constant(BinaryOp::Ge, place, 5 * factor)).into());
        claims.push(scope.property(Kind::Ltl, &format!("G {name} <= {most}")).unwrap().into());
        claims.push(scope.property(Kind::Ctl, &format!("AG EF {name} <= {most}")).unwrap().into());
    }
    Request { traces, ..Request::for_verdicts(claims) }
}

#[test]
fn no_technique_reasons_from_the_limit_and_reaching_it_is_no_fault() {
    let (mut stopped, mut compared) = (0, 0);
    for seed in (0..120).step_by(2) {
        let net = model(seed);
        let Some(large) = scaled(&net).map(Arc::new) else { continue };
        let limited = || Settings { max_states: Some(500), threads: 1, ..interpreted() };
        let expected = run_with(&net, &request(&net, 1, 0), &["search"], limited()).outcomes;
        for technique in switches() {
            let report =
                run_with(&large, &request(&large, FACTOR, seed as usize / 2 % 2), &[technique.name()], limited());
            assert_eq!(report.fault, None, "seed {seed}");
            for (claim, (outcome, expected)) in report.outcomes.iter().zip(&expected).enumerate() {
                if let Some((holds, expected)) = outcome.holds().zip(expected.holds()) {
                    assert_eq!(holds, expected, "seed {seed}, claim {claim}, {technique:?}");
                    compared += 1;
                }
                stopped += usize::from(outcome.cutoff() == Some(Cutoff::Tokens));
            }
        }
    }
    spelunk_ir::floor!(stopped > 10 && compared > 500, "{stopped} {compared}");
}

#[test]
fn no_technique_bounds_a_place_that_has_no_bound() {
    let mut source = Model::default();
    source.variables.push(model(0).variables[VarId(0)].clone());
    let effect = vec![spelunk_ir::Stmt::assign(VarId(0), Expr::with_constant(BinaryOp::Add, VarId(0), 1))];
    source.commands.push(spelunk_ir::Command { label: "t".into(), effect, ..Default::default() });
    let (source, mut claims) = (Arc::new(source), Vec::new());
    for most in [MAX_TOKENS, 2 * MAX_TOKENS, 1 << 57, 1 << 62, i64::MAX] {
        for (kind, text) in [
            (Kind::Invariant, "p0 <= #"),
            (Kind::Invariant, "p0 + p0 <= #"),
            (Kind::Ltl, "G p0 <= #"),
            (Kind::Ctl, "AG p0 <= #"),
        ] {
            claims.push(Scope::new(&source).property(kind, &text.replace('#', &most.to_string())).unwrap().into());
        }
    }
    let request = Request::for_verdicts(claims);
    for technique in switches() {
        let report =
            run_with(&source, &request, &[technique.name()], Settings { max_states: Some(500), ..interpreted() });
        for (claim, outcome) in request.claims.iter().zip(&report.outcomes) {
            assert_ne!(outcome.holds(), Some(true), "{:?} by {technique:?}", claim.formula);
        }
    }
}
