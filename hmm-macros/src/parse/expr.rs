//! Arithmetic, ranges, and the patterns that select states and symbols.

use proc_macro2::{Delimiter, Ident, Punct};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Lit, Result, Token, token};

use super::{eat, inside, written};
use crate::limits;
use crate::syntax::{Expr, ExprNode, Index, Pattern, PatternNode, Range, Selection};

pub fn expr(input: ParseStream) -> Result<Expr> {
    chain(input, "+-", |input| chain(input, "*/%", signed))
}

fn chain(
    input: ParseStream,
    operators: &str,
    operand: fn(ParseStream) -> Result<Expr>,
) -> Result<Expr> {
    written(input, |input| {
        let first = operand(input)?;
        let mut others = Vec::new();
        while input.cursor().punct().is_some_and(|(next, _)| operators.contains(next.as_char())) {
            others.push((input.parse::<Punct>()?.as_char(), operand(input)?));
        }
        Ok(if others.is_empty() { first.node } else { ExprNode::Chain(Box::new(first), others) })
    })
}

fn signed(input: ParseStream) -> Result<Expr> {
    written(input, |input| {
        if !is_forwarded(input) && eat::<Token![-]>(input) {
            Ok(ExprNode::Negative(Box::new(written(input, atom)?)))
        } else {
            atom(input)
        }
    })
}

/// An expression passed on by another macro comes in invisible parentheses.
fn is_forwarded(input: ParseStream) -> bool {
    input.cursor().group(Delimiter::None).is_some()
}

fn atom(input: ParseStream) -> Result<ExprNode> {
    if is_forwarded(input) {
        Ok(inside(input, Delimiter::None, expr)?.node)
    } else if input.peek(token::Paren) {
        Ok(inside(input, Delimiter::Parenthesis, expr)?.node)
    } else if input.peek(syn::Ident) {
        Ok(ExprNode::Name(input.parse()?))
    } else {
        literal(input)
    }
}

fn literal(input: ParseStream) -> Result<ExprNode> {
    let expected = input.error("expected a number, such as `0.25` or `1/3`");
    let Some((token, _)) = input.cursor().literal() else { return Err(expected) };
    if token.to_string().len() > limits::DIGITS {
        return Err(input.error(format!("a number may have {} digits at most", limits::DIGITS)));
    }
    let literal = input.parse()?;
    let (digits, suffix) = match &literal {
        Lit::Int(number) => (number.base10_digits(), number.suffix()),
        Lit::Float(number) => (number.base10_digits(), number.suffix()),
        _ => return Err(expected),
    };
    if !suffix.is_empty() {
        let message = format!("numbers here are exact and have no type; remove `{suffix}`");
        return Err(Error::new(literal.span(), message));
    }
    Ok(ExprNode::Literal(digits.to_owned()))
}

pub fn index(input: ParseStream) -> Result<Index> {
    let from = if input.peek(Token![..]) { None } else { Some(expr(input)?) };
    match from {
        Some(only) if !input.peek(Token![..]) => Ok(Index::One(only)),
        from => {
            let inclusive = eat::<Token![..=]>(input);
            if !inclusive {
                input.parse::<Token![..]>()?;
            }
            let open = !inclusive && (input.is_empty() || input.peek(token::Brace));
            let to = if open { None } else { Some(expr(input)?) };
            Ok(Index::Range(Range { from, to, inclusive }))
        }
    }
}

/// Any number of `[..]`.
pub fn subscripts<T>(
    input: ParseStream,
    subscript: impl Fn(ParseStream) -> Result<T>,
) -> Result<Vec<T>> {
    let mut subscripts = Vec::new();
    while input.peek(token::Bracket) {
        subscripts.push(inside(input, Delimiter::Bracket, &subscript)?);
    }
    Ok(subscripts)
}

/// Any identifier: keywords and `_` get a better message later.
pub fn name(input: ParseStream, expected: &str) -> Result<Ident> {
    Ident::parse_any(input).map_err(|_| input.error(format!("expected {expected}")))
}

fn pattern(input: ParseStream) -> Result<Pattern> {
    written(input, |input| {
        let name = name(input, "a name")?;
        Ok(PatternNode { name, indices: subscripts(input, |input| written(input, index))? })
    })
}

pub fn selection(input: ParseStream) -> Result<Selection> {
    separated::<Token![|]>(input)
}

/// Patterns with a `Between` between each two.
pub fn separated<Between: Parse + token::Token>(input: ParseStream) -> Result<Selection> {
    written(input, |input| {
        let mut patterns = vec![pattern(input)?];
        while eat::<Between>(input) {
            patterns.push(pattern(input)?);
        }
        Ok(patterns)
    })
}
