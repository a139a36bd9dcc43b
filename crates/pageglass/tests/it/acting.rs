//! Actions, and what their replies say.

mod controls;
mod frames;
mod obstacles;
mod protocol;
mod targets;
mod verdicts;

use serde_json::Value;

/// The verdict and the next step.
fn told(reply: &Value) -> (&str, &str) {
    (reply["verdict"].as_str().unwrap_or("none"), reply["next"].as_str().unwrap_or("none"))
}

/// Notes the id of each element that is clicked, in `clicks`.
const CLICK_LOG: &str =
    "<script>clicks = []; addEventListener('click', (event) => clicks.push(event.target.id))</script>";
