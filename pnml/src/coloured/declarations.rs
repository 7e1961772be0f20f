//! The sorts, constants and variables of a file. Each of the three has its own ids.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use spelunk_petri::coloured::{Domain, Sort, Value};

use super::tree::Tree;
use crate::error::excerpt;
use crate::{Error, ErrorKind, Limit};

pub(super) struct Declarations<'t> {
    sorts: Table<Definition<'t>>,
    constants: Table<Constant>,
    variables: Table<DeclaredVariable>,
    partitions: HashMap<String, Partition>,
    pub boolean: Sort,
    /// How many sorts are being built, each for the one before.
    depth: u64,
}

#[derive(Clone)]
enum Definition<'t> {
    Unread(&'t Tree),
    /// It is being read, so a reference to it closes a cycle.
    Open,
    Read(Domain),
}

/// A constant of an enumeration, or an element of a partition.
pub(super) struct Constant {
    pub sort: Sort,
    pub value: Value,
    /// For an element of a partition, the sort that is divided and the element's members.
    pub members: Option<(Sort, Vec<Value>)>,
}

pub(super) struct DeclaredVariable {
    /// Its position among the variables of the file.
    pub rank: usize,
    pub id: String,
    pub name: String,
    pub domain: Domain,
}

pub(super) struct Partition {
    pub base: Sort,
    /// The sort of its elements.
    pub sort: Sort,
    /// The element of each value of the base, if each has exactly one.
    pub classes: Option<Arc<[Value]>>,
}

/// Things of one kind by their ids, with the lines that declare them.
struct Table<T> {
    kind: &'static str,
    entries: HashMap<String, (T, u32)>,
}

impl<T> Table<T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, entries: HashMap::default() }
    }

    fn declare(&mut self, tree: &Tree, entry: T) -> Result<(), Error> {
        match self.entries.insert(tree.attribute("id")?.into_owned(), (entry, tree.line())) {
            Some((_, first_line)) => Err(tree.blame(tree.error(ErrorKind::DuplicateId { first_line }))),
            None => Ok(()),
        }
    }

    /// What the attribute `key` of `tree` refers to.
    fn get(&self, tree: &Tree, key: &str) -> Result<&T, Error> {
        let id = tree.attribute(key)?;
        let unknown = || tree.error(ErrorKind::Undeclared { kind: self.kind, id: excerpt(&id) });
        self.entries.get(&*id).map(|(entry, _)| entry).ok_or_else(unknown)
    }

    fn set(&mut self, id: &str, entry: T) {
        self.entries.get_mut(id).expect("only what is declared is defined").0 = entry;
    }
}

impl<'t> Declarations<'t> {
    /// Reads the content of every `<declaration>`.
    pub fn read(labels: &'t [Tree]) -> Result<Self, Error> {
        let mut this = Self {
            sorts: Table::new("sort"),
            constants: Table::new("constant"),
            variables: Table::new("variable"),
            partitions: HashMap::default(),
            boolean: Sort::enumeration("bool", vec!["false".into(), "true".into()]),
            depth: 0,
        };
        if let Some(stray) = labels.iter().find(|label| label.name() != "declarations") {
            return Err(stray.unsupported("a <declaration> holds <declarations>"));
        }
        let all = || labels.iter().flat_map(|label| &label.children);
        for tree in all().filter(|tree| matches!(tree.name(), "namedsort" | "partition")) {
            this.sorts.declare(tree, Definition::Unread(tree))?;
        }
        for tree in all() {
            let done = match tree.name() {
                "namedsort" | "partition" => this.declared_sort(tree, "id").map(drop),
                "variabledecl" => this.declare_variable(tree),
                "namedoperator" => Ok(()),
                _ => Err(tree.unsupported("only sorts, partitions, operators and variables can be declared")),
            };
            done.map_err(|error| tree.blame(error))?;
        }
        Ok(this)
    }

    /// The sort that `tree` spells out or refers to.
    pub fn domain(&mut self, tree: &Tree) -> Result<Domain, Error> {
        self.depth += 1;
        tree.check(Limit::Nesting, self.depth)?;
        let sorts = match tree.name() {
            "usersort" => self.declared_sort(tree, "declaration")?.sorts,
            "dot" => Vec::new(),
            "bool" => vec![self.boolean.clone()],
            "finiteintrange" => vec![range(tree)?],
            "cyclicenumeration" | "finiteenumeration" => vec![self.enumeration(tree, "")?],
            "productsort" => self.product(tree)?,
            _ => return Err(tree.unsupported("a sort is dot, bool, an enumeration, a finite range or a product")),
        };
        self.depth -= 1;
        Ok(Domain { sorts })
    }

