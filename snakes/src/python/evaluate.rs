//! Walks the tree of an expression.

use super::bag::those;
use super::operators::{self, MOST_ITEMS};
use super::syntax::{Clause, Expr};
use super::{Count, Division, Evaluation, Halt, Marking, Name, Operand, Value, builtins, needs_python, raise};

/// The nodes and items that one evaluation may visit. That takes about a second.
const MOST_STEPS: usize = 16 << 20;

pub(super) struct Evaluator<'a> {
    /// Later ones hide earlier ones.
    pub names: Vec<(Name, Operand)>,
    pub marking: &'a mut dyn Marking,
    pub division: Division,
    pub steps: usize,
}

impl Evaluator<'_> {
    pub fn operand(&mut self, expr: &Expr) -> Evaluation<Operand> {
        let operand = self.step(expr)?;
        self.steps += match &operand {
            Operand::Known(Value::Tuple(items) | Value::List(items) | Value::Set(items) | Value::Multiset(items)) => {
                items.len()
            }
            Operand::Known(Value::Str(text)) => text.len(),
            _ => 0,
        } + 1;
        if self.steps > MOST_STEPS { needs_python("so long a computation") } else { Ok(operand) }
    }

    fn value(&mut self, expr: &Expr) -> Evaluation<Value> {
        self.operand(expr)?.known(self.marking)
    }

    /// For a value that goes into another, and could make that grow past all bounds.
    fn values(&mut self, exprs: &[Expr]) -> Evaluation<Vec<Value>> {
        let values = exprs.iter().map(|expr| self.value(expr)).collect::<Evaluation<Vec<_>>>()?;
        if values.iter().all(|value| value.fits(4 * MOST_ITEMS)) {
            Ok(values)
        } else {
            needs_python("so large a value")
        }
    }

    fn holds(&mut self, expr: &Expr) -> Evaluation<bool> {
        self.operand(expr)?.is_true(self.marking)
    }

    fn find(&self, name: &str) -> Option<&Operand> {
        self.names.iter().rev().find(|(own, _)| **own == *name).map(|(_, operand)| operand)
    }

    fn step(&mut self, expr: &Expr) -> Evaluation<Operand> {
        Ok(Operand::Known(match expr {
            Expr::Constant(value) => value.clone(),
            Expr::Name(name, _) => match (self.find(name), builtins::constant(name)) {
                (Some(operand), _) => return Ok(operand.clone()),
                (None, Some(value)) => value,
                (None, None) => return needs_python(format!("`{name}`")),
            },
            Expr::Tuple(items) => Value::Tuple(self.values(items)?.into()),
            Expr::List(items) => Value::List(self.values(items)?.into()),
            Expr::Set(items) => builtins::construct(super::Class::Set, &[Value::tuple(self.values(items)?)])?,
            Expr::Dict(parts) => {
                operators::dictionary(self.values(parts)?.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())))?
            }
            Expr::Unary("not", operand) => Value::Bool(!self.holds(operand)?),
            Expr::Unary(operator, operand) => operators::unary(operator, &self.value(operand)?)?,
            Expr::Binary(operator, operands) => return self.binary(operator, operands),
            Expr::Compare(operators, operands) => Value::Bool(self.chain(operators, operands)?),
            Expr::And(operands) => return self.junction(operands, true),
            Expr::Or(operands) => return self.junction(operands, false),
            Expr::If(parts) => {
                let chosen = if self.holds(&parts[0])? { &parts[1] } else { &parts[2] };
                return self.operand(chosen);
            }
            Expr::Index(parts) => operators::index(&self.value(&parts[0])?, &self.value(&parts[1])?)?,
            Expr::Slice(parts) => operators::slice(&self.values(&parts[..])?.try_into().expect("there are four"))?,
            Expr::Call(parts) => return self.call(&parts[0], &parts[1..]),
            Expr::Comprehension(item, clauses) => return self.comprehension(item, clauses),
        }))
    }

    fn junction(&mut self, operands: &[Expr], goes_on: bool) -> Evaluation<Operand> {
        let (last, others) = operands.split_last().expect("a junction has operands");
        for expr in others {
            let operand = self.operand(expr)?;
            if operand.is_true(self.marking)? != goes_on {
                return Ok(operand);
            }
        }
        self.operand(last)
    }

    fn binary(&mut self, operator: &str, [left, right]: &[Expr; 2]) -> Evaluation<Operand> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        match (operator, &left, &right) {
            ("+", Operand::Count(one), Operand::Count(other)) => {
                Ok(Operand::Count(Count::sum([one, other].into_iter())))
            }
            ("+", _, _) if let Some((one, other)) = multiset(&left).zip(multiset(&right)) => {
                let mut items = [one, other].concat();
                items.sort_by(|one, other| one.0.cmp(&other.0));
                Ok(Operand::Bag { items: items.into(), is_list: false })
            }
            _ => operators::binary(operator, &left.known(self.marking)?, &right.known(self.marking)?, self.division)
                .map(Operand::Known),
        }
    }

    fn chain(&mut self, operators: &[&str], operands: &[Expr]) -> Evaluation<bool> {
        let mut left = self.operand(&operands[0])?;
        for (operator, right) in operators.iter().zip(&operands[1..]) {
            let right = self.operand(right)?;
            if !self.compare(operator, std::mem::replace(&mut left, right.clone()), right)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn compare(&mut self, operator: &str, left: Operand, right: Operand) -> Evaluation<bool> {
        let mirrored = match operator {
            "<" => ">",
            "<=" => ">=",
            ">" => "<",
            ">=" => "<=",
            other => other,
        };
        let answer = match (&left, &right) {
            (Operand::Count(count), Operand::Known(Value::Int(number))) => {
                count.compare(operator, *number, self.marking)
            }
            (Operand::Known(Value::Int(number)), Operand::Count(count)) => {
                count.compare(mirrored, *number, self.marking)
            }
            (Operand::Known(wanted), Operand::Bag { items, .. }) if operator.ends_with("in") => {
                let copies = those(items, |item| operators::compare("==", item, wanted))?;
                Some(copies.is_at_least(1, self.marking).map(|is_in| is_in == (operator == "in")))
            }
            _ => None,
        };
        answer.unwrap_or_else(|| operators::compare(operator, &left.known(self.marking)?, &right.known(self.marking)?))
    }

    fn call(&mut self, function: &Expr, arguments: &[Expr]) -> Evaluation<Operand> {
        if let Expr::Name(name, _) = function
            && builtins::FUNCTIONS.contains(&&**name)
            && self.find(name).is_none()
        {
            return self.call_builtin(name, arguments);
        }
        match (self.operand(function)?, &self.values(arguments)?[..]) {
            (Operand::Known(Value::Class(class)), arguments) => {
                builtins::construct(class, arguments).map(Operand::Known)
            }
            // A multiset, when called, counts the copies of a value.
            (function, [wanted]) if let Some(items) = multiset(&function) => {
                those(&items, |item| Ok(item == wanted)).map(Operand::Count)
            }
            (function, _) => operators::unfit(&function.known(self.marking)?, "is not callable"),
        }
    }

    fn call_builtin(&mut self, name: &str, arguments: &[Expr]) -> Evaluation<Operand> {
        let operands = arguments.iter().map(|argument| self.operand(argument)).collect::<Evaluation<Vec<_>>>()?;
        if let [Operand::Bag { items, .. }] = &operands[..] {
            let is_small =
                |(value, _): &(Value, Count)| value.as_int().is_some_and(|number| (0..=64).contains(&number));
            match name {
                "len" => return those(items, |_| Ok(true)).map(Operand::Count),
                "sum" if items.iter().all(is_small) => {
                    let terms = items
                        .iter()
                        .flat_map(|(value, count)| std::iter::repeat_n(count, value.as_int().unwrap_or(0) as usize));
                    return Ok(Operand::Count(Count::sum(terms)));
                }
                "all" | "any" => {
                    let decisive = those(items, |item| Ok(operators::is_true(item)? == (name == "any")))?;
                    return Ok(Value::Bool(decisive.is_at_least(1, self.marking)? == (name == "any")).into());
                }
                _ => {}
            }
        }
        let values = operands.into_iter().map(|operand| operand.known(self.marking)).collect::<Evaluation<Vec<_>>>()?;
        builtins::call(name, &values).map(Operand::Known)
    }

    fn comprehension(&mut self, item: &Expr, clauses: &[Clause]) -> Evaluation<Operand> {
        let [Clause::For(target, source), rest @ ..] = clauses else { unreachable!("it starts with `for`") };
        let (source, mut made) = (self.operand(source)?, Vec::new());
        if let Operand::Bag { items, .. } = &source
            && let Some(mapped) = self.map_bag(items, target, item, rest)?
        {
            return Ok(mapped);
        }
        let source = source.known(self.marking)?;
        operators::items(&source)?.iter().try_for_each(|value| self.turn(target, value, item, rest, &mut made))?;
        Ok(Value::List(made.into()).into())
    }

    /// There is no result if a token gives several items, since their order would be lost.
    fn map_bag(
        &mut self,
        items: &[(Value, Count)],
        target: &Expr,
        item: &Expr,
        rest: &[Clause],
    ) -> Evaluation<Option<Operand>> {
        let mut mapped = Vec::new();
        for (value, count) in items {
            let mut made = Vec::new();
            match self.turn(target, value, item, rest, &mut made) {
                Ok(()) if made.len() > 1 => return Ok(None),
                Ok(()) => mapped.extend(made.pop().map(|value| (value, count.clone()))),
                // A colour that is not there does no harm.
                Err(halt) if halt == Halt::Postponed || count.is_at_least(1, self.marking)? => return Err(halt),
                Err(_) => {}
            }
        }
        Ok(Some(Operand::Bag { items: mapped.into(), is_list: true }))
    }

    /// One turn of a `for`.
    fn turn(
        &mut self,
        target: &Expr,
        value: &Value,
        item: &Expr,
        rest: &[Clause],
        made: &mut Vec<Value>,
    ) -> Evaluation<()> {
        let outside = self.names.len();
        let outcome = self.assign(target, value).and_then(|()| self.go_on(item, rest, made));
        self.names.truncate(outside);
        outcome
    }

    fn go_on(&mut self, item: &Expr, clauses: &[Clause], made: &mut Vec<Value>) -> Evaluation<()> {
        match clauses {
            [] if made.len() >= MOST_ITEMS => needs_python("so long a sequence"),
            [] => self.value(item).map(|value| made.push(value)),
            [Clause::If(condition), rest @ ..] => {
                if self.holds(condition)? {
                    self.go_on(item, rest, made)
                } else {
                    Ok(())
                }
            }
            [Clause::For(target, source), rest @ ..] => operators::items(&self.value(source)?)?
                .iter()
                .try_for_each(|value| self.turn(target, value, item, rest, made)),
        }
    }

    fn assign(&mut self, target: &Expr, value: &Value) -> Evaluation<()> {
        match target {
            Expr::Name(name, _) => self.names.push((name.clone(), value.clone().into())),
            Expr::Tuple(targets) | Expr::List(targets) => {
                let items = operators::items(value)?;
                if items.len() != targets.len() {
                    return raise("ValueError", format!("cannot unpack {value} into {} names", targets.len()));
                }
                targets.iter().zip(&*items).try_for_each(|(target, item)| self.assign(target, item))?;
            }
            _ => unreachable!("the parser allows no other target"),
        }
        Ok(())
    }
}

fn multiset(operand: &Operand) -> Option<Vec<(Value, Count)>> {
    match operand {
        Operand::Bag { items, is_list: false } => Some(items.to_vec()),
        Operand::Known(Value::Multiset(items)) => Some(items.iter().map(|item| (item.clone(), Count::of(1))).collect()),
        _ => None,
    }
}
