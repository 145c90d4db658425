//! Evaluating many positions at once with one of our networks.

use anyhow::Result;

use super::encoding::{MOVES, move_index};
use super::sparse::Nnue;
use super::{Backend, DirectEvaluator, Evaluation, Evaluator, Network, Query};
use crate::game::{Position, Side, Threats};

impl Network {
    /// The network as an [`Evaluator`], for one thread at a time.
    pub fn evaluator(&self) -> Result<Box<dyn Evaluator>> {
        Ok(match &self.backend {
            Backend::Sparse(weights) => Box::new(OneAtATime(Nnue::new(weights))),
            #[cfg(feature = "torch")]
            Backend::Resnet(shape) => {
                Box::new(super::resnet::ResnetEvaluator::new(self, *shape, self.torch_device()?)?)
            }
        })
    }

    /// Returns each mover's chances of a win, a draw and a loss, and writes each policy over the
    /// [move space](super::encoding) into a row of `zeros`. A position without a legal move has its result.
    pub fn predict_into(&self, positions: &[Position], zeros: &mut [f32]) -> Result<Vec<[f32; 3]>> {
        let (mut evaluator, mut chances, mut rows) =
            (self.evaluator()?, Vec::new(), zeros.chunks_exact_mut(MOVES));
        for chunk in positions.chunks(evaluator.max_batch()) {
            let moves: Vec<_> = chunk.iter().map(Position::move_list).collect();
            let queries: Vec<Query<'_>> = chunk.iter().zip(moves.iter().map(|moves| &moves[..])).collect();
            let answers = queries.iter().zip(evaluator.evaluate(&queries)?);
            for ((&(position, moves), Evaluation { wdl, priors }), row) in answers.zip(&mut rows) {
                chances.push(match moves.is_empty().then(|| position.outcome()).flatten() {
                    Some(end) => one_hot(end.winner, position.mover()),
                    None => [wdl.win, wdl.draw, wdl.loss],
                });
                moves.iter().zip(priors).for_each(|(&legal, prior)| row[move_index(position, legal)] = prior);
            }
        }
        Ok(chances)
    }
}

fn one_hot(winner: Option<Side>, mover: Side) -> [f32; 3] {
    [Some(mover), None, Some(!mover)].map(|side| f32::from(side == winner))
}

struct OneAtATime(Nnue);

impl Evaluator for OneAtATime {
    fn evaluate(&mut self, queries: &[Query<'_>]) -> Result<Vec<Evaluation>> {
        let evaluate = |&(position, moves): &Query<'_>| {
            let (threats, mut priors) = (Threats::of(position), vec![0.0; moves.len()]);
            self.0.policy(position, &threats, moves, &mut priors);
            Evaluation { wdl: self.0.value(position, &threats), priors }
        };
        Ok(queries.iter().map(evaluate).collect())
    }
}
