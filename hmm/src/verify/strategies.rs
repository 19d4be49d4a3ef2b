//! proptest strategies for exact models and their data.

use proptest::prelude::*;
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;
use rand::SeedableRng;

use super::cases::Shrinker;
use super::{Case, Generator, Shape};
use crate::emission::Emission;
use crate::model::{Names, Structure};
use crate::number::{Exact, Real};
use crate::{Gaussian, Hmm, Poisson};

/// Categorical models with sequences. They shrink to fewer states, symbols and steps, and to
/// smaller fractions. A sequence may be impossible.
pub fn cases(shape: Shape) -> impl Strategy<Value = Case> + Clone {
    Cases(shape)
}

/// Models with the chains of [`cases`], whose states emit from any family.
pub fn models<E: Emission<Number = Exact>>(
    shape: Shape,
    emissions: impl Strategy<Value = E>,
) -> impl Strategy<Value = Hmm<E>> {
    let emissions = prop::collection::vec(emissions, shape.states.max(1));
    (cases(shape), emissions).prop_filter_map(
        "the emissions differ in size",
        |(case, mut emissions)| {
            emissions.truncate(case.model.state_count());
            let Structure { names, constraints, .. } = Structure::clone(&case.model.structure);
            let names = Names { symbols: Vec::new(), ..names };
            Hmm::checked((*case.model.chain).clone(), emissions, names, constraints).ok()
        },
    )
}

/// Gaussians with means from −5 to 5 and variances from 1/4 to 10, in quarters.
pub fn gaussians() -> impl Strategy<Value = Gaussian<Exact>> + Clone {
    (-20..=20, 1..=40).prop_map(|(mean, variance)| {
        Gaussian::new(Exact::ratio(mean, 4), Exact::ratio(variance, 4))
            .expect("the variance is positive")
    })
}

/// Poisson distributions with rates from 0 to 10, in quarters.
pub fn poissons() -> impl Strategy<Value = Poisson<Exact>> + Clone {
    (0..=40).prop_map(|rate| Poisson::new(Exact::ratio(rate, 4)).expect("the rate is not negative"))
}

#[derive(Clone, Debug)]
struct Cases(Shape);

struct Tree {
    shrinker: Shrinker,
    /// Whether the current value is the shrinker's candidate, and not its best.
    is_trying: bool,
}

impl Strategy for Cases {
    type Tree = Tree;
    type Value = Case;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let seed = any::<u64>().new_tree(runner)?.current();
        let draft = self.0.draft(&mut Generator::seed_from_u64(seed));
        Ok(Tree { shrinker: Shrinker::new(draft), is_trying: false })
    }
}

impl ValueTree for Tree {
    type Value = Case;

    fn current(&self) -> Case {
        let candidate = self.shrinker.candidate().filter(|_| self.is_trying);
        candidate.unwrap_or(&self.shrinker.best).case()
    }

    fn simplify(&mut self) -> bool {
        if self.is_trying {
            self.shrinker.record(true);
        }
        self.is_trying = self.shrinker.candidate().is_some();
        self.is_trying
    }

    fn complicate(&mut self) -> bool {
        let was_trying = std::mem::take(&mut self.is_trying);
        if was_trying {
            self.shrinker.record(false);
        }
        was_trying
    }
}
