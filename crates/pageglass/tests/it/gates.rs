//! A run fails when it should: rules cut short, new findings, and sites kept apart.
