//! The background process through which separate calls share a page.

#[cfg(unix)]
mod client;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod server;
#[cfg(unix)]
mod state;
#[cfg(unix)]
mod wire;

#[cfg(unix)]
pub(super) use client::run;
use pageglass_session::command::{Call, Spec};
use serde::{Deserialize, Serialize};
#[cfg(unix)]
pub(super) use server::serve_if_asked;
#[cfg(not(unix))]
pub use without_sockets::*;

/// What a call has to do with the shared browser.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum Role {
    Drives,
    /// It changes nothing, not even how long the browser has been idle.
    Looks,
    Ends,
    /// It opens pages of its own, and gains from the secrets that the session holds.
    Visits,
}

impl Role {
    pub(super) fn of(spec: &Spec, flags: &clap::ArgMatches, call: &Call) -> Option<Self> {
        let action = flags.try_get_raw("action").ok().flatten().and_then(|mut words| words.next()?.to_str());
        let is_set = |id| matches!(flags.try_get_one(id), Ok(Some(&true)));
        match (spec.name, action) {
            ("close", _) if is_set("orphans") && !is_set("purge") => None,
            ("status", _) | ("daemon", Some("status")) => Some(Self::Looks),
            ("close", _) | ("daemon", Some("stop")) => Some(Self::Ends),
            ("recheck" | "evidence", _) => Some(Self::Visits),
            ("fix", _) if is_set("write") => Some(Self::Visits),
            _ => call.command.uses_session().then_some(Self::Drives),
        }
    }
}

#[cfg(not(unix))]
mod without_sockets {
    use pageglass_model::Failure;

    use super::{Call, Role};
    use crate::front::cli::globals::Globals;
    use crate::front::cli::print::Printout;

    pub fn serve_if_asked(_: &[std::ffi::OsString]) -> Option<pageglass_report::Exit> {
        None
    }

    pub async fn run(
        role: Role,
        call: Call,
        globals: &Globals,
        context: pageglass_session::command::Context,
        cancel: &tokio_util::sync::CancellationToken,
    ) -> Result<Printout, Failure> {
        // A batch, which alone has arguments of its own to pass on, needs no page from an earlier call.
        if role == Role::Drives && call.command.arguments().is_none() {
            return Err(Failure::new(
                "separate calls cannot share a page on Windows",
                "Use batch, pipe or mcp.",
            ));
        }
        let reply = pageglass_session::command::dispatch(call, &context, cancel).await;
        Ok(Printout::of(&reply, globals.format(), globals.budget))
    }
}
