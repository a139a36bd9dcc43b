//! A page that was not seen is never passed.
