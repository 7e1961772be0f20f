//! Reads and writes what version 2 has added: types, fairness and specifications.

use std::fmt::{self, Display, Formatter, from_fn};

use super::parse::{Parser, append};
use super::print::{line, list, name};
use super::scanner::Parsed;
use crate::specification::{Formula, Kind, Modality, Operator, Paths, Specification};
use crate::typing::{Check, Family, Function, Index, Type};
use crate::{ChannelId, CommandId, Diagnostic, Fairness, Model, Range, Site, Strength, TableId, TypeId};

const CONNECTIVES: [(&str, Operator); 4] =
    [("not", Operator::Not), ("and", Operator::And), ("or", Operator::Or), ("implies", Operator::Implies)];

impl Model {
    pub(super) fn write_typing(&self, f: &mut Formatter) -> fmt::Result {
        let typing = &self.typing;
        for ty in typing.types.iter() {
            let (names, mark) =
                (list(ty.names.iter().map(|it| name(it))), if ty.is_symmetric { " symmetric" } else { "" });
            writeln!(f, "type {:?} {}..{} [{names}]{mark}", ty.name, ty.values.min, ty.values.max)?;
        }
        for (table, check) in &typing.checks {
            writeln!(f, "check {} {}", table.0, Check::KEYWORDS[*check as usize].1)?;
        }
        for Family { path, indices, value, variables } in &typing.families {
            let variables = list(variables.iter().map(|&id| self.variable(id)));
            writeln!(f, "family {path:?} {} of {} = [{variables}]", spell_indices(indices), value.0)?;
        }
        for (channel, types) in &typing.messages {
            writeln!(f, "message {} of [{}]", channel.0, list(types.iter().map(|ty| ty.0)))?;
        }
        typing.functions.iter().try_for_each(|Function { name, parameters, result, body }| {
            writeln!(f, "function {name:?} {} of {} = {}", spell_indices(parameters), result.0, self.display(body))
        })
    }

    pub(super) fn write_fairness(&self, f: &mut Formatter) -> fmt::Result {
        self.fairness.iter().try_for_each(|Fairness { name, strength, commands }| {
            let strength = if *strength == Strength::Weak { "weak" } else { "strong" };
            writeln!(f, "fair {strength} {name:?} = [{}]", list(commands.iter().map(|id| id.0)))
        })
    }

    pub(super) fn write_specifications(&self, f: &mut Formatter) -> fmt::Result {
        self.specifications.iter().try_for_each(|it| {
            write!(f, "specify {} {:?}{} as {:?} that ", it.kind.word(), it.name, line(it.line), it.text)?;
            self.write_formula(f, &it.formula)?;
            writeln!(f)
        })
    }

    fn write_formula(&self, f: &mut Formatter, formula: &Formula) -> fmt::Result {
        let (operator, operands) = match formula {
            Formula::State(text, condition) => return write!(f, "{text:?} is {}", self.display(condition)),
            Formula::Apply(operator, operands) => (*operator, operands),
        };
        let word = match operator {
            Operator::Temporal(paths, modality) => {
                String::from_iter(paths.map(Paths::letter).into_iter().chain([modality.letter()]))
            }
            connective => super::print::spelling(&CONNECTIVES, connective).to_owned(),
        };
        write!(f, "{word}({})", list(operands.iter().map(|operand| from_fn(|f| self.write_formula(f, operand)))))
    }
}

fn spell_indices(indices: &[Index]) -> impl Display {
    let index = |index: &Index| format!("{}@{}", index.ty.0, index.check.0);
    from_fn(move |f| write!(f, "[{}]", list(indices.iter().map(index))))
}

