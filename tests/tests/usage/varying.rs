use hmm::number::Real;
use hmm::prelude::*;
use hmm::{ErrorKind, Varying};
use num_traits::{One, Zero};
use proptest::prelude::*;

use crate::oracle::*;
use crate::sampling::is_as_often_as;

pub type Matrix = Vec<Vec<Exact>>;

/// A case with a matrix for each move, on some of the model's edges.
pub fn varying_case() -> impl Strategy<Value = (Model, Vec<Step>, Vec<Matrix>)> {
    case().prop_flat_map(|(model, steps)| {
        let states = model.state_count();
        let on_edges = |from: usize| {
            let targets: Vec<_> =
                model.edges().filter(|edge| edge.0 == from).map(|edge| edge.1).collect();
            row(targets.len().max(1)).prop_map(move |shares| {
                let mut row = vec![Exact::zero(); states];
                targets.iter().zip(shares).for_each(|(&to, share)| row[to] = share);
                row
            })
        };
        let matrices: Vec<Vec<_>> =
            (1..steps.len()).map(|_| (0..states).map(on_edges).collect()).collect();
        (Just(model), Just(steps), matrices)
    })
}

pub fn paths(model: &Model, steps: &[Step], matrices: &[Matrix]) -> Paths {
    let a = |t: usize, from: usize, to: usize| {
        (Exact::one() - model.end(from) - model.leak(from)) * &matrices[t][from][to]
    };
    Paths::under(model, steps, a).ended(model)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn step_matrices_agree_with_enumeration((model, steps, matrices) in varying_case()) {
        let (all, varying) = (paths(&model, &steps, &matrices), model.with_step_matrices());
        prop_assert_eq!(varying.likelihood(&steps, &matrices).unwrap(), all.total());
        if all.total().is_zero() {
            prop_assert_eq!(varying.viterbi(&steps, &matrices).unwrap_err().kind(), ErrorKind::Impossible);
            return Ok(());
        }
        prop_assert_eq!(&all.of(&varying.viterbi(&steps, &matrices).unwrap().states), &all.ranked()[0]);
        let best = varying.best_paths(&steps, &matrices, usize::MAX).unwrap();
        prop_assert_eq!(best.iter().map(|path| all.of(&path.states)).collect::<Vec<_>>(), all.ranked());
        let mut others = varying.sample_paths(&steps, &matrices, 3, 1).unwrap();
        others.push(varying.posterior_path(&steps, &matrices).unwrap());
        prop_assert!(others.iter().all(|path| path.probability() == all.of(&path.states)));

        let gamma = varying.posteriors(&steps, &matrices).unwrap();
        let xi = varying.transition_posteriors(&steps, &matrices).unwrap();
        let (alpha, beta) = (varying.forward(&steps, &matrices).unwrap(), varying.backward(&steps, &matrices).unwrap());
        for t in 0..steps.len() {
            prop_assert_eq!(gamma.row(t), all.marginal(&model, t));
            prop_assert_eq!(alpha.at(t, 0) * beta.at(t, 0), gamma.at(t, 0) * all.total());
            for (from, to, _) in model.edges().filter(|_| t > 0) {
                prop_assert_eq!(xi.at(t - 1, from, to), all.share(|path| path[t - 1..=t] == [from, to]));
            }
        }
    }

    #[test]
    fn slopes_of_zero_give_the_base_model((model, steps) in case()) {
        let covariates = vec![[3.5]; steps.len().saturating_sub(1)];
        let score = model.with_covariates(1).unwrap().log_likelihood(&steps, &covariates).unwrap();
        prop_assert!(close(score, model.log_likelihood(&steps).unwrap(), 1e-14));
    }
}

#[test]
fn a_softmax_is_the_matrices_of_its_formula_in_every_number_type() {
    use Weather::{Cold, Hot};
    fn warming<T: Number>() -> Varying<Categorical<T, Cones>, impl hmm::States<State = Weather>> {
        let model = Diary::<T>::new().with_covariates(2).unwrap();
        model.with_coefficients(Cold, Hot, -1.0, &[0.5, 2.0]).unwrap()
    }
    let days = [Cones::One, Cones::Three, Cones::Two, Cones::Three];
    let covariates = [[1.0, 0.25], [-2.0, 1.0], [4.0, -3.0]];
    let matrices = covariates.map(|[x, y]: [f64; 2]| {
        let warms = 1.0 / (1.0 + (1.0 - 0.5 * x - 2.0 * y).exp());
        [[1.0 - warms, warms], [0.125, 0.875]]
    });
    let expected =
        Diary::<f64>::new().with_step_matrices().log_likelihood(&days, &matrices).unwrap();
    assert!(close(warming::<f64>().log_likelihood(&days, &covariates).unwrap(), expected, 1e-14));
    assert!(close(warming::<Exact>().log_likelihood(&days, &covariates).unwrap(), expected, 1e-14));
    assert!(close(
        warming::<Interval>().log_likelihood(&days, &covariates).unwrap().to_f64(),
        expected,
        1e-14
    ));

    let model = warming::<f64>();
    let mut filter = model.base().filter();
    filter.push(days[0]).unwrap();
    for (x, &day) in covariates.iter().zip(&days[1..]) {
        filter.switch_to(&model.at(x).unwrap()).unwrap();
        filter.push(day).unwrap();
    }
    assert!(close(filter.final_log_likelihood().unwrap(), expected, 1e-14));
}

