//! Long work runs on another thread, without the GIL. The calling thread meanwhile handles Ctrl-C and
//! runs the Python evaluators, which so see its thread-local state, such as `torch.no_grad()`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{panic, thread};

use anyhow::{Result, anyhow};
use chaturanga::game::{Move, Position};
use chaturanga::network::encoding::{self, MOVES};
use chaturanga::network::{Evaluation, Evaluator, Query};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::convert::{planes, raise};
use crate::network::Network;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Positions that wait for one of the functions.
struct Request {
    function: usize,
    queries: Vec<(Position, Vec<Move>)>,
    reply: Sender<Vec<Evaluation>>,
}

/// A Python function as an evaluator for other threads.
#[derive(Clone)]
pub struct Remote {
    function: usize,
    requests: Sender<Option<Request>>,
}

impl Evaluator for Remote {
    fn evaluate(&mut self, queries: &[Query<'_>]) -> Result<Vec<Evaluation>> {
        let (reply, answer) = mpsc::channel();
        let queries = queries.iter().map(|&(position, moves)| (*position, moves.to_vec())).collect();
        _ = self.requests.send(Some(Request { function: self.function, queries, reply }));
        answer.recv().map_err(|_| anyhow!("the evaluator has stopped"))
    }
}

/// One piece of work, with the Python functions that it may call.
pub struct Background {
    functions: Vec<Py<PyAny>>,
    /// `None` says that the work has ended.
    sender: Sender<Option<Request>>,
    receiver: Receiver<Option<Request>>,
}

impl Background {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { functions: Vec::new(), sender, receiver }
    }

    /// The function must return contiguous float32 arrays of the right shapes, as `_evaluator.py` ensures.
    pub fn remote(&mut self, function: &Bound<'_, PyAny>) -> Remote {
        self.functions.push(function.clone().unbind());
        Remote { function: self.functions.len() - 1, requests: self.sender.clone() }
    }

    /// The evaluator of a network or a function.
    pub fn evaluator(&mut self, given: &Bound<'_, PyAny>) -> PyResult<Box<dyn Evaluator>> {
        match given.cast::<Network>() {
            Ok(network) => network.get().0.evaluator().map_err(raise),
            Err(_) => Ok(Box::new(self.remote(given))),
        }
    }

    /// An exception from a function or a signal handler raises the work's stop flag, and is returned
    /// once the work has ended.
    pub fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&AtomicBool) -> Result<T> + Send,
    ) -> PyResult<T> {
        let (Self { functions, sender, receiver }, stop) = (self, AtomicBool::new(false));
        py.detach(|| {
            thread::scope(|scope| {
                let worker = thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, || {
                    let result = work(&stop);
                    _ = sender.send(None);
                    result
                })?;
                let served = serve(&functions, &receiver, || worker.is_finished());
                stop.store(true, Ordering::Relaxed);
                // This drops the waiting requests, and so fails their evaluators.
                drop(receiver);
                let result = worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
                served.and_then(|()| result.map_err(raise))
            })
        })
    }
}

/// Requests that wait together, as from the games of a match, make one batch for each function.
fn serve(
    functions: &[Py<PyAny>],
    receiver: &Receiver<Option<Request>>,
    has_ended: impl Fn() -> bool,
) -> PyResult<()> {
    loop {
        let first = match receiver.recv_timeout(SIGNAL_INTERVAL) {
            Ok(None) => return Ok(()),
            Err(_) if has_ended() => return Ok(()),
            received => received.ok().flatten(),
        };
        let mut waiting: Vec<Request> = first.into_iter().chain(receiver.try_iter().flatten()).collect();
        waiting.sort_by_key(|request| request.function);
        Python::attach(|py| {
            py.check_signals()?;
            let mut batches = waiting.chunk_by(|one, other| one.function == other.function);
            batches.try_for_each(|requests| answer(functions[requests[0].function].bind(py), requests))
        })?;
    }
}

fn answer(function: &Bound<'_, PyAny>, requests: &[Request]) -> PyResult<()> {
    let queries = requests.iter().flat_map(|request| &request.queries);
    let positions: Vec<&Position> = queries.map(|(position, _)| position).collect();
    let planes = planes(function.py(), positions.into_iter())?;
    let (values, logits): (PyReadonlyArray2<f32>, PyReadonlyArray2<f32>) =
        function.call1((planes,))?.extract()?;
    let mut rows = values.as_slice()?.chunks(values.shape()[1]).zip(logits.as_slice()?.chunks(MOVES));
    for Request { queries, reply, .. } in requests {
        let outputs = queries.iter().zip(&mut rows);
        let evaluations = outputs.map(|((position, moves), (value, logits))| {
            encoding::evaluation((position, moves), value, logits)
        });
        _ = reply.send(evaluations.collect::<Result<_>>().map_err(raise)?);
    }
    Ok(())
}
