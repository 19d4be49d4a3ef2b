//! What a family says of its parameters, so that a `Learner` can keep them from degenerate values.

/// The most distinct values from which a resolution is read.
const MOST_VALUES: usize = 1 << 16;

/// Values closer than this share of the data's range are repeats of one value.
const REPEAT: f64 = 1e-9;

/// The gap between two or three levels says little of rounding, and states as wide as it would
/// overlap. So a gap counts as at most this share of the range.
const COARSEST: f64 = 0.25;

/// How a [`Learner`](crate::Learner) keeps one parameter from a degenerate value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Safeguard {
    /// It stays at or above this: one value for a number, or one for each dimension.
    Floor(Vec<f64>),
    /// A number stays at or below this, and takes it where its estimate is infinite.
    Ceiling(f64),
    /// The probabilities of outcomes, which the tally's sums count in order. A lone number is the
    /// probability of the first of two.
    Outcomes,
    /// The probability of what the tally's first sum counts, out of its total.
    Share,
    /// A number that at 0 rules out every count but 0. The tally's first sum adds the counts up.
    Rate,
}

impl Safeguard {
    fn is_bound(&self) -> bool {
        matches!(self, Self::Floor(_) | Self::Ceiling(_))
    }
}

/// The [`Safeguard`]s of a family, by the names of its parameters.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Safeguards(Vec<(String, Safeguard)>);

impl Safeguards {
    /// None at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a parameter's safeguard, if it has one.
    pub fn with(mut self, parameter: &str, safeguard: impl Into<Option<Safeguard>>) -> Self {
        self.0.extend(safeguard.into().map(|safeguard| (parameter.into(), safeguard)));
        self
    }

    /// Adds those of another family, whose paths gain a prefix.
    pub(super) fn and(mut self, prefix: &str, other: Self) -> Self {
        self.0.extend(other.0.into_iter().map(|(path, own)| (format!("{prefix}{path}"), own)));
        self
    }

    pub(crate) fn has_bounds(&self) -> bool {
        self.0.iter().any(|(_, safeguard)| safeguard.is_bound())
    }

    /// Drops the floors and ceilings.
    pub(crate) fn unbounded(mut self) -> Self {
        self.0.retain(|(_, safeguard)| !safeguard.is_bound());
        self
    }

    /// That of the parameter at a path. The components of a mixture share theirs.
    pub(crate) fn get(&self, path: &str) -> Option<&Safeguard> {
        let steps = || path.split('.').filter(|step| !step.starts_with("components["));
        self.0.iter().find(|(own, _)| own.split('.').eq(steps())).map(|(_, safeguard)| safeguard)
    }
}

/// The deviation of the error that rounding may have put into these values: their least gap, or
/// a quarter of their range if that is less, over √12. No state can be known to be narrower.
///
/// Values closer than 10⁻⁹ of their range are repeats. There is no result if all are.
///
/// ```
/// let deviation = hmm::emission::resolution([3.0, 1.0, 1.5, 1.0 + 1e-12]);
/// assert_eq!(deviation, Some(0.5 / 12f64.sqrt()));
/// ```
pub fn resolution(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values = distinct(values);
    let (mut level, mut least) = (*values.first()?, f64::INFINITY);
    // A wild value or two must not make repeats of all the others.
    let wild = if values.len() < 16 { 0 } else { 2 };
    let repeat = REPEAT * values[values.len() - 1 - wild] - REPEAT * values[wild];
    for &x in &values {
        if x - level > repeat.max(4.0 * f64::EPSILON * x.abs()) {
            (least, level) = (least.min(x - level), x);
        }
    }
    least.is_finite().then(|| least.min(COARSEST * level - COARSEST * values[0]) / 12f64.sqrt())
}

fn distinct(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let (mut values, mut distinct) = (values.into_iter().filter(|x| x.is_finite()), Vec::new());
    loop {
        let known = distinct.len();
        distinct.extend(values.by_ref().take(MOST_VALUES));
        let is_all = distinct.len() - known < MOST_VALUES;
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        if is_all || distinct.len() >= MOST_VALUES / 2 {
            return distinct;
        }
    }
}

/// The [`resolution`] of the logarithms of the values above 0.
pub(super) fn log_resolution(values: &[&f64]) -> Option<f64> {
    let values = values.iter().map(|x| **x);
    // One value beside zeros is known as well as its distance from them says.
    resolution(values.clone().map(f64::ln))
        .or_else(|| Some(resolution(values.clone())? / values.fold(0.0, f64::max)))
}

/// The least variance of one dimension of this resolution.
pub(super) fn least_variance(resolution: Option<f64>) -> Option<Safeguard> {
    resolution.map(|deviation| Safeguard::Floor(vec![deviation * deviation]))
}

/// The ceiling of a parameter that is one over a variance.
pub(super) fn most_precision(resolution: Option<f64>) -> Option<Safeguard> {
    resolution.map(|deviation| Safeguard::Ceiling(deviation.powi(-2)))
}

/// The least variance of each dimension. One that is constant takes the least of the others'.
pub(super) fn least_variances(vectors: &[&[f64]]) -> Option<Safeguard> {
    let of =
        |dimension: usize| resolution(vectors.iter().filter_map(|x| x.get(dimension).copied()));
    let own: Vec<_> = (0..vectors.first()?.len()).map(of).collect();
    let least = own.iter().flatten().copied().reduce(f64::min)?;
    Some(Safeguard::Floor(own.into_iter().map(|own| own.unwrap_or(least).powi(2)).collect()))
}
