//! Assertions, and the verbs for what goes on behind a page.

mod assertions;
