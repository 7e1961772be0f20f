//! Web pages, and the tables, plots and drawings in them. These know nothing of what they show.
//!
//! Every part takes plain text and escapes it, so no caller handles markup. Nothing depends on colour alone: series
//! also differ in their dashes, hatching or marks.

mod cell;
mod drawing;
mod filter;
mod plot;
mod table;
mod text;

pub use self::cell::Cell;
pub(crate) use self::cell::Tone;
pub use self::drawing::{Arrow, Drawing, Head, Node, Shape};
pub(crate) use self::filter::Filter;
pub use self::plot::{Axis, Kind, Plot, Series};
pub use self::table::Table;
pub use self::text::{BYTES, COUNT, PERCENT, SECONDS, Units, counted, escape, percent, printable};
pub(crate) use self::text::{count, grouped, measure, slug};

const STYLE: &str = concat!(include_str!("page.css"), include_str!("plot/plot.css"));

/// The files that the pages of a site share, by name.
pub(crate) const ASSETS: [(&str, &str); 2] = [
    (
        "portal.css",
        concat!(
            include_str!("page.css"),
            include_str!("plot/plot.css"),
            include_str!("site.css"),
            include_str!("drawing/drawing.css")
        ),
    ),
    ("portal.js", include_str!("tables.js")),
];

/// What leads from each page of a site to the [`ASSETS`]. The empty icon keeps a browser from asking a server for one.
pub(crate) const SITE_LINKS: &str = r#"<link rel="icon" href="data:,">
<link rel="stylesheet" href="portal.css">
<script defer src="portal.js"></script>"#;

const OPENING: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
"#;

/// A text, and the page of the same site that it leads to.
pub(crate) type Link = (String, String);

/// A page that is written from top to bottom.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    body: String,
    /// The id and the text of each heading.
    sections: Vec<(String, String)>,
}

