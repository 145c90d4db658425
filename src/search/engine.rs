//! A network and a search that together pick moves.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::alphabeta::AlphaBeta;
use super::endings::KnownRoot;
use super::mcts::{Mcts, SearchControl};
use super::tunables::Params;
use super::{Algorithm, Analysis, EngineOptions, Limits, Request};
use crate::game::{Game, Rules};
#[cfg(feature = "torch")]
use crate::network::resnet::ResnetEvaluator;
use crate::network::sparse::{Nnue, SparseWeights};
use crate::network::{Backend, Cached, Network};
use crate::tables::Tables;

/// What an engine keeps from one move to the next.
enum SearchState {
    Nothing,
    Mcts(Mcts),
    AlphaBeta(Box<AlphaBeta<Nnue>>),
}

/// Searches positions with one network. With one thread and a node limit it is deterministic.
///
/// ```
/// # use chaturanga::{game::{Game, Rules}, network::Network, search::{Engine, Limits}};
/// let game = Game::from_fen(Rules::default(), Some("k7/7p/1K6/8/8/8/8/6R1 w"))?;
/// let mut engine = Engine::new(Network::untrained(Rules::default(), 1), Default::default());
/// let analysis = engine.search(&game, &Limits::nodes(500), &Default::default(), &mut |_| {})?;
/// assert_eq!(analysis.best_move().unwrap().to_string(), "g1g8");
/// # anyhow::Ok(())
/// ```
pub struct Engine {
    network: Network,
    options: EngineOptions,
    params: Params,
    tables: Option<Tables>,
    state: SearchState,
    pool: Option<ThreadPool>,
    #[cfg(feature = "torch")]
    batch_evaluator: Option<ResnetEvaluator>,
}

impl Engine {
    /// An engine that has not yet taken its memory.
    pub fn new(network: Network, mut options: EngineOptions) -> Self {
        options.threads = options.threads.clamp(1, 256);
        options.hash_mb = options.hash_mb.clamp(1, 65_536);
        options.lines = options.lines.max(1);
        Self {
            network,
            options,
            params: Params::DEFAULT,
            tables: None,
            state: SearchState::Nothing,
            pool: None,
            #[cfg(feature = "torch")]
            batch_evaluator: None,
        }
    }

    /// The same engine with those endgame tables, or with none. Tables of other rules are never probed.
    #[must_use]
    pub fn with_tables(self, tables: Option<Tables>) -> Self {
        Self { tables, state: SearchState::Nothing, ..self }
    }

    /// The network that it plays with.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The search that it uses under those rules.
    pub fn algorithm(&self, rules: &Rules) -> Result<Algorithm> {
        self.options.algorithm.resolve(&self.network, rules)
    }

    /// Changes one of the [`TUNABLES`](super::TUNABLES) for this engine alone, and forgets earlier
    /// searches. It is an error unless the library was built with the feature `tuning`.
    pub fn set_tunable(&mut self, name: &str, value: i32) -> Result<()> {
        self.params.set(name, value)?;
        self.state = SearchState::Nothing;
        Ok(())
    }

    /// Forgets earlier searches.
    pub fn new_game(&mut self) {
        match &mut self.state {
            SearchState::AlphaBeta(search) => search.clear(),
            state => *state = SearchState::Nothing,
        }
    }

    /// Takes now the memory that alpha-beta needs under those rules, if it may run. A search would
    /// otherwise take it in its own time, and in smaller pages, which are slower. With several
    /// threads, taking a page also interrupts the others. With a die it calibrates the network instead.
    pub(crate) fn allocate(&mut self, rules: &Rules) -> Result<()> {
        self.network.calibration()?;
        let may_run = matches!(self.algorithm(rules), Ok(Algorithm::AlphaBeta));
        let has_memory = matches!(&self.state, SearchState::AlphaBeta(search) if search.rules() == rules);
        if let Some(weights) = self.network.sparse_weights().filter(|_| may_run && !has_memory) {
            let mut search = self.new_alphabeta(weights, *rules)?;
            search.clear();
            self.state = SearchState::AlphaBeta(search);
        }
        Ok(())
    }

    fn new_alphabeta(&self, weights: &Arc<SparseWeights>, rules: Rules) -> Result<Box<AlphaBeta<Nnue>>> {
        let evaluators = (0..self.options.threads).map(|_| Nnue::new(weights));
        Ok(Box::new(AlphaBeta::new(evaluators, rules, &self.options, self.params.clone())?))
    }

