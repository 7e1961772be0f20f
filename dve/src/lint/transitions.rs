//! Guards that are never true, and values that never fit where they go.

use foldhash::HashMap;
use spelunk_ir::{self as ir, Diagnostic, IntType, Range};

use super::Provenance;
use super::values::{FALSE, Values, spell};
use crate::Overflow;
use crate::lower::{Move, moves};
use crate::report::Report;
use crate::symbols::{ChannelId, Symbol, Symbols, type_name};
use crate::syntax::ast::{Expr, ExprKind, File, Message, Reference, Sync};
use crate::translate::translate;

pub struct Lint<'a> {
    pub symbols: &'a Symbols,
    pub values: Values<'a>,
    pub overflow: Overflow,
    pub provenance: Provenance,
    pub report: &'a mut Report,
}

/// For a channel and a position in its messages, the widest type that is received into.
type Targets = HashMap<(ChannelId, usize), IntType>;

impl Lint<'_> {
    pub fn run(mut self, file: &File) {
        let targets = self.targets(file);
        for process in file.processes() {
            for assertion in &process.assertions {
                self.values.forget();
                self.values.range(&assertion.condition);
            }
            for it in moves(process, self.symbols) {
                if self.may_fire(&it) {
                    it.transition.sync.iter().for_each(|sync| self.sync(sync, &targets));
                    self.effect(&it);
                }
            }
        }
        self.flush();
    }

    fn flush(&mut self) {
        self.values.findings.drain(..).for_each(|warning| self.report.add(warning));
    }

    fn type_of(&self, target: &Reference) -> IntType {
        self.symbols.variables[self.symbols.variable(&target.name)].ty
    }

    fn targets(&self, file: &File) -> Targets {
        let mut widest = Targets::default();
        for sync in file.processes().flat_map(|process| &process.transitions).flat_map(|it| &it.sync) {
            let Message::Receive(targets) = &sync.message else { continue };
            for (position, ty) in targets.iter().map(|target| self.type_of(target)).enumerate() {
                let known = widest.entry((self.symbols.channel(&sync.channel), position)).or_insert(ty);
                *known = if known.range().covers(ty.range()) { *known } else { ty };
            }
        }
        widest
    }

    fn may_fire(&mut self, it: &Move) -> bool {
        self.flush();
        self.values.forget();
        self.values.assume_at(it.process, self.symbols.location(it.from));
        let mut conjuncts = it.transition.guard.iter().flat_map(Expr::conjuncts);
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
        let folded = translate(condition, &mut |reference, index| {
            let constant = self.constant(reference, index);
            has_parameter |= constant.is_some();
            // Any expression that is not constant will do for the rest.
            constant.map_or(ir::Expr::Deadlock, ir::Expr::Const)
        });
        has_parameter && is_switched_off(&folded)
    }

    fn constant(&self, reference: &Reference, index: Option<ir::Expr>) -> Option<i64> {
        let Symbol::Variable(id) = self.symbols.meanings[reference.name.id]? else { return None };
        let ir::Expr::Const(index) = index.unwrap_or(ir::Expr::Const(0)) else { return None };
        let variable = &self.symbols.variables[id];
        variable.initial.get(usize::try_from(index).ok()?).copied().filter(|_| variable.constant)
    }

    fn reason(&mut self, failing: &Expr) -> String {
        self.values.forget();
        if self.values.assume(failing) != FALSE {
            return "this contradicts the source location or an earlier part of the guard".to_owned();
        }
        let (mut variables, mut chains) = (Vec::new(), 0);
        failing.walk(|part| {
            chains += usize::from(matches!(part, ExprKind::Chain(..)));
            if let ExprKind::Reference(Reference { name, .. }) = part
                && let Some(Symbol::Variable(id)) = self.symbols.meanings[name.id]
                && !self.symbols.variables[id].constant
            {
                variables.push((name.text, id));
            }
        });
        match (variables.iter().find(|&&(_, id)| self.values.stays_zero(id)), &variables[..]) {
            (Some((name, _)), _) => format!("`{name}` is never assigned, so it stays 0"),
            (None, [(name, id)]) if chains == 1 => format!("`{name}` is {}", type_name(self.symbols.variables[*id].ty)),
            _ => "this is false in every state".to_owned(),
        }
    }

    fn sync(&mut self, sync: &Sync, targets: &Targets) {
        let channel = self.symbols.channel(&sync.channel);
        let values = match &sync.message {
            Message::Send(values) => values,
            Message::Receive(targets) => {
                self.values.forget();
                return targets.iter().for_each(|target| _ = self.values.index(target));
            }
        };
        for (position, value) in values.iter().enumerate() {
            let range = self.values.range(value);
            if self.overflow == Overflow::Wrap {
                continue;
            }
            let carrier = self.symbols.channels[channel].types.get(position);
            if let Some(&ty) = carrier.filter(|ty| !ty.range().covers(range)) {
                self.demand_fit(value, range, ty, "sending it is a fault");
            } else if let Some(&ty) = targets.get(&(channel, position)) {
                self.demand_fit(value, range, ty, "it is received into one, which is a fault");
            }
        }
    }

    fn effect(&mut self, it: &Move) {
        self.values.forget();
        for assignment in &it.transition.effect {
            self.values.index(&assignment.target);
            let range = self.values.range(&assignment.value);
            if self.overflow == Overflow::Error {
                self.demand_fit(&assignment.value, range, self.type_of(&assignment.target), "storing it is a fault");
            }
        }
    }

    fn demand_fit(&mut self, value: &Expr, range: Range, ty: IntType, consequence: &str) {
        if range.meet(ty.range()).is_none() {
            let message = format!("{} does not fit in {}", spell(range), type_name(ty));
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
