//! A model as it is meant: names resolved to indices, loops unrolled, numbers exact.

use std::collections::BTreeMap;

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Attribute, Path};

pub type Exact = num_rational::BigRational;

/// The entries of a row that are not zero, by column.
pub type Row = BTreeMap<usize, Exact>;

/// The column of a transition row that holds `end`.
pub const END: usize = usize::MAX - 1;
/// The column of a transition row that holds `leak`.
pub const LEAK: usize = usize::MAX;

/// The states or the symbols.
pub struct Labels {
    pub noun: &'static str,
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    pub variants: Vec<Variant>,
    pub arrays: Vec<Array>,
    /// False if an error hides some variants, so that a name that is not found may be one of them.
    pub complete: bool,
}

pub struct Variant {
    pub attributes: Vec<Attribute>,
    pub name: Ident,
}

/// A run of variants, the last index moving fastest.
pub struct Array {
    pub name: Ident,
    pub constant: Ident,
    pub first: usize,
    pub shape: Vec<usize>,
}

impl Array {
    pub fn members(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.shape.iter().product::<usize>()
    }
}

impl Labels {
    pub fn len(&self) -> usize {
        self.variants.len()
    }

    pub fn name_of(&self, index: usize) -> String {
        match index {
            END => "end".to_owned(),
            LEAK => "leak".to_owned(),
            _ => self.variants[index].name.unraw().to_string(),
        }
    }

    pub fn names(&self, indices: impl IntoIterator<Item = usize>) -> Vec<String> {
        indices.into_iter().map(|index| self.name_of(index)).collect()
    }
}

/// How text is cut into symbols.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Char,
    Byte,
    Word,
}

/// Each spelling with its symbol; one with none stands for a missing observation.
pub struct Spellings {
    pub unit: Unit,
    pub table: Vec<(Vec<u8>, Option<usize>)>,
}

/// Every number of a valid model.
#[derive(Default)]
pub struct Tables {
    pub start: Row,
    pub transitions: Vec<Row>,
    /// Each emission as written, with the states that it covers.
    pub emissions: Vec<(Vec<usize>, Family)>,
    pub constraints: Vec<Constraint>,
}

#[derive(Clone)]
pub struct Family {
    pub kind: Kind,
    pub fields: Vec<(String, Parameter)>,
}

#[derive(Clone)]
pub enum Kind {
    /// A row over the declared symbols.
    Symbols,
    BuiltIn(Ident),
    Custom(Path),
    Tuple,
}

#[derive(Clone)]
pub enum Parameter {
    Number(Exact),
    Vector(Vec<Exact>),
    Probabilities(Vec<Exact>),
    Matrix(Vec<Vec<Exact>>),
    Family(Family),
    Families(Vec<Family>),
}

pub enum Constraint {
    FreezeStart,
    FreezeStartEntry(usize),
    FreezeRow(usize),
    FreezeTransition(usize, usize),
    FreezeEnd(usize),
    FreezeEmission(usize),
    FreezeSymbol(usize, usize),
    FreezeParameter(usize, String),
    TieRows(Vec<usize>),
    TieEmissions(Vec<usize>),
    TieParameter(Vec<usize>, String),
}

impl Family {
    /// The name that the family's type answers to at run time.
    pub fn name(&self) -> String {
        match &self.kind {
            Kind::Symbols => "Categorical".to_owned(),
            Kind::Tuple => "Tuple".to_owned(),
            Kind::BuiltIn(name) => name.to_string(),
            Kind::Custom(path) => {
                path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
            }
        }
    }

    pub fn field(&self, name: &str) -> Option<&Parameter> {
        self.fields.iter().find(|(field, _)| field == name).map(|(_, value)| value)
    }

    /// Every parameter that holds numbers, here and in the families inside, with its path: its
    /// name after any places in tuples and mixtures, as in `parts[1].mean`.
    pub fn leaves(&self) -> Vec<(String, &Parameter)> {
        let has_places = matches!(&*self.name(), "Tuple" | "Mixture");
        let mut leaves = Vec::new();
        for (name, value) in &self.fields {
            leaves.extend(value.families().is_empty().then(|| (name.clone(), value)));
            for (index, family) in value.families().iter().enumerate() {
                let place = if has_places { format!("{name}[{index}].") } else { String::new() };
                leaves.extend(
                    family.leaves().into_iter().map(|(path, x)| (place.clone() + &path, x)),
                );
            }
        }
        leaves
    }

    /// The parameters whose paths have every step of `name`, in order.
    pub fn selected(&self, name: &str) -> Vec<&Parameter> {
        let selects = |path: &str| {
            let mut steps = path.split('.');
            name.split('.').all(|wanted| steps.any(|step| step == wanted))
        };
        self.leaves().into_iter().filter(|(path, _)| selects(path)).map(|(_, x)| x).collect()
    }

    /// Every number in it.
    pub fn numbers(&self) -> impl Iterator<Item = &Exact> {
        self.fields.iter().flat_map(|(_, value)| match value {
            Parameter::Number(number) => vec![number],
            Parameter::Vector(list) | Parameter::Probabilities(list) => list.iter().collect(),
            Parameter::Matrix(rows) => rows.iter().flatten().collect(),
            _ => value.families().iter().flat_map(Self::numbers).collect(),
        })
    }

    /// The families directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Family> {
        self.fields.iter().flat_map(|(_, value)| value.families())
    }
}

impl Parameter {
    pub fn families(&self) -> &[Family] {
        match self {
            Self::Family(family) => std::slice::from_ref(family),
            Self::Families(families) => families,
            _ => &[],
        }
    }

    /// The length of a list.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Vector(numbers) | Self::Probabilities(numbers) => Some(numbers.len()),
            Self::Matrix(rows) => Some(rows.len()),
            Self::Families(families) => Some(families.len()),
            Self::Number(_) | Self::Family(_) => None,
        }
    }
}

impl Tables {
    pub fn emission(&self, state: usize) -> Option<&Family> {
        self.emissions.iter().find(|(states, _)| states.contains(&state)).map(|(_, family)| family)
    }
}