    /// What a `<useroperator>` refers to. `None` is the dot, which TAPAAL calls by the id of its sort.
    pub fn constant(&self, tree: &Tree) -> Result<Option<&Constant>, Error> {
        tree.operands::<0>()?;
        self.constants.get(tree, "declaration").map(Some).or_else(|error| match self.sorts.get(tree, "declaration") {
            Ok(Definition::Read(domain)) if domain.sorts.is_empty() => Ok(None),
            _ => Err(error),
        })
    }

    /// The value of a `<useroperator>`, a `<finiteintrangeconstant>` or a `<booleanconstant>`. `None` is the dot.
    pub fn literal(&mut self, tree: &Tree) -> Result<Option<(Value, Sort)>, Error> {
        Ok(match tree.name() {
            "dotconstant" => None,
            "useroperator" => self.constant(tree)?.map(|constant| (constant.value, constant.sort.clone())),
            "booleanconstant" => match tree.attribute("value")?.trim() {
                "false" | "0" => Some((0, self.boolean.clone())),
                "true" | "1" => Some((1, self.boolean.clone())),
                other => return Err(tree.ill_formed(format!("expected true or false, found {:?}", excerpt(other)))),
            },
            "finiteintrangeconstant" => {
                let (number, domain) = (tree.integer("value")?, self.domain(&tree.operands::<1>()?[0])?);
                let value = match domain.sorts[..] {
                    [Sort::Range { start, size }] => {
                        number.checked_sub(start).and_then(|value| Value::try_from(value).ok()).filter(|&v| v < size)
                    }
                    _ => None,
                };
                let outside = || tree.ill_formed(format!("{number} is not of the sort {}", describe(&domain.sorts)));
                Some((value.ok_or_else(outside)?, domain.sorts[0].clone()))
            }
            _ => return Err(tree.unsupported("it is not known as a term for one colour")),
        })
    }

    /// What a `<variable>` refers to.
    pub fn variable(&self, tree: &Tree) -> Result<&DeclaredVariable, Error> {
        self.variables.get(tree, "refvariable")
    }

    /// What a `<partitionelementof>` refers to.
    pub fn partition(&self, tree: &Tree) -> Result<&Partition, Error> {
        let id = tree.attribute("refpartition")?;
        self.partitions
            .get(&*id)
            .ok_or_else(|| tree.error(ErrorKind::Undeclared { kind: "partition", id: excerpt(&id) }))
    }

    fn declare_variable(&mut self, tree: &Tree) -> Result<(), Error> {
        let domain = self.domain(&tree.operands::<1>()?[0])?;
        let (id, name) = (tree.attribute("id")?.into_owned(), tree.title()?.into_owned());
        self.variables.declare(tree, DeclaredVariable { rank: self.variables.entries.len(), id, name, domain })
    }

    /// The sort whose id is the attribute `key` of `reference`. It is read when it is first needed.
    fn declared_sort(&mut self, reference: &Tree, key: &str) -> Result<Domain, Error> {
        let tree = match self.sorts.get(reference, key)?.clone() {
            Definition::Read(domain) => return Ok(domain),
            Definition::Open => return Err(reference.error(ErrorKind::ReferenceCycle)),
            Definition::Unread(tree) => tree,
        };
        let id = tree.attribute("id")?;
        self.sorts.set(&id, Definition::Open);
        let domain = self.define(tree, &id).map_err(|error| tree.blame(error))?;
        self.sorts.set(&id, Definition::Read(domain.clone()));
        Ok(domain)
    }

    fn define(&mut self, tree: &Tree, id: &str) -> Result<Domain, Error> {
        if tree.name() == "partition" {
            return Ok(Domain { sorts: vec![self.declare_partition(tree, id)?] });
        }
        match tree.operands()? {
            [body] if matches!(body.name(), "cyclicenumeration" | "finiteenumeration") => {
                Ok(Domain { sorts: vec![self.enumeration(body, id)?] })
            }
            [body] => self.domain(body),
        }
    }

