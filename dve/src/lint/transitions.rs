//! Guards that are never true, and values that never fit where they go.

use foldhash::HashMap;
use spelunk_ir::{self as ir, Diagnostic, Range};

use super::Provenance;
use super::values::{FALSE, TRUE, Values, spell};
use crate::Overflow;
use crate::report::Report;
use crate::symbols::{ChannelId, ProcessId, Symbol, Symbols};
use crate::syntax::ast::*;
use crate::translate::operators;
use crate::types::{Scalar, Sort};

pub struct Lint<'a> {
    pub symbols: &'a Symbols,
    pub values: Values<'a>,
    pub overflow: Overflow,
    pub provenance: Provenance,
    pub report: &'a mut Report,
}

/// For a channel and a position in its messages, the widest type that is received into.
type Targets = HashMap<(ChannelId, usize), Scalar>;

impl Lint<'_> {
    pub fn run(mut self, file: &File) {
        let targets = self.targets(file);
        for process in file.processes() {
            for assertion in &process.assertions {
                self.values.forget();
                self.values.range(&assertion.condition);
            }
            for (from, transition) in process.sourced() {
                if self.may_fire(self.symbols.process(&process.name), from, transition) {
                    transition.sync.iter().for_each(|sync| self.sync(sync, &targets));
                    self.effect(&transition.effect);
                }
            }
        }
        for body in file.functions().map(|it| &it.body).chain(file.specifications().map(|it| &it.formula)) {
            self.values.forget();
            self.values.range(body);
        }
        self.flush();
    }

    fn flush(&mut self) {
        self.values.findings.drain(..).for_each(|warning| self.report.add(warning));
    }

    /// Anything fits what is no scalar.
    fn type_of(&self, target: &Reference) -> Scalar {
        self.symbols.follow(target, |_, _| {}).as_scalar().unwrap_or(Scalar::NUMBER)
    }

    fn targets(&self, file: &File) -> Targets {
        let mut widest = Targets::default();
        for sync in file.processes().flat_map(|process| &process.transitions).flat_map(|it| &it.sync) {
            let Message::Receive(targets) = &sync.message else { continue };
            for (position, ty) in targets.iter().map(|target| self.type_of(target)).enumerate() {
                let known = widest.entry((self.symbols.channel(&sync.channel), position)).or_insert(ty);
                *known = if known.range.covers(ty.range) { *known } else { ty };
            }
        }
        widest
    }

    fn may_fire(&mut self, process: ProcessId, from: &Name, transition: &Transition) -> bool {
        self.flush();
        if !self.values.has_rounds(Parameters::names(&transition.parameters)) {
            return false;
        }
        self.values.forget();
        self.values.assume_at(process, self.symbols.location(from));
        let mut conjuncts = transition.guard.iter().flat_map(Expr::conjuncts);
        let Some(failing) = conjuncts.find(|conjunct| self.values.assume(conjunct) == FALSE) else { return true };
        if !self.is_switch(&failing) {
            let warning = Diagnostic::warning(failing.span.clone(), "this guard is never true");
            let help = self.reason(&failing);
            self.report.add(warning.with_help(help));
        }
        self.values.findings.clear();
        false
    }

    /// Whether parameters alone make `condition` false.
    fn is_switch(&self, condition: &Expr) -> bool {
        let mut has_parameter = self.provenance == Provenance::Template;
        let folded = self.folded(condition, &mut has_parameter);
        has_parameter && is_switched_off(&folded)
    }

    /// `expr` with its constants in place. Any expression that is not constant will do for the rest.
    fn folded(&self, expr: &Expr, has_parameter: &mut bool) -> ir::Expr {
        match expr.kind() {
            ExprKind::Number(value) => ir::Expr::Const(value.into()),
            ExprKind::Group(inner) => self.folded(&inner, has_parameter),
            ExprKind::Prefix(op, operand) => operators::prefix(op, self.folded(&operand, has_parameter)),
            ExprKind::Chain(first, links) => {
                operators::chain(self.folded(&first, has_parameter), links, |it| self.folded(it, has_parameter))
            }
            ExprKind::Reference(reference) if let Some(value) = self.constant(&reference, has_parameter) => {
                ir::Expr::Const(value)
            }
            _ => ir::Expr::Deadlock,
        }
    }

    fn constant(&self, reference: &Reference, has_parameter: &mut bool) -> Option<i64> {
        match self.symbols.meanings[reference.name.id]? {
            Symbol::Enumerator(_, position) => return Some(position.into()),
            // The domain of a parameter mostly follows from a constant, as in `i > 0` with only one process.
            Symbol::Binder(id) => {
                let only = self.symbols.binders[id].as_scalar()?.stored().as_single();
                *has_parameter |= only.is_some();
                return only;
            }
            _ => {}
        }
        let variable = &self.symbols.variables[self.symbols.subject(reference)?.1];
        let index = reference.indices().last().map_or(ir::Expr::Const(0), |index| self.folded(&index, has_parameter));
        let ir::Expr::Const(index) = index else { return None };
        let value = variable.initial.get(usize::try_from(index).ok()?).copied().filter(|_| variable.constant);
        *has_parameter |= value.is_some();
        value
    }

    fn reason(&mut self, failing: &Expr) -> String {
        self.values.forget();
        if self.values.assume(failing) != FALSE {
            return "this contradicts the source location or an earlier part of the guard".to_owned();
        }
        let (mut variables, mut chains) = (Vec::new(), 0);
        failing.walk(|part| {
            chains += usize::from(matches!(part, ExprKind::Chain(..)));
            if let ExprKind::Reference(reference) = part
                && let Some((name, id)) = self.symbols.subject(reference)
                && self.symbols.variables[id].columns.len() == 1
                && !self.symbols.variables[id].constant
            {
                variables.push((name.text, id));
            }
        });
        match (variables.iter().find(|&&(_, id)| self.values.stays_zero(id)), &variables[..]) {
            (Some((name, _)), _) => format!("`{name}` is never assigned, so it stays 0"),
            (None, [(name, id)]) if chains == 1 => {
                format!("`{name}` is {}", self.symbols.type_name(self.symbols.variables[*id].columns[0].scalar))
            }
            _ => "this is false in every state".to_owned(),
        }
    }

    fn sync(&mut self, sync: &Sync, targets: &Targets) {
        let channel = self.symbols.channel(&sync.channel);
        let values = match &sync.message {
            Message::Send(values) => values,
            Message::Receive(targets) => {
                self.values.forget();
                return targets.iter().for_each(|target| _ = self.values.follow(target));
            }
        };
        for (position, value) in values.iter().enumerate() {
            let range = self.values.range(value);
            if self.overflow == Overflow::Wrap {
                continue;
            }
            let carrier = self.symbols.channels[channel].types.get(position).and_then(|ty| ty.as_scalar());
            if let Some(ty) = carrier.filter(|ty| !ty.range.covers(range)) {
                self.demand_fit(value, range, ty, "sending it is a fault");
            } else if let Some(&ty) = targets.get(&(channel, position)) {
                self.demand_fit(value, range, ty, "it is received into one, which is a fault");
            }
        }
    }

    fn effect(&mut self, block: &[Statement]) {
        for statement in block {
            self.values.forget();
            match statement {
                Statement::Assign(Assignment { target, value }) => {
                    self.values.follow(target);
                    let (range, ty) = (self.values.range(value), self.type_of(target));
                    if self.overflow == Overflow::Error || !matches!(ty.sort, Sort::Machine(_)) {
                        self.demand_fit(value, range, ty, "storing it is a fault");
                    }
                }
                Statement::If { condition, then, otherwise } => {
                    let truth = self.values.assume(condition);
                    self.effect(if truth == FALSE { &[] } else { then });
                    self.effect(if truth == TRUE { &[] } else { otherwise });
                }
                Statement::For { names, body, .. } if self.values.has_rounds(names) => self.effect(body),
                Statement::For { .. } => {}
            }
        }
    }

    fn demand_fit(&mut self, value: &Expr, range: Range, ty: Scalar, consequence: &str) {
        if range.meet(ty.range).is_none() {
            let message = format!("{} does not fit in {}", spell(range), self.symbols.type_name(ty));
            self.report.add(Diagnostic::warning(value.span.clone(), message).with_help(consequence));
        }
    }
}

fn is_switched_off(folded: &ir::Expr) -> bool {
    match folded {
        ir::Expr::And(operands) => operands.iter().any(is_switched_off),
        ir::Expr::Or(operands) => operands.iter().all(is_switched_off),
        // A budget of 0, as in `lost < LOSSES`.
        ir::Expr::Binary(ir::BinaryOp::Lt, _, budget) => **budget == ir::Expr::Const(0),
        _ => *folded == ir::Expr::Const(0),
    }
}
