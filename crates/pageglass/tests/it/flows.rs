//! Flows, macros and audits of a live page.