#[test]
fn a_transition_too_small_for_a_float_is_not_zero() {
    let model = regimes().with_covariates(1).unwrap().with_coefficients(0, 1, 0.0, &[1.0]).unwrap();
    let path = [0, 1].map(|state| Labelled::new(None::<f64>, state));
    let expected = 0.5f64.ln() - 5000.0 - (1.0f64 + 0.03 / 0.9).ln();
    assert!(close(model.log_likelihood(&path, &[[-5000.0]]).unwrap(), expected, 1e-14));
    assert!(close(model.log_likelihood(&path, &[[5000.0]]).unwrap(), 0.5f64.ln(), 1e-14));
}

#[test]
fn samples_follow_the_matrix_of_their_step() {
    let (onward, even) =
        ([[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]], [[0.25, 0.75, 0.0]; 3]);
    let sample = regimes().with_step_matrices().sample(&[onward, even].repeat(4000), 1).unwrap();
    assert_eq!(sample.states.len(), 8001);
    assert!(sample.states.as_chunks::<2>().0.iter().all(|pair| pair[1] == (pair[0] + 1) % 3));
    let ones = sample.states[2..].iter().step_by(2).filter(|&&state| state == 1).count();
    assert!(is_as_often_as(ones, 4000, 0.75));
}

#[test]
fn bad_inputs_are_refused_with_their_place() {
    let (data, good) = ([0.0, 1.0, 2.0], vec![vec![0.5, 0.5, 0.0]; 3]);
    let refusal = |matrices: &[&Vec<Vec<f64>>]| {
        regimes().with_step_matrices().viterbi(&data, matrices).unwrap_err().to_string()
    };
    let with_row = |row: &[f64]| vec![good[0].clone(), row.to_vec(), good[0].clone()];
    assert!(refusal(&[&good; 3]).contains("3 steps and 3 matrices; give 2"));
    assert!(refusal(&[&good]).contains("3 steps and 1 matrix; give 2"));
    assert!(
        refusal(&[&good, &good[..2].to_vec()])
            .contains("step 1: there are 3 states but the matrix has 2 rows")
    );
    assert!(refusal(&[&good, &with_row(&[1.0])]).contains("step 1, state 1: there are 3 states"));
    assert!(
        refusal(&[&with_row(&[0.3; 3]), &good])
            .contains("step 0, state 1: the transition probabilities sum to 0.9")
    );
    assert!(refusal(&[&good, &with_row(&[f64::NAN, 0.5, 0.5])]).contains("NaN"));

    let rows = vec![vec![1.0, 0.0], vec![0.5, 0.5]];
    let sparse = Hmm::from_rows(vec![0.5; 2], rows, vec![Poisson::new(1.0).unwrap(); 2]).unwrap();
    let error = sparse.with_step_matrices().likelihood(&[0, 0], &[[[0.5; 2]; 2]]).unwrap_err();
    assert!(error.message().contains("no such edge"));

    let softmax = sparse.with_covariates(1).unwrap();
    assert_eq!(softmax.likelihood(&[0, 0], &[[0.0, 0.0]]).unwrap_err().kind(), ErrorKind::Size);
    assert_eq!(softmax.likelihood(&[0; 3], &[[0.0], [f64::NAN]]).unwrap_err().step(), Some(1));
    assert!(softmax.clone().with_coefficients(0, 1, 0.0, &[0.0]).is_err());
    assert!(softmax.clone().with_coefficients(7, 1, 0.0, &[0.0]).is_err());
    assert!(softmax.clone().with_coefficients(1, 0, f64::NAN, &[0.0]).is_err());
    let steep = softmax.with_coefficients(1, 0, 0.0, &[1e300]).unwrap();
    assert_eq!(steep.likelihood(&[0, 0], &[[1e300]]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_softmax_model_is_saved_bit_for_bit_and_checked_on_loading() {
    let model = regimes().with_covariates(2).unwrap();
    let model = model.with_coefficients(0, 2, 0.1 + 0.2, &[1e-300, -1.0 / 3.0]).unwrap();
    let text = serde_json::to_string(&model).unwrap();
    assert_eq!(serde_json::from_str::<Varying<Gaussian>>(&text).unwrap(), model);

    let load = |change: &dyn Fn(&mut serde_json::Value)| {
        let mut file: serde_json::Value = serde_json::from_str(&text).unwrap();
        change(&mut file["coefficients"]);
        serde_json::from_str::<Varying<Gaussian>>(&file.to_string())
            .map_err(|error| error.to_string())
    };
    let closed = load(&|edges| edges[1]["intercept"] = ().into()).unwrap();
    assert_eq!(closed.at(&[1.0, 1.0]).unwrap().transition(0, 1), 0.0);
    assert!(serde_json::to_string(&closed).unwrap().contains(r#""intercept":null"#));
    assert!(
        load(&|edges| (0..3).for_each(|edge| edges[edge]["intercept"] = ().into()))
            .unwrap_err()
            .contains("every intercept")
    );
    assert!(
        load(&|edges| edges[1]["to"] = "0".into())
            .unwrap_err()
            .contains("not for the model's edges")
    );
    assert!(load(&|edges| edges[1]["slopes"] = [1.0].into()).unwrap_err().contains("2 covariates"));
}
