//! The user's files and settings are left as they are.
