//! Openings, findings, reports and the browser board's server.

mod exports;
mod findings;
mod openings;
mod report;
mod runs;
mod serve;
