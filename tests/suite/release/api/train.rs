//! `chaturanga::train` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::network::CheckpointInfo;
use chaturanga::store::{Metrics, Strength};
use chaturanga::train::{Event, Request, Summary, WorkEvent, WorkRequest, WorkSummary};
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

fn train(request: &Request, stop: &AtomicBool, tell: &mut dyn FnMut(Event<'_>)) -> anyhow::Result<Summary> { chaturanga::train::train(request, stop, tell) }
fn work(request: &WorkRequest, stop: &AtomicBool, tell: &mut dyn FnMut(WorkEvent<'_>)) -> anyhow::Result<WorkSummary> { chaturanga::train::work(request, stop, tell) }

mod event_type {
    use super::*;
    fn variants<'a>(it: Event<'a>) { match it { Event::Started { .. } | Event::Busy { .. } | Event::Generation { .. } | Event::Notice { .. } => {}, _ => {} } }
    fn read_started<'a>(it: Event<'a>) { if let Event::Started { info, threads, device, spent, .. } = it { let _: &'a CheckpointInfo = info; let _: usize = threads; let _: &'a str = device; let _: f64 = spent; } }
    fn read_busy<'a>(it: Event<'a>) { if let Event::Busy { activity, spent, .. } = it { let _: &'a str = activity; let _: f64 = spent; } }
    fn read_generation<'a>(it: Event<'a>) { if let Event::Generation { metrics, spent, .. } = it { let _: &'a Metrics = metrics; let _: f64 = spent; } }
    fn read_notice<'a>(it: Event<'a>) { if let Event::Notice(field0) = it { let _: &'a str = field0; } }
    fn build_notice<'a>(field0: &'a str) -> Event<'a> { Event::Notice(field0) }
    implements!(Event<'static>: Clone + Copy + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod request_type {
    use super::*;
    fn field_run(it: Request) -> PathBuf { it.run }
    fn field_from(it: Request) -> Option<PathBuf> { it.from }
    fn field_games_from(it: Request) -> Option<PathBuf> { it.games_from }
    fn field_recipe(it: Request) -> Option<PathBuf> { it.recipe }
    fn field_settings(it: Request) -> Vec<String> { it.settings }
    fn field_rules(it: Request) -> Option<String> { it.rules }
    fn field_rule_changes(it: Request) -> Vec<String> { it.rule_changes }
    fn new(run: impl Into<PathBuf>) -> Request { Request::new(run) }
    implements!(Request: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod summary_type {
    use super::*;
    fn field_finished(it: Summary) -> bool { it.finished }
    fn field_info(it: Summary) -> CheckpointInfo { it.info }
    fn field_seconds(it: Summary) -> f64 { it.seconds }
    fn field_strength(it: Summary) -> Option<Vec<Strength>> { it.strength }
    fn field_checkpoint(it: Summary) -> PathBuf { it.checkpoint }
    implements!(Summary: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod work_event_type {
    use super::*;
    fn variants<'a>(it: WorkEvent<'a>) { match it { WorkEvent::Started { .. } | WorkEvent::Delivered { .. } | WorkEvent::Notice { .. } => {}, _ => {} } }
    fn read_started<'a>(it: WorkEvent<'a>) { if let WorkEvent::Started { name, info, threads, device, .. } = it { let _: &'a str = name; let _: &'a CheckpointInfo = info; let _: usize = threads; let _: &'a str = device; } }
    fn read_delivered<'a>(it: WorkEvent<'a>) { if let WorkEvent::Delivered(field0) = it { let _: &'a WorkSummary = field0; } }
    fn build_delivered<'a>(field0: &'a WorkSummary) -> WorkEvent<'a> { WorkEvent::Delivered(field0) }
    fn read_notice<'a>(it: WorkEvent<'a>) { if let WorkEvent::Notice(field0) = it { let _: &'a str = field0; } }
    fn build_notice<'a>(field0: &'a str) -> WorkEvent<'a> { WorkEvent::Notice(field0) }
    implements!(WorkEvent<'static>: Clone + Copy + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod work_request_type {
    use super::*;
    fn field_run(it: WorkRequest) -> PathBuf { it.run }
    fn field_name(it: WorkRequest) -> String { it.name }
    fn field_threads(it: WorkRequest) -> usize { it.threads }
    fn field_device(it: WorkRequest) -> String { it.device }
    fn field_time(it: WorkRequest) -> Option<Duration> { it.time }
    fn field_wait(it: WorkRequest) -> Duration { it.wait }
    fn new(run: impl Into<PathBuf>) -> WorkRequest { WorkRequest::new(run) }
    implements!(WorkRequest: Clone + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}

mod work_summary_type {
    use super::*;
    fn field_games(it: WorkSummary) -> u64 { it.games }
    fn field_playouts(it: WorkSummary) -> u64 { it.playouts }
    fn field_seconds(it: WorkSummary) -> f64 { it.seconds }
    fn field_generation(it: WorkSummary) -> u32 { it.generation }
    fn field_run_finished(it: WorkSummary) -> bool { it.run_finished }
    implements!(WorkSummary: Clone + Debug + Default + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe);
}