    fn product(&mut self, tree: &Tree) -> Result<Vec<Sort>, Error> {
        let (mut sorts, mut size) = (Vec::new(), 1_u64);
        for child in &tree.children {
            let factor = self.domain(child)?;
            size = size.saturating_mul(factor.size());
            sorts.extend(factor.sorts);
            tree.check(Limit::Colours, size)?;
            tree.check(Limit::Components, sorts.len() as u64)?;
        }
        Ok(sorts)
    }

    /// Declares the constants too. A sort without an `id` goes by its first constant.
    fn enumeration(&mut self, tree: &Tree, id: &str) -> Result<Sort, Error> {
        let first = tree.first_and_rest()?.0.attribute("id")?;
        let id = if id.is_empty() { format!("{{{first}, ...}}") } else { id.to_owned() };
        let sort = sort_of(&id, &tree.children, "feconstant")?;
        for (value, child) in (0..).zip(&tree.children) {
            self.constants.declare(child, Constant { sort: sort.clone(), value, members: None })?;
        }
        Ok(sort)
    }

    fn declare_partition(&mut self, tree: &Tree, id: &str) -> Result<Sort, Error> {
        let (base, elements) = tree.first_and_rest()?;
        let (Ok([base]), [_, ..]) = (<[Sort; 1]>::try_from(self.domain(base)?.sorts), elements) else {
            return Err(tree.ill_formed("a partition needs elements, and an enumeration or a range to divide".into()));
        };
        let sort = sort_of(id, elements, "partitionelement")?;
        let mut classes = Vec::new();
        for (value, element) in (0..).zip(elements) {
            let members = element.children.iter().map(|member| self.member(member, &base));
            let members = members.collect::<Result<Vec<_>, _>>().map_err(|error| element.blame(error))?;
            classes.extend(members.iter().map(|&member| (member, value)));
            let constant = Constant { sort: sort.clone(), value, members: Some((base.clone(), members)) };
            self.constants.declare(element, constant)?;
        }
        classes.sort_unstable();
        let is_exact = classes.iter().map(|&(member, _)| member).eq(0..base.size());
        let classes = is_exact.then(|| classes.iter().map(|&(_, class)| class).collect());
        self.partitions.insert(id.to_owned(), Partition { base, sort: sort.clone(), classes });
        Ok(sort)
    }

    fn member(&mut self, tree: &Tree, base: &Sort) -> Result<Value, Error> {
        match self.literal(tree)? {
            Some((value, sort)) if sort == *base => Ok(value),
            other => Err(mismatch(tree, std::slice::from_ref(base), other.map(|(_, sort)| sort).as_slice())),
        }
    }
}

/// The sort whose values are `constants`. They go by their names if those tell them apart, else by their ids.
fn sort_of(id: &str, constants: &[Tree], tag: &str) -> Result<Sort, Error> {
    if let Some(stray) = constants.iter().find(|constant| constant.name() != tag) {
        return Err(stray.ill_formed(format!("expected <{tag}>, found <{}>", excerpt(stray.name()))));
    }
    let mut names = constants.iter().map(Tree::title).collect::<Result<Vec<_>, _>>()?;
    if names.iter().collect::<HashSet<_>>().len() < names.len() {
        names = constants.iter().map(|constant| constant.attribute("id")).collect::<Result<_, _>>()?;
    }
    Ok(Sort::enumeration(id, names.into_iter().map(String::from).collect()))
}

fn range(tree: &Tree) -> Result<Sort, Error> {
    let (start, end) = (tree.integer("start")?, tree.integer("end")?);
    if end < start {
        return Err(tree.ill_formed(format!("the range from {start} to {end} is empty")));
    }
    let size = end.abs_diff(start).saturating_add(1);
    tree.check(Limit::Range, size)?;
    Ok(Sort::Range { start, size: size as u32 })
}

/// The error for a term of the sort `found`, where the sort `expected` must stand.
pub(super) fn mismatch(tree: &Tree, expected: &[Sort], found: &[Sort]) -> Error {
    tree.error(ErrorKind::IllTyped { expected: describe(expected), found: describe(found) })
}

fn describe(sorts: &[Sort]) -> String {
    let name = |sort: &Sort| match sort {
        Sort::Enumeration(enumeration) => format!("{:?}", excerpt(&enumeration.id)),
        Sort::Range { start, size } => format!("{start}..{}", start + i64::from(size - 1)),
    };
    if sorts.is_empty() { "dot".into() } else { sorts.iter().map(name).collect::<Vec<_>>().join(" * ") }
}
