//! Chromium opens the pages from their folder, and has nothing to say in its console.

mod browser;
mod campaigns;
mod models;
mod tables;

use self::browser::Browser;
use super::{build, campaign};
use crate::support::Sandbox;

const PHONE: (u32, u32) = (390, 800);

/// Builds a portal of `inputs`, and opens `file` in it.
fn visit(sandbox: &Sandbox, inputs: &str, file: &str) -> Browser {
    build(sandbox, inputs).exits(0);
    let mut browser = Browser::start(sandbox);
    browser.open(&sandbox.path(&format!("site/{file}")));
    browser
}

/// The text of each row that can be seen, with `|` after each cell.
fn rows(browser: &mut Browser) -> Vec<String> {
    browser.texts("$$('tr').filter(row => row.checkVisibility()).map(row => [...row.cells].map(cell => cell.innerText + '|').join(''))")
}

#[track_caller]
fn assert_shows_row(browser: &mut Browser, start: &str) {
    let rows = rows(browser);
    assert!(rows.iter().any(|row| row.starts_with(start)), "no {start:?} in {rows:#?}");
}

#[track_caller]
fn assert_shows(browser: &mut Browser, text: &str) {
    let page = browser.evaluate("document.body.innerText");
    assert!(page.as_str().unwrap().contains(text), "no {text:?} in {page}");
}
