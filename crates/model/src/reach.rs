//! What the project's imports say of the routes that a file can change.

use std::collections::BTreeMap;

#[derive(Debug, PartialEq)]
pub enum Reach {
    /// For this reason.
    Everywhere(String),
    Routes {
        /// For each route that was asked about: why, if it does.
        why: Vec<Option<String>>,
        /// One of them is known to use it. The others are chosen for want of knowledge.
        is_seen: bool,
        /// The app's other pages that use it.
        elsewhere: Vec<PageName>,
        /// Its styles apply wherever a bundler puts them.
        has_global_styles: bool,
    },
    /// The app's pages are known, and no import leads from one to it.
    Unknown,
    /// No page is known. The file, and each that includes it at any depth, with those that include that one.
    Included(BTreeMap<String, Vec<String>>),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageName {
    /// Its route, with any parameters as the framework writes them.
    pub route: String,
    /// It needs no value for a parameter.
    pub is_address: bool,
}
