//! The background process, and the ways to get a browser.
