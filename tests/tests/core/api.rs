//! What a user's own code can rely on: few bounds, and types that cross threads.

use std::fmt::Debug;

use hmm::emission::Step;
use hmm::prelude::*;
use hmm_tests::models::{Cones, Diary, DiaryDeclaration, Weather};

/// Scores, decodes and trains any model, with a bound for each of its two type parameters.
fn path_after_an_update<E: Emission, S: States>(
    model: &Hmm<E, S>,
    data: &[impl Step<E::Observation, S::State>],
) -> hmm::Result<Vec<S::State>> {
    let fit = BaumWelch::new().iterations(1).fit(model, &[data])?;
    assert_eq!(fit.model.posteriors(data)?.len(), data.len());
    assert!(fit.model.to_string().contains(&model.state_names()[0]));
    Ok(fit.model.viterbi(data)?.states)
}

fn likelihood_in<T: Number>(days: &[Cones]) -> hmm::Result<T::Wide> {
    Diary::<T>::new().likelihood(days)
}

#[test]
fn a_generic_function_needs_one_or_two_bounds() -> hmm::Result<()> {
    let days = [Cones::Two, Cones::Three, Cones::Three];
    assert_eq!(path_after_an_update(&Diary::<Exact>::new(), &days)?, [Weather::Hot; 3]);
    let rates = vec![Poisson::new(1.0)?, Poisson::new(9.0)?];
    let counts = Hmm::from_rows(vec![0.5; 2], vec![vec![0.5; 2]; 2], rates)?;
    assert_eq!(path_after_an_update(&counts, &[Some(0), Some(12)])?, [0, 1]);
    assert_eq!(likelihood_in::<Exact>(&days)?.to_string(), "1863/500000");
    Ok(())
}

const fn is_shareable<X: Send + Sync + Clone + Debug>() {}

macro_rules! shareable {
    ($($type:ty),+ $(,)?) => { $(is_shareable::<$type>();)+ };
}

/// For every family, type of state and number type at once.
const fn models_and_results<T: Number, E: Emission<Number = T>, S: States>() {
    use hmm::*;
    shareable! {
        Hmm<E, S>, Builder<E>, Varying<E, S, Softmax>, Varying<E, S, StepMatrices>,
        Path<T, S::State>, Posteriors<T, S::State>, StateTable<T, S::State>,
        TransitionPosteriors<T, S::State>, Segment<S::State>, Simulation<f64, S::State>,
        Filter<E, S>, Smoother<E, S>, OnlineViterbi<E, S>, Forecast<E, S>, Sampler<E, S>,
        Fit<E, S>, Fit<E, S, Varying<E, S>>, History<E, S>, Iteration<E, S>, Progress<'_, E, S>,
        Kept<S::State>, Counts<T>, Learned<E, S>, Sweep<E>,
        verify::Gradient<E, S>, verify::Paths<T, S::State>, verify::FamilyCheck<E, f64>,
        Bernoulli<T>, Binomial<T>, Categorical<T>, DiagonalGaussian<T>, Exponential<T>,
        FullGaussian<T>, Gamma<T>, Gaussian<T>, LogNormal<T>, Multinomial<T>, NegativeBinomial<T>,
        Poisson<T>, Regression<T>, StudentT<T>, Supplied<T>, VonMises<T>,
        Either<E, E>, Mixture<E>, ZeroInflated<Gamma<T>>,
        emission::Parameter<T>, emission::Parameters<T>, emission::Density<T>,
        emission::Moments<T>, emission::Tally<T>,
    }
}

const _: () = {
    use emission::{Pair, Quadruple, Quintuple, Sextuple, Triple};
    use hmm::*;
    models_and_results::<f64, Categorical<f64, Cones>, DiaryDeclaration>();
    shareable! {
        Error, ErrorKind, Indexed, InstructionSet, Key, Part, Tie, Coefficients, Ending, Residual,
        SavedFilter, BaumWelch, Learner, Prior, Restarts, Sizes, Stop, Stepwise<Gaussian>,
        Labelled<f64, usize>, Weighted<Vec<f64>>, Pair<f64, [f64]>, Triple<f64, u32, bool>,
        Quadruple<f64, f64, f64, f64>, Quintuple<f64, f64, f64, f64, f64>,
        Sextuple<f64, f64, f64, f64, f64, f64>,
        Exact, Interval, Wide, number::Dual<Exact>, number::Modular, number::Polynomial,
        number::Precision, number::Variable,
        report::Cell, report::Heading, report::Picture, report::Table,
        verify::Accuracy, verify::AlphaBeta, verify::BackwardLikelihood, verify::XiMarginals,
        verify::Case, verify::Check, verify::Conformance<'_>, verify::Counterexample,
        verify::Evidence, verify::Failure, verify::Finding, verify::Findings, verify::Kind,
        verify::Outcome, verify::Plain, verify::Proof, verify::Question, verify::Report,
        verify::Shape, verify::Sides<Exact>, verify::Tables<Exact>, verify::Verdict,
    }
};

#[test]
fn messages_count_one_thing_in_the_singular() -> hmm::Result<()> {
    let rates = |count| Ok::<_, hmm::Error>(vec![Poisson::new(1.0)?; count]);
    let two = Hmm::from_rows(vec![0.5; 2], vec![vec![0.5; 2]; 2], rates(2)?)?;
    let errors = [
        (
            Hmm::from_rows(vec![0.5; 2], vec![vec![1.0]; 2], rates(2)?).err(),
            "there are 2 start probabilities but 1 entry in the row;",
        ),
        (
            Hmm::from_rows(vec![1.0], vec![vec![1.0]; 2], rates(1)?).err(),
            "there is 1 start probability but 2 rows of transitions;",
        ),
        (Learner::new().fit::<Poisson>(2, &[[3]]).err(), "there is 1 observation,"),
        (two.score_path(&[3], &[0, 1]).err(), "has 1 step and the path has 2 states;"),
        (
            two.with_step_matrices().viterbi(&[3], &[[[0.5; 2]; 2]; 2]).err(),
            "there is 1 step and 2 matrices;",
        ),
    ];
    for (error, expected) in errors {
        let error = error.expect(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
    Ok(())
}
