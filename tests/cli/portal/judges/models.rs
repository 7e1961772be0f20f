//! What the pages of models, of `stats` and a chart say.

use serde_json::json;

use super::browser::Browser;
use super::{PHONE, assert_shows, assert_shows_row, visit};
use crate::support::{Sandbox, looping};

#[test]
#[ignore = "needs Chromium"]
fn no_verdict_reads_as_its_opposite() {
    let sandbox = Sandbox::new();
    let models = "models/filter_lock.xml models/mutex_look_first.dve models/cancellable-order.pnml";
    let browser = &mut visit(&sandbox, models, "instance-filter-lock-2.html");
    assert_shows_row(browser, "reach 1|unreachable|Two are inside at once. (crowd > 1)|");
    assert_shows_row(browser, "ltl 2|");
    assert_shows_row(browser, "invariant exclusion|✓ holds|inside <= 1|");
    browser.open(&sandbox.path("site/instance-filter-lock-3.html"));
    assert_shows_row(browser, "reach 1|reachable|");
    browser.open(&sandbox.path("site/model-mutex-look-first.html"));
    assert_shows_row(browser, "invariant exclusion|✗ fails|inside <= 1|");
    assert_shows_row(browser, "ltl served0|✗ fails|G (P0.wait -> (F P0.critical))|");
    browser.open(&sandbox.path("site/model-cancellable-order.html"));
    assert_shows_row(browser, "deadlock-free|✓ holds|Every reachable state has a step, or is a final one.|");
    browser.open(&sandbox.path("site/index.html"));
    assert_shows_row(browser, "mutex_look_first|9|16|DVE|shared variables|deadlock-free violation|");
}

#[test]
#[ignore = "needs Chromium"]
fn a_success_that_says_nothing_has_its_warning() {
    let sandbox = Sandbox::with("m.dve", looping("byte x;", &["effect x = 1 - x;"]));
    sandbox.write("m.properties", "ltl idle: G (x == 5 -> F x == 6)\n");
    let browser = &mut visit(&sandbox, "m.dve", "model-m.html");
    assert_shows_row(browser, "ltl idle|✓ holds|");
    assert_shows(browser, "Warning: `x == 5` never holds");
}

#[test]
#[ignore = "needs Chromium"]
fn what_cannot_be_enumerated_is_counted_and_checked() {
    let switches = (0..100).map(|n| format!("pl off{n} (1)\ntr up{n} off{n} -> on{n}\ntr down{n} on{n} -> off{n}\n"));
    let sandbox = Sandbox::with("switches.net", String::from_iter(switches));
    let browser = &mut visit(&sandbox, "switches.net --max-states 1000 --time-limit 20m", "index.html");
    // There are 2^100 states, with 100 steps each.
    assert_shows_row(browser, "switches|1.26e30|1.26e32|");
    browser.loading(|browser| browser.click("tbody a"));
    assert_shows_row(browser, "safe|yes|");
    assert_shows(browser, "Its structure was not measured, since it has more than 1,000 states.");
}

#[test]
#[ignore = "needs Chromium"]
fn a_size_that_nothing_finds_is_a_lower_bound() {
    let steps = [
        "effect a = (a * 31 + b + 7) % 32749;",
        "effect b = (b * 17 + c + 1) % 32719;",
        "effect c = (c * 13 + a * b + 1) % 32717;",
    ];
    let sandbox = Sandbox::with("mixer.dve", looping("int a, b, c;", &steps));
    let browser = &mut visit(&sandbox, "mixer.dve --max-states 1000 --time-limit 3s", "index.html");
    assert_shows_row(browser, "mixer|> 1,000|-|");
    browser.evaluate("$('[data-test=least]').value = '1000000'; $('form').dispatchEvent(new Event('input'))");
    assert_eq!(browser.evaluate("$('output').value"), "1 of 1 shown, of which 1 may not match");
}

#[test]
#[ignore = "needs Chromium"]
fn clauses_and_long_names_can_be_read_without_a_pointer() {
    let place = "a_place_whose_name_is_too_long_for_any_drawing";
    let sandbox = Sandbox::with("long.net", format!("pl {place} (1)\ntr t {place} -> q\n"));
    let browser = &mut visit(&sandbox, "models/peterson.dve long.net", "model-peterson.html");
    browser.resize(PHONE);
    let clauses = "$$('.drawing dd').filter(clause => clause.checkVisibility()).map(clause => clause.innerText)";
    assert_eq!(browser.evaluate(clauses), json!([]));
    browser.click(".drawing summary");
    assert!(browser.texts(clauses).iter().any(|clause| clause.contains("guard") && clause.contains("flag[1]")));
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    browser.open(&sandbox.path("site/model-long.html"));
    browser.click(".drawing summary");
    assert_eq!(browser.texts(clauses), [format!("{place} •")]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_source_that_is_cut_says_so() {
    let sandbox = Sandbox::with("long.dve", looping("", &[""]) + &"\n// Padding.".repeat(10_000) + "\n// The end.");
    let browser = &mut visit(&sandbox, "long.dve", "model-long.html");
    assert_shows(browser, "The first 64 KiB of long.dve");
    assert_eq!(
        browser.evaluate("['Padding', 'The end'].map(part => $('.listing').innerText.includes(part))"),
        json!([true, false])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn each_term_of_the_statistics_has_a_line() {
    let sandbox = Sandbox::new();
    sandbox.run("stats models/hanoi.dve --html stats.html").exits(0).prints("two of their successors");
    let browser = &mut Browser::start(&sandbox);
    browser.resize(PHONE);
    browser.open(&sandbox.path("stats.html"));
    let meanings = browser.texts("$$('.panel tr').map(row => row.querySelector('small')?.innerText ?? '')");
    assert!(meanings.len() > 20 && meanings.iter().all(|meaning| meaning.contains(' ')), "{meanings:?}");
    assert_shows_row(browser, "position of the largest\nit is the whole graph: every state can reach every other|all|");
    assert_eq!(browser.evaluate("$$('.panel .scroll').every(box => box.scrollWidth <= box.clientWidth)"), true);
}

#[test]
#[ignore = "needs Chromium"]
fn a_chart_names_its_model_and_its_claim_and_has_room_for_all() {
    let sandbox = Sandbox::new();
    sandbox.run("check models/filter_lock.xml --instance 3 --chart lock.svg");
    sandbox.run("check models/alternating_bit.dve --ltl 'GF Receiver.deliver' --fair --chart bit.svg").exits(1);
    let browser = &mut Browser::start(&sandbox);
    browser.open(&sandbox.path("lock.svg"));
    let about = browser.texts("$$('.about').map(line => line.textContent)").join("\n");
    assert!(about.starts_with("Model: filter_lock.") && about.contains("LEVELS=1"), "{about}");
    assert!(
        about.contains("\nClaim: ") && (about.contains("Two are inside") || about.contains("somebody gets in")),
        "{about}"
    );
    browser.open(&sandbox.path("bit.svg"));
    let falls = "$$('.buffered').map(arrow => arrow.points[arrow.points.length - 1].y > arrow.points[0].y)";
    let falls = browser.evaluate(falls);
    assert!(
        matches!(falls.as_array().unwrap()[..], ref all @ [_, ..] if all.iter().all(|fall| *fall == true)),
        "{falls}"
    );
    let outside =
        "$$('text').filter(text => text.getBBox().x + text.getBBox().width > $('svg').width.baseVal.value).length";
    assert_eq!(browser.evaluate(outside), 0);
}
