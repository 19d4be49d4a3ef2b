//! A model as it was written. Nothing here has been checked but its grammar.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Attribute, Lit, Path, Visibility};

/// A node with its source, for errors to point at.
pub struct Written<T> {
    pub node: T,
    pub tokens: TokenStream,
}

impl<T> ToTokens for Written<T> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

pub struct Model {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    /// A constant whose value could not be read has `None`.
    pub constants: Vec<(Ident, Option<Expr>)>,
    pub states: Option<Labels>,
    pub symbols: Option<Labels>,
    pub start: Option<(Ident, Value)>,
    pub transitions: Option<Section<Transition>>,
    pub emissions: Option<Section<Rule>>,
    pub freeze: Option<Section<Part>>,
    pub tie: Option<Section<Part>>,
    /// The sections that were written but could not be read.
    pub unread: Vec<String>,
    /// The sections that were written twice. Only the first is kept.
    pub repeated: Vec<String>,
}

/// `states Weather { Cold, Hot }`
pub struct Labels {
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    pub labels: Vec<Label>,
    /// False if a syntax error hides some of them.
    pub complete: bool,
}

/// `Cold`, `Match[40]` or `A = 'A' | 'a'`
pub struct Label {
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    pub shape: Vec<Expr>,
    pub spellings: Vec<Lit>,
}

pub struct Section<T> {
    pub keyword: Ident,
    pub items: Vec<Item<T>>,
}

pub enum Item<T> {
    One(T),
    For {
        variable: Ident,
        range: Box<Written<Range>>,
        body: Vec<Item<T>>,
    },
    /// Stands where a syntax error was reported.
    Unread,
}

/// `Cold | Hot => value`
pub struct Rule {
    pub states: Selection,
    pub value: Value,
}

pub enum Transition {
    Row(Rule),
    /// `A -> B -> C`
    Edges(Vec<Selection>),
    /// `left_to_right(Match, skip: 1)`
    Topology {
        name: Ident,
        states: Option<Selection>,
        skip: Option<Expr>,
    },
}

/// `emissions[Cold].mean` or `transitions[Cold -> Hot]`
pub type Part = Written<PartNode>;

pub struct PartNode {
    pub section: Ident,
    pub states: Option<Selection>,
    pub targets: Option<Selection>,
    /// What follows the dot: a symbol, or the steps of a parameter's path.
    pub field: Option<Written<Vec<Pattern>>>,
}

/// Patterns joined by `|`.
pub type Selection = Written<Vec<Pattern>>;

/// `_`, `Cold`, `Match[i + 1]` or `Phone[..][0]`
pub type Pattern = Written<PatternNode>;

pub struct PatternNode {
    pub name: Ident,
    pub indices: Vec<Written<Index>>,
}

pub enum Index {
    One(Expr),
    Range(Range),
}

pub struct Range {
    pub from: Option<Expr>,
    pub to: Option<Expr>,
    pub inclusive: bool,
}

pub type Value = Written<ValueNode>;

pub enum ValueNode {
    Number(Expr),
    /// `{ Cold: 0.8, Hot }`
    Row(Vec<(Selection, Option<Expr>)>),
    List(Vec<Value>),
    /// `[0; 12]`
    Repeat(Box<Value>, Expr),
    Family {
        path: Path,
        fields: Vec<(Ident, Value)>,
    },
    Tuple(Vec<Value>),
}

pub type Expr = Written<ExprNode>;

pub enum ExprNode {
    /// Base-10 digits, with any point and exponent.
    Literal(String),
    Name(Ident),
    Negative(Box<Expr>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expr>, Vec<(char, Expr)>),
}

impl Model {
    pub fn is_unread(&self, section: &str) -> bool {
        self.unread.iter().any(|unread| unread == section)
    }

    pub fn is_repeated(&self, section: &str) -> bool {
        self.repeated.iter().any(|repeated| repeated == section)
    }
}

impl Expr {
    /// Whether this is `rest` or `uniform`, which ask for an equal share of what remains of 1.
    pub fn is_share(&self) -> bool {
        matches!(&self.node, ExprNode::Name(name) if name == "rest" || name == "uniform")
    }
}

impl Value {
    pub fn is_share(&self) -> bool {
        matches!(&self.node, ValueNode::Number(number) if number.is_share())
    }
}

impl Selection {
    pub fn is_wildcard(&self) -> bool {
        matches!(&self.node[..], [only] if only.node.name == "_" && only.node.indices.is_empty())
    }
}

impl<T> Section<T> {
    /// Whether every line is visited even when some have errors, as it is without loops.
    pub fn is_plain(&self) -> bool {
        self.items.iter().all(|item| matches!(item, Item::One(_)))
    }
}
