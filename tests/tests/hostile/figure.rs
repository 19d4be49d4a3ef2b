//! Right answers, each with the error that is allowed in it.

use hmm::emission::{Parameter, Parameters};
use hmm::number::Real;

pub const TOLERANCE: f64 = 1e-9;

const MEANS: [&str; 4] = ["mean", "means", "log_mean", "location"];
const VARIANCES: [&str; 3] = ["variance", "variances", "log_variance"];

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub quantity: &'static str,
    pub value: f64,
    /// What errors are measured against: 1 where they are absolute.
    scale: f64,
}

pub fn ulp(x: f64) -> f64 {
    x.abs().next_up() - x.abs()
}

impl Figure {
    pub fn probability(quantity: &'static str, value: f64) -> Self {
        Self { quantity, value, scale: 1.0 }
    }

    pub fn logarithm(quantity: &'static str, value: f64) -> Self {
        Self { quantity, value, scale: value.abs().max(1.0) }
    }

    /// Each term has its own tolerance, times its weight.
    pub fn weighted_sum(quantity: &'static str, terms: &[(f64, Self)]) -> Self {
        let sum =
            |part: fn(&Self) -> f64| terms.iter().map(|(weight, own)| weight * part(own)).sum();
        Self { quantity, value: sum(|own| own.value), scale: sum(|own| own.scale) }
    }

    fn relative(quantity: &'static str, value: f64) -> Self {
        Self { quantity, value, scale: value.abs().max(f64::MIN_POSITIVE) }
    }

    /// A mean is measured against its deviation, and allowed 8 ulp more.
    fn mean(value: f64, deviation: f64) -> Self {
        Self { quantity: "updated mean", value, scale: deviation + 8.0 * ulp(value) / TOLERANCE }
    }

    /// The error of `got`, to compare with the tolerance. That of a NaN is infinite.
    pub fn error(&self, got: f64) -> f64 {
        let error = if got == self.value { 0.0 } else { (got - self.value).abs() / self.scale };
        if error.is_nan() { f64::INFINITY } else { error }
    }
}

/// Every number of a family, at any depth.
pub fn parameter_figures(parameters: &Parameters<f64>) -> Vec<Figure> {
    let (mut figures, deviations) = (Vec::new(), deviations(parameters));
    for (name, parameter) in &parameters.fields {
        let values = numbers(parameter).into_iter();
        match (&**name, parameter) {
            (_, Parameter::Family(inner)) => figures.extend(parameter_figures(inner)),
            (_, Parameter::Families(all)) => figures.extend(all.iter().flat_map(parameter_figures)),
            (_, Parameter::Probabilities(_)) => {
                figures.extend(values.map(|p| Figure::probability("updated emission", p)));
            }
            ("probability" | "zero", _) => {
                figures.extend(values.map(|p| Figure::probability("updated emission", p)));
            }
            ("mean", _) if parameters.family == "VonMises" => {
                let point = values.flat_map(|angle| [angle.cos(), angle.sin()]);
                figures.extend(point.map(|x| Figure::probability("updated direction", x)));
            }
            (name, _) if MEANS.contains(&name) && !deviations.is_empty() => {
                figures.extend(values.zip(&deviations).map(|(mean, &sd)| Figure::mean(mean, sd)));
            }
            (name, _) if VARIANCES.contains(&name) => {
                figures.extend(values.map(|value| Figure::relative("updated variance", value)));
            }
            ("coefficients", _) => {
                // The intercept is the mean where the covariates are 0.
                let mut values = values;
                figures.extend(values.next().map(|mean| Figure::mean(mean, deviations[0])));
                figures.extend(values.map(|slope| Figure::relative("updated parameter", slope)));
            }
            ("covariance", _) => {
                let scales = deviations.iter().flat_map(|a| deviations.iter().map(move |b| a * b));
                let entry = |(value, scale)| Figure { quantity: "updated variance", value, scale };
                figures.extend(values.zip(scales).map(entry));
            }
            // So small a mean rests on counts that floats drop, and is measured as a rate is.
            ("mean", Parameter::Number(mean @ ..1e-250))
                if parameters.family == "NegativeBinomial" =>
            {
                figures.push(Figure::mean(*mean, mean.sqrt()));
            }
            ("rate", _) if parameters.family == "Poisson" => {
                figures.extend(values.map(|rate| Figure::mean(rate, rate.sqrt().max(rate))));
            }
            _ => figures.extend(values.map(|value| Figure::relative("updated parameter", value))),
        }
    }
    figures
}

/// The least ratio of a deviation to the smallest that `f64` takes: above 1, it has not collapsed.
pub fn room_to_collapse(parameters: &Parameters<f64>) -> f64 {
    // A scale is held as it is, so it can be smaller than the root of the least variance.
    let least =
        if parameters.get("scale").is_ok() { f64::MIN_POSITIVE } else { f64::MIN_POSITIVE.sqrt() };
    let own = deviations(parameters).into_iter().zip(named(parameters, &MEANS));
    let own = own.map(|(deviation, mean)| deviation / (4.0 * ulp(mean)).max(least));
    let inner = parameters.fields.iter().flat_map(|(_, parameter)| match parameter {
        Parameter::Family(inner) => std::slice::from_ref(inner),
        Parameter::Families(all) => all,
        _ => &[],
    });
    own.chain(inner.map(room_to_collapse)).fold(f64::INFINITY, f64::min)
}

fn deviations(parameters: &Parameters<f64>) -> Vec<f64> {
    let covariance = parameters.matrix("covariance").unwrap_or_default().iter().enumerate();
    let variances = covariance.map(|(i, row)| row[i]).chain(named(parameters, &VARIANCES));
    variances.map(f64::sqrt).chain(named(parameters, &["scale"])).collect()
}

fn named(parameters: &Parameters<f64>, names: &[&str]) -> Vec<f64> {
    let fields = parameters.fields.iter().filter(|(name, _)| names.contains(&&**name));
    fields.flat_map(|(_, parameter)| numbers(parameter)).collect()
}

fn numbers(parameter: &Parameter<f64>) -> Vec<f64> {
    match parameter {
        Parameter::Number(value) => vec![*value],
        Parameter::Vector(all) | Parameter::Probabilities(all) => all.clone(),
        Parameter::Matrix(rows) => rows.concat(),
        _ => Vec::new(),
    }
}

/// The same parameters as floats.
pub fn rounded<T: Real>(parameters: &Parameters<T>) -> Parameters<f64> {
    let list = |values: &Vec<T>| values.iter().map(T::to_f64).collect();
    let field = |parameter: &Parameter<T>| match parameter {
        Parameter::Number(value) => Parameter::Number(value.to_f64()),
        Parameter::Whole(value) => Parameter::Whole(*value),
        Parameter::Vector(values) => Parameter::Vector(list(values)),
        Parameter::Probabilities(values) => Parameter::Probabilities(list(values)),
        Parameter::Matrix(rows) => Parameter::Matrix(rows.iter().map(list).collect()),
        Parameter::Family(inner) => Parameter::Family(rounded(inner)),
        Parameter::Families(all) => Parameter::Families(all.iter().map(rounded).collect()),
    };
    let fields = parameters.fields.iter().map(|(name, own)| (name.clone(), field(own)));
    Parameters { family: parameters.family.clone(), fields: fields.collect() }
}
