//! What the pages say about runs.

use serde_json::json;
use spelunk_lab::results::Results;

use super::{PHONE, assert_shows_row, campaign, rows, visit};
use crate::support::Sandbox;

#[test]
#[ignore = "needs Chromium"]
fn wrong_answers_disagreements_timeouts_and_repeats_are_shown() {
    let sandbox = Sandbox::new();
    campaign::write(&sandbox, 12, 2);
    let browser = &mut visit(&sandbox, "results.db", "examination-reachabilitydeadlock.html");
    assert_shows_row(browser, "count-N=12|120 ms|240 ms|timeout|1 wrong|");
    assert_shows_row(browser, "count-N=3|ReachabilityDeadlock|TRUE from <i>steady, quick, slow; FALSE from liar|TRUE|");
    assert_eq!(browser.evaluate("$$('form + div mark').length"), 4);
    browser.open(&sandbox.path("site/instance-count-n-4.html"));
    let slow = Vec::from_iter(rows(browser).into_iter().filter(|row| row.starts_with("slow|")));
    let outcomes = Vec::from_iter(slow.iter().map(|row| &row[..14]));
    assert_eq!(outcomes, ["slow|1|timeout", "slow|2|timeout", "slow|1|timeout", "slow|2|timeout"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_point_of_a_scatter_plot_has_a_name_and_leads_to_its_instance() {
    let sandbox = Sandbox::new();
    campaign::write(&sandbox, 3, 1);
    let browser = &mut visit(&sandbox, "results.db", "examination-statespace.html");
    let names = browser.texts("$$('a title', $('.plot:has(.diagonal)')).map(title => title.textContent)");
    assert_eq!(names, ["count-N=1, StateSpace", "count-N=2, StateSpace", "count-N=3, StateSpace"]);
    browser.loading(|browser| browser.click(".plot a:nth-of-type(2) .mark"));
    assert_eq!(browser.evaluate("document.title"), "count-N=2");
}

/// The made-up runs end in a sample of nothing, as those of version 1 may, and `quick` has no other on the first instance.
#[test]
#[ignore = "needs Chromium"]
fn memory_never_falls_to_nothing() {
    let sandbox = Sandbox::new();
    campaign::write(&sandbox, 2, 1);
    let browser = &mut visit(&sandbox, "results.db", "instance-count-n-1.html");
    let ends_on_the_axis = "$$('.plot').filter(plot => plot.textContent.includes('Memory over time'))
        .flatMap(plot => $$(':scope > svg > .line', plot)).map(line => line.getPointAtLength(1e6).y >= 176)";
    assert_eq!(browser.evaluate(ends_on_the_axis), json!([false; 8].to_vec()));
    assert_eq!(browser.evaluate("$$('.course path').map(path => path.getBBox().height)"), json!([18; 8].to_vec()));
}

#[test]
#[ignore = "needs Chromium"]
fn formulas_stand_with_their_text_and_their_whole_names_on_a_phone() {
    let sandbox = Sandbox::with("a-net-with-quite-a-long-name.net", "pl p (2000)\ntr t p -> q\ntr u q*2 -> r\n");
    let suite = "examinations = ['UpperBounds']\n[formulas]\nseed = 7\ncount = 2\nsearch = 1\n\
                 [[models]]\nfiles = '*.net'\n[tools.spelunk]\nflags = '--backend interpret'\n";
    sandbox.write("suite.toml", suite);
    sandbox.run("bench suite.toml").exits(0);
    let results = Results::load(&sandbox.path("suite.db")).unwrap();
    assert!(results.runs.iter().flat_map(|run| &run.record.usage.memory).all(|sample| sample.1 > 0));
    let browser = &mut visit(&sandbox, "suite.db --max-states 10", "model-a-net-with-quite-a-long-name.html");
    browser.resize(PHONE);
    assert_eq!(results.formulas.len(), 2);
    for ((.., id), text) in &results.formulas {
        assert!(text.contains(['p', 'q', 'r']) && id.len() > 45, "{id}: {text}");
        let row = rows(browser).into_iter().find(|row| row.starts_with(id)).unwrap();
        assert_eq!(row.split('|').nth(2), Some(text.as_str()));
    }
    let is_whole =
        "name => name.scrollWidth <= name.clientWidth && name.getBoundingClientRect().right < innerWidth / 2";
    assert_eq!(browser.evaluate(&format!("$$('.name').every({is_whole})")), true);
}
