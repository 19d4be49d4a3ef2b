//! Small calls stay off the heap, and scoring keeps no table.

use allocation_counter::measure;
use hmm::prelude::*;

use crate::notebook::Word;

hmm! {
    model Market {
        states Mood { Bull, Bear, Flat }
        symbols Move { Up, Down }
        start { Bull: 1/3, Bear: 1/3, Flat: 1/3 }
        transitions {
            Bull => { Bull: 0.8, Bear: 0.1, Flat: 0.1 },
            Bear => { Bull: 0.1, Bear: 0.8, Flat: 0.1 },
            Flat => { Bull: 0.2, Bear: 0.2, Flat: 0.6 },
        }
        emissions { Bull => [0.7, 0.3], Bear => [0.3, 0.7], Flat => [0.5, 0.5] }
    }
}

#[test]
fn scoring_ten_steps_on_three_states_does_not_allocate() {
    let (market, word) = (Market::<f64>::new(), Word::<f64>::new());
    let moves = [[Move::Up, Move::Down]; 5];
    let heap = measure(|| assert!(market.log_likelihood(moves.as_flattened()).unwrap() < 0.0));
    assert_eq!(heap.count_total, 0);
    let heap = measure(|| assert!(word.log_likelihood(&[14.0; 10]).unwrap() < 0.0));
    assert_eq!(heap.count_total, 0);
}

#[test]
fn scoring_takes_no_more_memory_for_a_longer_sequence() {
    // The counter sees only its own thread, so each pool has just one, with no scratch space yet.
    let peak = |steps: usize| {
        let (model, moves) = (Market::<f64>::new(), vec![Move::Up; steps]);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| measure(|| assert!(model.log_likelihood(&moves).unwrap() < 0.0)).bytes_max)
    };
    // Both are long enough to be cut into the most pieces that scoring ever uses.
    let (short, long) = (peak(1_000_000), peak(10_000_000));
    assert!(long <= short + 4096, "{short} bytes grew to {long}");
}

#[test]
fn a_chain_that_skips_states_does_not_allocate_either() {
    let rows = vec![vec![0.5, 0.3, 0.2], vec![0.0, 0.5, 0.5], vec![0.0, 0.0, 1.0]];
    let states = [0.0, 1.0, 2.0].map(|mean| Gaussian::new(mean, 1.0).unwrap());
    let model = Hmm::from_rows(vec![1.0, 0.0, 0.0], rows, states.into()).unwrap();
    for set in hmm::InstructionSet::available() {
        let model = model.on(set);
        // Such distances soon take the exponents far from zero.
        let heap = measure(|| assert!(model.log_likelihood(&[300.0; 20]).unwrap() < 0.0));
        assert_eq!(heap.count_total, 0, "{set:?}");
    }
}
