//! Routines as Rust functions. Libraries are built without overflow checks, so their arithmetic wraps as the IR's does.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use spelunk_ir::{BinaryOp, IntType, UnaryOp};

use crate::kernel::Trouble;
use crate::layout::{Field, Grid};
use crate::packed::{Action, Routine, Term, Update};

/// A value of up to this [size](Term::size) is computed whole, since that costs less than one mispredicted branch.
const LARGEST_EAGER: usize = 120;

/// How a term that can fault is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// It stops at the first fault, and at the operand that decides a junction.
    Lazy,
    /// It has no branch. A failed check sets `fault` if it is `live`, which means that lazy code would have reached it.
    Eager,
}

pub(super) fn function(name: &Ident, routine: &Routine) -> TokenStream {
    match routine {
        Routine::Value(term) => {
            let body = value(term);
            quote! { fn #name(s: &State, deadlock: bool, r: &mut [u64]) -> Result<i64, Trouble> { #body } }
        }
        Routine::Effect(actions) => {
            let actions = actions.iter().map(action);
            quote! { fn #name(s: &mut State, r: &[u64]) -> Result<(), Trouble> { #(#actions)* Ok(()) } }
        }
    }
}

fn value(term: &Term) -> TokenStream {
    if !term.can_fail() || term.has_loop() || term.size() > LARGEST_EAGER || has_fragile_index(term) {
        let value = integer(term, Style::Lazy);
        return quote! { Ok(#value) };
    }
    let value = integer(term, Style::Eager);
    quote! {
        let (live, mut fault) = (true, false);
        let value = #value;
        if fault { Err(Trouble::Fault) } else { Ok(value) }
    }
}

/// Whether some index has no check of its own, and is in range only as long as the checks inside it pass. Eager code goes
/// on after a failed check, even one that is not live, and would then read out of bounds.
fn has_fragile_index(term: &Term) -> bool {
    let is_fragile = match term {
        Term::Element(_, index) | Term::Lookup(_, index) => !matches!(**index, Term::Checked(..)) && index.can_fail(),
        _ => false,
    };
    is_fragile || term.operands().any(has_fragile_index)
}

pub(super) fn decimal(value: impl Into<u64>) -> Literal {
    Literal::u64_unsuffixed(value.into())
}

pub(super) fn hex(value: u64) -> Literal {
    if value < 10 { decimal(value) } else { format!("{value:#x}").parse().expect("this is a Rust literal") }
}

fn signed(value: i64) -> TokenStream {
    let literal = Literal::i64_suffixed(value);
    if value < 0 {
        quote! { (#literal) }
    } else {
        quote! { #literal }
    }
}

/// The value of a field, as a `u64`.
fn raw(field: Field) -> TokenStream {
    let (word, shift, top) = (decimal(field.word), decimal(field.shift), hex(field.top()));
    if field.shift == 0 {
        quote! { (s[#word] & #top) }
    } else {
        quote! { (s[#word] >> #shift & #top) }
    }
}

/// The word and the shift of the field of `grid` at index `i`.
fn element(grid: Grid) -> (TokenStream, TokenStream) {
    let (word, shift, bits) = (decimal(grid.first.word), decimal(grid.first.shift), decimal(grid.first.bits));
    let per_word = decimal(grid.per_word());
    if grid.length <= grid.per_word() {
        return (quote! { #word }, quote! { (#shift + i * #bits) });
    }
    (quote! { #word + (i / #per_word) as usize }, quote! { (i % #per_word * #bits) })
}

fn trouble(trouble: Trouble) -> TokenStream {
    match trouble {
        Trouble::Fault => quote! { return Err(Trouble::Fault); },
        Trouble::Outgrown => quote! { return Err(Trouble::Outgrown); },
    }
}

/// A term as an `i64` that needs no further brackets.
fn integer(term: &Term, style: Style) -> TokenStream {
    if let Some(truth) = comparison(term, style) {
        return quote! { (#truth as i64) };
    }
    let operands: Vec<TokenStream> = term.operands().map(|operand| integer(operand, style)).collect();
    match (term, &operands[..]) {
        (Term::Const(value), _) => signed(*value),
        (Term::Field(field), _) => {
            let raw = raw(*field);
            quote! { (#raw as i64) }
        }
        (Term::Count(word, mask), _) => {
            let (word, mask) = (decimal(*word), hex(*mask));
            quote! { ((s[#word] & #mask).count_ones() as i64) }
        }
        (Term::Element(grid, _), [index]) => {
            let ((word, shift), top) = (element(*grid), hex(grid.first.top()));
            quote! { ({ let i = #index as u32; s[#word] >> #shift & #top } as i64) }
        }
        (Term::Lookup(offset, _), [index]) => {
            let offset = decimal(*offset);
            quote! { (CODE_CONSTANTS[#offset + #index as usize] as i64) }
        }
        (Term::Occupied(grid, _), [start]) => {
            let (word, shape) = (decimal(grid.first.word), hex(grid.shape()));
            quote! { vm::occupied(s, #word, #shape, #start) }
        }
        (Term::Bound(binder), _) => {
            let binder = decimal(*binder);
            quote! { (r[#binder] as i64) }
        }
        (Term::Temp(temp), _) => {
            let temp = format_ident!("t{temp}");
            quote! { #temp }
        }
        (Term::Unary(UnaryOp::Negate, _), [operand]) => quote! { (-#operand) },
        (Term::Unary(UnaryOp::Complement, _), [operand]) => quote! { (!#operand) },
        (Term::Unary(UnaryOp::Wrap(IntType::U8), _), [operand]) => quote! { (#operand as u8 as i64) },
        (Term::Unary(UnaryOp::Wrap(IntType::I16), _), [operand]) => quote! { (#operand as i16 as i64) },
        (Term::Unary(UnaryOp::Wrap(IntType::I32), _), [operand]) => quote! { (#operand as i32 as i64) },
        (Term::Binary(operator, ..), [left, right]) => arithmetic(*operator, left, right),
        (Term::Sum(_), _) => quote! { (#(#operands)+*) },
        (Term::Checked(_, range, Trouble::Fault), [operand]) if style == Style::Eager => {
            let (min, max) = (signed(range.min), signed(range.max));
            quote! { ({ let v = #operand; let bad = (v < #min) | (v > #max); fault |= live & bad; if bad { #min } else { v } }) }
        }
        (Term::NonZero(_), [operand]) if style == Style::Eager => {
            quote! { ({ let v = #operand; fault |= live & (v == 0); v }) }
        }
        (Term::Checked(_, range, kind), [operand]) => {
            let (min, max, fail) = (signed(range.min), signed(range.max), trouble(*kind));
            quote! { ({ let v = #operand; if v < #min || v > #max { #fail } v }) }
        }
        (Term::NonZero(_), [operand]) => quote! { ({ let v = #operand; if v == 0 { return Err(Trouble::Fault); } v }) },
        _ => unreachable!("the other terms are comparisons"),
    }
}

fn arithmetic(operator: BinaryOp, left: &TokenStream, right: &TokenStream) -> TokenStream {
    match operator {
        BinaryOp::Add => quote! { (#left + #right) },
        BinaryOp::Sub => quote! { (#left - #right) },
        BinaryOp::Mul => quote! { (#left * #right) },
        BinaryOp::Div => quote! { vm::divide(#left, #right) },
        BinaryOp::Rem => quote! { vm::remainder(#left, #right) },
        BinaryOp::Shl => quote! { (#left << (#right & 63)) },
        BinaryOp::Shr => quote! { (#left >> (#right & 63)) },
        BinaryOp::BitAnd => quote! { (#left & #right) },
        BinaryOp::BitOr => quote! { (#left | #right) },
        BinaryOp::BitXor => quote! { (#left ^ #right) },
        _ => unreachable!("the other operators compare"),
    }
}

/// A term as a `bool` that needs no further brackets.
fn boolean(term: &Term, style: Style) -> TokenStream {
    comparison(term, style).unwrap_or_else(|| {
        let value = integer(term, style);
        quote! { (#value != 0) }
    })
}

/// A term as a `bool`, if that is its nature.
fn comparison(term: &Term, style: Style) -> Option<TokenStream> {
    Some(match term {
        Term::Within(field, low, high) => within(*field, *low, *high),
        Term::Deadlock => quote! { deadlock },
        Term::Seek(binder, size, operands) => seek(*binder, *size, operands),
        Term::Unary(UnaryOp::Not, operand) => {
            let operand = boolean(operand, style);
            quote! { (!#operand) }
        }
        Term::Binary(operator, left, right) => {
            let operator = match operator {
                BinaryOp::Eq => quote! { == },
                BinaryOp::Ne => quote! { != },
                BinaryOp::Lt => quote! { < },
                BinaryOp::Le => quote! { <= },
                BinaryOp::Gt => quote! { > },
                BinaryOp::Ge => quote! { >= },
                _ => return None,
            };
            let (left, right) = (integer(left, style), integer(right, style));
            quote! { (#left #operator #right) }
        }
        Term::And(operands) | Term::Or(operands) => junction(term, operands, style),
        _ => return None,
    })
}

fn junction(term: &Term, operands: &[Term], style: Style) -> TokenStream {
    let (is_and, operands) = (matches!(term, Term::And(_)), operands.iter().map(|operand| boolean(operand, style)));
    // Without checks and loops nothing needs to be skipped, and evaluating all beats a branch that is hard to predict.
    match (term.can_fail() || term.has_loop(), style, is_and) {
        (false, _, true) => quote! { (#(#operands)&*) },
        (false, _, false) => quote! { (#(#operands)|*) },
        (true, Style::Lazy, true) => quote! { (#(#operands)&&*) },
        (true, Style::Lazy, false) => quote! { (#(#operands)||*) },
        (true, Style::Eager, true) => quote! { ({ #(let live = live & #operands;)* live }) },
        (true, Style::Eager, false) => quote! { ({ #(let live = live & !#operands;)* !live }) },
    }
}

fn seek(binder: u32, size: u32, [from, jump, test]: &[Term; 3]) -> TokenStream {
    let (binder, size, from, jump, test) = (
        decimal(binder),
        decimal(size),
        integer(from, Style::Lazy),
        integer(jump, Style::Lazy),
        boolean(test, Style::Lazy),
    );
    quote! {
        ({
            r[#binder] = #from as u64;
            while r[#binder] < #size {
                r[#binder] = #jump as u64;
                if r[#binder] >= #size || #test { break; }
                r[#binder] += 1;
            }
            r[#binder] < #size
        })
    }
}

fn within(field: Field, low: u32, high: u32) -> TokenStream {
    let (raw, from, to, span) = (raw(field), decimal(low), decimal(high), decimal(high - low));
    match (low, u64::from(high) == field.top()) {
        _ if low == high => quote! { (#raw == #from) },
        (0, _) => quote! { (#raw <= #to) },
        (_, true) => quote! { (#raw >= #from) },
        _ => quote! { (#raw - #from <= #span) },
    }
}

fn action(action: &Action) -> TokenStream {
    match action {
        Action::Update(field, change) => update(*field, *change),
        Action::Store(field, value) => {
            let (word, shift, value) = (decimal(field.word), decimal(field.shift), integer(value, Style::Lazy));
            let mask = hex(field.mask());
            quote! { s[#word] = s[#word] & !#mask | (#value as u64) << #shift & #mask; }
        }
        Action::StoreElement(grid, index, value) => {
            let ((word, shift), top) = (element(*grid), hex(grid.first.top()));
            let (index, value) = (integer(index, Style::Lazy), integer(value, Style::Lazy));
            quote! {
                let (i, v) = (#index as u32, #value as u64);
                s[#word] = s[#word] & !(#top << #shift) | (v & #top) << #shift;
            }
        }
        Action::Discard(term) => {
            let value = integer(term, Style::Lazy);
            quote! { let _ = #value; }
        }
        Action::Let(temp, value) => {
            let (temp, value) = (format_ident!("t{temp}"), integer(value, Style::Lazy));
            quote! { let #temp = #value; }
        }
        Action::If(condition, then, otherwise) => {
            let (condition, then, otherwise) =
                (boolean(condition, Style::Lazy), then.iter().map(self::action), otherwise.iter().map(self::action));
            quote! { if #condition { #(#then)* } else { #(#otherwise)* } }
        }
        Action::Fail(kind) => trouble(*kind),
    }
}

fn update(field: Field, update: Update) -> TokenStream {
    let (word, raw, mask, overflow) = (decimal(field.word), raw(field), hex(field.mask()), trouble(Trouble::Outgrown));
    let shifted = |value: u64| hex(value << field.shift);
    match update {
        Update::Set(value) => {
            let bits = shifted(value);
            quote! { s[#word] = s[#word] & !#mask | #bits; }
        }
        Update::Occupy(code) => {
            let bits = shifted(code);
            quote! { if #raw != 0 { #overflow } s[#word] |= #bits; }
        }
        Update::Add(amount @ ..0) => {
            let bits = shifted(amount.unsigned_abs());
            quote! { s[#word] -= #bits; }
        }
        Update::Add(amount) => {
            let (most, bits) = (decimal(field.top() - amount as u64), shifted(amount as u64));
            quote! { if #raw > #most { #overflow } s[#word] += #bits; }
        }
    }
}
