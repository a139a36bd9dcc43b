//! Keeps a check from writing to the server.
