//! A short way to write the XML of terms and sorts.
//!
//! `name:key=value(children)` is an element. `@S` refers to a sort, `'c` to a constant and `$x` to a variable. `2` is a
//! multiplicity, and `#2` a value of the range 1..3. Operands get their `<subterm>` by themselves.

/// The elements whose children are not operands.
const HOLDERS: &str = "declarations namedsort productsort cyclicenumeration finiteenumeration partition \
    partitionelement variabledecl finiteintrangeconstant all empty subterm namedoperator parameter def";

pub fn xml(text: &str) -> String {
    let (spaced, mut xml) = (text.replace('(', "( ").replace(')', " ) "), String::new());
    let mut open: Vec<&str> = Vec::new();
    for word in spaced.split_whitespace() {
        let closed = if word == ")" { open.pop() } else { None };
        let is_operand = open.last().is_some_and(|parent| !HOLDERS.split(' ').any(|holder| holder == *parent));
        let (before, after) = if is_operand { ("<subterm>", "</subterm>") } else { ("", "") };
        xml += &match (closed, word.strip_suffix('(')) {
            (Some(name), _) => format!("</{name}>{after}"),
            (None, Some(head)) => {
                open.extend(head.split(':').next());
                format!("{before}<{}>", tag(head))
            }
            (None, None) => format!("{before}{}{after}", leaf(word)),
        };
    }
    xml
}

fn leaf(word: &str) -> String {
    match word.split_at(1) {
        ("@", id) => format!("<usersort declaration='{id}'/>"),
        ("'", id) => format!("<useroperator declaration='{id}'/>"),
        ("$", id) => format!("<variable refvariable='{id}'/>"),
        ("#", value) => xml(&format!("finiteintrangeconstant:value={value}(finiteintrange:start=1:end=3)")),
        _ if word.parse::<i128>().is_ok() => format!("<numberconstant value='{word}'><positive/></numberconstant>"),
        _ => format!("<{}/>", tag(word)),
    }
}

fn tag(head: &str) -> String {
    let part = |part: &str| part.split_once('=').map_or(part.to_owned(), |(key, value)| format!(" {key}='{value}'"));
    head.split(':').map(part).collect()
}
