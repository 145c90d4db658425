//! Openings, findings, reports and the browser board's server.

mod compare;
mod exports;
mod findings;
mod openings;
mod report;
mod runs;
mod serve;
