//! Controls that hide rows of a table. `tables.js` makes them work, and without it they stay hidden.
//!
//! A row passes a filter, fails it, or lacks what the filter asks about. The last kind stays, and is marked.

use std::collections::BTreeSet;

use super::text::{count, escape};
use super::{Cell, Table};

/// A condition on a row. Numbers are those of columns.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Filter {
    /// Its text and its [index](Cell::Indexed) have all the words that were typed.
    Search,
    /// The cell has the chosen text.
    Choice(usize),
    /// The rank of the cell lies between two chosen powers of ten.
    Magnitude(usize),
    /// The cell has all the ticked tags.
    Tags(usize),
}

impl Filter {
    /// What stands right before `table`.
    pub(super) fn form(filters: &[Self], table: &Table) -> String {
        let controls: String = filters.iter().map(|filter| filter.control(table)).collect();
        let strict = match filters.iter().all(|filter| matches!(filter, Self::Search)) {
            true => "",
            false => {
                "<label class=\"strict\"><input type=\"checkbox\" name=\"known\" value=\"only\">only what is known</label>"
            }
        };
        match controls.is_empty() {
            true => controls,
            false => format!("<form class=\"filters\" hidden>\n{controls}{strict}<output></output></form>\n"),
        }
    }

    fn control(self, table: &Table) -> String {
        let select = |test: &str, column: usize, label: &str, options: &str| {
            let heading = escape(&table.headings[column]);
            format!(
                "<label>{heading}{label}<select name=\"{heading}-{test}\" data-test=\"{test}\" data-column=\"{column}\">\
                 <option value=\"\">any</option>{options}</select></label>\n"
            )
        };
        match self {
            Self::Search => {
                "<label class=\"search\">search<input type=\"search\" name=\"search\" data-test=\"words\"></label>\n"
                    .into()
            }
            Self::Choice(column) => {
                let option = |value: &String| format!("<option value=\"{value}\">{value}</option>");
                select("is", column, "", &String::from_iter(values(table, column).iter().map(option)))
            }
            Self::Magnitude(column) => {
                let option = |power: u64| format!("<option value=\"{power}\">{}</option>", count(power));
                let options: String = (1..=9).map(|exponent| option(10_u64.pow(exponent))).collect();
                select("least", column, ", at least", &options) + &select("most", column, ", at most", &options)
            }
            Self::Tags(column) => {
                let tick = |tag: &String| {
                    format!(
                        "<label><input type=\"checkbox\" name=\"has\" data-test=\"has\" data-column=\"{column}\" value=\"{tag}\">{tag}</label>"
                    )
                };
                let ticks: String = values(table, column).iter().map(tick).collect();
                format!("<fieldset aria-label=\"{}\">{ticks}</fieldset>\n", escape(&table.headings[column]))
            }
        }
    }
}

/// The texts or tags in a column, each once and escaped.
fn values(table: &Table, column: usize) -> BTreeSet<String> {
    let texts = table.rows.iter().flat_map(|row| match row[column].content() {
        Cell::Tags(tags, _) => tags.clone(),
        other => vec![other.plain()],
    });
    texts.filter(|text| !text.is_empty()).map(|text| escape(&text)).collect()
}
