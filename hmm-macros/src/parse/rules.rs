//! The lines of `transitions`, `emissions`, `freeze` and `tie`, and the loops around them.

use proc_macro2::{Delimiter, TokenTree};
use syn::parse::ParseStream;
use syn::{Error, Ident, Result, Token, token};

use super::expr::{expr, index, name, selection, separated};
use super::value::value;
use super::{eat, inside, recover, separator, written};
use crate::report::Report;
use crate::syntax::{Index, Item, Part, PartNode, Rule, Transition, Written};

type Line<T> = fn(ParseStream) -> Result<T>;

/// `{ line, for i in 0..n { line, line } line }`
pub fn block<T>(input: ParseStream, report: &mut Report, line: Line<T>) -> Result<Vec<Item<T>>> {
    inside(input, Delimiter::Brace, |input| {
        let mut items = Vec::new();
        while !input.is_empty() {
            let resume = |input: ParseStream| input.peek(Token![for]) || eat::<Token![,]>(input);
            let item = recover(input, report, resume, |input, report| item(input, report, line));
            items.push(item.unwrap_or(Item::Unread));
        }
        Ok(items)
    })
}

fn item<T>(input: ParseStream, report: &mut Report, line: Line<T>) -> Result<Item<T>> {
    if !eat::<Token![for]>(input) {
        let Written { node, tokens } = written(input, line)?;
        // As in a `match`, the comma after a closing brace is optional.
        let last = tokens.into_iter().last();
        let closed = matches!(last, Some(TokenTree::Group(g)) if g.delimiter() == Delimiter::Brace);
        if !closed || input.peek(Token![,]) {
            separator(input)?;
        }
        return Ok(Item::One(node));
    }
    let variable = input.parse()?;
    input.parse::<Token![in]>()?;
    let range = written(input, |input| match index(input)? {
        Index::Range(range) if range.from.is_some() && range.to.is_some() => Ok(range),
        _ => Err(Error::new(Ident::span(&variable), "a loop needs a range, such as `0..5`")),
    })?;
    let body = block(input, report, line)?;
    eat::<Token![,]>(input);
    Ok(Item::For { variable, range: Box::new(range), body })
}

pub fn rule(input: ParseStream) -> Result<Rule> {
    let states = selection(input)?;
    input.parse::<Token![=>]>()?;
    Ok(Rule { states, value: value(input)? })
}

pub fn transition(input: ParseStream) -> Result<Transition> {
    let ahead = input.fork();
    if ahead.parse::<Ident>().is_ok()
        && (ahead.is_empty() || ahead.peek(Token![,]) || ahead.peek(token::Paren))
    {
        return topology(input);
    }
    let states = selection(input)?;
    if eat::<Token![=>]>(input) {
        return Ok(Transition::Row(Rule { states, value: value(input)? }));
    }
    if !input.peek(Token![->]) {
        return Err(input.error("expected `=>` and a row, or `->` and the next state"));
    }
    let mut stops = vec![states];
    while eat::<Token![->]>(input) {
        stops.push(selection(input)?);
    }
    Ok(Transition::Edges(stops))
}

pub fn topology(input: ParseStream) -> Result<Transition> {
    let name = input.parse()?;
    let (mut states, mut skip) = (None, None);
    if input.peek(token::Paren) {
        inside(input, Delimiter::Parenthesis, |input| {
            if !input.is_empty() && !input.peek2(Token![:]) {
                states = Some(selection(input)?);
                separator(input)?;
            }
            if !input.is_empty() {
                let option: Ident = input.parse()?;
                if option != "skip" {
                    return Err(Error::new(
                        option.span(),
                        "expected `skip: n`; join states by `|`",
                    ));
                }
                input.parse::<Token![:]>()?;
                skip = Some(expr(input)?);
            }
            separator(input)
        })?;
    }
    Ok(Transition::Topology { name, states, skip })
}

pub fn part(input: ParseStream) -> Result<Part> {
    written(input, |input| {
        let section = name(input, "`start`, `transitions` or `emissions`")?;
        let mut part = PartNode { section, states: None, targets: None, field: None };
        if input.peek(token::Bracket) {
            inside(input, Delimiter::Bracket, |input| {
                part.states = Some(selection(input)?);
                part.targets = eat::<Token![->]>(input).then(|| selection(input)).transpose()?;
                Ok(())
            })?;
        }
        part.field = eat::<Token![.]>(input).then(|| separated::<Token![.]>(input)).transpose()?;
        Ok(part)
    })
}
