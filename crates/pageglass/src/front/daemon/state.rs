//! What the background process keeps between calls, and when it has no more reason to live.

use std::sync::Arc;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::origins::Origins;
use pageglass_model::redact::Redactor;
use pageglass_session::browser::Browser;
use pageglass_session::command::Context;
use pageglass_session::launch::Launch;
use pageglass_session::socket::Address;
use pageglass_session::tabs::{Dialogs, Session};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::Role;
use super::limits::Limits;
use crate::front::cli::globals::Globals;

const DEFAULT_IDLE: Duration = Duration::from_secs(900);
/// How long the call that started the process has to turn up.
const FIRST_CALL: Duration = Duration::from_secs(30);

pub struct DaemonState {
    pub browser: Arc<Browser>,
    pub session: Arc<Mutex<Session>>,
    /// Those that were greeted, and have no answer yet.
    pub calls: usize,
    name: String,
    idle: Duration,
    idle_at: Instant,
}

impl DaemonState {
    pub fn new(name: &str, redactor: Redactor) -> Self {
        Self {
            browser: Arc::new(Browser::shared(Launch::default(), name)),
            session: Arc::new(Session::new(Dialogs::default(), redactor).into()),
            calls: 0,
            name: name.to_owned(),
            idle: DEFAULT_IDLE,
            idle_at: Instant::now() + FIRST_CALL,
        }
    }

    /// Puts the shared browser into a call's context, unless the call asks for one that was started otherwise.
    pub fn admit(&mut self, role: Role, globals: &Globals, mut context: Context) -> Result<Context, Failure> {
        // Another call that has this browser may be about to start it.
        let is_untouched = Arc::strong_count(&self.browser) == 1 && !self.browser.was_started();
        if is_untouched && matches!(role, Role::Drives | Role::Ends) {
            self.browser = Arc::new(Browser::shared(globals.launch.over(&self.browser.launch), &self.name));
        }
        let (asked, running) = (&globals.launch, &self.browser.launch);
        let conflict = match role {
            Role::Drives => asked.other_browser(running).or(asked.other_policy(running)),
            Role::Visits => asked.other_browser(running),
            // Or --purge would delete another profile than the one that was named.
            Role::Ends => asked.other_profile(running),
            Role::Looks => None,
        };
        if let Some(flag) = conflict {
            let name = &self.name;
            return Err(Failure::new(
                format!("the browser {name:?} is already running, and was not started with this {flag}"),
                format!(
                    "Leave {flag} out to go on with its page. To start over, run `pageglass close --browser {name}`; for a second browser, give another --browser NAME."
                ),
            ));
        }
        (context.browser, context.session) = (self.browser.clone(), self.session.clone());
        match role {
            Role::Drives if is_untouched => Limits::keep(running, &Address::of(&self.name))?,
            Role::Ends => Limits::forget(&Address::of(&self.name)),
            _ => {}
        }
        if role != Role::Drives {
            return Ok(context);
        }
        self.idle = globals.idle_timeout.map_or(self.idle, Duration::from_secs);
        let allowed = if running.lockdown { &running.allow_origin } else { &asked.allow_origin };
        context.options.origins = Origins { lockdown: running.lockdown, allowed: allowed.clone() };
        Ok(context)
    }

    pub fn note_use(&mut self) {
        self.idle_at = Instant::now() + self.idle;
    }

    pub fn is_idle(&self) -> bool {
        self.calls == 0 && Instant::now() >= self.idle_at
    }

    /// As after a browser that did not start. One that died is started again with the same options.
    pub fn is_empty(&self) -> bool {
        let has_no_steps = self.session.try_lock().is_ok_and(|session| session.history.steps().is_empty());
        self.calls == 0 && !self.browser.was_started() && has_no_steps
    }
}
