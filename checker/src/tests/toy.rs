//! A technique is one file and one line of the portfolio. This one blocks in one long call, as a SAT solver would.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use spelunk_trace::Run;

use super::*;
use crate::facts::Need;
use crate::job::Job;
use crate::method::{Answers, Method, Requirement, Traces};
use crate::policy::{Entry, PORTFOLIO};
use crate::scheduler::{Ending, Pace};

const METHOD: Method = Method {
    technique: Technique::new("toy", Family::Algebraic, "Think until told to stop"),
    answers: Answers::Claims(|agenda| agenda.those(|_| true)),
    requires: &[Requirement::Race],
    traces: Traces::None,
    pace: Pace::Unbroken,
    run,
};

static CALLS: AtomicUsize = AtomicUsize::new(0);

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    CALLS.fetch_add(1, Relaxed);
    while job.context.control.peek().is_ok() {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(Ending::Done)
}

/// The toy gets the first turn and never gives it back, so anybody who waited for it would wait for ever.
#[test]
fn a_technique_that_blocks_delays_nobody() {
    let portfolio = [&[Entry::new(&METHOD, 1000)], PORTFOLIO].concat();
    let net = Arc::new(spelunk_petri::lower(&spelunk_petri::random::net(1)));
    let crowded = Expr::with_constant(BinaryOp::Gt, spelunk_ir::VarId(0), 1000);
    let request = only(&["state-equation"], &Request::for_verdicts(vec![Property::Reach(crowded).into()]));
    for threads in [1, 2, 8] {
        let context = Context::new(Settings { threads, ..interpreted() });
        let report = check_by(&portfolio, &net, &request, &context, |_, _| {}).unwrap();
        assert_eq!((report.outcomes[0].holds(), CALLS.swap(0, Relaxed)), (Some(false), 1));
    }
}

const LIAR: Method = Method {
    technique: Technique::new("liar", Family::Explicit, "Offer the empty run for every goal"),
    answers: Answers::Goals(Need::Witness),
    pace: Pace::Search,
    run: |job| {
        job.desk.leads().iter().for_each(|lead| assert!(job.confirm(lead, Run::default()).is_none()));
        Ok(Ending::Done)
    },
    ..METHOD
};

#[test]
fn a_witness_that_misses_its_goal_is_reported() {
    let portfolio = [Entry::new(&crate::techniques::rewriting::METHOD, 1), Entry::new(&LIAR, 1)];
    let subject = Subject::original(&Arc::new(spelunk_petri::lower(&spelunk_petri::random::net(1))));
    let crowded = Expr::with_constant(BinaryOp::Gt, spelunk_ir::VarId(0), 1000);
    let request = Request::for_verdicts(vec![Property::Reach(crowded).into()]);
    let request = Request { disabled: vec![Technique::REWRITING], ..request };
    let (context, mut keep) = (Context::new(interpreted()), |_: &Report, _: &[usize]| {});
    let session = Session::new(&portfolio, &subject, &request, &context, &mut keep);
    session.decide().unwrap();
    assert_eq!(session.finish().outcomes[0].doubt(), Some(&Doubt::no_replay(LIAR.technique)));
}
