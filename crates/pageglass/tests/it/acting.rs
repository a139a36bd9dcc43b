//! Actions, and what their replies say.
