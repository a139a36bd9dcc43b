//! Exit codes.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub enum Exit {
    Done = 0,
    CouldNotCheck = 1,
    DidNotHold = 2,
    Interrupted = 130,
}
