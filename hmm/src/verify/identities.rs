//! Every identity, for a model and its data.

use num_traits::{One, Zero};

use super::{Evidence, Report, Sides};
use crate::emission::probabilities::sum;
use crate::emission::{Convert, Emission, Sequence, Step};
use crate::error::error;
use crate::model::{Hmm, States};
use crate::number::{Exact, Ordered, Semiring, Variable};
use crate::{BaumWelch, ErrorKind, Result};

/// The likelihood after an update is compared only while it has fewer bits than this.
const LARGEST_COMPARED: u64 = 1 << 18;

/// Converts a model to [`Exact`] and checks, with `==`, every identity between α, β, γ, ξ, the
/// likelihood, the Viterbi path, the list of all paths and one Baum-Welch update.
///
/// Each sequence counts once, whatever its weight.
///
/// # Errors
/// There is no sequence, an observation is invalid, or a sequence passes
/// [`CHECK_WORK`](crate::limits::CHECK_WORK). An identity that fails is no error: see
/// [`Report::holds`].
pub fn identities<E: Convert<Exact>, S: States>(
    model: &Hmm<E, S>,
    sequences: &[impl Sequence<Step: Step<E::Observation, S::State>>],
) -> Result<Report> {
    if sequences.is_empty() {
        return Err(error!(TooLittleData, "there is no sequence to check; give at least one"));
    }
    let model = model.try_convert::<Exact>()?;
    let (mut report, mut possible, mut likelihood) = (Report::default(), Vec::new(), Exact::one());
    for (index, steps) in sequences.iter().map(Sequence::steps).enumerate() {
        let evidence = Evidence::new(&model, steps).map_err(|error| error.in_sequence(index))?;
        for mut check in evidence.check().checks {
            check.sequence = Some(index);
            report.checks.push(check);
        }
        if !evidence.likelihood.is_zero() {
            likelihood = likelihood.times(&evidence.likelihood);
            possible.push(steps);
        }
    }
    match BaumWelch::new().iterations(1).fit(&model, &possible) {
        Ok(fit) => {
            check_update(&model, &fit.model, &mut report);
            check_gain(&fit.model, &possible, likelihood, &mut report)?;
        }
        Err(error) if UNCHECKABLE.contains(&error.kind()) => {
            report.skip("one update", error.message())
        }
        Err(error) => return Err(error),
    }
    Ok(report)
}

const UNCHECKABLE: [ErrorKind; 3] =
    [ErrorKind::Limit, ErrorKind::Collapse, ErrorKind::TooLittleData];

/// Each list of probabilities that must sum to 1, with a name.
fn rows<E: Emission<Number = Exact>, S: States>(model: &Hmm<E, S>) -> Vec<(String, Vec<Exact>)> {
    let mut rows = vec![("the start".into(), model.chain.start.clone())];
    for (state, name) in model.state_names().iter().enumerate() {
        rows.push((Variable::transition(name, "·").to_string(), model.chain.row(state)));
        if let Some(symbols) = model.emissions()[state].symbols() {
            rows.push((Variable::emission(name, "·").to_string(), symbols.to_vec()));
        }
    }
    rows
}

fn check_update<E: Emission<Number = Exact>, S: States>(
    before: &Hmm<E, S>,
    after: &Hmm<E, S>,
    report: &mut Report,
) {
    let (mut totals, mut zeros) = (Vec::new(), Vec::new());
    for ((name, old), (_, new)) in rows(before).into_iter().zip(rows(after)) {
        let was_zero = old.iter().zip(&new).filter(|(old, _)| old.is_zero());
        zeros.extend(was_zero.map(|(old, new)| Sides::new(new.clone(), old.clone()).about(&name)));
        totals.push(Sides::new(sum(&new), Exact::one()).about(name));
    }
    report.equal("updated rows sum to 1", totals);
    report.equal("zeros stay zero", zeros);
}

/// Rounded densities are not the family's own, so only symbols promise an exact gain.
fn check_gain<E: Emission<Number = Exact>, S: States>(
    updated: &Hmm<E, S>,
    sequences: &[&[impl Step<E::Observation, S::State>]],
    before: Exact,
    report: &mut Report,
) -> Result<()> {
    let claim = "the update does not lower P";
    if updated.emissions()[0].symbols().is_none() {
        return Ok(());
    }
    let bits = |(_, row): &(_, Vec<Exact>)| row.iter().map(Exact::bits).max().unwrap_or(0);
    let steps: usize = sequences.iter().map(|sequence| sequence.len()).sum();
    if rows(updated).iter().map(bits).sum::<u64>().saturating_mul(steps as u64) > LARGEST_COMPARED {
        report.skip(claim, "the fractions are too long");
        return Ok(());
    }
    let mut after = Exact::one();
    for sequence in sequences {
        after = after.times(&updated.likelihood(sequence)?);
    }
    report.check(claim, [Sides::new(after, before)], |p| p.left.compare(&p.right).is_ge());
    Ok(())
}
