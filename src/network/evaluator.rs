//! What a search needs of a network: values and priors, in batches or one position at a time.

use anyhow::{Result, ensure};

use super::Wdl;
use crate::game::{Move, Position, Threats};

/// A position, and the moves to give priors for. Before a roll there are no moves.
pub type Query<'a> = (&'a Position, &'a [Move]);

/// The answer to one [`Query`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The mover's chances.
    pub wdl: Wdl,
    /// The probability of each of the query's moves, in their order.
    pub priors: Vec<f32>,
}

impl Evaluation {
    /// An answer with those chances and priors.
    pub fn new(wdl: Wdl, priors: Vec<f32>) -> Self {
        Self { wdl, priors }
    }
}

/// Evaluates batches of positions for MCTS and self-play. Implement it to search with a network
/// of your own.
pub trait Evaluator: Send {
    /// One evaluation for each query. An error ends the search, and reaches its caller.
    fn evaluate(&mut self, queries: &[Query<'_>]) -> Result<Vec<Evaluation>>;

    /// The most leaves of one tree that are worth gathering into a batch.
    fn max_batch(&self) -> usize {
        32
    }
}

/// Calls an evaluator, and refuses answers that would corrupt a tree.
pub(crate) fn evaluate_checked(
    evaluator: &mut dyn Evaluator,
    queries: &[Query<'_>],
) -> Result<Vec<Evaluation>> {
    if queries.is_empty() {
        return Ok(Vec::new());
    }
    let evaluations = evaluator.evaluate(queries)?;
    let (given, asked) = (evaluations.len(), queries.len());
    ensure!(given == asked, "the evaluator gave {given} evaluations for {asked} positions");
    for (Evaluation { wdl, priors }, (position, moves)) in evaluations.iter().zip(queries) {
        let (given, asked) = (priors.len(), moves.len());
        ensure!(
            given == asked,
            "the evaluator gave {given} priors for the {asked} moves of {}",
            position.fen()
        );
        ensure!(
            is_distribution(&[wdl.win, wdl.draw, wdl.loss]),
            "the evaluator's chances for {} must be from 0 to 1 and sum to 1, not {wdl:?}",
            position.fen()
        );
        ensure!(
            priors.is_empty() || is_distribution(priors),
            "the evaluator's priors for {} must be from 0 to 1 and sum to 1, not {priors:?}",
            position.fen()
        );
    }
    Ok(evaluations)
}

/// The tolerance allows for half precision.
fn is_distribution(probabilities: &[f32]) -> bool {
    probabilities.iter().all(|probability| *probability >= 0.0)
        && (probabilities.iter().sum::<f32>() - 1.0).abs() < 0.02
}

/// Evaluates one position at a time and cannot fail. Searches are compiled for each such type,
/// since an NNUE takes less time than building a batch would.
pub(crate) trait DirectEvaluator: Send {
    /// The mover's chances.
    fn value(&mut self, position: &Position, threats: &Threats) -> Wdl;

    /// Numbers in proportion to the chances of a win, a draw and a loss, which may come sooner.
    #[inline(always)]
    fn odds(&mut self, position: &Position, threats: &Threats) -> [f32; 3] {
        let Wdl { win, draw, loss } = self.value(position, threats);
        [win, draw, loss]
    }

    /// Writes the probability of each move into `priors`, which is as long as `moves`.
    fn policy(&mut self, position: &Position, threats: &Threats, moves: &[Move], priors: &mut [f32]);
}