impl Parser<'_> {
    pub fn declare_type(&mut self) -> Parsed<Site> {
        let (name, min, max) = (self.input.string()?, self.input.number()?, self.after("..")?.input.number()?);
        let names = self.after("[")?.list("]", |parser| Ok(parser.input.name("a name")?.into_owned()))?;
        let ty = Type { name, values: Range::new(min, max), names, is_symmetric: self.input.eat("symmetric") };
        Ok(Site::Type(self.model.typing.types.push(ty)))
    }

    pub fn declare_check(&mut self) -> Parsed<Site> {
        let table = TableId(self.input.number()?);
        let known = Check::KEYWORDS.into_iter().find(|(_, keyword)| self.input.eat(keyword));
        let check = known.map_or_else(|| self.after("range").map(|_| Check::Range), |(check, _)| Ok(check))?;
        self.model.typing.checks.insert(table, check);
        Ok(Site::Check(table))
    }

    pub fn family(&mut self) -> Parsed<Site> {
        let (path, indices, value) = (self.input.string()?, self.indices()?, self.after("of")?.type_id()?);
        let variables = self.after("=")?.after("[")?.list("]", Self::variable)?;
        Ok(Site::Family(append(&mut self.model.typing.families, Family { path, indices, value, variables })))
    }

    pub fn message(&mut self) -> Parsed<Site> {
        let channel = ChannelId(self.input.number()?);
        let types = self.after("of")?.after("[")?.list("]", Self::type_id)?;
        self.model.typing.messages.insert(channel, types);
        Ok(Site::Message(channel))
    }

    pub fn function(&mut self) -> Parsed<Site> {
        let (name, parameters, result) = (self.input.string()?, self.indices()?, self.after("of")?.type_id()?);
        let function = Function { name, parameters, result, body: self.after("=")?.expr(1)? };
        Ok(Site::Function(append(&mut self.model.typing.functions, function)))
    }

    pub fn fairness(&mut self) -> Parsed<Site> {
        let strength =
            if self.input.eat("weak") { Strength::Weak } else { self.after("strong").map(|_| Strength::Strong)? };
        let (name, commands) = (self.input.string()?, self.after("=")?.numbers()?.into_iter().map(CommandId).collect());
        Ok(Site::Fairness(append(&mut self.model.fairness, Fairness { name, strength, commands })))
    }

    pub fn specification(&mut self) -> Parsed<Site> {
        let (start, word) = (self.input.position(), self.input.name("a kind of property")?);
        let unknown = || Diagnostic::error(self.input.since(start), "there is no such kind of property");
        let kind = Kind::of_word(&word).ok_or_else(unknown)?;
        let (name, line, text) = (self.input.string()?, self.line()?, self.after("as")?.input.string()?);
        let specification = Specification { name, line, kind, text, formula: self.after("that")?.formula(1)? };
        Ok(Site::Specification(append(&mut self.model.specifications, specification)))
    }

    fn type_id(&mut self) -> Parsed<TypeId> {
        self.input.number().map(TypeId)
    }

    fn indices(&mut self) -> Parsed<Vec<Index>> {
        let index =
            |parser: &mut Self| Ok(Index { ty: parser.type_id()?, check: TableId(parser.after("@")?.input.number()?) });
        self.after("[")?.list("]", index)
    }

    fn formula(&mut self, depth: usize) -> Parsed<Formula> {
        self.check(depth)?;
        if self.input.peek() == Some('"') {
            return Ok(Formula::State(self.input.string()?, self.after("is")?.expr(1)?));
        }
        let (start, word) = (self.input.position(), self.input.name("a formula")?);
        let unknown = || Diagnostic::error(self.input.since(start), "there is no such operator");
        let operator = operator(&word).ok_or_else(unknown)?;
        Ok(Formula::Apply(operator, self.after("(")?.list(")", |parser| parser.formula(depth + 1))?))
    }
}

fn operator(word: &str) -> Option<Operator> {
    match Vec::from_iter(word.chars())[..] {
        _ if let Some(&(_, connective)) = CONNECTIVES.iter().find(|entry| entry.0 == word) => Some(connective),
        [modality] => Some(Operator::Temporal(None, Modality::of_letter(modality)?)),
        [paths, modality] => Some(Operator::Temporal(Some(Paths::of_letter(paths)?), Modality::of_letter(modality)?)),
        _ => None,
    }
}
