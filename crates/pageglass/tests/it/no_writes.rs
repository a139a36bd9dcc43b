//! A check writes nothing to the server.