    /// Searches the game's position until a limit is reached, `stop` is raised or the result is
    /// proven, calling `report` now and then. It finds a move whenever one is legal, even if
    /// baring or a draw has ended the game.
    ///
    /// Several threads run in a Rayon pool of the engine's own. A caller that is itself a Rayon
    /// worker may then run other jobs of its pool while it waits for them.
    pub fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis> {
        // Before the clock starts, since the first call takes a second.
        self.network.calibration()?;
        self.search_for(game, Request::new(limits, stop), report)
    }

    /// [`Engine::search`] that may ponder, or choose among only some of the moves.
    pub(crate) fn search_for(
        &mut self,
        game: &Game,
        request: Request<'_>,
        report: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis> {
        let algorithm = self.algorithm(game.rules())?;
        if game.position().move_list().is_empty() {
            return Ok(Analysis::of_ending(game, algorithm));
        }
        let Some(tables) = self.tables.clone() else { return self.run(game, algorithm, request, report) };
        let (request, network) = (Request { tables: Some(&tables), ..request }, self.network.clone());
        let analysis = match KnownRoot::new(&tables, game, &request)? {
            Some(root) => root.analysis((&network, algorithm), request, |request| {
                self.run(game, algorithm, request, &mut |_| {})
            }),
            None => self.run(game, algorithm, request, report),
        };
        tables.ensure_sound().and(analysis)
    }

    fn run(
        &mut self,
        game: &Game,
        algorithm: Algorithm,
        request: Request<'_>,
        report: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis> {
        let (backend, calibration) = (self.network.backend(), self.network.calibration()?);
        let alphabeta_weights = self.network.sparse_weights().filter(|_| algorithm == Algorithm::AlphaBeta);
        let state = std::mem::replace(&mut self.state, SearchState::Nothing);
        if let Some(weights) = alphabeta_weights {
            let mut search = match state {
                SearchState::AlphaBeta(search) if search.rules() == game.rules() => search,
                _ => self.new_alphabeta(weights, *game.rules())?,
            };
            let analysis = search.run(game, request, report);
            self.state = SearchState::AlphaBeta(search);
            return Ok(analysis);
        }
        // A tree that lacks some moves of its root serves no other search.
        let reuses_tree = request.root_moves.is_empty();
        let mut search = match state {
            SearchState::Mcts(search) if reuses_tree => search,
            _ => Mcts::with_params(self.options.hash_mb, &self.params, calibration),
        };
        let control = SearchControl::new(request, &self.params, report);
        let analysis = match backend {
            Backend::Sparse(weights) => {
                let threads = self.options.threads;
                if threads > 1 && self.pool.is_none() {
                    self.pool = Some(ThreadPoolBuilder::new().num_threads(threads).build()?);
                }
                let mut evaluators: Vec<_> = (0..threads).map(|_| Cached::new(Nnue::new(weights))).collect();
                search.search_direct(&mut evaluators, self.pool.as_ref(), game, control)
            }
            #[cfg(feature = "torch")]
            Backend::Resnet(shape) => {
                let evaluator = match &mut self.batch_evaluator {
                    Some(evaluator) => evaluator,
                    empty => empty.insert(ResnetEvaluator::new(
                        &self.network,
                        *shape,
                        self.network.torch_device()?,
                    )?),
                };
                evaluator.threads = self.options.threads;
                search.search_batched(evaluator, game, control)?
            }
        };
        if reuses_tree {
            self.state = SearchState::Mcts(search);
        }
        Ok(analysis)
    }
}

#[cfg(test)]
mod tests {
    use super::{Algorithm, Engine, EngineOptions, Network, Rules, SearchState};

    #[test]
    fn memory_is_taken_in_advance_only_if_alpha_beta_may_run() {
        let rules = Rules::default();
        for (algorithm, takes) in
            [(Algorithm::Auto, true), (Algorithm::AlphaBeta, true), (Algorithm::Mcts, false)]
        {
            let options = EngineOptions { algorithm, hash_mb: 1, ..EngineOptions::default() };
            let mut engine = Engine::new(Network::untrained(rules, 1), options);
            engine.allocate(&rules).unwrap();
            assert_eq!(matches!(engine.state, SearchState::AlphaBeta(_)), takes, "{algorithm}");
        }
    }
}