impl Page {
    /// A page with nothing but its title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), body: String::new(), sections: Vec::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        let id = format!("{}-{}", self.sections.len() + 1, slug(text));
        self.body += &format!("<h2 id=\"{id}\">{}</h2>\n", escape(text));
        self.sections.push((id, text.into()));
        self
    }

    /// Adds running text.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.add(format!("<p>{}</p>\n", escape(text)))
    }

    /// Adds a remark in small print.
    pub fn note(&mut self, text: &str) -> &mut Self {
        self.add(note(text))
    }

    /// Adds text whose lines and blanks matter, if there is any.
    pub fn verbatim(&mut self, text: &str) -> &mut Self {
        let lines: String = text.trim_end().lines().map(|line| escape(line) + "\n").collect();
        self.add(if lines.is_empty() { lines } else { format!("<pre>{lines}</pre>\n") })
    }

    /// Adds a table as a section of its own, unless it has nothing to say.
    pub fn section(&mut self, table: &Table) -> &mut Self {
        if table.is_blank() { self } else { self.heading(&table.title).table(table) }
    }

    /// Adds a table without its title.
    pub fn table(&mut self, table: &Table) -> &mut Self {
        self.add(table.html())
    }

    /// Adds plots, side by side where there is room.
    pub fn plots(&mut self, plots: &[Plot]) -> &mut Self {
        self.add(grid("plots", plots.iter().map(Plot::html)))
    }

    /// Adds tables, each with its title and with its plots beside it.
    pub(crate) fn panels<'a>(&mut self, panels: impl IntoIterator<Item = (&'a Table, &'a [Plot])>) -> &mut Self {
        for (table, plots) in panels {
            let parts = [format!("<div>{}</div>\n", table.html())].into_iter().chain(plots.iter().map(Plot::html));
            self.add(subheading(&table.title)).add(grid("panel", parts));
        }
        self
    }

    /// Adds tables with their titles, side by side where there is room.
    pub(crate) fn tables(&mut self, tables: &[Table]) -> &mut Self {
        self.add(grid("tables", tables.iter().map(|it| format!("<div>{}{}</div>\n", subheading(&it.title), it.html()))))
    }

    /// Adds drawings, side by side where there is room.
    pub(crate) fn drawings(&mut self, drawings: &[Drawing]) -> &mut Self {
        self.add(grid("drawings", drawings.iter().map(Drawing::html)))
    }

    /// Adds a sentence that ends in links.
    pub(crate) fn links(&mut self, text: &str, links: &[Link]) -> &mut Self {
        let links = Vec::from_iter(links.iter().map(|(text, target)| anchor(target, &escape(text))));
        self.add(format!("<p>{} {}.</p>\n", escape(text), links.join(", ")))
    }

    /// Adds the text of a file, with numbered lines.
    pub(crate) fn listing(&mut self, text: &str) -> &mut Self {
        let line = |line: &str| format!("<span>{}</span>\n", escape(&line.replace('\t', "    ")));
        self.add(format!("<pre class=\"listing\" tabindex=\"0\">{}</pre>\n", String::from_iter(text.lines().map(line))))
    }

    fn add(&mut self, markup: String) -> &mut Self {
        self.body += &markup;
        self
    }

    /// Whether a file that starts with `head` is a [standalone](Self::standalone) page.
    pub fn recognises(head: &str) -> bool {
        let after_title = head.strip_prefix(OPENING).and_then(|rest| rest.split_once("</title>\n<style>\n"));
        after_title.is_some_and(|(_, style)| STYLE.lines().take(2).eq(style.lines().take(2)))
    }

    /// The page as one file, with no script and nothing to fetch.
    pub fn standalone(&self) -> String {
        self.document(&format!("<style>\n{STYLE}</style>"), "", "")
    }

    /// The page as the file `own` of the site `name`, beside the [`ASSETS`].
    pub(crate) fn in_site(&self, name: &str, menu: &[Link], own: &str) -> String {
        let item = |(text, target): &Link| {
            let current = if target == own { " aria-current=\"page\"" } else { "" };
            format!("<a href=\"{}\"{current}>{}</a>", escape(target), escape(text))
        };
        let menu = format!(
            "<header><nav><b>{}</b>{}</nav></header>\n",
            escape(name),
            String::from_iter(menu.iter().map(item))
        );
        let sections = self.sections.iter().map(|(id, text)| anchor(&format!("#{id}"), &escape(text)));
        let contents = format!("<nav class=\"contents\">{}</nav>\n", String::from_iter(sections));
        self.document(SITE_LINKS, &menu, if self.sections.len() > 2 { &contents } else { "" })
    }

    fn document(&self, head: &str, menu: &str, contents: &str) -> String {
        let (title, body) = (escape(&self.title), &self.body);
        format!(
            r#"{OPENING}<title>{title}</title>
{head}
{menu}<main>
<h1>{title}</h1>
{contents}{body}</main>
</html>
"#
        )
    }
}

fn anchor(target: &str, markup: &str) -> String {
    format!("<a href=\"{}\">{markup}</a>", escape(target))
}

fn subheading(text: &str) -> String {
    format!("<h3>{}</h3>\n", escape(text))
}

fn note(text: &str) -> String {
    format!("<p class=\"note\">{}</p>\n", escape(text))
}

/// `drawings` and their `legend` with a style of their own, for a page that is not ours.
pub fn fragment(drawings: &[Drawing], legend: &str) -> String {
    const COLOURS: &str = "--paper: #fff; --ink: #1c2430; --faint: #5a6575; --rule: #dde2e9; --accent: #1d62a8";
    let style = format!(
        "{}.drawing {{ {COLOURS}; color: var(--ink); background: var(--paper); }}",
        include_str!("drawing/drawing.css")
    );
    format!("<style>{style}</style>{}<p>{}</p>", grid("drawings", drawings.iter().map(Drawing::html)), escape(legend))
}

fn grid(class: &str, parts: impl Iterator<Item = String>) -> String {
    format!("<div class=\"{class}\">\n{}</div>\n", String::from_iter(parts))
}
