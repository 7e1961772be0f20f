//! Sorting, filtering and links.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::browser::Browser;
use super::{build, campaign, visit};
use crate::portal::listing;
use crate::support::Sandbox;

const MODELS: &str = "models/hanoi.dve models/alternating_bit.dve models/filter_lock.xml models/conveyor.pnml \
                      models/triage.net models/overflowing-inbox.pnml models/coloured-philosophers.pnml";

/// The first cell of each row that can be seen in the last table.
fn shown(browser: &mut Browser) -> Value {
    browser.evaluate(
        "$$('tr', $$('tbody').at(-1)).filter(row => row.checkVisibility()).map(row => row.cells[0].textContent)",
    )
}

fn choose(browser: &mut Browser, selector: &str, value: &str) {
    browser.evaluate(&format!(
        "$('{selector}').value = '{value}'; $('{selector}').dispatchEvent(new Event('input', {{bubbles: true}}))"
    ));
}

#[test]
#[ignore = "needs Chromium"]
fn the_catalogue_filters_and_sorts() {
    let sandbox = Sandbox::new();
    let browser = &mut visit(&sandbox, MODELS, "index.html");
    assert_eq!(browser.evaluate("$('output').value"), "9 of 9 shown");
    choose(browser, "[data-column=\"3\"]", "P/T net");
    assert_eq!(shown(browser), json!(["conveyor", "overflowing-inbox", "triage"]));
    browser.click("th:nth-child(2) button");
    assert_eq!(shown(browser), json!(["triage", "conveyor", "overflowing-inbox"]));
    browser.click("th:nth-child(2) button");
    assert_eq!(shown(browser), json!(["overflowing-inbox", "conveyor", "triage"]));
    browser.click("[name=known]");
    browser.click("[value=deadlock]");
    assert_eq!(shown(browser), json!(["triage"]));
    browser.click("[value=deadlock]");
    choose(browser, "[data-column=\"3\"]", "");
    choose(browser, "[data-column=\"4\"]", "shared variables");
    choose(browser, "[data-test=least]", "100");
    choose(browser, "[data-test=most]", "1000");
    browser.click("th:nth-child(1) button");
    assert_eq!(shown(browser), json!(["filter_lock.2", "filter_lock.3"]));
    browser.click("[type=search]");
    browser.write("LOCK.3 dve");
    assert_eq!(shown(browser), json!(["filter_lock.3"]));
    browser.loading(|browser| browser.click("tr:not([hidden]) a"));
    assert_eq!(browser.evaluate("document.title"), "filter_lock.3");
}

#[test]
#[ignore = "needs Chromium"]
fn a_search_finds_languages_formats_and_descriptions_and_outlasts_a_reload() {
    let sandbox = Sandbox::new();
    let browser = &mut visit(&sandbox, "models/hanoi.dve models/triage.net models/shared-printer.pnml", "index.html");
    let searches = [
        ("Petri", json!(["shared-printer", "triage"])),
        ("pnml", json!(["shared-printer"])),
        ("towers", json!(["hanoi"])),
    ];
    for (words, found) in searches {
        choose(browser, "[type=search]", words);
        assert_eq!(shown(browser), found, "{words}");
    }
    choose(browser, "[type=search]", "petri net");
    choose(browser, "[data-test=most]", "1000");
    browser.click("[value=deadlock]");
    let before = shown(browser);
    browser.reload();
    assert_eq!((shown(browser), before.as_array().unwrap().len() < 3), (before, true));
    let controls = "[$('[type=search]').value, $('[data-test=most]').value, $('[value=deadlock]').checked]";
    assert_eq!(browser.evaluate(controls), json!(["petri net", "1000", true]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_filter_keeps_what_was_not_measured_and_says_so() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("all")).unwrap();
    sandbox.write("all/broken.dve", "process {");
    sandbox.write("all/ends.net", "pl p (1)\ntr t p -> q\n");
    sandbox.write("all/turns.net", "pl p (1)\ntr t p -> p\n");
    sandbox.write("all/wide.net", "pl p (500)\ntr t p -> q\n");
    let browser = &mut visit(&sandbox, "all --max-states 100", "index.html");
    browser.click("[value=acyclic]");
    assert_eq!(shown(browser), json!(["broken", "ends", "wide"]));
    assert_eq!(browser.evaluate("$('output').value"), "3 of 4 shown, of which 2 may not match");
    assert_eq!(browser.evaluate("getComputedStyle($('.unknown .name'), '::after').content"), "\" (not known)\"");
    choose(browser, "[data-test=most]", "100");
    assert_eq!(shown(browser), json!(["broken", "ends"]));
    browser.click("[name=known]");
    assert_eq!(shown(browser), json!(["ends"]));
    assert_eq!(browser.evaluate("$('output').value"), "1 of 4 shown; 1 more may match");
}

#[test]
#[ignore = "needs Chromium"]
fn a_table_of_tools_sorts_by_time_with_failures_last() {
    let sandbox = Sandbox::new();
    campaign::write(&sandbox, 30, 1);
    let browser = &mut visit(&sandbox, "results.db", "examination-statespace.html");
    browser.click("[type=search]");
    browser.write("N=2");
    (0..2).for_each(|_| browser.click("form + div th:last-child button"));
    let sizes = browser.evaluate("$$('form + div tr:not([hidden]) a').map(link => +link.textContent.split('=')[1])");
    // From 1.16 s down to 80 ms, and then those that timed out.
    assert_eq!(sizes, json!([29, 27, 26, 25, 23, 22, 21, 2, 20, 24, 28]));
}

#[test]
#[ignore = "needs Chromium"]
fn every_link_leads_somewhere_and_every_page_fits_a_phone() {
    let sandbox = Sandbox::new();
    campaign::write(&sandbox, 4, 2);
    build(&sandbox, &format!("results.db {MODELS}")).exits(0);
    sandbox.run("stats models/hanoi.dve --html stats.html").exits(0);
    sandbox.run("profile models/hanoi.dve --html profile.html").exits(0);
    let browser = &mut Browser::start(&sandbox);
    browser.resize((360, 700));
    let mut open = Vec::from(["index.html", "../stats.html", "../profile.html"].map(String::from));
    let mut seen = BTreeSet::new();
    while let Some(file) = open.pop() {
        if !seen.insert(file.clone()) {
            continue;
        }
        browser.open(&sandbox.path(&format!("site/{file}")));
        let fits =
            "document.documentElement.scrollWidth <= innerWidth && !/NaN|undefined/.test(document.body.innerHTML)";
        assert_eq!(browser.evaluate(fits), true, "{file}");
        for link in browser.evaluate("$$('a').map(link => link.getAttribute('href'))").as_array().unwrap() {
            match link.as_str().unwrap().strip_prefix('#') {
                Some(id) => {
                    assert_eq!(browser.evaluate(&format!("!!document.getElementById('{id}')")), true, "{file}#{id}")
                }
                None => open.push(link.as_str().unwrap().into()),
            }
        }
    }
    assert_eq!(Vec::from_iter(listing(&sandbox).difference(&seen)), ["portal.css", "portal.js"]);
}
