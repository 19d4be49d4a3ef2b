//! A family of the user's whose parameter is a table of probability rows.

use hmm::Result;
use hmm::emission::{Density, Group, Parameter, Parameters, Tally};
use hmm::prelude::*;

/// One of three symbols, given one of two before it. Its table is a matrix, or else one list.
#[derive(Clone, Debug)]
struct Following<const IS_MATRIX: bool>(Vec<f64>);

impl<const IS_MATRIX: bool> Emission for Following<IS_MATRIX> {
    type Number = f64;
    type Observation = usize;

    fn parameters(&self) -> Parameters<f64> {
        let table = match IS_MATRIX {
            true => Parameter::Matrix(self.0.chunks(3).map(<[f64]>::to_vec).collect()),
            false => Parameter::Vector(self.0.clone()),
        };
        Parameters::new("Following").with("table", table)
    }

    fn from_parameters(own: &Parameters<f64>) -> Result<Self> {
        Ok(Self(if IS_MATRIX { own.matrix("table")?.concat() } else { own.vector("table")? }))
    }

    fn density(&self, &pair: &usize) -> Result<Density<f64>> {
        Ok(Density::Log(self.0[pair].ln()))
    }

    fn count(&self, &pair: &usize, weight: &Wide, tally: &mut Tally<f64>) -> Result<()> {
        tally.add(pair, weight, &1.0);
        Ok(())
    }

    fn estimate(_: &str, group: &Group<'_, '_, Self>) -> Result<Parameter<f64>> {
        let row =
            |first| hmm::normalise((first..first + 3).map(|k| group.pooled().mean(k)).collect());
        Self([row(0)?, row(3)?].concat()).parameters().get("table").cloned()
    }
}

fn fitted<const IS_MATRIX: bool>() -> Result<hmm::Fit<Following<IS_MATRIX>>> {
    let model = Hmm::from_rows(vec![1.0], vec![vec![1.0]], vec![Following(vec![1.0 / 3.0; 6])])?;
    BaumWelch::new().fit(&model, &[[0, 1, 2, 2, 3, 4, 5, 5, 5]])
}

#[test]
fn each_row_has_one_free_parameter_less() -> Result<()> {
    assert_eq!([fitted::<true>()?.free_parameters(), fitted::<false>()?.free_parameters()], [4, 4]);
    assert!(fitted::<true>()?.model.table().to_csv().contains("table 1,0"));
    Ok(())
}
